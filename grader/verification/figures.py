"""Holds the reference's numbers to what the lessons print and say."""

from collections.abc import Iterator
from decimal import Decimal, InvalidOperation

import numpy as np

from grader.course.lessons import Claim, Erratum, Figure, Lesson, Numbers
from grader.verification.check import CheckResult, DeclaredOutcome
from grader.verification.golden import look_up

Verdict = tuple[DeclaredOutcome, str]


def figure_checks(lesson: Lesson, numbers: Numbers) -> Iterator[CheckResult]:
    section = f"{lesson.name} figures"
    figures = [figure for figure in (*lesson.figures, *lesson.unshown_output) if figure.key]
    errata = {(erratum.key, erratum.printed): erratum for erratum in lesson.errata}
    for figure in figures:
        outcome, detail = _judge_figure(figure, errata.get((str(figure.key), figure.printed)), numbers)
        yield CheckResult(
            section=section, name=f"{figure.place}: {figure.printed}", outcome=outcome, detail=detail
        )
    for key, printed in sorted(errata.keys() - {(figure.key, figure.printed) for figure in figures}):
        detail = f"no figure prints {printed} for {key}; remove the erratum if the lesson was corrected"
        yield CheckResult(section=section, name=f"erratum {printed}", outcome="failure", detail=detail)


def claim_checks(lesson: Lesson, numbers: Numbers) -> Iterator[CheckResult]:
    for claim in lesson.claims:
        outcome, detail = _judge_claim(claim, numbers)
        name = f"{claim.place}: {claim.statement}"
        yield CheckResult(section=f"{lesson.name} claims", name=name, outcome=outcome, detail=detail)


def _judge_figure(figure: Figure, erratum: Erratum | None, numbers: Numbers) -> Verdict:
    try:
        value = look_up(numbers, str(figure.key))
    except LookupError:
        return "failure", f"the reference computes no {figure.key}"
    if np.ndim(value):
        return "failure", f"{figure.key} is an array; pick one entry, as in {figure.key}[0]"
    computed = f"{figure.key} is {value:.10g}"
    try:
        reproduced = _fits(float(value), figure.printed, figure)
        corrected = erratum is not None and _fits(float(value), erratum.right, figure)
    except InvalidOperation:
        return "failure", "the figure or its erratum is not written as a number"
    if erratum is None:
        return "ok" if reproduced else "failure", computed
    if corrected and not reproduced:
        return "erratum", f"should be {erratum.right}: {erratum.reason} ({computed})"
    return "failure", f"an erratum corrects it to {erratum.right}, but {computed}"


def _fits(value: float, printed: str, figure: Figure) -> bool:
    """Whether `value` is within half a unit of the last printed digit, or below a printed bound."""
    thousands_mark = "." if figure.decimal_mark == "," else ","
    digits = printed.replace(thousands_mark, "").replace(figure.decimal_mark, ".").replace("−", "-")
    # The shortest decimal of the float, so that a computed 0.1 is not above a bound of 0.1.
    number, computed = Decimal(digits), Decimal(repr(value))
    if figure.upper_bound:
        return computed <= number
    return abs(computed - number) <= Decimal("0.5").scaleb(int(number.as_tuple().exponent))


def _judge_claim(claim: Claim, numbers: Numbers) -> Verdict:
    try:
        values = [look_up(numbers, key) for key in claim.keys]
        holds = bool(claim.holds(*values))
        correction = claim.erratum and claim.erratum.format(*values)
    except Exception as error:  # The course's own code: one faulty claim must not hide the rest.
        return "failure", f"could not be verified: {error!r}"
    evidence = "; ".join(
        f"{key} is {np.round(value, 6).tolist()}" for key, value in zip(claim.keys, values, strict=True)
    )
    if correction is None:
        return "ok" if holds else "failure", evidence
    return (
        ("failure", f"listed as an erratum, but it holds: {evidence}") if holds else ("erratum", correction)
    )
