"""Builds the questions that have no inputs to draw: a variable, a choice, or a list of tests.

An answer that is to stay secret is in a hidden case, so no kit holds it. An open case beside it checks only that
there is an answer, and of the right sort.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from grader.course import row_order
from grader.course.capturing import Capturer
from grader.course.declarations import NOT_GIVEN, Answer, Assignment, CellTest, Exercise, Mistake, Test
from grader.course.drawing import require_repeatable
from grader.course.reference import (
    Reference,
    Ungradable,
    capturer_for,
    checked_result,
    stored_comparator,
    stored_mistake,
    stored_probe,
)
from grader.course.ties import Ties
from grader.suite import Case, StoredExercise
from grader.suite.comparators import Accuracy, Choice, Close, Comparator, SameForm, family_of, kind_of
from grader.suite.comparators.chance import FEWEST_DRAWS, draws_of
from grader.values import Plain, as_numbers, count

SMALLEST_ANSWER = 100
"""In units of `atol`. Below this, an answer that is 1% off would pass."""


def build_fixed(
    assignment: Assignment, exercise: Answer | Exercise, libraries: Collection[str], with_hidden: bool
) -> StoredExercise:
    if isinstance(exercise, Exercise):
        whole = _from_function(Reference(assignment, exercise, libraries))
    else:
        whole = _from_answer(exercise, capturer_for(assignment, libraries))
    whole = row_order.with_order_stated(whole)
    if with_hidden or not whole.is_withheld:
        return whole
    # The mistakes would tell which answers are wrong.
    return whole.model_copy(
        update={"cases": [c for c in whole.cases if c.origin != "hidden"], "mistakes": []}
    )


def _from_function(reference: Reference) -> StoredExercise:
    exercise, case = reference.exercise, reference.case((), "practice")
    require_repeatable(reference, case)
    reference.compare_by(row_order.for_reference(reference, iter([case])))
    case, _ = Ties(reference).freed(case)
    reference.compare_by(reference.stored.comparator_for(case))
    case = case.model_copy(update={"compare": None})
    measured = reference.with_rules_measured(reference.stored.model_copy(update={"cases": [case]}))
    wrong = [(mistake, reference.result(case, mistake.function)) for mistake in exercise.mistakes]
    return _with_answer(measured, case.expected, wrong, exercise.check_in_kit)


def _from_answer(answer: Answer, capturer: Capturer) -> StoredExercise:
    stored = StoredExercise(
        name=answer.name,
        points=answer.points,
        time_limit=answer.time_limit,
        probe=stored_probe(answer.probe or answer.name, capturer),
        compare=stored_comparator(answer.compare, answer.check, capturer),
        cases=[],
        needs_definition=False,
    )
    if answer.tests:
        cases = [_from_test(test, capturer) for test in sorted(answer.tests, key=lambda test: test.hidden)]
        changes = {
            "cases": cases,
            "is_withheld": cases[-1].origin == "hidden",
            "is_placed": isinstance(answer.tests[0], CellTest),
            "all_or_nothing": answer.all_or_nothing,
        }
        return stored.model_copy(update=changes)
    expected = _value(answer.expected, stored.compare)
    stored = stored.model_copy(update={"compare": row_order.for_answer(stored.compare, expected)})
    wrong = [(mistake, checked_result(mistake.function())) for mistake in answer.mistakes]
    if answer.options:
        several = isinstance(expected, (list, tuple, set, frozenset))
        compare = Choice(options=[option.value for option in answer.options], several=several)
        stored = stored.model_copy(update={"compare": compare})
        wrong += _wrong_options(answer, compare, expected)
    return _with_answer(stored, expected, wrong, answer.check_in_kit)


def _wrong_options(answer: Answer, compare: Choice, expected: Plain) -> Iterator[tuple[Mistake, Plain]]:
    for option in answer.options:
        chosen = set(expected) ^ {option.value} if compare.several else option.value
        if not compare.matches(chosen, expected):
            yield Mistake(f"option-{option.value}", str, option.advice, option.credit), chosen


def _value(expected: Any, compare: Comparator) -> Plain:
    if callable(expected):
        first, second = checked_result(expected()), checked_result(expected())
        if compare.matches(first, first) and not compare.matches(second, first):
            raise Ungradable(
                "`expected` gives another value each time. Fix its seed, or use a range such as Between(0.9)"
            )
        return first
    if expected is not NOT_GIVEN:
        return checked_result(expected)
    if (some := compare.right_result(None)) is None:
        raise Ungradable("it needs `expected`: the right answer, or one of them if there are many")
    return some


def _from_test(test: Test, capturer: Capturer) -> Case:
    compare = stored_comparator(test.compare, test.check, capturer)
    case = Case(
        expected=None,
        origin="hidden" if test.hidden else "practice",
        probe=stored_probe(test.probe, capturer),
        compare=compare,
        weight=test.weight,
    )
    if isinstance(test, CellTest):  # Its comparator holds all that is expected.
        return case.model_copy(update={"size": test.size, "repeats_open": test.repeats_open})
    expected = _value(test.expected, compare)
    _require_right(compare, expected)
    return case.model_copy(update={"expected": expected, "compare": row_order.for_answer(compare, expected)})


def _require_right(compare: Comparator, expected: Plain) -> None:
    if compare.runs() > 1 and len(draws_of(expected)) < FEWEST_DRAWS:
        raise Ungradable(f"SameDistribution() needs a sample of at least {FEWEST_DRAWS} draws as `expected`")
    if not compare.matches(compare.right_result(expected), expected):
        raise Ungradable(f"its own answer is not accepted: {compare.explain(expected, expected)}")
    _require_demanding(compare, expected)


def _require_demanding(compare: Comparator, expected: Plain) -> None:
    """No other case can be drawn, so the one answer must itself keep idle ones out."""
    for part, value in zip(compare.parts().values(), compare.split(expected) or (), strict=False):
        _require_demanding(part, value)
    if isinstance(compare, Accuracy) and compare.matches(compare.commonest(expected), expected):
        raise Ungradable(
            "giving the commonest label everywhere would get full marks. "
            "Ask for a higher accuracy, or for labels that are more evenly spread"
        )
    if isinstance(compare, Close) and "atol" not in compare.model_fields_set:
        for numbers in map(as_numbers, expected.values() if isinstance(expected, dict) else [expected]):
            size = 0 if numbers is None else float(np.abs(numbers).max(initial=0))
            if 0 < size < SMALLEST_ANSWER * compare.atol:
                raise Ungradable(
                    f"its answer, of size {size:.2g}, is too small for the usual tolerance, and wrong ones would "
                    "pass. If its digits matter, use Close(atol=0). If it stands for zero, use Close(atol=1e-9)"
                )


def _with_answer(
    stored: StoredExercise, expected: Plain, wrong: Sequence[tuple[Mistake, Plain]], check_in_kit: bool
) -> StoredExercise:
    compare = stored.compare
    _require_right(compare, expected)
    for mistake, result in wrong:
        if compare.matches(result, expected):
            raise Ungradable(f"the mistake {mistake.name} gives a right answer")
    form = (
        compare
        if isinstance(compare, Choice)
        else SameForm(family=family_of(expected), wanted=kind_of(expected))
    )
    size = 1 << max(count(expected), 256).bit_length()
    origin = "practice" if check_in_kit else "hidden"
    cases = [
        Case(expected=None, origin="practice", compare=form, weight=0, size=size),
        Case(expected=expected, origin=origin, compare=compare, weight=1, size=size, is_secret=True),
    ]
    mistakes = [stored_mistake(mistake, [result, result]) for mistake, result in wrong]
    changes = {"compare": Close(), "cases": cases, "mistakes": mistakes, "is_withheld": not check_in_kit}
    return stored.model_copy(update=changes)
