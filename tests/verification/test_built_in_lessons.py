"""The built-in course verifies, and stops doing so when any one of its three sources changes."""

import json
from dataclasses import replace

import numpy as np
import pytest

from exercises.lessons import lessons
from grader.verification.figures import figure_checks
from grader.verification.golden import compute_numbers, golden_checks
from grader.verification.lessons import lesson_checks
from reference import clustering, pca, reduction


@pytest.fixture(scope="module")
def numbers():
    return compute_numbers(lessons)


def having(outcome, checks):
    return [check for check in checks if check.outcome == outcome]


def test_everything_is_reproduced_but_the_known_errata():
    checks = list(lesson_checks(lessons))
    assert having("failure", checks) == []
    errata = [check.detail for check in having("erratum", checks)]
    expected = ["0,2770", "0,2770", "1.2342", "no column worse", "0,0057", "0,0057", "50.5%"]
    assert all(right in detail for right, detail in zip(expected, errata, strict=True))


@pytest.mark.parametrize(
    ("module", "function", "mistaken", "section"),
    [
        (pca, "reconstruct", lambda z, directions: 0.999 * z @ directions.T @ directions, "pca figures"),
        (clustering, "cluster_center", lambda x, metric: x.mean(axis=0), "clustering figures"),
        (reduction, "sample_covariance", lambda x: np.cov(x.T, bias=True), "reduction figures"),
        (reduction, "tsne_embedding", lambda x, perplexity, seed: x[:, :2], "reduction claims"),
    ],
)
@pytest.mark.usefixtures("numbers")  # So that the cached data are built by the true reference.
def test_a_changed_reference_fails(monkeypatch, module, function, mistaken, section):
    monkeypatch.setattr(module, function, mistaken)
    assert {"golden file", section} <= {check.section for check in having("failure", lesson_checks(lessons))}


def test_every_changed_golden_value_fails(numbers, tmp_path):
    entries = json.loads(lessons.golden_file.read_text(encoding="utf-8"))
    for entry in entries.values():
        part = "range" if "range" in entry else "value"
        entry[part] = (np.array(entry[part]) * (1 + 1e-8) + 1e-10 * np.sign(entry[part]) + 1e-11).tolist()
    file = tmp_path / "golden.json"
    file.write_text(json.dumps(entries), encoding="utf-8")
    failures = having("failure", golden_checks(replace(lessons, golden_file=file), numbers))
    assert [check.name for check in failures] == list(entries)


@pytest.mark.parametrize("lesson", lessons.lessons, ids=lambda lesson: lesson.name)
def test_every_figure_fails_with_another_last_digit(lesson, numbers):
    figures = [
        replace(figure, printed=figure.printed[:-1] + str((int(figure.printed[-1]) + 5) % 10))
        for figure in (*lesson.figures, *lesson.unshown_output)
        if figure.key
    ]
    checks = list(figure_checks(replace(lesson, figures=figures, unshown_output=()), numbers))
    assert len(having("failure", checks)) == len(checks) >= len(figures) > 0
