"""The rules that no library shares: ties, floors, the data's seeds, and how functions are looked up."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from reference import clustering, datasets, golden, pca, reduction
from reference.random_source import generator

LINE = np.array([[-1.0], [0.0], [1.0]])


def test_ties_go_to_the_lowest_row_and_the_earliest_cluster():
    assert clustering.nearest_neighbor(LINE, 1, "squared") == 0
    assert list(clustering.farthest_point_seeds(LINE, 3, "absolute")) == [1, 0, 2]
    # The seeds are 0 and 4, and the row at 2 is as near to both.
    x = np.array([[0.0], [4.0], [2.0], [0.0], [0.0]])
    assert list(clustering.partition(x, 2, "absolute", 0)) == [0, 1, 0, 0, 0]


def test_a_constant_column_is_divided_by_the_floor():
    train_z, other_z = pca.standardize(np.ones((3, 1)), np.array([[2.0]]))
    assert not train_z.any()
    assert_allclose(other_z, [[1e9]])


def test_the_search_for_directions_ends_with_the_rank():
    assert pca.power_directions(LINE * [1, 2, 3], 200)[0].shape == (1, 3)
    assert pca.power_directions(np.zeros((4, 3)), 200)[0].shape == (0, 3)


def test_one_iteration_starts_from_the_unnormalized_vector():
    z = np.array([[2.0, 1], [-2, 1], [2, -1], [-2, -1]])
    assert_allclose(pca.power_directions(z, 1)[1][0], np.hypot(4, 0.5))


def test_equal_rows_are_no_pair():
    assert pca.distance_preservation(LINE[[0, 0, 2]], np.eye(1)) == (1, 1, 2)


def test_a_threshold_that_is_met_exactly_is_enough():
    assert reduction.components_for(np.array([2.0, 1, 1]), 0.75) == 2


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="'cosine'"):
        clustering.cluster_center(LINE, "cosine")
    with pytest.raises(ValueError, match="k is 3"):
        pca.random_directions(3, 2, seed=0)


def test_a_replaced_function_reaches_those_that_build_on_it(monkeypatch):
    monkeypatch.setattr(pca, "covariance", lambda z: z.T @ z / (len(z) - 1))
    assert_allclose(pca.power_directions(LINE, 5)[1], [1])


def test_the_generators_source_stands_alone():
    namespace = {}
    exec(inspect.getsource(generator), namespace)
    assert namespace["generator"](7)() == generator(np.int64(7))()


def test_the_two_subscriber_tables_differ_only_in_consumption_per_person():
    differences = np.abs(datasets.pca_table()[:, :6] - datasets.clustering_table())
    assert list(np.count_nonzero(differences, axis=0)[[0, 1, 3, 4, 5]]) == [0] * 5
    assert 0 < differences.max() < 0.0051


def test_cached_data_cannot_be_changed():
    tables = [*datasets.pca_split(), *(table for table, _ in datasets.similarities().values())]
    assert not any(table.flags.writeable for table in [*tables, datasets.blob_data()])


def test_stored_results_come_in_the_functions_order():
    train, _, held_out = datasets.pca_split()
    stored = golden.values("pca.scaling_study.raw.k2")
    for part, computed in zip(stored, pca.scaling_study(train, held_out, False, 2), strict=True):
        assert_allclose(part, computed)
    assert_array_equal(golden.value("pca.top_loadings.raw"), [1, 0, 2, 5])
    with pytest.raises(KeyError):
        golden.values("pca.scaling_study.ra")
