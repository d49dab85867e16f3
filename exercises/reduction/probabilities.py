"""t-SNE's probabilities for pairs of rows."""

from collections.abc import Callable

import numpy as np

from exercises.reduction.cases import standardized
from exercises.tables import Rng, between, floats
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, require
from grader.course import translatable as _
from reference import datasets, reduction
from reference.arrays import Floats, squared_distances

SEARCH_TOLERANCE = 1e-5
"""In nats: where the task lets the search for a row's width stop."""
PROBABILITY_TOLERANCE = 1e-3
"""Of the largest probability."""


def _conditional(x: Floats, perplexity: float) -> Floats:
    return reduction.conditional_probabilities(squared_distances(x), perplexity)


def joint(conditional: Floats) -> Floats:
    return (conditional + conditional.T) / (2 * len(conditional))


def search_slack(x: Floats, perplexity: float) -> float:
    """How far a search that stops as early as it may can move a probability, over the largest one."""
    exact = _conditional(x, perplexity)
    moved = np.abs(_conditional(x, perplexity * np.exp(SEARCH_TOLERANCE)) - exact)
    return float(joint(moved).max() / joint(exact).max())


def suits_plain_search(x: Floats, perplexity: float, largest_exponent: float = 8) -> bool:
    """Whether exp(−β·d²) stays clear of underflow and of small epsilons, from β = 1 to each row's own β."""
    squared = squared_distances(x) + np.diag(np.full(len(x), np.inf))
    # β follows from any two neighbors. The first and second may be duplicates, so the third is taken.
    nearest = np.sort(squared, axis=1)[:, [0, 2]]
    likeliest = np.sort(_conditional(x, perplexity), axis=1)[:, [-3, -1]]
    precision = np.log(likeliest[:, 1] / likeliest[:, 0]) / (nearest[:, 1] - nearest[:, 0])
    return bool(
        (nearest[:, 0] < 60).all()
        and (precision * nearest[:, 0] < largest_exponent).all()
        and (precision < 50).all()
    )


def cloud(rng: Rng, n: int, d: int, spread: float = 1.0) -> Floats:
    """Bounded, so that no row is a far outlier."""
    return np.round(
        spread * (rng.uniform(-2, 2, (n, d)) * rng.uniform(0.5, 1.5, d) + rng.uniform(-5, 5, d)), 3
    )


def _searchable(x: Floats, perplexity: float) -> tuple[Floats, float]:
    require(suits_plain_search(x, perplexity) and search_slack(x, perplexity) < PROBABILITY_TOLERANCE / 20)
    return x, perplexity


def _with_duplicate(rng: Rng) -> tuple[Floats, float]:
    x = cloud(rng, between(rng, 9, 14), 2)
    return _searchable(rng.permutation(np.vstack([x, x[:1]])), float(between(rng, 4, 6)))


def normalized(weights: Floats, axis: int | None = None) -> Floats:
    """With a zero diagonal."""
    weights = weights * (1 - np.eye(len(weights)))
    shares: Floats = weights / weights.sum(axis=axis, keepdims=True)
    return shares


def _from_conditional(combine: Callable[[Floats], Floats]) -> Callable[[Floats, float], Floats]:
    return lambda x, perplexity: combine(_conditional(x, perplexity))


def _aiming_at(target: Callable[[float], float]) -> Callable[[Floats, float], Floats]:
    return lambda x, perplexity: reduction.neighbor_probabilities(x, target(perplexity))


def _on_distances(power: float) -> Callable[[Floats, float], Floats]:
    return lambda x, perplexity: joint(
        reduction.conditional_probabilities(squared_distances(x) ** power, perplexity)
    )


def _with_self(x: Floats, perplexity: float) -> Floats:
    return reduction.gaussians_with_perplexity(squared_distances(x), perplexity)


def _searched_backwards(x: Floats, perplexity: float) -> Floats:
    """From β = 1, a row that is too narrow shrinks to its nearest neighbor, and any other becomes even."""
    squared = squared_distances(x) + np.diag(np.full(len(x), np.inf))
    excess = squared - squared.min(axis=1, keepdims=True)
    start = normalized(np.exp(-excess), axis=1)
    entropy = -np.sum(start * np.log(np.where(start > 0, start, 1)), axis=1, keepdims=True)
    return joint(normalized(np.where(entropy < np.log(perplexity), excess == 0, 1.0), axis=1))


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
        "within 1e-5 nats is right. Entry (i, j) of the result is (p(j|i) + p(i|j)) / (2n), and the diagonal is zero."
    ),
    compare=Close(rtol=PROBABILITY_TOLERANCE),
    examples=[
        (floats([[0], [1], [3], [6], [8]]), 2.0),
        (floats([[0, 0], [1, 0], [0, 2], [3, 3], [4, 1]]), 2.5),
    ],
    lesson=lambda: [LessonCase((datasets.blob_data(), datasets.PERPLEXITY))],
    cases=[
        lambda rng: _searchable(
            cloud(rng, between(rng, 8, 14), between(rng, 2, 3)), between(rng, 3, 4) + 0.5
        ),
        lambda rng: _searchable(
            cloud(rng, between(rng, 15, 20), between(rng, 2, 3), 3), float(between(rng, 5, 9))
        ),
        lambda rng: _searchable(
            cloud(rng, between(rng, 22, 26), between(rng, 7, 9), 0.2), float(between(rng, 10, 14))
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
                lambda x, perplexity, total=total: (
                    reduction.neighbor_probabilities(x, perplexity) * total(len(x))
                ),
                _("The result does not add up to 1. The symmetrized sum must be divided by 2n."),
            )
            for total in (lambda n: 2 * n, lambda n: n, lambda n: 2, lambda n: n * n)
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
            "search-reversed",
            _searched_backwards,
            _("The search for a row's width moves away from its target. A larger β gives a lower entropy."),
        ),
        Mistake(
            "perplexity-capped",
            lambda x, perplexity: reduction.neighbor_probabilities(x, min(perplexity, (len(x) - 1) / 3)),
            _("`perplexity` is capped at a third of the rows. Use it as it is given."),
        ),
        Mistake(
            "symmetrized-by-maximum",
            _from_conditional(lambda p: normalized(np.maximum(p, p.T))),
            _("The larger of p(j|i) and p(i|j) is taken. Take their sum."),
        ),
        Mistake(
            "no-width-search",
            lambda x, perplexity: normalized(np.exp(-squared_distances(x) / 2)),
            _NO_SEARCH,
            credit=0.25,
        ),
        Mistake(
            "no-width-search",
            lambda x, perplexity: normalized(np.exp(-squared_distances(x))),
            _NO_SEARCH,
            credit=0.25,
        ),
        Mistake(
            "perplexity-rounded",
            _aiming_at(np.floor),
            _("`perplexity` is cut down to a whole number. It need not be one."),
        ),
        Mistake("counts-itself", lambda x, perplexity: joint(_with_self(x, perplexity)), _OWN_NEIGHBOR),
        Mistake(
            "counts-itself",
            lambda x, perplexity: joint(_with_self(x, perplexity)) * (1 - np.eye(len(x))),
            _OWN_NEIGHBOR,
        ),
        *(
            Mistake(
                "no-width-search",
                lambda x, perplexity, width=width: joint(
                    normalized(np.exp(-squared_distances(x) / width(perplexity)), axis=1)
                ),
                _NO_SEARCH,
                credit=0.25,
            )
            for width in (lambda given: 1, lambda given: 2, lambda given: 2 * given**2)
        ),
        *(
            Mistake(
                "fixed-perplexity",
                lambda x, perplexity, fixed=fixed: reduction.neighbor_probabilities(x, fixed),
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
