"""The clustering assignment."""

import numpy as np

from grader.course import Assignment, Close, Exercise, SamePartition, exact, parts
from reference import clustering as c
from reference.random_source import generator


def _x(rng):
    return rng.normal(size=(24, 3)).round(3)


def _labels(rng):
    return rng.permutation(np.repeat([0, 1, 2], [12, 7, 5]))


assignment = Assignment(
    "clustering",
    "Clustering",
    [
        Exercise(c.standard_scores, 6, "Standard scores.", lambda r: (_x(r),)),
        Exercise(c.rank_percentiles, 9, "Rank percentiles.", lambda r: (_x(r),)),
        Exercise(c.nearest_neighbor, 7, "Nearest other row.", lambda r: (_x(r), 3, "squared"), exact()),
        Exercise(c.cluster_center, 6, "The center.", lambda r: (_x(r), "absolute")),
        Exercise(c.within_cluster_distance, 10, "Mean distance.", lambda r: (_x(r), _labels(r), "squared")),
        Exercise(c.random_assignment, 5, "Random labels.", lambda r: (9, 3, int(r.integers(999))), exact()),
        Exercise(c.slice_assignment, 8, "Slices.", lambda r: (_x(r), 1, 3), exact()),
        Exercise(c.farthest_point_seeds, 11, "Seeds.", lambda r: (_x(r), 3, "squared"), exact()),
        Exercise(c.partition, 14, "Labels.", lambda r: (_x(r), 3, "squared", 2), SamePartition()),
        Exercise(c.compare_with_baselines, 10, "Baselines.", lambda r: (_x(r), 3, "squared", [1, 2])),
        Exercise(c.disagreement, 8, "Pairs.", lambda r: (_labels(r), _labels(r))),
        Exercise(
            c.largest_cluster,
            6,
            "Largest.",
            lambda r: (_x(r), _labels(r)),
            parts(size=exact(), column_means=Close()),
        ),
    ],
    supplied=[generator],
)
