"""Finds the one explanation that fits all of a wrong function's results, or none."""

from collections.abc import Mapping
from typing import NamedTuple

from grader.marking.detectors import (
    general_mistake,
    is_constant,
    is_tied_to_lesson,
    is_tied_to_open_cases,
    remark_on,
)
from grader.marking.evidence import Evidence
from grader.marking.result import Mark
from grader.messages import Message, message
from grader.suite import StoredMistake

GENERAL_CREDIT = 0.5


class Diagnosis(NamedTuple):
    name: str | None
    advice: Message
    credit: float
    on_edges: float | None = None
    """The credit where only edge cases fail, if the author has set one."""


def inherited_from(evidence: Evidence, earlier: Mapping[str, Mark]) -> str | None:
    """The exercise upstream whose recognized mistake is all that is wrong with these results."""
    made = {(name, mark.mistake) for name, mark in earlier.items()}
    candidates = [
        mistake for mistake in evidence.exercise.mistakes if (mistake.upstream, mistake.name) in made
    ]
    ordinary = evidence.ordinary(evidence.answers)
    # A crash or a constant would look the same whatever the function does.
    if not candidates or not all(evidence.is_telling(i) for i in ordinary):
        return None
    if is_constant(evidence) or evidence.is_empty():
        return None
    deciding = {*ordinary, *evidence.failed}
    return next((v.upstream for v in candidates if all(evidence.resembles(v, i) for i in deciding)), None)


def diagnose(evidence: Evidence, upstream_is_right: bool) -> Diagnosis | None:
    """Hidden cases can only confirm or rule out what the open ones show."""
    seen = evidence.open_part()
    if evidence.exercise.cases[0].weight is not None:
        # A fixed answer has too few numbers to show a pattern, and a pattern would give the answer away.
        return _declared(evidence)
    if not seen.failed:
        advice = message(
            "Right on every case that can be shown, but not on the hidden ones, which have other sizes, "
            "values and options. Do not hard-code anything from the cases that you have seen."
        )
        return Diagnosis(None, advice, 0) if is_tied_to_open_cases(evidence) else None
    constant = is_constant(seen)
    if not constant:
        if declared := _declared(evidence):
            return declared
        if not seen.is_empty() and (finding := general_mistake(evidence)):
            return Diagnosis(finding.name, finding.advice, GENERAL_CREDIT)
        if remark := remark_on(seen):
            return Diagnosis(None, remark, 0)
    if is_tied_to_lesson(evidence, upstream_is_right):
        advice = message(
            "This is right only on the lesson's own numbers or sizes. "
            "Compute the result from the arguments, whatever they are."
        )
        return Diagnosis("hard-coded", advice, 0)
    if constant:
        return Diagnosis(None, message("The function gives the same result for every input."), 0)
    return None


def _declared(evidence: Evidence) -> Diagnosis | None:
    if (mistake := _best_mistake(evidence)) is None:
        return None
    on_edges = mistake.credit if mistake.holds_on_edges else None
    return Diagnosis(mistake.name, Message(id=mistake.advice), mistake.credit, on_edges)


def _best_mistake(evidence: Evidence) -> StoredMistake | None:
    deciding = list(evidence.answers)
    if failed := evidence.ordinary(evidence.failed):
        # Two ways of writing one mistake may part on edge cases, so there those only break ties.
        deciding = evidence.ordinary(deciding)
        # An exception or NaN has too many causes to tell them apart.
        if not any(evidence.is_telling(i) for i in failed):
            return None
    deciding.sort(key=lambda i: i not in evidence.failed)
    own = (mistake for mistake in evidence.exercise.mistakes if mistake.upstream is None)
    fitting = [mistake for mistake in own if all(evidence.resembles(mistake, i) for i in deciding)]
    edges = set(evidence.answers).difference(deciding)
    return max(fitting, key=lambda mistake: sum(evidence.resembles(mistake, i) for i in edges), default=None)
