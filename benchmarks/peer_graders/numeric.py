"""Our comparators, as an instructor would write them for another grader: plain NumPy, no diagnosis."""

import numpy as np


def agrees(compare, got, expected):
    kind = compare["kind"]
    if kind == "eigenpairs":
        (values, vectors), (our_values, our_vectors) = map(np.real, map(np.asarray, got)), expected
        rebuilt = our_vectors * our_values @ our_vectors.T
        return np.allclose(values, our_values) and np.allclose(vectors * values @ vectors.T, rebuilt)
    if kind == "parts":
        return len(got) == len(expected) and all(map(agrees, compare["named"].values(), got, expected))
    got = np.asarray(got, dtype=float)
    if kind == "own":  # t-SNE's.
        return divergence(expected[1], got) <= compare["settings"]["bound"] * divergence(
            expected[1], expected[0]
        )
    expected = np.asarray(expected)
    if got.shape != expected.shape:
        return got.size == expected.size == 0
    if kind == "partition":
        return len(set(zip(got, expected, strict=True))) == len(set(got)) == len(set(expected))
    if kind == "sign":
        got, expected = np.abs(got), np.abs(expected)
    tolerance = compare["atol"] + compare["rtol"] * np.abs(expected).max(initial=0)
    return np.allclose(got, expected, rtol=0, atol=tolerance)


def divergence(p, embedding):
    kernel = 1 / (1 + np.square(embedding[:, None] - embedding).sum(axis=2)) - np.eye(len(p))
    return p[p > 0] @ np.log(p[p > 0] * kernel.sum() / kernel[p > 0])
