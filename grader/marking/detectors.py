"""Mistakes that can be made in any exercise. Each is named only if it explains every ordinary case."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from grader.marking.evidence import Evidence, is_value
from grader.messages import Message, message
from grader.suite.comparators import Close, Comparator, shaped_like
from grader.values import Array, Labelled, Plain, Thrown, as_numbers, contents, encode

NEAR = Close(rtol=1e-4, atol=0)
IDENTICAL = Close(rtol=1e-13, atol=0)


class Finding(NamedTuple):
    name: str
    advice: Message


class Sample(NamedTuple):
    got: Array
    expected: Array
    shape: tuple[int, ...]
    """Of the first array among the arguments."""
    is_open: bool


def general_mistake(evidence: Evidence) -> Finding | None:
    exercise = evidence.exercise
    if _is_single_precision(evidence):
        advice = message(
            "This is a near miss: the result has only the seven digits of single precision. "
            "Look for `float32`, and work in `float64`."
        )
        return Finding("single-precision", advice)
    indexes = evidence.ordinary(evidence.answers)
    if not evidence.ordinary(evidence.open_part().failed) or not all(map(evidence.is_telling, indexes)):
        return None
    indexes = [i for i in indexes if i in evidence.failed or type(exercise.cases[i].expected) is not Thrown]
    indexes.sort(key=lambda i: i not in evidence.failed)  # A wrong result rules a guess out soonest.
    compare, cases = exercise.compare, [exercise.cases[i] for i in indexes]
    answers = [evidence.answers[i] for i in indexes]

    def samples(theirs: list[Plain], ours: list[Plain]) -> list[Sample]:
        found: list[Sample] = []
        if any(isinstance(expected, Labelled) for expected in ours):
            return found  # Its numbers mean nothing without its labels.
        for got, expected, case in zip(map(as_numbers, theirs), map(as_numbers, ours), cases, strict=True):
            if got is None or expected is None:
                return []
            shape = next((a.shape for a in case.arguments if isinstance(a, np.ndarray)), ())
            found.append(Sample(got, expected, shape, case.origin != "hidden"))
        return found

    if not compare.parts():
        return _in_array(compare, samples(answers, [case.expected for case in cases]))
    split = [parts for answer in answers if (parts := compare.split(answer))]
    wanted = [parts for case in cases if (parts := compare.split(case.expected))]
    if not len(split) == len(wanted) == len(answers):
        return None
    comparators = list(map(exercise.comparator_for, cases))
    if compare.quotes_expected() and _are_swapped(compare, split, wanted):
        advice = message(
            "The parts are right, but their order must be ({names}).", names=", ".join(compare.parts())
        )
        return Finding("parts-in-wrong-order", advice)
    findings = []
    for place, (name, part) in enumerate(compare.parts().items()):
        theirs, ours = [parts[place] for parts in split], [parts[place] for parts in wanted]
        if not all(
            one.parts()[name].matches(a, b) for one, a, b in zip(comparators, theirs, ours, strict=True)
        ):
            if (found := _in_array(part, samples(theirs, ours))) is None:
                return None
            findings.append(
                found._replace(advice=message("In `{part}`: {problem}", part=name, problem=found.advice))
            )
    return findings[0] if findings else None


def _are_swapped(compare: Comparator, theirs: list[list[Plain]], ours: list[list[Plain]]) -> bool:
    orders = itertools.islice(itertools.permutations(range(len(compare.parts()))), 1, 720)
    return any(
        all(
            compare.matches([got[i] for i in order], expected)
            for got, expected in zip(theirs, ours, strict=True)
        )
        for order in orders
    )


def _in_array(compare: Comparator, samples: list[Sample]) -> Finding | None:
    if not samples or compare.tolerance(samples[0].expected) is None:
        return None
    if all(s.got.shape == s.expected.shape and _is_within(compare, s.got, s.expected, 0) for s in samples):
        return None  # The fault is not in the numbers as floats hold them.
    if found := _rounding(compare, samples):
        return found
    for finding, predict in _guesses(compare, samples):
        predictions = ((sample, np.asarray(predict(sample))) for sample in samples)
        if all(np.isfinite(p).all() and compare.resembles(s.got, p, s.expected) for s, p in predictions):
            return finding
    return None


def _is_within(compare: Comparator, got: Array, expected: Array, extra: float) -> bool:
    tolerance = compare.tolerance(expected)
    return tolerance is not None and bool(
        (np.abs(compare.align(got, expected) - expected) <= extra + tolerance).all()
    )


def _guesses(
    compare: Comparator, samples: list[Sample]
) -> Iterator[tuple[Finding, Callable[[Sample], Array]]]:
    """Each comes with what the function would return if it made just that mistake."""

    def reshaped(s: Sample) -> Array:
        same_order = s.got.size == s.expected.size and (
            s.got.ndim == 1 or s.got.squeeze().shape == s.expected.squeeze().shape
        )
        return s.expected.reshape(s.got.shape) if same_order else s.expected

    def flipped(axis: int) -> Callable[[Sample], Array]:
        return lambda s: np.flip(s.expected, axis) if s.expected.ndim else s.expected

    yield (
        Finding("transposed", message("The result is transposed: rows and columns have changed places.")),
        lambda s: s.expected.T,
    )
    advice = message("The numbers are right, but the shape is not. Look for an axis too many or too few.")
    yield Finding("wrong-shape", advice), reshaped
    for axis in (0, -1):
        yield Finding("reversed", message("The result is in reverse order.")), flipped(axis)
    yield (
        Finding("squared", message("The result is the square of the right one. Is a square root missing?")),
        lambda s: s.expected**2,
    )
    advice = message("The result is the square root of the right one. Is there a square root too many?")
    yield Finding("square-root", advice), lambda s: np.sqrt(s.expected)
    yield (
        Finding("off-by-one", message("The result is too large by one. Python counts from 0.")),
        lambda s: s.expected + 1,
    )
    yield (
        Finding(
            "off-by-one", message("The result is too small by one. Is it an index where a count is asked?")
        ),
        lambda s: s.expected - 1,
    )
    yield (
        Finding("complement", message("The result is 1 minus the right one: it counts the opposite.")),
        lambda s: 1 - s.expected,
    )
    yield (
        Finding("inverted", message("The result is 1 over the right one: the fraction is upside down.")),
        lambda s: 1 / s.expected,
    )
    yield (
        Finding("negated", message("The sign is wrong. Is a subtraction the wrong way round?")),
        lambda s: -s.expected,
    )
    yield (
        Finding("signs-lost", message("The sizes are right, but the minus signs are lost.")),
        lambda s: np.abs(s.expected),
    )
    yield from _factors(compare, samples)


def _factors(
    compare: Comparator, samples: list[Sample]
) -> Iterator[tuple[Finding, Callable[[Sample], Array]]]:
    def by_size(axis: int, factor: Callable[[np.float64], np.float64]) -> Callable[[Sample], Array]:
        return lambda s: s.expected * factor(np.float64(s.shape[axis] if len(s.shape) > axis else np.nan))

    # The factor is quoted, so it comes from an open case.
    sized = [s for s in samples if s.is_open and s.got.shape == s.expected.shape and s.expected.any()]
    if sized:
        largest = max(sized, key=lambda s: np.abs(s.expected).max())
        factor = float(
            np.vdot(compare.align(largest.got, largest.expected), largest.expected)
            / np.vdot(largest.expected, largest.expected)
        )
        relative = np.max(compare.tolerance(largest.expected)) / np.abs(largest.expected).max()  # type: ignore[arg-type]
        if abs(factor) > 1e-6 and abs(factor - 1) > 10 * relative:
            advice = message(
                "The result is always {factor} times the right one. Look for a stray or missing factor.",
                factor=factor,
            )
            yield Finding("constant-factor", advice), lambda s: s.expected * factor

    formulas: dict[str, Callable[[np.float64], np.float64]] = {
        "n": lambda n: n,
        "1/n": lambda n: 1 / n,
        "n/(n−1)": lambda n: n / (n - 1),
        "(n−1)/n": lambda n: (n - 1) / n,
        "√(n/(n−1))": lambda n: np.sqrt(n / (n - 1)),
        "√((n−1)/n)": lambda n: np.sqrt((n - 1) / n),
        "√n": np.sqrt,
        "1/√n": lambda n: 1 / np.sqrt(n),
    }
    for formula, size_factor in formulas.items():
        advice = message(
            "The result is {formula} times the right one, where n is the number of rows. Check what you divide by.",
            formula=formula,
        )
        yield Finding("wrong-divisor", advice), by_size(0, size_factor)
        advice = message(
            "The result is {formula} times the right one, where n is the number of columns. Check what you divide by.",
            formula=formula,
        )
        yield Finding("wrong-divisor", advice), by_size(1, size_factor)


def _is_rounded(compare: Comparator, got: Plain, expected: Array, decimals: int) -> bool:
    theirs = shaped_like(got, expected)
    if theirs is None or not np.allclose(theirs, theirs.round(decimals), rtol=1e-14, atol=0):
        return False
    return _is_within(compare, theirs, expected, 0.5 * 10.0**-decimals)


def _rounding(compare: Comparator, samples: list[Sample]) -> Finding | None:
    for decimals in range(1, 9):
        if all(_is_rounded(compare, s.got, s.expected, decimals) for s in samples):
            advice = message(
                "The result is rounded (decimals: {decimals}). Return it unrounded, and round only when you print.",
                decimals=decimals,
            )
            return Finding("rounded", advice)
    return None


def _as_printed(compare: Comparator, got: Plain, expected: Plain) -> bool:
    """Whether `got` is `expected`, to the digits that a lesson would print."""
    if (theirs := compare.split(got)) and (wanted := compare.split(expected)):
        return all(map(_as_printed, compare.parts().values(), theirs, wanted))
    if compare.matches(got, expected):
        return True
    ours = as_numbers(expected)
    return ours is not None and any(_is_rounded(compare, got, ours, decimals) for decimals in range(2, 9))


def is_tied_to_lesson(evidence: Evidence, upstream_is_right: bool) -> bool:
    """Whether a lesson's result comes out, but almost nothing else does."""
    exercise, seen = evidence.exercise, evidence.open_part()

    def gives(index: int, answer_to: int | None = None) -> bool:
        got, case = seen.answers[index], exercise.cases[index if answer_to is None else answer_to]
        return is_value(got) and _as_printed(exercise.comparator_for(case), got, case.expected)

    lesson = [i for i in seen.answers if exercise.cases[i].origin == "lesson"]
    drawn = [i for i in seen.ordinary(seen.answers) if exercise.cases[i].origin == "practice"]
    # Where many results are right, one of them can be hit by luck.
    if not exercise.compare.quotes_expected() or not drawn or not any(map(gives, lesson)):
        return False
    if all(seen.answers[i] is None for i in drawn if i in seen.failed):
        return False  # A `return` is missing on a path that the lesson's data happens not to take.
    if is_constant(seen._replace(answers={i: seen.answers[i] for i in drawn})):
        # Many an honest slip always gives 0 or 1.
        constant = as_numbers(seen.answers[drawn[0]])
        return constant is None or not np.isin(constant, (0, 1)).all()
    if not all(map(gives, lesson)) or 4 * sum(map(gives, drawn)) >= len(drawn):
        return False
    # An honest caller of a hard-coded function fails alike, but does not echo the lesson's results.
    return upstream_is_right or any(gives(i, j) for i in drawn if i in seen.failed for j in lesson)


def is_tied_to_open_cases(evidence: Evidence) -> bool:
    """For work that passes every open case: whether it fails too many like them for that to be chance."""
    hidden = [i for i in evidence.ordinary(evidence.answers) if evidence.exercise.cases[i].origin == "hidden"]
    return len(hidden) > 3 and 4 * len(evidence.ordinary(evidence.failed)) >= 3 * len(hidden)


def is_constant(evidence: Evidence) -> bool:
    """Whether the same finite result came back for inputs whose right results differ."""
    indexes = evidence.ordinary(evidence.answers)
    answers = [evidence.answers[i] for i in indexes]
    return (
        len(indexes) > 2
        and bool(evidence.ordinary(evidence.failed))
        and all(map(is_value, answers))
        and all(map(evidence.is_telling, indexes))
        and len(set(map(encode, answers))) == 1
    )


def remark_on(seen: Evidence) -> Message | None:
    """What is worth saying of wrong results, though it names no mistake and earns nothing."""
    if is_near_miss(seen):
        return message(
            "This is a near miss: the first digits are right. "
            "Look for single precision, rounding, or a small constant that is added."
        )
    return None


def is_near_miss(evidence: Evidence) -> bool:
    """Whether every wrong result has its first digits right."""
    return all(evidence.is_telling(index) and _is_near(evidence, index) for index in evidence.failed)


def _is_single_precision(evidence: Evidence) -> bool:
    """Whether it is a near miss whose every number fits in a float32, as those of a right result do not."""

    def fits(value: Plain) -> bool:
        if (numbers := as_numbers(value)) is not None:
            return bool((numbers.astype(np.float32) == numbers).all())
        return all(map(fits, held)) if (held := contents(value)) else False

    pairs = ((evidence.answers[i], evidence.exercise.cases[i].expected) for i in evidence.failed)
    return all(fits(got) and not fits(expected) for got, expected in pairs) and is_near_miss(evidence)


def _is_near(seen: Evidence, index: int) -> bool:
    got, case = seen.answers[index], seen.exercise.cases[index]
    return (
        NEAR.matches(got, case.expected)
        and not IDENTICAL.matches(got, case.expected)
        and seen.exercise.comparator_for(case).scaled(1000).matches(got, case.expected)
    )
