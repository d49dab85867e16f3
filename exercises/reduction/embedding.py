"""Marks an embedding by its quality, never by its coordinates.

Suites of format 1 are marked by this file as it stands, so it imports nothing of the course.
"""

import math
from typing import Literal, Self

import numpy as np

from grader.course import Array, Comparator, Message, Plain, explain_shape, message, shaped_like

Flaw = Literal["linear", "scattered", "rescaled", "unmoved", "compact"]

# Beyond this, squared distances overflow. No embedding that large is right.
LARGEST = 1e100
# The largest ratio between the measures of two runs that share a mistake.
ALIKE = 1.25


def _squared_distances(embedding: Array) -> Array:
    return sum(
        (np.square(column[:, None] - column) for column in embedding.T), np.zeros((len(embedding),) * 2)
    )


def divergence(p: Array, embedding: Array) -> float:
    """KL(P‖Q) with Q from the Student-t kernel."""
    kernel = 1 / (1 + _squared_distances(embedding))
    np.fill_diagonal(kernel, 0)
    present = p > 0
    return float(p[present] @ (np.log(p[present]) - np.log(kernel[present] / kernel.sum())))


def _spread(embedding: Array) -> float:
    """The root mean square distance from the center."""
    return math.sqrt(embedding.var(axis=0).sum())


def _reach(p: Array, embedding: Array) -> float:
    """The mean distance between neighbors."""
    return float((p * np.sqrt(_squared_distances(embedding))).sum())


def _is_linear(embedding: Array, rows: Array) -> bool:
    centered, inputs = embedding - embedding.mean(axis=0), rows - rows.mean(axis=0)
    residuals = centered - inputs @ np.linalg.lstsq(inputs, centered)[0]
    return bool(np.linalg.norm(residuals) < 1e-4 * np.linalg.norm(centered))


def _has_unit_size(embedding: Array) -> bool:
    """By one of the usual measures, of each column or of the whole."""
    sizes = [
        size
        for axis in (0, None)
        for size in (
            embedding.std(axis=axis),
            embedding.std(axis=axis, ddof=1),
            np.ptp(embedding, axis=axis),
            np.abs(embedding).max(axis=axis),
        )
    ]
    return any(np.allclose(size, 1, rtol=1e-5) for size in sizes)


class Embedding(Comparator):
    """Right if its divergence from P is at most `bound` times that of the best known embedding.

    The exercise's `target` gives (the best embedding, P, the embedded rows).
    """

    bound: float = 1.6
    tight_bound: float = 1.35
    """Stands for a tenth of the tolerance when a course is verified."""
    loose_bound: float = 2.0
    """Stands for ten times the tolerance."""

    def quotes_expected(self) -> bool:
        return False

    def right_result(self, expected: Plain) -> Plain:
        return expected[0]

    def _limit(self, expected: Plain) -> float:
        best, p, _ = expected
        return self.bound * divergence(p, best)

    def _measurable(self, got: Plain, expected: Plain) -> Array | None:
        embedding = shaped_like(got, expected[0])
        return embedding if embedding is not None and (np.abs(embedding) < LARGEST).all() else None

    def matches(self, got: Plain, expected: Plain) -> bool:
        embedding = self._measurable(got, expected)
        return embedding is not None and divergence(expected[1], embedding) <= self._limit(expected)

    def explain(self, got: Plain, expected: Plain) -> Message:
        best, p, _ = expected
        embedding = shaped_like(got, best)
        if embedding is None or not np.isfinite(embedding).all():
            return explain_shape(got, best)
        return message(
            "The embedding's KL divergence is {got}. A converged one stays below {limit}. "
            "Check that the perplexity is the given one, and that the divergence has settled when the descent ends.",
            got=divergence(p, embedding.clip(-LARGEST, LARGEST)),
            limit=self._limit(expected),
        )

    def resembles(self, got: Plain, mistaken: Plain, expected: Plain) -> bool:
        """Two runs never share coordinates, so a mistake is told by the kind of flaw that it leaves."""
        theirs, ours = self._measurable(got, expected), self._measurable(mistaken, expected)
        if theirs is None or ours is None:
            return False
        flaw, p = self._flaw(ours, expected), expected[1]
        if flaw != self._flaw(theirs, expected):
            return False
        # With no flaw to see, both must be about as far from right, and hold neighbors about as close.
        return flaw is not None or all(
            measure(p, ours) / ALIKE < measure(p, theirs) < measure(p, ours) * ALIKE
            for measure in (divergence, _reach)
        )

    def _flaw(self, embedding: Array, expected: Plain) -> Flaw | None:
        best, p, rows = expected
        if _is_linear(embedding, rows):
            return "linear"
        spread, reach = _spread(embedding), _reach(p, embedding)
        # Neighbors are as far apart as any two points, and it would be better to put all in one place.
        if reach > 0.5 * spread > 0.025 and divergence(p, embedding) > divergence(p, 0 * embedding):
            return "scattered"
        resized = _has_unit_size(embedding) or reach > 4 * _reach(p, best)
        if resized and self._resizing_helps(embedding, expected):
            return "rescaled"
        if spread < 0.05 and not self._resizing_helps(embedding, expected):
            return "unmoved"
        return "compact" if reach < 0.4 * _reach(p, best) or spread < 0.3 * _spread(best) else None

    def _resizing_helps(self, embedding: Array, expected: Plain) -> bool:
        best, p, _ = expected
        reach = _reach(p, embedding)
        return reach > 0 and divergence(p, embedding * (_reach(p, best) / reach)) < self._limit(expected)

    def scaled(self, factor: float) -> Self:
        bound = np.interp(math.log10(factor), (-1, 0, 1), (self.tight_bound, self.bound, self.loose_bound))
        return self.model_copy(update={"bound": float(bound)})
