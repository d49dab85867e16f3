import numpy as np
import pytest

from grader.course.lessons import Claim, Erratum, Figure, Lesson, grid
from grader.verification.figures import claim_checks, figure_checks

NUMBERS = {"slope": 0.85354, "rows": 31626, "tenth": 0.1, "fit": np.array([[1.0, -2.26]])}


def outcomes(*figures, errata=()):
    return [check.outcome for check in figure_checks(Lesson("fit", figures, errata=errata), NUMBERS)]


@pytest.mark.parametrize(
    ("printed", "key", "mark", "outcome"),
    [
        ("0.8535", "slope", ".", "ok"),
        ("0.8536", "slope", ".", "failure"),
        ("0.85350", "slope", ".", "failure"),
        ("+0,85", "slope", ",", "ok"),
        ("8.5e-1", "slope", ".", "ok"),
        ("31.626", "rows", ",", "ok"),
        ("31,626", "rows", ".", "ok"),
        ("31.626", "rows", ".", "failure"),
        ("−2.3", "fit[0][1]", ".", "ok"),
        ("2.3", "fit[0][1]", ".", "failure"),
        ("1", "fit", ".", "failure"),
        ("1", "fit[4]", ".", "failure"),
        ("1", "unknown", ".", "failure"),
        ("one", "slope", ".", "failure"),
    ],
)
def test_a_figure_is_held_to_its_printed_precision(printed, key, mark, outcome):
    assert outcomes(Figure("here", printed, key, mark)) == [outcome]


def test_an_upper_bound():
    bounds = [Figure("here", printed, "tenth", upper_bound=True) for printed in ("0.5", "0.1", "0.09")]
    assert outcomes(*bounds) == ["ok", "ok", "failure"]


@pytest.mark.parametrize(
    ("printed", "wrong", "right", "expected"),
    [
        ("0.86", "0.86", "0.85", ["erratum"]),
        ("0.86", "0.86", "0.84", ["failure"]),
        ("0.85", "0.85", "0.854", ["failure"]),
        ("0.85", "0.86", "0.85", ["ok", "failure"]),
    ],
)
def test_an_erratum_must_be_needed_and_right(printed, wrong, right, expected):
    errata = [Erratum("slope", wrong, right, "a slip")]
    assert outcomes(Figure("here", printed, "slope"), errata=errata) == expected


def test_a_grid_fills_keys_from_row_labels():
    figures = grid("table", ["error.{}"], "2 0.5\nraw 0.7")
    assert [(f.printed, f.key) for f in figures] == [("2", None), ("0.5", "error.2"), ("0.7", "error.raw")]


@pytest.mark.parametrize(
    ("holds", "erratum", "outcome", "detail"),
    [
        (lambda slope: slope < 1, None, "ok", "slope is 0.85354"),
        (lambda slope: slope > 1, None, "failure", "slope is 0.85354"),
        (lambda slope: slope > 1, "it is {0:.2f}", "erratum", "it is 0.85"),
        (lambda slope: slope < 1, "it is {0:.2f}", "failure", "but it holds"),
        (lambda slope: slope / 0, "it is {0:.2f}", "failure", "ZeroDivisionError"),
    ],
)
def test_claims(holds, erratum, outcome, detail):
    [check] = claim_checks(Lesson("fit", claims=[Claim("here", "steep", ["slope"], holds, erratum)]), NUMBERS)
    assert check.outcome == outcome
    assert detail in check.detail
