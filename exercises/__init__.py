"""The built-in course: what each assignment asks, and how it is marked."""

from pathlib import Path

from exercises.clustering import assignment as clustering_assignment
from exercises.lessons import lessons
from exercises.pca import assignment as pca_assignment
from exercises.reduction import assignment as reduction_assignment
from grader.course import Course

course = Course(
    assignments=[pca_assignment, clustering_assignment, reduction_assignment],
    lessons=lessons,
    submissions=Path(__file__).parent.parent / "submissions",
)
