"""Results that depend on chance, judged by their distribution or by how often they are right."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from grader.messages import Message, message
from grader.suite.comparators.base import Comparator
from grader.suite.comparators.ladder import explain_kind, explain_shape, explain_shapes, family_of, kind_of
from grader.values import Array, Labelled, Plain, as_array, as_numbers, contents

FALSE_FAILS = 1e-9
"""The most that a right result risks on one case. An exercise has far fewer than a thousand cases."""
FEWEST_DRAWS = 200
FOR_THE_MIDDLE = 25
"""This many of the reference's draws only say where its middle is. The bound needs the others to be independent."""
MOST_PLACES = 24
ROUNDING = 1e-6


class _Aspect(NamedTuple):
    """One number from each draw, whose distribution must be the same in both samples."""

    name: Message
    theirs: Array
    ours: Array
    is_numeric: bool
    slack: float
    """Numbers this close are one outcome, as 0.1 + 0.2 and 0.3 are."""


class SameDistribution(Comparator):
    """For a random function: it is called `repeats` times on each case, and must scatter as the reference does.

        Exercise(bootstrap_mean, 4, task, cases=samples, compare=SameDistribution())

    In an `Answer`, the variable is the sample itself, and `expected` a sample of the same length.
    """

    kind: Literal["distribution"] = "distribution"
    repeats: int = Field(default=2000, ge=FEWEST_DRAWS)
    leniency: float = Field(default=1, ge=1)
    """Multiplies the gap that is allowed between the two distributions."""

    def runs(self) -> int:
        return self.repeats

    def quotes_expected(self) -> bool:
        return False

    def scaled(self, factor: float) -> Self:
        # Chance takes its part of the limit, so that cannot be narrowed. Half as much again is a wide margin.
        return self.model_copy(update={"leniency": self.leniency * 1.5}) if factor > 1 else self

    def matches(self, got: Plain, expected: Plain) -> bool:
        return self.leeway(got, expected) >= 0

    def resembles(self, got: Plain, mistaken: Plain, expected: Plain) -> bool:
        return self.matches(got, mistaken)

    def leeway(self, got: Plain, expected: Plain) -> float:
        if _misfit(got, expected):
            return -math.inf
        aspects = list(_aspects(got, expected))
        return 1 - max(_widest_gap(aspect)[0] for aspect in aspects) / self._limit(aspects)

    def _limit(self, aspects: list[_Aspect]) -> float:
        """The gap between two empirical distribution functions that chance exceeds with `FALSE_FAILS`.

        By the Dvoretzky–Kiefer–Wolfowitz inequality, each sample's one-sided distance from the truth has the
        tail of a Rayleigh variable at most. So their sum exceeds t with a chance of at most (1 + u)·exp(−u),
        where u = 2t² / (1/n + 1/m). Every aspect has two sides.
        """
        exponent = u = math.log(2 * len(aspects) / FALSE_FAILS)
        for _ in range(8):
            u = exponent + math.log1p(u)
        return self.leniency * math.sqrt(u / 2 * (1 / len(aspects[0].theirs) + 1 / len(aspects[0].ours)))

    def explain(self, got: Plain, expected: Plain) -> Message:
        if misfit := _misfit(got, expected):
            return misfit
        aspects = list(_aspects(got, expected))
        if all(len(np.unique(aspect.theirs)) == 1 for aspect in aspects):
            return message(
                "Every call gives the same result, but it must be random. Do not set a seed inside the function."
            )
        limit = self._limit(aspects)
        aspect = next((one for one in aspects if _widest_gap(one)[0] > limit), aspects[0])
        if not aspect.is_numeric:
            return message(
                "Over many draws, {aspect} does not take each value as often as it should.",
                aspect=aspect.name,
            )
        _, bound, theirs, ours = _widest_gap(aspect)
        return message(
            "Over many draws, {aspect} is at most {bound} in {got}% of them, but should be in about {expected}%.",
            aspect=aspect.name,
            bound=bound,
            got=round(100 * theirs),
            expected=round(100 * ours),
        )


def draws_of(sample: Plain) -> Array | list[Plain]:
    """An array with a row for each draw if they are numbers of one shape, or else a list."""
    if (array := as_numbers(sample)) is not None and array.ndim:
        return array
    items = sample.unlabelled() if isinstance(sample, Labelled) else sample
    is_sequence = isinstance(items, (list, tuple)) or (isinstance(items, np.ndarray) and items.ndim)
    return list(items) if is_sequence else []


def _misfit(got: Plain, expected: Plain) -> Message | None:
    if family_of(got) != family_of(expected):
        return explain_kind(got, kind_of(expected))
    theirs, ours = draws_of(got), draws_of(expected)
    if len(theirs) != len(ours) or len(ours) <= FOR_THE_MIDDLE:
        return explain_shapes((len(theirs),), (len(ours),))
    if isinstance(ours, np.ndarray) and isinstance(theirs, np.ndarray) and theirs.shape != ours.shape:
        return explain_shape(theirs[0], ours[0])
    if len({family_of(draw) for draw in ours}) == 1 and family_of(theirs[0]) != family_of(ours[0]):
        return explain_kind(theirs[0], kind_of(ours[0]))
    return None


def _entries(draw: Plain) -> list[float | str]:
    if (array := as_numbers(draw)) is not None:
        return list(array.ravel().tolist())
    if (array := as_array(draw)) is not None and array.dtype.kind == "c":
        return [*array.real.ravel().tolist(), *array.imag.ravel().tolist()]
    if isinstance(draw, dict):
        held = [[key, draw[key]] for key in sorted(draw, key=repr)]
    elif isinstance(draw, (set, frozenset)):
        held = sorted(draw, key=repr)
    else:
        held = draw.unlabelled() if isinstance(draw, Labelled) else contents(draw)  # type: ignore[assignment]
    return [repr(draw)] if held is None else [entry for item in held for entry in _entries(item)]


def _as_tables(got: Plain, expected: Plain) -> tuple[Array, Array, bool]:
    """A row of numbers for each draw, and whether those are its own. A text stands as its rank among the texts."""
    theirs, ours = draws_of(got), draws_of(expected)
    if isinstance(theirs, np.ndarray) and isinstance(ours, np.ndarray):
        return theirs.reshape(len(theirs), -1), ours.reshape(len(ours), -1), True
    rows = [_entries(draw) for draw in (*theirs, *ours)]
    ranks = {
        text: rank for rank, text in enumerate(sorted({e for row in rows for e in row if isinstance(e, str)}))
    }
    # A longer draw is cut off, so that one of them cannot make the table huge.
    table = np.full((len(rows), max(map(len, rows[len(theirs) :])) + 1), np.nan)
    for filled, row in zip(table, rows, strict=True):
        filled[: len(row)] = [ranks[e] if isinstance(e, str) else e for e in row[: len(filled)]]
    return table[: len(theirs)], table[len(theirs) :], not ranks


def _aspects(got: Plain, expected: Plain) -> Iterator[_Aspect]:
    theirs, ours, is_numeric = _as_tables(got, expected)
    both = np.vstack([theirs, ours])
    with np.errstate(all="ignore"):
        for name, numbers in _summaries(both):
            mine, middle, rest = np.split(numbers, [len(theirs), len(theirs) + FOR_THE_MIDDLE])
            slack = 1e-12 + ROUNDING * float(np.abs(middle).max(initial=0, where=np.isfinite(middle)))
            yield _Aspect(name, mine, rest, is_numeric, slack)
            # A wrong spread moves the distribution function only half as much as it moves this one's.
            center = float(np.nan_to_num(np.sort(middle)[FOR_THE_MIDDLE // 2]))
            distance = message("the distance between {aspect} and {center}", aspect=name, center=center)
            yield _Aspect(distance, np.abs(mine - center), np.abs(rest - center), is_numeric, slack)


def _summaries(table: Array) -> Iterator[tuple[Message, Array]]:
    """Single entries, and what shows how they depend on each other."""
    width = table.shape[1]
    if width <= 1 or np.isnan(table[:, 1:]).all():
        yield message("the result"), table[:, 0] if width else np.zeros(len(table))
        return
    for place in np.unique(np.linspace(0, width - 1, MOST_PLACES).astype(int)).tolist():
        yield message("entry {place} of the result", place=place), table[:, place]
    steps, is_there = np.diff(np.sort(table), axis=1), ~np.isnan(table)
    sizes = np.nan_to_num(np.abs(table)).max(axis=1, keepdims=True)
    yield message("the number of entries"), is_there.sum(axis=1).astype(float)
    yield message("the number of different entries"), 1.0 + (steps > ROUNDING * sizes).sum(axis=1)
    # Sums that cancel leave only rounding, which differs between right solutions.
    means = np.nansum(table, axis=1) / width
    yield message("the mean of the entries"), np.where(np.abs(means) < ROUNDING * sizes[:, 0], 0, means)
    jumps = np.nansum(np.abs(np.diff(table)), axis=1) / (width - 1)
    yield (
        message("the mean distance between neighboring entries"),
        np.where(jumps < ROUNDING * sizes[:, 0], 0, jumps),
    )


def _widest_gap(aspect: _Aspect) -> tuple[float, float, float, float]:
    """The gap, the number at which it lies, and the shares of their draws and of ours up to that number."""
    theirs, ours = (np.sort(np.where(np.isnan(one), np.inf, one)) for one in (aspect.theirs, aspect.ours))

    def shares(sample: Array, bounds: Array) -> Array:
        return np.searchsorted(sample, bounds, side="right") / len(sample)

    bounds = np.concatenate([theirs, ours])
    near = bounds + aspect.slack
    gaps = np.maximum(
        shares(theirs, bounds) - shares(ours, near), shares(ours, bounds) - shares(theirs, near)
    )
    widest = near[[gaps.argmax()]]
    return float(gaps.max()), float(bounds[gaps.argmax()]), shares(theirs, widest)[0], shares(ours, widest)[0]


class Accuracy(Comparator):
    """At least this share of the labels must be the expected ones. The true labels stay in the judge.

    For example:

        Answer("predictions", 5, task, expected=test_labels, compare=Accuracy(0.9))
    """

    kind: Literal["accuracy"] = "accuracy"
    at_least: float = Field(gt=0, le=1)

    def __init__(self, at_least: float, **fields: str) -> None:
        super().__init__(at_least=at_least, **fields)  # type: ignore[call-arg]

    def quotes_expected(self) -> bool:
        return False

    def commonest(self, expected: Plain) -> list[Plain]:
        """The best result that gives one label throughout."""
        labels = draws_of(expected)
        keys = [repr(_entries(label)) for label in labels]
        return [labels[keys.index(key)] for key, _ in Counter(keys).most_common(1)] * len(labels)

    def _share(self, got: Plain, expected: Plain) -> float | None:
        theirs, ours = draws_of(got), draws_of(expected)
        if len(theirs) != len(ours) or not len(ours):
            return None
        return sum(_entries(a) == _entries(b) for a, b in zip(theirs, ours, strict=True)) / len(ours)

    def leeway(self, got: Plain, expected: Plain) -> float:
        share = self._share(got, expected)
        return -math.inf if share is None else share - self.at_least

    def matches(self, got: Plain, expected: Plain) -> bool:
        return self.leeway(got, expected) >= -1e-12

    def explain(self, got: Plain, expected: Plain) -> Message:
        if family_of(got) != family_of(expected):
            return explain_kind(got, kind_of(expected))
        if (share := self._share(got, expected)) is None:
            return explain_shapes((len(draws_of(got)),), (len(draws_of(expected)),))
        return message(
            "{got}% of the labels are right, and {wanted}% are needed.",
            got=math.floor(1000 * share) / 10,
            wanted=100 * self.at_least,
        )
