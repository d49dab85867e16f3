"""How close t-SNE of many makes comes to the bound of `tsne_embedding`, on the cases that it draws."""

from functools import partial
from types import SimpleNamespace

import click
import numpy as np
from sklearn.manifold import TSNE

from exercises.reduction.tsne import tsne_embedding
from reference.reduction import kl_divergence, neighbor_probabilities


def library(x, perplexity, seed, **options):
    return TSNE(perplexity=perplexity, random_state=seed, **options).fit_transform(x).astype(float)


def textbook(x, perplexity, seed, steps, rate, exaggeration, early_steps, with_gains, late_momentum):
    p = neighbor_probabilities(x, perplexity)
    y = np.random.RandomState(seed).normal(0, 1e-4, (len(x), 2))
    velocity, gains = np.zeros_like(y), np.ones_like(y)
    for step in range(steps):
        factor, momentum = (exaggeration, 0.5) if step < early_steps else (1, late_momentum)
        lengths = np.square(y).sum(axis=1)
        kernel = 1 / (1 + lengths[:, None] + lengths - 2 * y @ y.T)
        np.fill_diagonal(kernel, 0)
        pull = (factor * p - kernel / kernel.sum()) * kernel
        gradient = 4 * (pull.sum(axis=1, keepdims=True) * y - pull @ y)
        if with_gains:
            gains = np.where(gradient * velocity < 0, gains + 0.2, np.maximum(0.8 * gains, 0.01))
        velocity = momentum * velocity - rate * gains * gradient
        y = y + velocity
    return y


# The task's own advice, with each usual exaggeration and momentum.
ADVISED = [
    (1000, rate, *early, with_gains, momentum)
    for rate in (20, 200)
    for early in [(1, 100), (4, 100), (12, 250)]
    for with_gains in (False, True)
    for momentum in (0.5, 0.8, 0.9)
]
OTHERS = [
    (500, 200, 12, 250, False),
    (500, 100, 12, 250, False),
    (500, 200, 4, 100, True),
    (500, 200, 12, 100, True),
    (1000, 100, 4, 50, True),
    (500, 100, 4, 100, False),
    (500, 50, 1, 100, False),
    (500, 10, 1, 100, False),
]
SCHEDULES = [*ADVISED, *((*schedule, 0.8) for schedule in OTHERS)]
MAKES = {
    "scikit-learn, Barnes-Hut, PCA start": library,
    "scikit-learn, Barnes-Hut, random start": partial(library, init="random"),
    "scikit-learn, exact, random start": partial(library, method="exact", init="random"),
} | {
    "{} steps, rate {}, exaggeration {} for {}, gains {}, momentum {}".format(*schedule): (
        lambda *case, schedule=schedule: textbook(*case, *schedule)
    )
    for schedule in SCHEDULES
}


def as_graded(make, case):
    """The embedding that the exercise's probe takes from a student who wrote `make`."""
    return tsne_embedding.probe(SimpleNamespace(tsne_embedding=make), *case)


@click.command(help=__doc__)
@click.option("--draws", default=20, show_default=True, help="For each source of cases.")
def main(draws):
    rng = np.random.default_rng(0)
    x, perplexity, _ = tsne_embedding.lesson()[0].arguments
    sources = {"the fixed case": lambda rng: (x, perplexity, int(rng.integers(10**6)))}
    for name, source in (sources | {source.__name__: source for source in tsne_embedding.sources}).items():
        ratios = []
        for _ in range(draws):
            case = source(rng)
            best, p, _ = tsne_embedding.target(*case)
            divergences = [kl_divergence(p, as_graded(make, case)) for make in MAKES.values()]
            ratios.append(np.array(divergences) / kl_divergence(p, best))
        print(f"{name}: median and worst divergence over the best, and runs beyond the bound")
        for make, column in zip(MAKES, np.transpose(ratios), strict=True):
            beyond = np.count_nonzero(column > tsne_embedding.compare.bound)
            print(f"  {np.median(column):5.2f} {column.max():5.2f} {beyond:3d}  {make}", flush=True)


if __name__ == "__main__":
    main()
