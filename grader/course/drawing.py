"""Draws fair cases from an exercise's sources."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from grader.course.declarations import Arguments, CaseSource, Edge
from grader.course.nudging import Nudging
from grader.course.precision import with_rounding_allowed
from grader.course.reference import Reference, Ungradable
from grader.course.reordering import tables_in
from grader.course.ties import Ties
from grader.suite import Case
from grader.suite.comparators.own import OwnComparator
from grader.values import is_definite

ATTEMPTS = 500
DEPENDS_ON_TIES = (
    "the result depended on how a sort breaks ties, so right answers would differ. "
    "Draw fewer ties, or sort by a further column and say so in the task. "
    "If the task keeps tied rows as they came, give Close(ordered=True)"
)
TOO_ROUGH = (
    "rounding in single precision moved the result by over a ten-thousandth of its size. "
    "Draw float64 or tamer inputs, or give Close an rtol of your own"
)


class Unfair(Exception):
    """These inputs would not be fair to mark; others are drawn instead."""


def require(condition: Any) -> None:
    """In a source of cases: rejects the inputs being drawn unless `condition` holds.

    For example:

        require(x.std() > 1)
    """
    if not condition:
        raise Unfair


def fair_cases(
    reference: Reference,
    source: "CaseSource | Edge",
    origin: Literal["practice", "hidden"],
    rng: np.random.Generator,
    verdicts: Counter[str] | None = None,
    as_drawn: bool = False,
) -> Iterator[Case]:
    """An endless stream of cases on which right answers agree. `verdicts` counts the kept and the rejected.

    `as_drawn` leaves `made_fair` to the caller.
    """
    edge, inner = (source.about, source.source) if isinstance(source, Edge) else (None, source)
    draw = inner if callable(inner) else _strategy_drawer(inner)
    is_first, ties, nudging = True, Ties(reference), Nudging(reference, rng)
    while True:
        objections: Counter[str] = Counter()
        for _ in range(ATTEMPTS):
            try:
                case = reference.case(draw(rng), origin, edge)
            except Unfair:
                objections["require(...) did not hold"] += 1
                continue
            case, objection = (case, None) if as_drawn else made_fair(reference, ties, case)
            if (objection := objection or _objection(reference, case, nudging)) is None:
                break
            objections[objection] += 1
            if objections.total() == 1:
                require_repeatable(reference, case)
        else:
            causes = ". ".join(f"In {times}, {cause}" for cause, times in objections.most_common(2))
            raise Ungradable(f"{ATTEMPTS} drawn cases in a row were rejected. {causes}")
        if is_first:
            require_repeatable(reference, case)
        is_first = False
        if verdicts is not None:
            verdicts.update(kept=1, rejected=objections.total())
        yield case


def made_fair(reference: Reference, ties: Ties, case: Case) -> tuple[Case, str | None]:
    """The case with room for how right answers break ties and round, and why that is not enough, if it is not."""
    case, is_free_of_ties = ties.freed(case)
    if not is_free_of_ties:
        return case, DEPENDS_ON_TIES
    loosened = with_rounding_allowed(reference, case)
    return (loosened, None) if loosened else (case, TOO_ROUGH)


def own_objection(reference: Reference, case: Case) -> str | None:
    """Why the comparator does not accept the reference's own result, if it does not."""
    if reference.exercise.target or reference.accepts(case.expected, case):
        return None
    said = reference.stored.comparator_for(case).explain(case.expected, case.expected)
    objection = f"the reference's own result is not accepted by its comparator or checker (“{said}”)"
    if isinstance(reference.stored.compare, OwnComparator) and any(tables_in(case.expected)):
        return f"{objection}. A comparator gets no pandas objects, but a checker does"
    return objection


def require_repeatable(reference: Reference, case: Case) -> None:
    if reference.exercise.target or own_objection(reference, case) or not is_definite(case.expected):
        return
    if not reference.accepts(reference.result(case), case):
        raise Ungradable(
            "the reference gives different results for the same arguments. If it is random, "
            "judge it by compare=SameDistribution(), by a range such as Between(0.9), or by a checker"
        )


def _objection(reference: Reference, case: Case, nudging: Nudging) -> str | None:
    if not is_definite(case.expected) and _breaks_arithmetic(reference, case):
        return (
            "the reference divided by zero, overflowed or left the domain of a function. "
            "If NaN or infinity is meant, compute it under np.errstate(all='ignore')"
        )
    if objection := own_objection(reference, case):
        return objection
    if not nudging.is_stable(case):
        return (
            "the answer moved by a tenth of the tolerance when the inputs were rounded. "
            "Allow more, or draw tamer inputs"
        )
    return None


def _breaks_arithmetic(reference: Reference, case: Case) -> bool:
    """Right solutions part ways on a NaN that comes by accident, as from 0/0: some raise, and some give 0."""
    if reference.exercise.target:
        return True
    faults: list[str] = []
    with np.errstate(all="call", under="ignore", call=lambda fault, _: faults.append(fault)):
        reference.result(case)
    return bool(faults)


def _strategy_drawer(strategy: Any) -> Any:
    import hypothesis.strategies

    pending: list[Arguments] = []

    def draw(rng: np.random.Generator) -> Arguments:
        if not pending:

            @hypothesis.seed(int(rng.integers(2**63)))
            @hypothesis.settings(
                max_examples=40,
                database=None,
                deadline=None,
                derandomize=False,
                phases=[hypothesis.Phase.generate],
                suppress_health_check=list(hypothesis.HealthCheck),
            )
            @hypothesis.given(hypothesis.strategies.data())
            def collect(data: Any) -> None:
                try:
                    pending.append(data.draw(strategy))
                except Unfair:
                    hypothesis.reject()

            collect()
        # Hypothesis starts with its simplest values and then mutates, so neighbors are alike.
        return pending.pop(rng.integers(len(pending)))

    return draw
