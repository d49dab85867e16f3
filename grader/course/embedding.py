"""Marks an embedding by its quality, never by its coordinates."""

import math
from typing import Literal, Self

import numpy as np

from grader.course.ladder import Comparator, explain_shape, shaped_like
from grader.messages import Message, message
from grader.values import Array, Plain


def divergence(p: Array, embedding: Array) -> float:
    """KL(P‖Q) with Q from the Student-t kernel."""
    kernel = 1 / (1 + np.square(embedding[:, None] - embedding).sum(axis=2))
    np.fill_diagonal(kernel, 0)
    present = p > 0
    return float(p[present] @ np.log(p[present] * kernel.sum() / kernel[present]))


class Embedding(Comparator):
    """Right if its divergence from P is at most `bound` times that of the best known embedding.

    The exercise's `target` gives (the best embedding, P, the embedded rows).
    """

    kind: Literal["embedding"] = "embedding"
    bound: float = 1.6
    tight_bound: float = 1.35
    """Stands for a tenth of the tolerance when a course is verified."""
    loose_bound: float = 2.0
    """Stands for ten times the tolerance."""

    def _limit(self, expected: Plain) -> float:
        best, p, _ = expected
        return self.bound * divergence(p, best)

    def matches(self, got: Plain, expected: Plain) -> bool:
        best, p, _ = expected
        embedding = shaped_like(got, best)
        return embedding is not None and divergence(p, embedding) <= self._limit(expected)

    def explain(self, got: Plain, expected: Plain) -> Message:
        best, p, _ = expected
        embedding = shaped_like(got, best)
        if embedding is None or not np.isfinite(embedding).all():
            return explain_shape(got, best)
        return message(
            "The embedding's KL divergence is {got}. A converged one stays below {limit}.",
            got=divergence(p, embedding),
            limit=self._limit(expected),
        )

    def resembles(self, got: Plain, mistaken: Plain, expected: Plain) -> bool:
        flaw = self._flaw(mistaken, expected)
        return flaw is not None and flaw == self._flaw(got, expected)

    def _flaw(self, got: Plain, expected: Plain) -> str | None:
        """Two runs never share coordinates, so mistakes are told by the kind of flaw that they leave."""
        best, p, rows = expected
        embedding = shaped_like(got, best)
        if embedding is None or not np.isfinite(embedding).all():
            return None
        centered, inputs = embedding - embedding.mean(axis=0), rows - rows.mean(axis=0)
        spread = np.linalg.norm(centered)
        if not 0 < spread < math.inf:
            return None
        if np.linalg.norm(centered - inputs @ np.linalg.lstsq(inputs, centered)[0]) < 1e-4 * spread:
            return "linear"
        resized = centered * np.linalg.norm(best - best.mean(axis=0)) / spread
        least = min(divergence(p, resized * factor) for factor in (0.25, 0.5, 1, 2, 4))
        return "rescaled" if least <= self._limit(expected) else None

    def scaled(self, factor: float) -> Self:
        bound = np.interp(math.log10(factor), (-1, 0, 1), (self.tight_bound, self.bound, self.loose_bound))
        return self.model_copy(update={"bound": float(bound)})
