"""The lessons' data, rebuilt from their seeds. Every array is cached, and so read-only."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from reference.arrays import Floats, Integers
from reference.clustering import rank_percentiles, standard_scores
from reference.random_source import generator

# The two Turkish lessons.
SUBSCRIBER_SEED = 20260218
SHUFFLE_SEED = SUBSCRIBER_SEED + 90000
READINGS_SEED = SUBSCRIBER_SEED + 17001
DIRECTION_SEEDS = tuple(SUBSCRIBER_SEED + 900 * draw for draw in (1, 2, 3))
ASSIGNMENT_SEEDS = tuple(SUBSCRIBER_SEED + 400 + draw for draw in range(5))
CANDIDATES = 1400
SPLIT_SIZES = (756, 252, 252)
ERROR_TABLE_KS = (1, 2, 3, 4, 6, 8, 10, 11)
DISTANCE_TABLE_KS = (1, 2, 4, 6, 8, 10)
SCALING_K = 2
CLUSTER_COUNT = 4
EXAMPLE_SUBSCRIBER = 48

# A region's share of the subscribers, and its typical consumption.
REGIONS = {
    "kuzey": (0.28, 21),
    "guney": (0.22, 17),
    "dogu": (0.18, 26),
    "bati": (0.14, 14),
    "merkez": (0.18, 23),
}
HOUSEHOLD_WEIGHTS = (0.06, 0.24, 0.30, 0.24, 0.11, 0.05)
SATISFACTION_WEIGHTS = (0.08, 0.14, 0.27, 0.34, 0.17)
READING_COUNT_WEIGHTS = (0.05, 0.12, 0.21, 0.62)
DROPOUT_RATE = 0.046
ZERO_READING_RATE = 0.038

# Mean consumption, its range, consumption per person, household size, satisfaction, number of readings.
CLUSTERING_COLUMNS = ("ort_tuketim", "oynaklik", "kisi_basi", "hane", "memnuniyet", "donem")
# Then whether any reading is zero, and one indicator for each region.
PCA_COLUMNS = (*CLUSTERING_COLUMNS, "sifir_okuma", *(f"b_{region}" for region in REGIONS))

# The Norwegian lesson. It gives no inputs for folds and distance concentration, so those are ours.
REDUCTION_SEED = 4172
PERPLEXITY = 20.0
VARIANCE_THRESHOLD = 0.9
BLOB_CENTERS = ((-2, -2, 0, 0, 1, 1), (2, 0, -2, 1, 0, 1), (0, 2, 2, -1, 1, 0))
BLOB_SIZE = 30
FOLD_COUNT = 5
GAUSSIAN_ROWS = 100
GAUSSIAN_DIMENSIONS = (2, 10, 100)

Element = TypeVar("Element", bound=np.generic)


class Split(NamedTuple):
    train: Floats
    validation: Floats
    held_out: Floats


class Similarity(NamedTuple):
    """A definition of similarity: the table on which distances are taken, and how."""

    table: Floats
    metric: str


@cache
def pca_table() -> Floats:
    """The 1260×12 subscribers of the PCA lesson, before shuffling. The columns are `PCA_COLUMNS`."""
    return _read_only(np.array(list(_subscribers(round_mean_first=False))))


@cache
def clustering_table() -> Floats:
    """The 1260×6 subscribers of the clustering lesson, before shuffling: `CLUSTERING_COLUMNS`."""
    return _read_only(
        np.array([row[: len(CLUSTERING_COLUMNS)] for row in _subscribers(round_mean_first=True)])
    )


@cache
def pca_split() -> Split:
    """756×12, 252×12 and 252×12. The lesson learns on `train` and measures on `held_out`."""
    return _split(pca_table())


@cache
def clustering_split() -> Split:
    """756×6, 252×6 and 252×6. The lesson uses `train` alone."""
    return _split(clustering_table())


@cache
def similarities() -> dict[str, Similarity]:
    """The clustering lesson's three 756×6 tables with their metrics: "raw", "standard" and "rank"."""
    train = clustering_split().train
    return {
        "raw": Similarity(train, "squared"),
        "standard": Similarity(_read_only(standard_scores(train)), "squared"),
        "rank": Similarity(_read_only(rank_percentiles(train)), "absolute"),
    }


@cache
def correlated_data() -> Floats:
    """The Norwegian lesson's 80×3 PCA data: two correlated columns and one of noise."""
    random = np.random.default_rng(REDUCTION_SEED)
    signal = random.normal(size=80)
    follower = 1.8 * signal + random.normal(0, 0.35, size=80)
    return _read_only(np.column_stack([signal, follower, random.normal(0, 0.25, size=80)]))


@cache
def correlated_folds() -> Integers:
    """80 fold labels for `correlated_data`: row i is in fold i mod 5."""
    return _read_only(np.arange(len(correlated_data())) % FOLD_COUNT)


@cache
def blob_data() -> Floats:
    """The Norwegian lesson's 90×6 t-SNE data: three clusters of 30 consecutive rows."""
    centers = np.repeat(BLOB_CENTERS, BLOB_SIZE, axis=0)
    return _read_only(np.random.default_rng(REDUCTION_SEED).normal(centers, 0.45))


@cache
def gaussian_data(dimensions: int) -> Floats:
    """100×dimensions standard normal values, on which distances concentrate as dimensions are added."""
    return _read_only(np.random.default_rng(REDUCTION_SEED).normal(size=(GAUSSIAN_ROWS, dimensions)))


def _subscribers(round_mean_first: bool) -> Iterator[list[float]]:
    """The lessons differ in one thing: whether consumption per person comes from the rounded mean."""
    shares, typical_consumption = zip(*REGIONS.values(), strict=True)
    for candidate in range(CANDIDATES):
        draw = generator(SUBSCRIBER_SEED + candidate)
        region = _choose(draw(), shares)
        household = 1 + _choose(draw(), HOUSEHOLD_WEIGHTS)
        satisfaction = 1 + _choose(draw(), SATISFACTION_WEIGHTS)
        if draw() < DROPOUT_RATE:
            continue
        readings = _readings(READINGS_SEED + candidate, typical_consumption[region])
        if not readings:
            continue
        # sum() changed in Python 3.12, and np.round is not round(): either would move some cells.
        mean = math.fsum(readings) / len(readings)
        yield [
            round(mean, 2),
            round(max(readings) - min(readings), 2),
            round((round(mean, 2) if round_mean_first else mean) / household, 3),
            household,
            satisfaction,
            len(readings),
            0.0 in readings,
            *(region == index for index in range(len(REGIONS))),
        ]


def _readings(seed: int, typical: float) -> list[float]:
    draw = generator(seed)
    readings = []
    for period in range(_choose(draw(), READING_COUNT_WEIGHTS)):
        if draw() < ZERO_READING_RATE:
            readings.append(0.0)
        else:
            noise = math.exp((draw() + draw() + draw() - 1.5) * 0.62)
            readings.append(math.floor(typical * noise * (1 - period * 0.05) * 100 + 0.5) / 100)
        draw()  # The lessons discard one number after each reading.
    return readings


def _choose(uniform: float, weights: Sequence[float]) -> int:
    return bisect_right(list(accumulate(weights[:-1])), uniform)


def _split(table: Floats) -> Split:
    draw = generator(SHUFFLE_SEED)
    order = list(range(len(table)))
    for last in reversed(range(1, len(order))):
        other = int(draw() * (last + 1))
        order[last], order[other] = order[other], order[last]
    return Split(*np.split(_read_only(table[order]), np.cumsum(SPLIT_SIZES[:-1])))


def _read_only(array: NDArray[Element]) -> NDArray[Element]:
    array.flags.writeable = False
    return array
