"""What the lessons say must always hold. Every table is read-only, so no function may write to it."""

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

from reference import clustering, pca, reduction
from reference.arrays import pair_distances

law = settings(max_examples=30, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**32)
metrics = st.sampled_from(["squared", "absolute"])


@st.composite
def tables(draw):
    """Quarters from -10 to 10, so ties and equal rows are common. No column is constant."""
    shape = draw(st.integers(6, 16)), draw(st.integers(2, 5))
    table = draw(arrays(np.int64, shape, elements=st.integers(-40, 40))) / 4
    table[0] += np.ptp(table, axis=0) == 0
    table.flags.writeable = False
    return table


def labellings(n):
    return arrays(np.int64, n, elements=st.integers(-2, 2), fill=st.nothing())


@law
@given(tables(), seeds)
def test_a_projection_never_lengthens_a_distance(x, seed):
    directions = pca.random_directions(x.shape[1], x.shape[1], seed)
    assert_allclose(directions @ directions.T, np.eye(x.shape[1]), atol=1e-9)
    assert (pair_distances(x @ directions[:-1].T) <= pair_distances(x) + 1e-9).all()
    assert pca.distance_preservation(x, directions[:-1])[0] <= 1 + 1e-9
    assert_allclose(pca.distance_preservation(x, directions)[:2], 1)


@law
@given(tables())
def test_more_directions_never_raise_the_error(x):
    z, _ = pca.standardize(x, x)
    directions, variances = pca.power_directions(z, 200)
    errors = [pca.reconstruction_error(z, directions[:k]) for k in range(len(directions) + 1)]
    assert (np.diff(errors) <= 1e-9).all()
    assert_allclose(directions @ directions.T, np.eye(len(directions)), atol=1e-6)
    assert pca.variance_share(variances, len(variances)) == 1


@law
@given(tables(), seeds)
def test_no_projection_has_less_squared_error_than_pca(x, seed):
    z, _ = reduction.center(x)
    other = np.sum((z - pca.reconstruct(z, pca.random_directions(1, x.shape[1], seed))) ** 2)
    error = reduction.anomaly_scores(x, x, 1).sum()
    assert error <= other + 1e-9
    assert_allclose(error / (len(x) - 1), reduction.principal_axes(x)[0][1:].sum(), atol=1e-9)


@law
@given(tables())
def test_all_axes_rebuild_every_row(x):
    mean, axes = reduction.center(x)[1], reduction.principal_axes(x)[1]
    assert_allclose(reduction.reconstruct(reduction.project(x, mean, axes), mean, axes), x, atol=1e-9)


@law
@given(tables())
def test_one_cluster_of_standard_scores_gives_the_column_count(x):
    single = clustering.within_cluster_distance(
        clustering.standard_scores(x), np.zeros(len(x), int), "squared"
    )
    assert_allclose(single, x.shape[1])


@law
@given(tables(), metrics, st.data())
def test_no_labelling_is_worse_than_one_cluster(x, metric, data):
    labels = data.draw(labellings(len(x)))
    split, single = (clustering.within_cluster_distance(x, each, metric) for each in (labels, labels * 0))
    assert split <= single + 1e-9


@law
@given(tables(), metrics, seeds)
def test_the_center_minimizes_its_metric(x, metric, seed):
    center, power = clustering.cluster_center(x, metric), 2 if metric == "squared" else 1
    moved = center + np.random.default_rng(seed).normal(0, 0.1, len(center))
    assert np.sum(np.abs(x - center) ** power) <= np.sum(np.abs(x - moved) ** power) + 1e-9


@law
@given(tables(), metrics)
def test_a_round_never_makes_a_partition_worse(x, metric):
    assume(len(np.unique(x, axis=0)) >= 2)
    distances = [
        clustering.within_cluster_distance(x, clustering.partition(x, 2, metric, rounds), metric)
        for rounds in range(4)
    ]
    assert (np.diff(distances) <= 1e-9).all()


@law
@given(labellings(12), labellings(12), st.permutations(range(5)))
def test_disagreement_ignores_cluster_names_and_order(a, b, names):
    renamed = np.array(names)[a]
    assert clustering.disagreement(a, renamed) == 0
    assert clustering.disagreement(a, b) == clustering.disagreement(b, renamed)


@law
@given(tables())
def test_ranks_ignore_any_increasing_rescaling(x):
    assert_allclose(clustering.rank_percentiles(np.exp(x)), clustering.rank_percentiles(x))


@law
@given(tables(), st.integers(1, 6))
def test_slices_are_even_and_in_order(x, k):
    labels = clustering.slice_assignment(x, 1, k)
    assert np.ptp(np.bincount(labels, minlength=k)) <= 1
    assert (np.diff(labels[np.argsort(x[:, 1], kind="stable")]) >= 0).all()


@law
@given(tables())
def test_neighbor_probabilities_are_a_symmetric_distribution_at_any_scale(x):
    p = reduction.neighbor_probabilities(x, 3)
    assert_allclose(p.sum(), 1)
    assert (p == p.T).all() and not p.diagonal().any()
    assert_allclose(reduction.neighbor_probabilities(x * 1024, 3), p)
    divergence = reduction.kl_divergence(p, x[:, :2])
    assert divergence >= -1e-12
    assert_allclose(reduction.kl_divergence(p, 5 - x[:, 1::-1]), divergence, atol=1e-12)
