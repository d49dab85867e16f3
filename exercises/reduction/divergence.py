"""How far an embedding is from those probabilities."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exercises.reduction.probabilities import cloud, joint, normalized
from exercises.tables import Rng, between, floats
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, require
from grader.course import translatable as _
from reference import datasets, golden, reduction
from reference.arrays import Floats, squared_distances
from reference.lesson_numbers.reduction import plane_projection


def _pairs(rng: Rng, n: int, m: int, spread: float, present: float = 1.0) -> tuple[Floats, Floats]:
    """Joint probabilities, with about the share `present` of them above zero, and an unrelated embedding."""
    weights = np.triu(rng.uniform(0.2, 1, (n, n)) ** 3 * (rng.random((n, n)) < present), 1)
    require(np.count_nonzero(weights) > 1 and (present == 1 or np.count_nonzero(weights) < n * (n - 1) / 2))
    return normalized(weights + weights.T), cloud(rng, n, m, spread)


def _coinciding(rng: Rng) -> tuple[Floats, Floats]:
    p, embedding = _pairs(rng, between(rng, 5, 9), 2, 2)
    embedding[-1] = embedding[0]
    return p, embedding.round()


def _divergence(p: Floats, q: Floats) -> float:
    present = p > 0
    return float(p[present] @ np.log(p[present] / q[present]))


def _with_q(make: Callable[[Floats], Floats]) -> Callable[[Floats, Floats], float]:
    """`make` gives Q from the squared distances."""
    return lambda p, embedding: _divergence(p, make(squared_distances(embedding)))


def _with_formula(formula: Callable[[Floats, Floats], Any]) -> Callable[[Floats, Floats], Any]:
    """`formula` gets the entries of P and Q for which p is above zero."""
    return lambda p, embedding: formula(p[p > 0], normalized(reduction.student_kernel(embedding))[p > 0])


def _lesson_divergence() -> list[LessonCase]:
    x = datasets.blob_data()
    arguments = (reduction.neighbor_probabilities(x, datasets.PERPLEXITY), plane_projection(x))
    return [LessonCase(arguments, golden.value("reduction.kl_divergence.pca"))]


_ZERO_PAIRS = _("pairs with p = 0")
_ONCE = _("Each pair is counted once. P and Q hold both (i, j) and (j, i).")
_BASE = _("The logarithm has another base than e. The divergence is asked for in nats.")
_GAUSSIAN = _("Q comes from a Gaussian kernel. t-SNE uses the Student-t kernel in the embedding.")

kl_divergence = Exercise(
    reduction.kl_divergence,
    points=7,
    task=_(
        "Return KL(P‖Q) in nats: the sum of p·log(p/q) over all ordered pairs of different rows. `p` holds the "
        "n×n joint probabilities. Q gives each such pair the weight 1/(1+d²), for the Euclidean distance d "
        "between those rows of the n×m `embedding`, and is normalized to add up to 1 over the whole matrix. "
        "A term with p = 0 counts as 0."
    ),
    # Admits the small constants that are commonly added to p and q to keep the logarithm finite.
    compare=Close(rtol=3e-5),
    examples=[
        (floats([[0, 0.05, 0.2], [0.05, 0, 0.25], [0.2, 0.25, 0]]), floats([[0, 0], [1, 0], [0, 2]])),
        (floats([[0, 0.3, 0.1], [0.3, 0, 0.1], [0.1, 0.1, 0]]), floats([[0, 1], [3, 1], [1, 2]])),
        Edge(
            _ZERO_PAIRS, (floats([[0, 0.1, 0], [0.1, 0, 0.4], [0, 0.4, 0]]), floats([[0, 0], [1, 0], [0, 2]]))
        ),
    ],
    lesson=_lesson_divergence,
    cases=[
        lambda rng: _pairs(rng, between(rng, 5, 12), 2, 1),
        lambda rng: _pairs(rng, between(rng, 13, 24), 2, 5),
        lambda rng: _pairs(rng, between(rng, 5, 12), 3, 0.3),
        Edge(_ZERO_PAIRS, lambda rng: _pairs(rng, between(rng, 5, 12), 2, 1, present=0.5)),
        Edge(_("duplicate rows"), _coinciding),
    ],
    mistakes=[
        Mistake(
            "diagonal-in-q",
            _with_q(lambda squared: (kernel := 1 / (1 + squared)) / kernel.sum()),
            _(
                "The sum that normalizes Q includes the diagonal, where the kernel is 1. A row is not its own pair."
            ),
        ),
        Mistake(
            "q-normalized-by-row",
            _with_q(lambda squared: normalized(1 / (1 + squared), axis=1)),
            _("Q is normalized row by row. The whole matrix must add up to 1."),
        ),
        Mistake(
            "q-normalized-by-row",
            _with_q(lambda squared: joint(normalized(1 / (1 + squared), axis=1))),
            _("Q is normalized row by row and then symmetrized, like P. Divide by one sum over all pairs."),
        ),
        Mistake(
            "q-not-normalized", _with_q(lambda squared: 1 / (1 + squared)), _("Q is not divided by its sum.")
        ),
        Mistake(
            "distance-not-squared",
            _with_q(lambda squared: normalized(1 / (1 + np.sqrt(squared)))),
            _("The kernel is taken of plain distances, not squared ones."),
        ),
        Mistake(
            "distance-squared-twice",
            _with_q(lambda squared: normalized(1 / (1 + squared**2))),
            _("The distances are squared twice."),
        ),
        Mistake(
            "kernel-not-inverted",
            _with_q(lambda squared: normalized(1 + squared)),
            _("The weights grow with distance. The kernel is 1/(1+d²)."),
        ),
        *(
            Mistake(
                "gaussian-kernel",
                lambda p, embedding, width=width: _divergence(
                    p, normalized(np.exp(-squared_distances(embedding) / width))
                ),
                _GAUSSIAN,
            )
            for width in (1, 2)
        ),
        Mistake(
            "reversed-divergence",
            _with_formula(lambda p, q: q @ np.log(q / p)),
            _("This is KL(Q‖P). The divergence is not symmetric: its terms are weighted by p."),
        ),
        Mistake(
            "ratio-inverted",
            _with_formula(lambda p, q: p @ np.log(q / p)),
            _("The sign is wrong. Is the logarithm taken of q/p, not of p/q?"),
        ),
        Mistake("wrong-logarithm", _with_formula(lambda p, q: p @ np.log2(p / q)), _BASE),
        Mistake("wrong-logarithm", _with_formula(lambda p, q: p @ np.log10(p / q)), _BASE),
        Mistake(
            "cross-entropy",
            _with_formula(lambda p, q: -p @ np.log(q)),
            _("This is the cross-entropy: p is missing inside the logarithm."),
        ),
        Mistake(
            "log-of-zero",
            lambda p, embedding: (
                reduction.kl_divergence(p, embedding) if np.count_nonzero(p) == p.size - len(p) else np.nan
            ),
            _("A pair with p = 0 gives 0·log 0, which is NaN in floating point. Such a term counts as 0."),
        ),
        Mistake(
            "not-weighted",
            _with_formula(lambda p, q: np.log(p / q).sum()),
            _("The logarithms are summed without being multiplied by p."),
        ),
        Mistake(
            "absolute-terms",
            _with_formula(lambda p, q: p @ np.abs(np.log(p / q))),
            _("The terms lose their signs. Some are negative, though the sum is not."),
        ),
        Mistake(
            "mean-for-sum",
            lambda p, embedding: reduction.kl_divergence(p, embedding) / p.size,
            _("The terms are averaged. They must be summed."),
        ),
        Mistake(
            "square-misplaced",
            _with_q(lambda squared: normalized(1 / (1 + np.sqrt(squared)) ** 2)),
            _("The kernel squares 1+d. Only the distance is squared."),
        ),
        Mistake(
            "mean-for-sum",
            _with_formula(lambda p, q: np.mean(p * np.log(p / q))),
            _("The terms are averaged. They must be summed."),
        ),
        Mistake("unordered-pairs", _with_formula(lambda p, q: p @ np.log(p / q) / 2), _ONCE),
        Mistake("unordered-pairs", _with_formula(lambda p, q: p @ np.log(p / (2 * q)) / 2), _ONCE),
        Mistake(
            "unordered-pairs",
            _with_formula(lambda p, q: p @ np.log(p / (2 * q))),
            _(
                "Q adds up to 2: its normalizing sum counts each pair once, but both (i, j) and (j, i) are used."
            ),
        ),
        Mistake(
            "two-columns-only",
            lambda p, embedding: reduction.kl_divergence(p, embedding[:, :2]),
            _("Only two columns of `embedding` are used. It may have more."),
        ),
    ],
    draws=6,
)
