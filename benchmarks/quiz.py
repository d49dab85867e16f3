"""A course of one tiny function and one written answer, so that thousands can be graded for real."""

import zipfile

from benchmarks.gradebooks import persons

ASSIGNMENT, QUESTION = "quiz", "why"
COURSE = """
from grader.course import Assignment, Course, Exercise, Written


def spread(numbers):
    return max(numbers) - min(numbers)


def some_numbers(rng):
    return (rng.integers(-9, 10, rng.integers(1, 9)).tolist(),)


exercises = [
    Exercise(spread, 2, "Return the largest number less the smallest.", some_numbers),
    Written("why", 3, "Why is that a poor measure of spread?", rubric={"names outliers": 2, "has an example": 1}),
]
course = Course([Assignment("quiz", "Quiz", exercises)], libraries=[])
"""
HAND_IN = '''
def spread(numbers):
    return max(numbers) {sign} min(numbers)


why = """One outlier decides it. Add {number} to a list of small numbers, and see."""
'''


def write_course(folder):
    folder.mkdir()
    (folder / "course.py").write_text(COURSE, encoding="utf-8")
    return folder


def write_download(file, size):
    """As Canvas names it. Every written answer differs, and every fifth function is wrong."""
    with zipfile.ZipFile(file, "w") as archive:
        for one in persons(size):
            code = HAND_IN.format(sign="-" if one.number % 5 else "+", number=one.number)
            archive.writestr(f"{one.login}_{one.number}_99{one.number}_quiz.py", code)
    return file
