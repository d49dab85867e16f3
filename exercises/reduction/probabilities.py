"""t-SNE's two distributions over pairs, and the divergence between them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exercises.reduction.cases import standardized
from exercises.tables import Rng, between, floats
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, require
from grader.course import translatable as _
from reference import datasets, golden, reduction
from reference.arrays import Floats, squared_distances
from reference.lesson_numbers.reduction import plane_projection

SEARCH_TOLERANCE = 1e-5
"""In nats: where the task lets the search for a row's width stop."""
PROBABILITY_TOLERANCE = 1e-3
"""Of the largest probability."""


def _conditional(x: Floats, perplexity: float) -> Floats:
    return reduction.conditional_probabilities(squared_distances(x), perplexity)


def _joint(conditional: Floats) -> Floats:
    return (conditional + conditional.T) / (2 * len(conditional))


def search_slack(x: Floats, perplexity: float) -> float:
    """How far a search that stops as early as it may can move a probability, over the largest one."""
    exact = _conditional(x, perplexity)
    moved = np.abs(_conditional(x, perplexity * np.exp(SEARCH_TOLERANCE)) - exact)
    return float(_joint(moved).max() / _joint(exact).max())


def suits_plain_search(x: Floats, perplexity: float, largest_exponent: float = 8) -> bool:
    """Whether exp(−β·d²) stays clear of underflow and of small epsilons, from β = 1 to each row's own β."""
    squared = squared_distances(x) + np.diag(np.full(len(x), np.inf))
    nearest = np.sort(squared, axis=1)[:, :2]
    likeliest = np.sort(_conditional(x, perplexity), axis=1)[:, -2:]
    precision = np.log(likeliest[:, 1] / likeliest[:, 0]) / (nearest[:, 1] - nearest[:, 0])
    return bool(
        (nearest[:, 0] < 60).all()
        and (precision * nearest[:, 0] < largest_exponent).all()
        and (precision < 50).all()
    )


def _cloud(rng: Rng, n: int, d: int, spread: float = 1.0) -> Floats:
    """Bounded, so that no row is a far outlier."""
    return np.round(
        spread * (rng.uniform(-2, 2, (n, d)) * rng.uniform(0.5, 1.5, d) + rng.uniform(-5, 5, d)), 3
    )


def _searchable(x: Floats, perplexity: float) -> tuple[Floats, float]:
    require(suits_plain_search(x, perplexity) and search_slack(x, perplexity) < PROBABILITY_TOLERANCE / 20)
    return x, perplexity


def _with_duplicate(rng: Rng) -> tuple[Floats, float]:
    x = _cloud(rng, between(rng, 9, 14), 2)
    return _searchable(rng.permutation(np.vstack([x, x[:1]])), float(between(rng, 4, 6)))


def _normalized(weights: Floats, axis: int | None = None) -> Floats:
    """With a zero diagonal."""
    weights = weights * (1 - np.eye(len(weights)))
    normalized: Floats = weights / weights.sum(axis=axis, keepdims=True)
    return normalized


def _from_conditional(combine: Callable[[Floats], Floats]) -> Callable[[Floats, float], Floats]:
    return lambda x, perplexity: combine(_conditional(x, perplexity))


def _aiming_at(target: Callable[[float], float]) -> Callable[[Floats, float], Floats]:
    return lambda x, perplexity: reduction.neighbor_probabilities(x, target(perplexity))


def _on_distances(power: float) -> Callable[[Floats, float], Floats]:
    return lambda x, perplexity: _joint(
        reduction.conditional_probabilities(squared_distances(x) ** power, perplexity)
    )


def _with_self(x: Floats, perplexity: float) -> Floats:
    return reduction.gaussians_with_perplexity(squared_distances(x), perplexity)


_MIXED_LOGS = _("Bits and nats are mixed: the entropy and its target must use the same logarithm.")
_OWN_NEIGHBOR = _("Each row is counted as its own neighbor. Leave it out before normalizing.")
_NO_SEARCH = _("All rows have the same width. Each needs its own, found so that it gives `perplexity`.")

neighbor_probabilities = Exercise(
    reduction.neighbor_probabilities,
    points=10,
    task=_(
        "Return t-SNE's n×n joint probabilities for the n×d `x`. Row i gives each other row j the conditional "
        "probability p(j|i), proportional to exp(−βᵢ·d²) for their Euclidean distance d and adding up to 1 "
        "over j. Find each βᵢ so that the entropy of row i, in nats, is log(`perplexity`); a search that stops "
        "within 1e-5 nats is right. Entry (i, j) of the result is (p(j|i) + p(i|j)) / 2n, and the diagonal is zero."
    ),
    compare=Close(rtol=PROBABILITY_TOLERANCE),
    examples=[(floats([[0], [1], [3]]), 1.5), (floats([[0, 0], [1, 0], [0, 2], [3, 3]]), 2.0)],
    lesson=lambda: [LessonCase((datasets.blob_data(), datasets.PERPLEXITY))],
    cases=[
        lambda rng: _searchable(
            _cloud(rng, between(rng, 8, 14), between(rng, 2, 3)), between(rng, 3, 4) + 0.5
        ),
        lambda rng: _searchable(
            _cloud(rng, between(rng, 15, 20), between(rng, 2, 3), 3), float(between(rng, 5, 9))
        ),
        lambda rng: _searchable(
            _cloud(rng, between(rng, 20, 26), between(rng, 7, 9), 0.2), float(between(rng, 10, 14))
        ),
        Edge(_("duplicate rows"), _with_duplicate),
    ],
    draws=3,
    mistakes=[
        Mistake(
            "not-symmetrized",
            _from_conditional(lambda p: p),
            _("These are the conditional probabilities. They must still be symmetrized and divided by 2n."),
        ),
        Mistake(
            "not-symmetrized",
            _from_conditional(lambda p: p / len(p)),
            _("The result is not symmetric: p(j|i) is never combined with p(i|j)."),
        ),
        *(
            Mistake(
                "not-divided-by-2n",
                _from_conditional(lambda p, divisor=divisor: (p + p.T) / divisor(len(p))),
                _("The result does not add up to 1. The symmetrized sum must be divided by 2n."),
            )
            for divisor in (lambda n: 1, lambda n: 2, lambda n: n, lambda n: 2 / n)
        ),
        Mistake(
            "distance-not-squared",
            _on_distances(0.5),
            _("The Gaussian is taken of plain distances, not squared ones."),
        ),
        Mistake("distance-squared-twice", _on_distances(2), _("The distances are squared twice.")),
        Mistake("mixed-logarithms", _aiming_at(lambda perplexity: perplexity ** np.log(2)), _MIXED_LOGS),
        Mistake(
            "mixed-logarithms", _aiming_at(lambda perplexity: perplexity ** (1 / np.log(2))), _MIXED_LOGS
        ),
        Mistake(
            "entropy-for-perplexity",
            _aiming_at(np.exp),
            _(
                "The rows come out too even. Is the entropy compared with `perplexity` itself, not with its logarithm?"
            ),
        ),
        Mistake(
            "perplexity-rounded",
            _aiming_at(np.floor),
            _("`perplexity` is cut down to a whole number. It need not be one."),
        ),
        Mistake("counts-itself", lambda x, perplexity: _joint(_with_self(x, perplexity)), _OWN_NEIGHBOR),
        Mistake(
            "counts-itself",
            lambda x, perplexity: _joint(_with_self(x, perplexity)) * (1 - np.eye(len(x))),
            _OWN_NEIGHBOR,
        ),
        *(
            Mistake(
                "no-width-search",
                lambda x, perplexity, width=width: _joint(
                    _normalized(np.exp(-squared_distances(x) / width(perplexity)), axis=1)
                ),
                _NO_SEARCH,
                credit=0.25,
            )
            for width in (lambda given: 1, lambda given: 2, lambda given: 2 * given**2)
        ),
        *(
            Mistake(
                "fixed-perplexity",
                _aiming_at(lambda perplexity, fixed=fixed: fixed),
                _("The same perplexity is used whatever `perplexity` is."),
                credit=0,
            )
            for fixed in (datasets.PERPLEXITY, 30)
        ),
        Mistake(
            "standardizes",
            lambda x, perplexity: reduction.neighbor_probabilities(standardized(x), perplexity),
            _("The columns are standardized first. Take the distances between the rows as they are."),
        ),
    ],
)


def _pairs(rng: Rng, n: int, m: int, spread: float, present: float = 1.0) -> tuple[Floats, Floats]:
    """Joint probabilities, with about the share `present` of them above zero, and an unrelated embedding."""
    weights = np.triu(rng.uniform(0.2, 1, (n, n)) ** 3 * (rng.random((n, n)) < present), 1)
    require(np.count_nonzero(weights) > 1 and (present == 1 or np.count_nonzero(weights) < n * (n - 1) / 2))
    return _normalized(weights + weights.T), _cloud(rng, n, m, spread)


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
    return lambda p, embedding: formula(p[p > 0], _normalized(reduction.student_kernel(embedding))[p > 0])


def _lesson_divergence() -> list[LessonCase]:
    x = datasets.blob_data()
    arguments = (reduction.neighbor_probabilities(x, datasets.PERPLEXITY), plane_projection(x))
    return [LessonCase(arguments, golden.value("reduction.kl_divergence.pca"))]


_ZERO_PAIRS = _("pairs with p = 0")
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
            _with_q(lambda squared: _normalized(1 / (1 + squared), axis=1)),
            _("Q is normalized row by row. The whole matrix must add up to 1."),
        ),
        Mistake(
            "q-normalized-by-row",
            _with_q(lambda squared: _joint(_normalized(1 / (1 + squared), axis=1))),
            _("Q is normalized row by row and then symmetrized, like P. Divide by one sum over all pairs."),
        ),
        Mistake(
            "q-not-normalized", _with_q(lambda squared: 1 / (1 + squared)), _("Q is not divided by its sum.")
        ),
        Mistake(
            "distance-not-squared",
            _with_q(lambda squared: _normalized(1 / (1 + np.sqrt(squared)))),
            _("The kernel is taken of plain distances, not squared ones."),
        ),
        Mistake(
            "distance-squared-twice",
            _with_q(lambda squared: _normalized(1 / (1 + squared**2))),
            _("The distances are squared twice."),
        ),
        Mistake(
            "kernel-not-inverted",
            _with_q(lambda squared: _normalized(1 + squared)),
            _("The weights grow with distance. The kernel is 1 over 1+d²."),
        ),
        *(
            Mistake(
                "gaussian-kernel",
                _with_q(lambda squared, width=width: _normalized(np.exp(-squared / width))),
                _GAUSSIAN,
            )
            for width in (1, 2)
        ),
        Mistake(
            "reversed-divergence",
            _with_formula(lambda p, q: q @ np.log(q / p)),
            _("This is KL(Q‖P). The divergence is not symmetric: its terms are weighted by p."),
        ),
        Mistake("wrong-logarithm", _with_formula(lambda p, q: p @ np.log2(p / q)), _BASE),
        Mistake("wrong-logarithm", _with_formula(lambda p, q: p @ np.log10(p / q)), _BASE),
        Mistake(
            "cross-entropy",
            _with_formula(lambda p, q: -p @ np.log(q)),
            _("This is the cross-entropy: p is missing inside the logarithm."),
        ),
        Mistake(
            "mean-for-sum",
            _with_formula(lambda p, q: np.mean(p * np.log(p / q))),
            _("The terms are averaged. They must be summed."),
        ),
        *(
            Mistake(
                "unordered-pairs",
                _with_formula(lambda p, q, times=times: p @ np.log(p / (times * q)) / 2),
                _("Each pair is counted once. P and Q hold both (i, j) and (j, i)."),
            )
            for times in (1, 2)
        ),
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
)
