from grader.course import Assignment, Exercise
from reference import clustering

assignment = Assignment("clustering", "clustering", [Exercise(clustering.standard_scores, 100, "", lambda rng: (rng.normal(size=(5, 3)),))])
