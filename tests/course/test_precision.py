"""On inputs in single precision, right answers pass however they round, and wrong ones still fail."""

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


def test_a_question_may_be_about_the_dtype():
    exercise = Exercise(gap, 1, "", lambda rng: (np.float32(rng.uniform(1, 1e4)),))
    assert passing(exercise, lambda x: np.nextafter(x, np.inf) - x, lambda x: gap(float(x))) == [True, False]


def test_an_exercise_whose_result_is_mostly_rounding_is_refused():
    exercise = Exercise(z_scores, 1, "", lambda rng: (rng.normal(1013, 0.001, 8).astype("float32"),))
    with pytest.raises(CourseError, match="rounding in single precision moved the result"):
        passing(exercise)
