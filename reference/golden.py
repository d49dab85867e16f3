"""The lessons' numbers: `compute` works them out, and `value` and `values` read the stored ones."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

FILE = Path(__file__).with_name("golden.json")

# t-SNE magnifies rounding, so what it gives is held to a range. The lesson's own scikit-learn call
# reports a divergence of 0.1328, and of 0.1206 after noise of 1e-7 on its input.
RANGES = {
    "reduction.kl_divergence.tsne": (0.11, 0.14),
    "reduction.neighbor_preservation.tsne.k10": (0.65, 0.75),
}


def compute() -> dict[str, Any]:
    """Every number, from the reference functions as they are now."""
    from reference.lesson_numbers import clustering, pca, reduction

    lessons = {"pca": pca, "clustering": clustering, "reduction": reduction}
    return {f"{name}.{key}": number for name, lesson in lessons.items() for key, number in lesson.entries()}


def value(key: str) -> Any:
    """The stored int, float or array, such as `value("pca.variance_share.k2")`."""
    number = _stored()[key]["value"]
    return np.array(number) if isinstance(number, list) else number


def values(prefix: str) -> tuple[Any, ...]:
    """The stored parts of one result, in its order, such as `values("pca.distance_preservation.k2")`."""
    found = tuple(value(key) for key in _stored() if key.startswith(f"{prefix}."))
    if not found:
        raise KeyError(prefix)
    return found


@cache
def _stored() -> dict[str, dict[str, Any]]:
    entries: dict[str, dict[str, Any]] = json.loads(FILE.read_text(encoding="utf-8"))
    return entries
