"""Ways to write a mistake, and the mistakes that several exercises share."""

from types import FunctionType
from typing import Any

import numpy as np

from exercises.mistakes import Function, spellings
from grader.course import Mistake
from grader.course import translatable as _
from reference import clustering
from reference.arrays import Floats
from reference.clustering import cluster_center, distances_to


def altered(function: Function, **steps: Any) -> Function:
    """A reference function, in a copy of its module where `steps` replace the names that they are given."""
    if unknown := steps.keys() - vars(clustering).keys():
        raise NameError(f"reference.clustering has no {min(unknown)}")
    names = dict(vars(clustering))
    for name, value in vars(clustering).items():
        if isinstance(value, FunctionType) and value.__module__ == clustering.__name__:
            names[name] = FunctionType(value.__code__, names)
    copy: Function = names[function.__name__]
    names.update(steps)
    return copy


def always(metric: str, step: Function) -> Function:
    """`step`, whose last argument is a metric, deaf to that argument."""
    return lambda *arguments: step(*arguments[:-1], metric)


def swapped(step: Function) -> Function:
    """`step`, whose last argument is a metric, with the other metric."""
    other = {"squared": "absolute", "absolute": "squared"}
    return lambda *arguments: step(*arguments[:-1], other[arguments[-1]])


def last_argmin(values: Floats) -> Any:
    """Along the first axis, with ties going to the highest index."""
    return len(values) - 1 - values[::-1].argmin(axis=0)


def euclidean(x: Floats, point: Floats, metric: str) -> Floats:
    return distances_to(x, point, metric) ** (0.5 if metric == "squared" else 1)


def capped(x: Floats, point: Floats, metric: str) -> Floats:
    """What a search for the least distance sees when it starts from 1e9."""
    return np.minimum(distances_to(x, point, metric), 1e9)


def _signed(x: Floats, point: Floats, metric: str) -> Any:
    return distances_to(x, point, metric) if metric == "squared" else (x - point).sum(axis=1)


def _summed_first(x: Floats, point: Floats, metric: str) -> Any:
    return distances_to(x, point, metric) if metric == "squared" else np.abs((x - point).sum(axis=1))


def _largest_gap(x: Floats, point: Floats, metric: str) -> Any:
    return distances_to(x, point, metric) if metric == "squared" else np.abs(x - point).max(axis=1)


MEAN = always("squared", cluster_center)
MEDIAN = always("absolute", cluster_center)
SQUARED = always("squared", distances_to)

IGNORES_METRIC = _(
    "One kind of distance is used whatever `metric` says. Is `metric` passed on at every step?"
)
FOUR_CLUSTERS = _("The lesson's four clusters are built into your function. There can be any number.")
FINITE_INFINITY = _("A large number stands in for infinity, but distances can be larger. Use `math.inf`.")
MEAN_FOR_MEDIAN = _('With "absolute" the center is the column medians. Yours is the mean for both metrics.')
MEDIAN_FOR_MEAN = _('With "squared" the center is the column means. Yours is the median for both metrics.')


def distance_mistakes(function: Function) -> list[Mistake]:
    """`function` with a wrong distance throughout, as when a student's one distance helper is wrong."""
    return [
        *spellings(
            "ignores-metric",
            IGNORES_METRIC,
            altered(function, distances_to=SQUARED),
            altered(function, distances_to=always("absolute", distances_to)),
        ),
        Mistake(
            "metrics-swapped",
            altered(function, distances_to=swapped(distances_to)),
            _('The two distances have changed places: "squared" gets the absolute one, and the reverse.'),
        ),
        *spellings(
            "differences-cancel",
            _(
                'With "absolute", positive and negative differences cancel. '
                "Each one needs its absolute value before they are added."
            ),
            altered(function, distances_to=_signed),
            altered(function, distances_to=_summed_first),
        ),
        Mistake(
            "largest-difference-only",
            altered(function, distances_to=_largest_gap),
            _(
                'With "absolute", only the largest difference counts in your distance. It is the sum of them all.'
            ),
        ),
    ]


def center_mistakes(function: Function) -> list[Mistake]:
    """`function` with a center of its own that does not follow the metric."""
    return [
        Mistake("mean-for-median", altered(function, cluster_center=MEAN), MEAN_FOR_MEDIAN),
        Mistake("median-for-mean", altered(function, cluster_center=MEDIAN), MEDIAN_FOR_MEAN),
        Mistake(
            "ignores-metric", altered(function, cluster_center=MEAN, distances_to=SQUARED), IGNORES_METRIC
        ),
    ]
