"""The grading engine. It reaches a course only through `grader.course.loader`."""

__version__ = "0.2.0"
