"""Right answers pass however they round, also in single precision, and wrong ones still fail."""

import numpy as np
import pandas as pd
import pytest

from grader.course import Assignment, Close, Exercise, parts
from grader.course.building import add_hidden, build_practice
from grader.errors import CourseError
from grader.suite import Suite
from grader.values import fresh, to_plain


def passing(exercise, *solutions):
    assignment = Assignment("hw", "", [exercise])
    suite = add_hidden(build_practice(assignment, "v", ["numpy", "pandas"]), assignment, 1)
    (stored,) = Suite.from_bytes(suite.to_bytes()).exercises
    return [
        all(
            stored.comparator_for(case).matches(to_plain(solution(*fresh(case.arguments))), case.expected)
            for case in stored.cases
        )
        for solution in solutions
    ]


def pressures(rng):
    return (rng.normal(1013, 4, (8, 3)).round(1).astype("float32"),)


def z_scores(x):
    return (x - x.mean(axis=0)) / x.std(axis=0, ddof=0)


@pytest.mark.parametrize(
    "source",
    [
        pressures,
        lambda rng: (pd.DataFrame(*pressures(rng)),),
        lambda rng: (pd.DataFrame(*pressures(rng)).assign(hour=np.arange(8)),),
    ],
    ids=["array", "table", "table of several dtypes"],
)
def test_the_references_own_rounding_fails_no_right_answer(source):
    assert passing(
        Exercise(z_scores, 1, "", source, draws=12),
        lambda x: z_scores(x.astype(float)),
        lambda x: (x - sum(np.asarray(x, "float32")[::-1] / 8)) / x.std(axis=0, ddof=0),
        lambda x: (x - x.mean(axis=0)) / x.std(axis=0, ddof=1),
        lambda x: z_scores(x).round(2),
    ) == [True, True, False, False]


def total_and_count(x):
    return x.astype(float).sum(), 100_000 * x.size


def test_work_may_stay_in_the_precision_that_it_is_given_but_a_count_must_be_exact():
    exercise = Exercise(total_and_count, 1, "", pressures, compare=parts(total=Close(), count=Close()))
    assert passing(
        exercise, lambda x: (x.sum(), 100_000 * x.size), lambda x: (x.sum(), 100_000 * x.size + 1)
    ) == [True, False]


def exact_total(x):
    return x.astype(float).sum()


def test_a_tolerance_of_the_authors_own_stays():
    exercise = Exercise(exact_total, 1, "", pressures, compare=Close(rtol=1e-12))
    assert passing(exercise, lambda x: sum(x.ravel().tolist()), lambda x: x.sum()) == [True, False]


def gap(x):
    return np.spacing(x)


def test_a_question_about_the_dtype_needs_a_tolerance_of_its_own():
    def number(rng):
        return (np.float32(rng.uniform(100, 1e4)),)

    with pytest.raises(CourseError, match="give Close an rtol of your own"):
        passing(Exercise(gap, 1, "", number))
    exercise = Exercise(gap, 1, "", number, compare=Close(rtol=1e-6))
    assert passing(exercise, lambda x: np.nextafter(x, np.inf) - x, lambda x: gap(float(x))) == [True, False]


def test_an_exercise_whose_result_is_mostly_rounding_is_refused():
    exercise = Exercise(z_scores, 1, "", lambda rng: (rng.normal(1013, 0.001, 8).astype("float32"),))
    with pytest.raises(CourseError, match="rounding in single precision moved the result"):
        passing(exercise)


def is_sure(p):
    return (p >= 0.7).astype(int)


CUT_OFF = 0.7


def is_sure_by_a_constant(p):
    return (p >= CUT_OFF).astype(int)


def is_sure_by_default(p, least=0.7):
    return (p >= least).astype(int)


@pytest.mark.parametrize(
    ("reference", "dtype", "more"),
    [
        (is_sure, "float32", ()),
        (is_sure, "float64", ()),
        (is_sure_by_a_constant, "float64", ()),
        (is_sure_by_default, "float64", ()),
        (is_sure_by_default, "float64", (0.3,)),
    ],
)
def test_inputs_that_lie_on_a_threshold_are_kept(reference, dtype, more):
    def tenths(rng):
        return rng.uniform(0, 1, 40).round(1).astype(dtype), *more

    assert passing(
        Exercise(reference, 1, "", tenths, draws=6),
        lambda p, least=0.7: np.where(p < least, 0, 1),
        lambda p, least=0.7: (p > least) * 1,
        lambda p, least=0.7: (p >= least + 0.05) * 1,
    ) == [True, False, False]


def reaches(p):
    return bool(p[0] + p[1] + p[2] >= 1.3)


def test_a_sum_that_only_rounding_puts_on_one_side_is_left_out():
    exercise = Exercise(reaches, 1, "", lambda rng: (rng.choice([0.1, 0.2, 0.3, 0.4, 0.6, 0.7], 3),))
    assert (
        passing(exercise, lambda p: p[2] + p[1] + p[0] >= 1.3, lambda p: round(p.sum(), 9) >= 1.3)
        == [True] * 2
    )


def loss(z, y):
    return np.mean(np.logaddexp(0, z) - y * z)


def test_a_textbook_formula_passes_beside_a_careful_reference():
    def logits(rng):
        return rng.uniform(-7, 7, 8).astype("float32"), rng.integers(0, 2, 8).astype("float32")

    def textbook(z, y, margin=0):
        p = 1 / (1 + np.exp(-z))
        return -np.mean(y * np.log(p + margin) + (1 - y) * np.log(1 - p + margin))

    exercise = Exercise(loss, 1, "", logits)
    assert passing(exercise, textbook, lambda z, y: textbook(z, y, 1e-3)) == [True, False]


def softplus(x):
    return np.logaddexp(0, x)


def log_of_one_more(x):
    return np.log1p(x)


def test_a_small_result_may_keep_the_rounding_of_its_inputs_and_no_more():
    near_one = Exercise(softplus, 1, "", lambda rng: (np.float32(rng.uniform(-10, 3)),))
    assert passing(near_one, lambda x: np.log(1 + np.exp(x)), lambda x: max(x, 0)) == [True, False]
    tiny = Exercise(log_of_one_more, 1, "", lambda rng: (np.float32(rng.uniform(1e-5, 1e-4)),))
    assert passing(tiny, lambda x: x - x * x / 2, lambda x: np.log(1 + x)) == [True, False]
