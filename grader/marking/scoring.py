"""The credit rule: what share of its points an answer that fails some cases keeps."""

import math
from typing import NamedTuple

from grader.marking.evidence import Evidence, is_value
from grader.marking.result import Credit

EDGE_CREDIT = 0.75


class PartialCredit(NamedTuple):
    """The shares of the points that wrong work keeps. A recognized mistake sets these."""

    ordinarily: float = 0
    on_edges: float | None = None
    """Where only edge cases fail, in place of the usual three quarters."""


def score(evidence: Evidence, kept: PartialCredit) -> tuple[Credit, float]:
    """The share of the points, and the rule that gave it."""
    if evidence.exercise.all_or_nothing:
        share = min(_own_share(evidence, index) for index in evidence.failed)
        return "parts" if share else "none", share
    pieces = _weighted_cases(evidence) or _weighted_parts(evidence)
    if not any(weight and not failed for weight, failed in pieces):
        pieces = [(weight, failed) for weight, failed in pieces if weight]
        if len({bool(evidence.ordinary(failed)) for _, failed in pieces}) < 2:
            return _credit(evidence, pieces[0][1] if pieces else evidence.failed, kept)
    earned = math.fsum(weight * _credit(evidence, failed, kept)[1] for weight, failed in pieces)
    share = earned / math.fsum(weight for weight, _ in pieces)
    return ("full", 1) if share == 1 else ("parts", share)


def _own_share(evidence: Evidence, index: int) -> float:
    got, exercise = evidence.answers[index], evidence.exercise
    return exercise.comparator_for(exercise.cases[index]).share(got) if is_value(got) else 0


def _credit(evidence: Evidence, failed: list[int], kept: PartialCredit) -> tuple[Credit, float]:
    if not failed:
        return "full", 1
    if not evidence.ordinary(failed) and kept.on_edges is None:
        return "edge", EDGE_CREDIT
    share = kept.ordinarily if evidence.ordinary(failed) else kept.on_edges
    return ("mistake", share) if share else ("none", 0)


def _weighted_cases(evidence: Evidence) -> list[tuple[float, list[int]]]:
    """Each piece that earns points on its own, as its weight and the cases on which it fails."""
    weights = {index: evidence.exercise.cases[index].weight for index in evidence.answers}
    return [(weight, [i] * (i in evidence.failed)) for i, weight in weights.items() if weight is not None]


def _weighted_parts(evidence: Evidence) -> list[tuple[float, list[int]]]:
    exercise = evidence.exercise
    shares = {} if evidence.is_empty() else exercise.compare.shares()
    failed: dict[str, list[int]] = {name: [] for name in shares}
    for index in evidence.failed if shares else ():
        got, case = evidence.answers[index], exercise.cases[index]
        compare = exercise.comparator_for(case)
        theirs, ours = compare.split(got) if is_value(got) else None, compare.split(case.expected)
        given = dict(zip(compare.parts(), theirs or (), strict=False))
        if isinstance(got, dict) and shares.keys() - got.keys():
            given = got  # A key that is missing or misspelt costs only its own part.
        right = {
            name
            for (name, part), wanted in zip(compare.parts().items(), ours or (), strict=False)
            if name in given and part.matches(given[name], wanted)
        }
        for name in failed.keys() - right:
            failed[name].append(index)
    return [(shares[name], failed[name]) for name in shares]
