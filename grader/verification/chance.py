"""Measures how often right work would fail by chance, by running a random reference again and again."""

import math
import statistics
from collections.abc import Iterator

from grader.course.reference import Reference
from grader.suite import Case, StoredExercise
from grader.values import encode
from grader.verification.check import CheckResult

SECTION = "right work does not fail by chance"
MOST_FALSE_FAILS = 1e-6
RERUNS = 40
CASES = 4


def chance_checks(name: str, reference: Reference, stored: StoredExercise) -> Iterator[CheckResult]:
    """There is none for a reference that gives the same result every time."""
    cases = [case for case in stored.cases if case.weight != 0]
    if (
        encode(reference.result(cases[-1])) == encode(reference.result(cases[-1]))
        and stored.probe.repeats == 1
    ):
        return
    # One run of a repeated probe is thousands of calls.
    tried = cases[:: math.ceil(len(cases) / CASES)] if stored.probe.repeats == 1 else cases[-1:]
    failures, rates = zip(*(_rerun(reference, stored, case) for case in tried), strict=True)
    detail = f"Run anew, the reference failed {sum(failures)} of {RERUNS * len(tried)} times."
    known = [rate for rate in rates if rate is not None]
    rate = min(statistics.fmean(known) * len(cases), 1) if known else 0
    if known:
        detail += f" From the spread of its margins, a right hand-in fails with a chance of about {rate:.0e}."
    if is_unfair := any(failures) or rate > MOST_FALSE_FAILS:
        detail += " Allow more, or let each result rest on more draws."
    yield CheckResult(section=SECTION, name=name, outcome="failure" if is_unfair else "ok", detail=detail)


def _rerun(reference: Reference, stored: StoredExercise, case: Case) -> tuple[int, float | None]:
    """How many runs failed, and the chance of that if the comparator's leeway is normally distributed."""
    compare = stored.comparator_for(case)
    results = [reference.result(case) for _ in range(RERUNS)]
    failures = sum(not compare.matches(got, case.expected) for got in results)
    leeways = [compare.leeway(got, case.expected) for got in results]
    known = [leeway for leeway in leeways if leeway is not None and math.isfinite(leeway)]
    if len(known) < RERUNS or not (spread := statistics.stdev(known)):
        return failures, None
    return failures, math.erfc(statistics.fmean(known) / spread / math.sqrt(2)) / 2
