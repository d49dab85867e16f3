"""That the reduction cases are fair to right answers which the example class does not hold."""

import itertools

import numpy as np
import pytest
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from sklearn.manifold._t_sne import _joint_probabilities

from exercises.reduction import assignment
from exercises.reduction.probabilities import PROBABILITY_TOLERANCE, search_slack, suits_plain_search
from grader.course import Edge
from grader.course.drawing import fair_cases
from grader.course.reference import Reference
from reference import clustering, reduction
from reference.arrays import squared_distances

EXERCISES = {exercise.name: exercise for exercise in assignment.exercises}


def inputs(name, draws=8):
    """The examples, the lesson's computations, and some of every source."""
    exercise, rng = EXERCISES[name], np.random.default_rng(0)
    yield from (example.source if isinstance(example, Edge) else example for example in exercise.examples)
    yield from (case.arguments for case in exercise.lesson())
    for source in exercise.sources:
        cases = itertools.islice(
            fair_cases(Reference(assignment, exercise, ()), source, "hidden", rng), draws
        )
        yield from (case.arguments for case in cases)


def test_points_add_up_to_100():
    assert sum(exercise.points for exercise in assignment.exercises) == 100


def test_the_embedding_is_colored_by_its_three_clusters():
    exercise = EXERCISES["tsne_embedding"]
    groups, x = np.array(exercise.plot().x, int), exercise.lesson()[0].arguments[0]
    assert np.bincount(groups).tolist() == [55, 55, 55]
    assert clustering.disagreement(groups, KMeans(3, random_state=0).fit_predict(x)) == 0


def test_any_search_that_the_task_allows_uses_a_tenth_of_the_tolerance():
    for x, perplexity in inputs("neighbor_probabilities"):
        assert search_slack(x, perplexity) < PROBABILITY_TOLERANCE / 10


def test_scikit_learns_single_precision_search_passes():
    strict = EXERCISES["neighbor_probabilities"].compare.scaled(0.1)
    for x, perplexity in inputs("neighbor_probabilities"):
        theirs = squareform(_joint_probabilities(squared_distances(x), perplexity, 0))
        assert strict.matches(theirs, reduction.neighbor_probabilities(x, perplexity))


def test_the_general_eigensolver_passes_on_equal_and_zero_eigenvalues():
    strict = EXERCISES["principal_axes"].compare.scaled(0.1)
    for (x,) in inputs("principal_axes", draws=30):
        values, axes = np.linalg.eig(np.cov(x.T))
        order = np.argsort(-values)
        assert strict.matches([values[order], axes[:, order]], list(reduction.principal_axes(x)))


def test_no_tie_decides_a_neighbor():
    for x, embedding, k in inputs("neighbor_preservation"):
        for points in (x, embedding):
            assert (np.diff(np.sort(squared_distances(points))[:, : k + 2]) > 1e-9).all()


def test_thresholds_are_clear_of_the_shares_or_met_in_exact_arithmetic():
    for values, threshold in inputs("components_for", draws=30):
        is_exact = (values / values.sum() * 64 % 1 == 0).all() and threshold in (0.5, 0.75)
        assert is_exact or np.abs(values.cumsum() / values.sum() - threshold).min() > 1e-9


@pytest.mark.parametrize("epsilon", [0, 1e-12, 1e-8])
def test_an_epsilon_in_the_shares_does_not_change_the_number_of_components(epsilon):
    for values, threshold in inputs("components_for", draws=30):
        total = values.sum() + epsilon
        for shares in (values / total, values * (1 / total)):
            assert np.argmax(shares.cumsum() >= threshold) + 1 == reduction.components_for(values, threshold)


@pytest.mark.parametrize("seed", range(5))
def test_embedded_rows_suit_a_plain_search_and_a_capped_perplexity(seed):
    exercise, rng = EXERCISES["tsne_embedding"], np.random.default_rng(seed)
    for x, perplexity, _ in (exercise.lesson()[0].arguments, *(source(rng) for source in exercise.sources)):
        assert suits_plain_search(x, perplexity, largest_exponent=15)
        assert perplexity < (len(x) - 1) / 3
