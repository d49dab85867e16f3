"""What `grader verify` cannot show on one seed: that the drawn cases are fair and telling on all."""

import itertools

import numpy as np
import pytest

from exercises.pca import assignment
from grader.course import Edge
from grader.course.drawing import fair_cases
from grader.course.reference import Reference
from reference import pca

EXERCISES = {exercise.name: exercise for exercise in assignment.exercises}


def draws(name, count, edges=True):
    """`count` cases from each source."""
    exercise, rng = EXERCISES[name], np.random.default_rng(0)
    sources = [source for source in exercise.sources if edges or not isinstance(source, Edge)]
    return [
        list(itertools.islice(fair_cases(Reference(assignment, exercise, ()), source, "hidden", rng), count))
        for source in sources
    ]


def classical(product, earlier):
    return product - sum((product @ direction) * direction for direction in earlier)


def modified(product, earlier):
    for direction in earlier:
        product = product - (product @ direction) * direction
    return product


def iterate(z, iterations, orthogonalize, epsilon):
    directions, variances = [], []
    for _ in z.T:
        vector = 1 / np.arange(1, z.shape[1] + 1)
        for _ in range(iterations):
            product = orthogonalize(z[::-1].T @ (z[::-1] @ vector) / len(z), directions)
            if (length := np.linalg.norm(product)) < 1e-9:
                return [directions, variances]
            vector = product / (length + epsilon)
        directions.append(vector)
        variances.append(length)
    return [directions, variances]


def solve(z, iterations):
    _, singular_values, axes = np.linalg.svd(z, full_matrices=False)
    return [axes, singular_values**2 / len(z)]


def test_points_add_up_to_100():
    assert sum(exercise.points for exercise in assignment.exercises) == 100
    assert EXERCISES["covariance"].points == 8


@pytest.mark.parametrize(("orthogonalize", "epsilon"), [(classical, 0), (modified, 0), (modified, 1e-15)])
def test_every_faithful_power_iteration_passes_at_a_tenth_of_the_tolerance(orthogonalize, epsilon):
    strict = EXERCISES["power_directions"].compare.scaled(0.1)
    for case in itertools.chain(*draws("power_directions", 8)):
        assert strict.matches(iterate(*case.arguments, orthogonalize, epsilon), case.expected)


def test_a_library_solver_fails_every_case_with_few_iterations():
    loose = EXERCISES["power_directions"].compare.scaled(10)
    few = [
        case for case in itertools.chain(*draws("power_directions", 10, edges=False)) if case.arguments[1] < 9
    ]
    assert len(few) >= 30
    assert not any(loose.matches(solve(*case.arguments), case.expected) for case in few)


def test_scaling_study_takes_an_exact_solver_at_a_tenth_of_the_tolerance(monkeypatch):
    exercise = EXERCISES["scaling_study"]
    cases = [*exercise.lesson(), *itertools.chain(*draws("scaling_study", 25))]
    monkeypatch.setattr(pca, "power_directions", solve)
    for case in cases:
        assert exercise.compare.scaled(0.1).matches(
            list(pca.scaling_study(*case.arguments)), list(case.expected)
        )


@pytest.mark.parametrize("name", EXERCISES)
def test_one_case_from_each_source_varies_every_argument(name):
    for cases in zip(*draws(name, 10, edges=False), strict=True):
        for values in zip(*(case.arguments for case in cases), strict=True):
            assert len({np.shape(value) or value for value in values}) > 1
