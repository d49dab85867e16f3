"""Explained variance, and the choice of k."""

import numpy as np

from exercises.tables import Rng, between, floats, well_apart
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, exact, require
from grader.course import translatable as _
from reference import datasets, golden, reduction
from reference.arrays import Floats


def _spectrum(rng: Rng, count: int, scale: float = 1.0) -> Floats:
    values = np.round(scale * np.cumprod(rng.uniform(0.45, 0.97, count)) * rng.uniform(3, 9), 5)
    require(well_apart(values, 0) and values[-1] > 0)
    return values


def _with_zeros(rng: Rng) -> Floats:
    return np.append(_spectrum(rng, between(rng, 2, 5)), np.zeros(between(rng, 1, 3)))


def _with_repeats(rng: Rng) -> Floats:
    return np.repeat(_spectrum(rng, 3), rng.permutation([1, 2, 3]))


def _lesson_eigenvalues() -> Floats:
    return floats(golden.value("reduction.principal_axes.eigenvalues"))


_ZEROS, _REPEATS = _("eigenvalues that are zero"), _("equal eigenvalues")
_SQUARES = _("The eigenvalues are squared. They are variances already, unlike singular values.")
_ROOTS = _("The shares are taken of square roots. Use the variances, not the standard deviations.")

explained_variance_ratio = Exercise(
    reduction.explained_variance_ratio,
    points=4,
    task=_(
        "Return, for each of the d `eigenvalues`, its share of their sum: d numbers that add up to 1, "
        "in the order given."
    ),
    compare=Close(rtol=1e-6),
    examples=[(floats([5, 2, 1]),), (floats([10, 6, 3, 1]),)],
    lesson=lambda: [LessonCase((_lesson_eigenvalues(),), golden.value("reduction.explained_variance_ratio"))],
    cases=[
        lambda rng: (_spectrum(rng, between(rng, 2, 4), 0.1),),
        lambda rng: (_spectrum(rng, between(rng, 5, 8)),),
        lambda rng: (_spectrum(rng, between(rng, 9, 14), 100),),
        Edge(_ZEROS, lambda rng: (_with_zeros(rng),)),
        Edge(_REPEATS, lambda rng: (_with_repeats(rng),)),
        Edge(_("a single eigenvalue"), lambda rng: (_spectrum(rng, 1),)),
    ],
    mistakes=[
        Mistake(
            "cumulative",
            lambda values: np.cumsum(values) / values.sum(),
            _("The shares are added up as they go. Each component's own share is asked for."),
        ),
        Mistake(
            "percent",
            lambda values: 100 * values / values.sum(),
            _("The shares are in percent. They must add up to 1."),
        ),
        Mistake("squares-eigenvalues", lambda values: values**2 / np.sum(values**2), _SQUARES),
        Mistake("deviations-for-variances", lambda values: values**0.5 / np.sum(values**0.5), _ROOTS),
        *(
            Mistake("not-divided-by-sum", lambda values, divisor=divisor: values / divisor(values), advice)
            for divisor, advice in (
                (np.max, _("The eigenvalues are divided by the largest one, not by their sum.")),
                (np.linalg.norm, _("The eigenvalues are divided by their Euclidean norm, not by their sum.")),
                (np.mean, _("The eigenvalues are divided by their mean, not by their sum.")),
                (len, _("The eigenvalues are divided by their number, not by their sum.")),
            )
        ),
        Mistake(
            "first-share-only",
            lambda values: values[0] / values.sum(),
            _("Only the first component's share is returned. Return one for each eigenvalue."),
        ),
    ],
    draws=6,
)


def _needing(
    rng: Rng, values: Floats, k: int, beyond: tuple[float, float] = (0.1, 0.9)
) -> tuple[Floats, float]:
    """With a threshold that lies, as far as `beyond` says, between the shares of k−1 and k components."""
    shares = np.append(0, np.cumsum(values) / values.sum())
    threshold = round(float(shares[k - 1] + rng.uniform(*beyond) * (shares[k] - shares[k - 1])), 5)
    require(threshold < 1 and np.abs(shares - threshold).min() > 1e-5)
    return values, threshold


def _reached_exactly(rng: Rng) -> tuple[Floats, float]:
    """Whole eigenvalues that add up to a power of two, so that every share is exact.

    They are so large that an epsilon added to their sum, which `explained_variance_ratio` may use, is lost.
    """
    total = 2 ** between(rng, 4, 6)
    cuts = np.sort(rng.choice(np.arange(1, total), between(rng, 2, 5), replace=False))
    values = floats(sorted(np.diff([0, *cuts, total]), reverse=True))
    threshold = float(rng.choice([0.5, 0.75]))
    require(threshold * total in np.cumsum(values))
    return values * 2**26, threshold


def _shares(values: Floats) -> Floats:
    return np.cumsum(reduction.explained_variance_ratio(values))


def _first_reaching(totals: Floats, threshold: float, otherwise: int) -> int:
    """Where a wrong running total never reaches the threshold, a loop gives d and argmax gives 1."""
    return next((k for k, total in enumerate(totals, 1) if total >= threshold), otherwise)


_ROUNDED = _("The shares are rounded before they are compared with the threshold.")
_NOT_SHARES = _("The eigenvalues themselves are added up and compared with the threshold, not their shares.")

components_for = Exercise(
    reduction.components_for,
    points=6,
    task=_(
        "Return the smallest number of components k whose cumulative share of the variance is at least "
        "`threshold`. The `eigenvalues` come largest first, and `threshold` is between 0 and 1."
    ),
    compare=exact(),
    examples=[
        (floats([0.8, 0.6, 0.4, 0.2]), 0.85),
        (floats([6, 3, 1]), 0.95),
        (floats([7, 2, 1]), 0.4),
        Edge(_("a threshold that is reached exactly"), (floats([4e9, 2e9, 1e9, 1e9]), 0.75)),
    ],
    lesson=lambda: [
        LessonCase(
            (_lesson_eigenvalues(), datasets.VARIANCE_THRESHOLD),
            golden.value("reduction.components_for.threshold_90"),
        )
    ],
    cases=[
        lambda rng: _needing(rng, _spectrum(rng, between(rng, 2, 6), 0.02), 1),
        lambda rng: _needing(rng, values := _spectrum(rng, between(rng, 3, 7)), len(values)),
        lambda rng: _needing(rng, _spectrum(rng, between(rng, 5, 9), 0.02), between(rng, 2, 4)),
        lambda rng: _needing(rng, _spectrum(rng, between(rng, 12, 16), 100), between(rng, 5, 11)),
        lambda rng: _needing(rng, _spectrum(rng, 6), between(rng, 2, 5), (0.0003, 0.001)),
        lambda rng: _needing(rng, _spectrum(rng, 6), between(rng, 2, 5), (0.999, 0.9997)),
        Edge(_("a threshold that is reached exactly"), _reached_exactly),
        Edge(_ZEROS, lambda rng: _needing(rng, values := _with_zeros(rng), int(np.count_nonzero(values)))),
        Edge(_REPEATS, lambda rng: _needing(rng, _with_repeats(rng), between(rng, 2, 5))),
    ],
    draws=12,
    mistakes=[
        Mistake(
            "index-for-count",
            lambda values, threshold: reduction.components_for(values, threshold) - 1,
            _("The result is one too small. The component that reaches the threshold counts too."),
        ),
        Mistake(
            "index-for-count",
            lambda values, threshold: max(1, reduction.components_for(values, threshold) - 1),
            _("The result is one too small. The component that reaches the threshold counts too."),
        ),
        Mistake(
            "strictly-above",
            lambda values, threshold: int(np.sum(_shares(values) <= threshold)) + 1,
            _("A share that equals the threshold is enough: the task says at least."),
        ),
        Mistake(
            "eigenvalues-for-shares",
            lambda values, threshold: _first_reaching(values.cumsum(), threshold, len(values)),
            _NOT_SHARES,
        ),
        Mistake(
            "eigenvalues-for-shares",
            lambda values, threshold: _first_reaching(values.cumsum(), threshold, 1),
            _NOT_SHARES,
        ),
        Mistake(
            "eigenvalues-for-shares",
            lambda values, threshold: _first_reaching(values.cumsum(), threshold, len(values) + 1),
            _NOT_SHARES,
        ),
        Mistake(
            "not-cumulative",
            lambda values, threshold: _first_reaching(values / values.sum(), threshold, len(values)),
            _("Each share is compared with the threshold alone. The shares must be added up."),
        ),
        Mistake(
            "counts-those-above",
            lambda values, threshold: int(np.sum(_shares(values) >= threshold)),
            _("This counts how many cumulative shares reach the threshold. Find the first that does."),
        ),
        Mistake(
            "shares-rounded",
            lambda values, threshold: _first_reaching(_shares(values).round(2), threshold, len(values)),
            _ROUNDED,
        ),
        Mistake(
            "shares-rounded",
            lambda values, threshold: _first_reaching(_shares(values).round(3), threshold, len(values)),
            _ROUNDED,
        ),
        Mistake(
            "last-component-missed",
            lambda values, threshold: min(reduction.components_for(values, threshold), len(values) - 1),
            _("The search stops one short. Sometimes all d components are needed."),
        ),
        Mistake(
            "nearest-share",
            lambda values, threshold: int(np.abs(_shares(values) - threshold).argmin()) + 1,
            _("This takes the cumulative share nearest to the threshold, even where that is below it."),
        ),
        Mistake(
            "ascending-eigenvalues",
            lambda values, threshold: reduction.components_for(values[::-1], threshold),
            _("The shares are added up from the smallest eigenvalue. Start from the largest."),
        ),
        Mistake(
            "squares-eigenvalues",
            lambda values, threshold: reduction.components_for(values**2, threshold),
            _SQUARES,
        ),
        *(
            Mistake(
                "fixed-threshold",
                lambda values, threshold, fixed=fixed: reduction.components_for(values, fixed),
                _("The same threshold is used whatever `threshold` is."),
                credit=0,
            )
            for fixed in (0.9, 0.95)
        ),
    ],
)
