"""Runs a solution with its sorts done in other ways, to see what of its result follows from them."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np

Way = Literal["ties kept", "ties reversed", "ties shuffled", "neighbors swapped", "backwards"]
"""The first three are as right as the solution's own way. The others are wrong wherever the order counts."""

SELECTING = ("nlargest", "nsmallest")
METHODS = ("sort_values", "sort_index", *SELECTING)
LIBRARIES = ("pandas", "numpy", "scipy", "sklearn")


class Sorter:
    """Stands in for pandas' `METHODS` and `argsort`, and for `np.argsort`. It also breaks `value_counts`' ties."""

    def __init__(self, way: Way, seed: int = 0) -> None:
        self._way, self._seed = way, seed
        self.has_sorted = False

    @contextmanager
    def standing_in(self) -> Iterator[None]:
        """Around one run of the solution."""
        places: list[tuple[Any, str]] = [(np, "argsort")]
        if pandas := sys.modules.get("pandas"):
            places += [(kind, name) for kind in (pandas.DataFrame, pandas.Series) for name in METHODS]
            places += [(pandas.Series, "argsort"), (pandas.Series, "value_counts")]
        own = [(owner, name, vars(owner).get(name)) for owner, name in places]
        try:
            for owner, name in places:
                setattr(owner, name, self._in_place_of(name, getattr(owner, name)))
            yield
        finally:
            for owner, name, original in own:
                if original is None:
                    delattr(owner, name)  # It was inherited.
                else:
                    setattr(owner, name, original)

    def _in_place_of(self, name: str, original: Callable[..., Any]) -> Callable[..., Any]:
        def sort(values: Any, *arguments: Any, **options: Any) -> Any:
            caller = str(sys._getframe(1).f_globals.get("__name__"))
            is_for_groups = name in SELECTING and caller.startswith("pandas.core.groupby")
            is_of_rows = np.ndim(values) == 1 if name == "argsort" else options.get("axis", 0) in (0, "index")
            if (caller.partition(".")[0] in LIBRARIES and not is_for_groups) or not is_of_rows:
                return original(values, *arguments, **options)
            if name == "value_counts":
                return self._counts(original(values, *arguments, **options), options.get("sort", True))
            # A stable sort after another is meant to keep that one's order among its ties.
            is_stable = name in SELECTING or options.get("kind") in ("stable", "mergesort")
            is_chained = self.has_sorted and is_stable and not is_for_groups
            before = np.arange(len(values)) if is_chained else self._before(len(values))
            self.has_sorted = True
            if name not in SELECTING and "stable" not in options:
                options["kind"] = "stable"
            if name == "argsort":
                is_series = hasattr(values, "iloc")
                moved = values.iloc[before] if is_series else np.take(values, before, axis=0)
                places = before[np.asarray(original(moved, *arguments, **options))]
                places = places[self._after(len(places))]
                return type(values)(places, values.index) if is_series else places
            is_in_place, is_renumbered = options.pop("inplace", False), options.pop("ignore_index", False)
            table = original(values.iloc[before], *arguments, **options)
            table = table.iloc[self._after(len(table))]
            table = table.reset_index(drop=True) if is_renumbered else table
            return values._update_inplace(table) if is_in_place else table

        return sort

    def _counts(self, counts: Any, is_sorted: bool) -> Any:
        runs = (counts != counts.shift()).to_numpy(bool, na_value=True).cumsum()
        return counts.iloc[np.lexsort((self._before(len(counts)), runs))] if is_sorted else counts

    def _before(self, length: int) -> Any:
        """The order in which a stable sort gets the rows, and so leaves those that tie."""
        if self._way == "ties shuffled":
            return np.random.default_rng(self._seed).permutation(length)
        return np.arange(length)[:: -1 if self._way == "ties reversed" else 1]

    def _after(self, length: int) -> Any:
        places = np.arange(length)[:: -1 if self._way == "backwards" else 1]
        return np.minimum(places ^ 1, length - 1) if self._way == "neighbors swapped" else places
