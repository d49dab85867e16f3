"""Reads the suites that earlier versions stored. Gradebooks hold them, so every format stays readable."""

from typing import Any

from grader.errors import GraderError

FORMAT = 2

Fields = dict[str, Any]


def upgraded(stored_format: int, fields: Fields) -> Fields:
    """A stored suite's fields as the present format has them."""
    if stored_format not in range(1, FORMAT + 1):
        raise GraderError("These cases were stored by a newer lesson-grader. Upgrade it.")
    return _from_format_1(fields) if stored_format == 1 else fields


def _from_format_1(fields: Fields) -> Fields:
    fields["exercises"] = fields.pop("tasks")
    for exercise in fields["exercises"]:
        exercise["mistakes"] = exercise.pop("variants")
    return fields
