"""What `grader verify` cannot show: that the cases are fair, and varied on every seed."""

from fractions import Fraction

import numpy as np
import pytest

from exercises.clustering import assignment
from exercises.clustering.fairness import require_fair_rounds, require_fair_seeds, require_fair_slices
from exercises.clustering.slips import MEAN, altered
from exercises.tables import floats
from grader.course import Edge
from grader.course.drawing import Unfair, fair_cases
from grader.course.reference import Reference
from reference import clustering

EXERCISES = {exercise.name: exercise for exercise in assignment.exercises}


def one_of_each_source(name, seed):
    exercise, rng = EXERCISES[name], np.random.default_rng(seed)
    return [
        next(fair_cases(Reference(assignment, exercise, ()), source, "hidden", rng))
        for source in exercise.sources
    ]


def examples(name):
    return [example.source if isinstance(example, Edge) else example for example in EXERCISES[name].examples]


def test_the_points_add_up_to_100():
    assert sum(exercise.points for exercise in assignment.exercises) == 100


@pytest.mark.parametrize("name", ["nearest_neighbor", "farthest_point_seeds", "partition"])
def test_exact_arithmetic_gives_the_same_answers(name):
    exercise = EXERCISES[name]

    def exact_distances(x, point, metric):
        return (abs(x - point) ** (2 if metric == "squared" else 1)).sum(axis=1)

    in_fractions = altered(exercise.reference, distances_to=exact_distances)
    for x, *options in [*examples(name), *(case.arguments for case in one_of_each_source(name, 0))]:
        # The decimals as written, so that 0.1 + 0.2 ties with 0.3.
        table = np.array([[Fraction(str(value)) for value in row] for row in x.tolist()])
        assert np.array_equal(in_fractions(table, *options), exercise.reference(x, *options))


def test_examples_are_as_fair_as_drawn_cases():
    for arguments in examples("farthest_point_seeds"):
        require_fair_seeds(*arguments, ties=True)
    for arguments in examples("partition"):
        require_fair_rounds(*arguments, ties=True)
    for x, k, metric, _ in examples("compare_with_baselines"):
        require_fair_rounds(x, k, metric, 2)
        require_fair_slices(len(x), k)
    for x, _, k in examples("slice_assignment"):
        require_fair_slices(len(x), k)


@pytest.mark.parametrize(
    ("check", "arguments"),
    [
        pytest.param(
            require_fair_seeds, (floats([[0.1], [0.4], [0.7], [2.3]]), 1, "absolute"), id="even median"
        ),
        pytest.param(
            require_fair_seeds, (floats([[0, 1], [1, 0], [3, 3]]), 1, "squared", True), id="mean of three"
        ),
        pytest.param(
            require_fair_seeds, (floats([[0], [0], [5]]), 3, "absolute", True), id="too few distinct rows"
        ),
        pytest.param(
            require_fair_rounds, (floats([[0], [1], [2], [4], [6]]), 2, "absolute", 0), id="ordinary tie"
        ),
        pytest.param(require_fair_slices, (49, 49), id="float division"),
    ],
)
def test_unfair_inputs_are_rejected(check, arguments):
    with pytest.raises(Unfair):
        check(*arguments)


@pytest.mark.parametrize("seed", range(5))
def test_partition_cases_count_the_rounds_and_leave_no_cluster_empty(seed):
    cases = one_of_each_source("partition", seed)
    decided_by_rounds = set()
    for case in cases:
        x, k, metric, rounds = case.arguments
        assert len(set(case.expected)) == k
        others = (clustering.partition(x, k, metric, rounds + step) for step in (-1, 1))
        if case.edge is None and all(clustering.disagreement(case.expected, other) for other in others):
            decided_by_rounds.add((metric, rounds))
    assert decided_by_rounds >= {
        (metric, rounds) for metric in ("squared", "absolute") for rounds in (1, 2, 3)
    }
    assert any(case.arguments[1] == 1 for case in cases)
    assert any(case.arguments[3] == 0 for case in cases)


@pytest.mark.parametrize("name", ["within_cluster_distance", "disagreement", "largest_cluster"])
def test_only_edge_cases_have_odd_labels(name):
    cases = one_of_each_source(name, 0)
    odd = [case for case in cases if set(case.arguments[1]) != set(range(case.arguments[1].max() + 1))]
    assert all(case.edge for case in odd)
    assert {bool(case.arguments[1].min() < 0) for case in odd} == {False, True}


def test_altering_a_step_leaves_the_reference_alone():
    arguments = floats([[0], [1], [8]]), np.zeros(3, dtype=int), "absolute"
    with_mean = altered(clustering.within_cluster_distance, cluster_center=MEAN)
    assert with_mean(*arguments) == pytest.approx(10 / 3)
    assert clustering.within_cluster_distance(*arguments) == pytest.approx(8 / 3)
    with pytest.raises(NameError, match="centre"):
        altered(clustering.partition, centre=MEAN)
