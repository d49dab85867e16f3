"""What cannot be graded is refused as the suite is built, with the exercise and the real cause."""

import numpy as np
import pandas as pd
import pytest
from scipy import linalg

from grader.course import (
    Accuracy,
    Answer,
    Assignment,
    Close,
    Edge,
    Exercise,
    Forbid,
    Mistake,
    NoLoops,
    Option,
    Test,
    parts,
    require,
)
from grader.course.building import add_hidden, build_practice
from grader.course.reach import used_by
from grader.errors import CourseError
from grader.marking.explaining import Setting
from grader.marking.marks import mark_exercise
from tests import small_course


def vector(rng):
    return (rng.normal(size=3).round(1),)


def exercise(body, cases=vector, **options):
    def f(x):
        return body(x)

    return Exercise(f, 4, "", cases, **options)


def built(*exercises):
    assignment = Assignment("hw", "", exercises)
    return add_hidden(build_practice(assignment, "v", ["numpy"]), assignment, 1).exercises[-1]


def double(x):
    return 2 * x


def via_the_solution(x):
    return double(x)


def picky(x):
    raise KeyError(x)


def keywords_only(x, *, step):
    return x * step


def unseeded():
    return np.random.default_rng().random()


class Model:
    def fit(self, x):
        return x


@pytest.mark.parametrize(
    ("declare", "cause"),
    [
        (lambda: exercise(np.sum, lambda rng: require(False)), "require(...) did not hold"),
        (lambda: exercise(lambda x: x / 0), "divided by zero"),
        (
            lambda: exercise(lambda x: x * 1e14 % 1, lambda rng: (rng.normal(size=3),)),
            "when the inputs were rounded",
        ),
        (lambda: exercise(lambda x: x + np.random.default_rng().random()), "different results for the same"),
        (lambda: exercise(iter), "which cannot be compared"),
        (lambda: exercise(lambda x: None), "changed_argument(f)"),
        (lambda: exercise(lambda x: bool(x.max() > 99)), "always returns False would get full marks"),
        (lambda: exercise(np.sort, compare=Close(ordered=False)), "first argument unchanged"),
        (
            lambda: exercise(np.sum, check=lambda result, x: False),
            "not accepted by its comparator or checker",
        ),
        (lambda: exercise(np.sum, check=lambda result, x: None), "must return True, False or a reason"),
        (lambda: exercise(np.sum, lambda rng: (rng,)), "Generator cannot be stored"),
        (lambda: exercise(np.sum, probe=lambda work, x: work.helper(x)), "work.helper, which is no exercise"),
        (lambda: exercise(np.sum, check=lambda y, x: linalg.norm(x) > 0), "module scipy.linalg"),
        (lambda: exercise(np.sum, check=lambda y, x: small_course.module(y)), "module tests.small_course"),
        (
            lambda: Exercise(double, 1, "", vector, probe=lambda work, x: double(x)),
            "uses the solution double",
        ),
        (
            lambda: Exercise(double, 1, "", vector, check=lambda y, x: via_the_solution(x)),
            "the solution double",
        ),
        (lambda: exercise(np.sum, lambda rng: (pd.Series(rng.random(2)),)), "its cases need pandas"),
        (lambda: exercise(np.sum, rules=[Forbid("np.sum")]), "breaks its own rule"),
        (lambda: exercise(np.sum, rules=[Forbid("argsort")]), "names nothing that is installed"),
        (lambda: Exercise(picky, 1, "", vector), "add raises=KeyError"),
        (lambda: Exercise(keywords_only, 1, "", lambda rng: (1, 2)), "Call(x, name=value)"),
        (lambda: Exercise(Model.fit, 1, "", vector), "Make the class Model the exercise"),
        (lambda: Exercise(Model, 1, "", vector), "a class needs a probe"),
        (lambda: Answer("p", 1, ""), "needs `expected`"),
        (lambda: Answer("p", 1, "", "z", options=[Option("a", "")]), "must be one of these: 'a'"),
        (lambda: Answer("p", 1, "", 2, mistakes=[Mistake("m", lambda: 2.0, "")]), "m gives a right answer"),
        (lambda: Answer("p", 1, "", 3e-12), "use Close(atol=0)"),
        (lambda: Answer("p", 1, "", {"t": 7.1, "p": 3e-12}), "of size 3e-12"),
        (lambda: Answer("p", 1, "", (7.1, 3e-12), compare=parts(t=Close(), p=Close())), "of size 3e-12"),
        (lambda: Answer("p", 1, "", tests=[Test("p", [2e-8, 0], compare=Close(rtol=0.01))]), "of size 2e-08"),
        (lambda: Answer("p", 1, "", list("abbbb"), compare=Accuracy(0.8)), "the commonest label"),
        (lambda: Answer("p", 1, "", unseeded), "another value each time"),
        (lambda: Exercise(unseeded, 1, ""), "different results for the same"),
        (lambda: exercise(np.sum, rules=[NoLoops(method="fit")]), "f has no such method"),
    ],
)
def test_the_cause_is_named(declare, cause):
    with pytest.raises(CourseError, match=r"test_refusals\.py: exercise \w+: ") as refusal:
        built(declare())
    assert cause in str(refusal.value)


@pytest.mark.parametrize(("atol", "zero_passes"), [(0, False), (1e-9, True)])
def test_a_tiny_answer_is_taken_once_its_author_has_said_what_it_means(atol, zero_passes):
    case = built(Answer("p", 1, "", 3e-12, compare=Close(atol=atol))).cases[-1]
    assert case.compare.matches(0, case.expected) == zero_passes


def test_a_method_is_not_taken_for_the_function_of_its_name():
    assert used_by(lambda x: x.double()) == []
    assert used_by(lambda x: [double(one) for one in x.double()]) == [double]


def test_nan_is_drawn_where_it_is_meant_and_not_where_it_is_an_accident():
    meant, accident = built(exercise(lambda x: np.where(x < 0, np.nan, x))), built(exercise(np.sqrt))
    assert any(np.isnan(case.expected).any() for case in meant.cases)
    assert not any(np.isnan(case.expected).any() for case in accident.cases)


def test_cases_are_drawn_until_a_constant_fails():
    stored = built(exercise(lambda x: bool(x.max() > 2.3)))
    for origin in ("practice", "hidden"):
        assert {case.expected for case in stored.cases if case.origin == origin} == {True, False}


@pytest.mark.parametrize(("credit", "score"), [(None, 3), (0, 0), (0.5, 2)])
def test_a_declared_credit_holds_on_edge_cases_too(credit, score):
    mistake = Mistake("minus-one", lambda x: x.sum() if x.any() else -1, "", credit)
    stored = built(exercise(np.sum, [vector, Edge("zeros", lambda rng: (np.zeros(2),))], mistakes=[mistake]))
    mark = mark_exercise(stored, dict(enumerate(stored.mistakes[0].results)), {}, Setting(None, None, 0))
    assert (mark.mistake, mark.score) == ("minus-one", score)


def test_a_withheld_answer_looks_the_same_before_it_is_graded_whether_right_or_wrong():
    stored = built(Answer("p", 4, "", 7))
    right, wrong = (mark_exercise(stored, {0: p, 1: p}, {}, Setting(None, None, 0)) for p in (7, 8))
    assert (right.score, wrong.score) == (4, 0)
    assert right.before_hidden == wrong.before_hidden is not None
