"""An assignment reduced to data: its stored form, the upgrades of that form, and the comparators."""

from grader.suite.stored import RAISED, Case, Origin, Plot, StoredExercise, StoredMistake, Suite, Survey

__all__ = ["RAISED", "Case", "Origin", "Plot", "StoredExercise", "StoredMistake", "Suite", "Survey"]
