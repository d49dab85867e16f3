"""Reads the suites that earlier versions stored. Gradebooks hold them, so every format stays readable."""

from typing import Any

from grader.errors import GraderError
from grader.files import built_in_root
from grader.messages import translatable
from grader.suite.comparators import OwnComparator
from grader.values import Code, Probe

FORMAT = 2

Fields = dict[str, Any]


def upgraded(stored_format: int, fields: Fields) -> Fields:
    """A stored suite's fields as the present format has them."""
    if stored_format not in range(1, FORMAT + 1):
        raise GraderError("These cases were stored by a newer lesson-grader. Upgrade it.")
    return _from_format_1(fields) if stored_format == 1 else fields


def _from_format_1(fields: Fields) -> Fields:
    fields["exercises"] = fields.pop("tasks")
    fields["line_hints"] = False  # Its author had no way to turn them off.
    for exercise in fields["exercises"]:
        exercise["mistakes"] = exercise.pop("variants")
        exercise["probe"] = Probe(call=exercise["name"])
        exercise["compare"] = _comparator_from_format_1(exercise["compare"])
    return fields


def _comparator_from_format_1(fields: Fields) -> Fields | OwnComparator:
    if fields["kind"] == "embedding":
        return Embedding(**{name: value for name, value in fields.items() if name != "kind"})
    if "named" in fields:
        fields["named"] = {name: _comparator_from_format_1(part) for name, part in fields["named"].items()}
    return fields


def Embedding(**settings: float) -> OwnComparator:
    """The built-in course's comparator for t-SNE, which format 1 names and other courses may borrow.

    It is read as text from that course's folder, which no hand-in can open.

    For example:

        compare=Embedding(bound=1.6)
    """
    file = built_in_root() / "exercises" / "reduction" / "embedding.py"
    return OwnComparator(code=Code(file.read_text(encoding="utf-8"), "Embedding"), settings=settings)


# Stored feedback holds this id, whichever course it was given in.
translatable(
    "The embedding's KL divergence is {got}. A converged one stays below {limit}. "
    "Check that the perplexity is the given one, and that the divergence has settled when the descent ends."
)
