"""The reference against SciPy and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import entropy, rankdata, variation, zscore
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE, _t_sne
from sklearn.metrics import rand_score
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from reference import clustering, datasets, golden, pca, reduction

METRICS = [("squared", "sqeuclidean"), ("absolute", "cityblock")]


@pytest.fixture(params=[(40, 5, 0), (200, 8, 1), (9, 3, 2)], ids=str)
def x(request):
    """Off-center data whose variances are well apart, along tilted axes."""
    rows, columns, seed = request.param
    random = np.random.default_rng(seed)
    rotation, _ = np.linalg.qr(random.normal(size=(columns, columns)))
    return random.normal(size=(rows, columns)) * 2.0 ** np.arange(columns) @ rotation + 10


def assert_same_axes(rows, expected):
    assert_allclose(np.abs(np.sum(rows * expected, axis=1)), 1)


def squared_errors(model, rows):
    return np.sum((rows - model.inverse_transform(model.transform(rows))) ** 2, axis=1)


def test_scaling(x):
    scaler = StandardScaler().fit(x[:6])
    for ours, rows in zip(pca.standardize(x[:6], x[6:]), (x[:6], x[6:]), strict=True):
        assert_allclose(ours, scaler.transform(rows))
    assert_allclose(clustering.standard_scores(x), zscore(x))


def test_covariances(x):
    assert_allclose(pca.covariance(x - x.mean(axis=0)), np.cov(x.T, bias=True))
    assert_allclose(reduction.sample_covariance(x), np.cov(x.T))


def test_power_iteration_and_what_it_rebuilds(x):
    z, full, two = x - x.mean(axis=0), PCA().fit(x), PCA(2).fit(x)
    directions, variances = pca.power_directions(z, 200)
    assert_same_axes(directions, full.components_)
    assert_allclose(variances, full.explained_variance_ * (len(x) - 1) / len(x))
    assert_allclose(pca.variance_share(variances, 2), two.explained_variance_ratio_.sum())
    assert_allclose(pca.reconstruction_error(z, directions[:2]), np.sqrt(squared_errors(two, x)).mean())
    ratios = pdist(two.transform(x)) / pdist(x)
    expected = (ratios.mean(), np.mean(ratios >= 0.9), len(ratios))
    assert_allclose(pca.distance_preservation(z, directions[:2]), expected)


@pytest.mark.parametrize("scaled", [True, False])
def test_scaling_study(scaled):
    train, _, held_out = datasets.pca_split()
    scaler = StandardScaler(with_std=scaled).fit(train)
    model = PCA(2).fit(scaler.transform(train))
    rebuilt = scaler.inverse_transform(model.inverse_transform(model.transform(scaler.transform(held_out))))
    residuals = (held_out - rebuilt) / train.std(axis=0)
    share, error, column_residuals = pca.scaling_study(train, held_out, scaled, 2)
    assert_allclose(share, model.explained_variance_ratio_.sum(), rtol=1e-6)
    assert_allclose(error, np.linalg.norm(residuals, axis=1).mean())
    assert_allclose(column_residuals, np.mean(residuals**2, axis=0))


def test_ranks_with_ties(x):
    tied = x.round()
    assert_allclose(clustering.rank_percentiles(tied), (rankdata(tied, axis=0) - 1) / (len(x) - 1))


@pytest.mark.parametrize(("metric", "scipy_metric"), METRICS)
def test_neighbors_and_seeds(x, metric, scipy_metric):
    distances = cdist(x, x, scipy_metric)
    nearest = [clustering.nearest_neighbor(x, index, metric) for index in range(len(x))]
    assert_array_equal(nearest, distances.argsort(axis=1)[:, 1])
    seeds = clustering.farthest_point_seeds(x, 4, metric)
    assert seeds[0] == cdist(x, [clustering.cluster_center(x, metric)], scipy_metric).argmin()
    assert list(seeds[1:]) == [distances[seeds[:count]].min(axis=0).argmax() for count in (1, 2, 3)]


@pytest.mark.parametrize("rounds", [1, 2, 50])
def test_partition_is_lloyds_algorithm(x, rounds):
    start = x[clustering.farthest_point_seeds(x, 3, "squared")]
    model = KMeans(3, init=start, n_init=1, max_iter=rounds, tol=0).fit(x)
    labels = clustering.partition(x, 3, "squared", rounds)
    assert_array_equal(labels, model.labels_)
    if rounds == 50:
        assert_allclose(clustering.within_cluster_distance(x, labels, "squared"), model.inertia_ / len(x))


def test_disagreement_is_one_minus_the_rand_index():
    a, b = clustering.random_assignment(50, 3, 1), clustering.random_assignment(50, 5, 2)
    assert_allclose(clustering.disagreement(a, b), 1 - rand_score(a, b))


def test_principal_components(x):
    full, two = PCA().fit(x), PCA(2).fit(x)
    (_, mean), (eigenvalues, axes) = reduction.center(x), reduction.principal_axes(x)
    assert_allclose(eigenvalues, full.explained_variance_)
    assert_same_axes(axes.T, full.components_)
    assert_allclose(reduction.explained_variance_ratio(eigenvalues), full.explained_variance_ratio_)
    for threshold in (0.5, 0.9, 0.99):
        assert reduction.components_for(eigenvalues, threshold) == PCA(threshold).fit(x).n_components_
    scores = reduction.project(x, mean, axes[:, :2])
    assert_allclose(np.abs(scores), np.abs(two.transform(x)))
    assert_allclose(reduction.reconstruct(scores, mean, axes[:, :2]), two.inverse_transform(two.transform(x)))
    assert_allclose(reduction.anomaly_scores(x, x[::2] + 1, 2), squared_errors(two, x[::2] + 1))


def test_cross_validation_with_uneven_folds(x):
    folds = np.arange(len(x)) % 7 % 4
    totals = cross_val_score(
        PCA(2), x, cv=PredefinedSplit(folds), scoring=lambda model, rows: squared_errors(model, rows).sum()
    )
    assert_allclose(reduction.cross_validated_error(x, folds, 2), totals.sum() / len(x))


def test_contrast_and_neighbor_preservation(x):
    assert_allclose(reduction.distance_contrast(x), variation(pdist(x)))
    before, after = (NearestNeighbors(n_neighbors=3).fit(rows).kneighbors_graph() for rows in (x, x[:, :2]))
    assert_allclose(
        reduction.neighbor_preservation(x, x[:, :2], 3), before.multiply(after).sum() / (3 * len(x))
    )


def test_neighbor_probabilities_and_divergence():
    x = datasets.blob_data()
    p = reduction.neighbor_probabilities(x, 20)
    assert_allclose(p, squareform(_t_sne._joint_probabilities(cdist(x, x, "sqeuclidean"), 20, 0)), atol=1e-7)
    kernel = 1 / (1 + pdist(x[:, :2], "sqeuclidean"))
    assert_allclose(reduction.kl_divergence(p, x[:, :2]), entropy(squareform(p), kernel))


@pytest.mark.parametrize(("stride", "perplexity"), [(1, 20), (3, 5)])
def test_every_tsne_run_converges_like_scikit_learns(stride, perplexity):
    x = datasets.blob_data()[::stride]
    p = reduction.neighbor_probabilities(x, perplexity)
    theirs = TSNE(perplexity=perplexity, method="exact", random_state=0).fit(x).kl_divergence_
    ours = [reduction.kl_divergence(p, reduction.tsne_embedding(x, perplexity, seed)) for seed in range(5)]
    assert min(ours) < 1.1 * theirs
    assert max(ours) < 1.25 * min(ours)


def test_the_lessons_own_tsne_call_is_in_the_golden_range():
    model = TSNE(perplexity=datasets.PERPLEXITY, init="pca", random_state=datasets.REDUCTION_SEED)
    low, high = golden.RANGES["reduction.kl_divergence.tsne"]
    with threadpool_limits(1):  # On so few rows, threads only wait for each other.
        assert low <= model.fit(datasets.blob_data()).kl_divergence_ <= high
