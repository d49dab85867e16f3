"""The clustering assignment: what "similar" means, and a partition read against its baselines."""

from exercises.clustering import (
    baselines,
    centers,
    comparing,
    neighbors,
    partitioning,
    reading,
    scales,
    seeding,
    slicing,
)
from grader.course import Assignment, Table
from grader.course import translatable as _
from reference import datasets
from reference.random_source import generator

assignment = Assignment(
    name="clustering",
    title=_("The clustering problem"),
    introduction=_(
        "Hand in one module, clustering.py. Keep each function's name and the order of its arguments and "
        "results. A table `x` is an n×d NumPy array of floats with one observation a row, labels are a "
        'one-dimensional integer array, and `seeds` is a list of ints. `metric` is "squared" (the sum of '
        'squared differences, with no square root) or "absolute" (the sum of absolute differences). Every '
        "tie goes to the lowest row index, or to the earliest cluster. Return NumPy arrays, numbers, lists, "
        "tuples or pandas objects, unrounded. You may use plain Python, NumPy, SciPy, pandas and "
        "scikit-learn, change the arguments and print. `generator(seed)` is the lesson's `uretec`: it is "
        "supplied, and not marked. Your functions are also run on other tables, sizes and options than the "
        "lesson's."
    ),
    exercises=[
        scales.standard_scores,
        scales.rank_percentiles,
        neighbors.nearest_neighbor,
        centers.cluster_center,
        centers.within_cluster_distance,
        baselines.random_assignment,
        slicing.slice_assignment,
        seeding.farthest_point_seeds,
        partitioning.partition,
        comparing.compare_with_baselines,
        reading.disagreement,
        reading.largest_cluster,
    ],
    supplied=[generator],
    data=lambda: {"train": Table(datasets.CLUSTERING_COLUMNS, datasets.clustering_split().train)},
)
