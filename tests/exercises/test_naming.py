"""Mistakes as students write them, which is seldom as the course declares them."""

from functools import cache

import numpy as np
import pytest

from grader.course.loader import find_course
from grader.intake.handin import Source
from grader.marking.explaining import Setting
from grader.marking.marks import mark_exercise
from grader.marking.wording import Places
from grader.values import fresh, to_plain
from reference import clustering, pca


def deflating(subtracted, reports_quotient):
    def power_directions(z, iterations):
        matrix, vectors, values = np.cov(z.T, bias=True), [], []
        for _ in z.T:
            v = 1 / np.arange(1, len(matrix) + 1)
            for _ in range(iterations):
                length = np.linalg.norm(matrix @ v)
                v = matrix @ v / length
            quotient = v @ matrix @ v / (v @ v)
            matrix = matrix - subtracted(quotient, v)
            vectors.append(v)
            values.append(quotient if reports_quotient else length)
        return np.array(vectors), np.array(values)

    return power_directions


def study_by_svd(train, held_out, scaled, k):
    z = (train - train.mean(0)) / (train.std(0) if scaled else 1)
    s = np.linalg.svd(z)[1]
    return s[:k].sum() / s.sum(), *pca.scaling_study(train, held_out, scaled, k)[1:]


def axes_by_svd(x):
    _, s, vt = np.linalg.svd(x - x.mean(0), full_matrices=False)
    return s / s.sum(), vt.T


def to_nearest(x, labels, metric):
    centers = [clustering.cluster_center(x[labels == c], metric) for c in set(labels)]
    return [min((abs(row - c) ** (2 if metric == "squared" else 1)).sum() for c in centers) for row in x]


def method_by_nearest(x, k, metric, seeds):
    single, random, sliced, *_ = clustering.compare_with_baselines(x, k, metric, seeds)
    method = np.mean(to_nearest(x, clustering.partition(x, k, metric, 2), metric))
    return single, random, sliced, method, 1 - method / random


@cache
def practice(assignment):
    return {exercise.name: exercise for exercise in find_course().practice(assignment).exercises}


@pytest.mark.parametrize(
    ("assignment", "name", "function", "mistake"),
    [
        ("pca", "power_directions", deflating(lambda q, v: q * np.outer(v, v), True), "deflates-the-matrix"),
        ("pca", "power_directions", deflating(lambda q, v: q * np.outer(v, v), False), "deflates-the-matrix"),
        (
            "pca",
            "power_directions",
            deflating(lambda q, v: q * np.eye(len(v)), True),
            "subtracts-the-variance",
        ),
        ("pca", "power_directions", deflating(lambda q, v: q * v @ v.T, True), "subtracts-the-variance"),
        ("pca", "scaling_study", study_by_svd, "singular-values"),
        ("pca", "variance_share", lambda values, k: round(values[:k].sum() / values.sum(), 4), "rounded"),
        ("reduction", "principal_axes", axes_by_svd, "singular-values"),
        ("reduction", "explained_variance_ratio", lambda values: (values / values.sum()).round(2), "rounded"),
        ("clustering", "within_cluster_distance", lambda *given: sum(to_nearest(*given)), "nearest-center"),
        ("clustering", "compare_with_baselines", method_by_nearest, "nearest-center"),
    ],
)
def test_it_is_named(assignment, name, function, mistake):
    exercise = practice(assignment)[name]
    with np.errstate(all="ignore"):
        answers = {i: to_plain(function(*fresh(case.arguments))) for i, case in enumerate(exercise.cases)}
    mark = mark_exercise(exercise, answers, {}, Setting(Places(Source(entry="", files={})), None, 0))
    assert mark.mistake == mistake
