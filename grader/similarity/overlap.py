"""How much of each hand-in's code is in each other's, counting rare fragments more than usual ones."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

SMALLEST = 60
"""A hand-in counts as at least this many rare fragments, so that two short ones are no match by chance."""
ROWS_AT_ONCE = 256


class Overlap:
    """Weights are whole numbers, so the sums do not depend on the order of a set."""

    def __init__(self, hand_ins: Iterable[set[str]]) -> None:
        self._ids: dict[str, int] = {}
        rows = [
            np.array([self._ids.setdefault(fragment, len(self._ids)) for fragment in own], dtype=np.int32)
            for own in hand_ins
        ]
        count, columns = len(rows), np.concatenate([np.zeros(0, np.int32), *rows])
        starts = np.cumsum([0, *map(len, rows)])
        self._has = sparse.csr_array(
            (np.ones(len(columns), np.int64), columns, starts), (count, len(self._ids))
        )
        holders = np.bincount(columns, minlength=len(self._ids))
        rarest = round(100 * np.log(max(count, 2)))
        rarity = np.rint(100 * np.log(max(count, 2) / np.maximum(holders - 1, 1))).astype(np.int64)
        # Three are never "most of the class": in a class of five they may be a ring.
        common = holders > max(3, count / 2)
        self._weights = np.where(common, 0, rarity)
        lengths = np.diff(starts)
        self.all_common = int(np.sum((self._has @ common > 0.9 * lengths) & (lengths >= SMALLEST)))
        """How many hand-ins are nine tenths common code: a text that most have copied shows in no pair."""
        self._sizes = np.maximum(self._has @ self._weights, SMALLEST * rarest)

    def weight(self, fragment: str) -> int:
        return int(self._weights[self._ids[fragment]]) if fragment in self._ids else 0

    def shares(self) -> Iterator[NDArray[np.float64]]:
        """For each hand-in, the share that it has in common with each one, of the smaller of the two."""
        weighted = self._has.multiply(self._weights).tocsr()
        weighted.eliminate_zeros()
        others = self._has.T.tocsr()
        for start in range(0, len(self._sizes), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            yield from (weighted[rows] @ others).toarray() / np.minimum.outer(self._sizes[rows], self._sizes)

    def shares_with(self, outside: set[str]) -> NDArray[np.float64]:
        """Unweighted, so that it shows even when most of the class has copied the same text."""
        held = np.zeros(len(self._ids), np.int64)
        held[[self._ids[fragment] for fragment in outside if fragment in self._ids]] = 1
        smaller = np.minimum(np.diff(self._has.indptr), len(outside))
        # A few one-line exercises are the same in anyone's hands.
        return np.asarray((self._has @ held) / np.maximum(smaller, max(SMALLEST, len(outside) // 3)))
