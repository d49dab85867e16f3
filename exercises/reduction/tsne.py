"""t-SNE itself, which is marked by the quality of the embedding.

Every case has about 160 rows in a few clear clusters. At so few rows a learning rate of 100 or 200 is unstable
during an exaggeration of 12, and flings the points apart when that ends. They are back after 50 to 450 steps, as
chance has it, so a right descent of 500 steps may end in mid-flight. No bound tells one such embedding from a wrong
one, but another run does: see `embedding_at_rest`. Its limit lies a little above what converged runs show. That only
decides whether to run again: the embedding that is returned must meet the bound as any other.

Check any change here with benchmarks/tsne_margins.py.
"""

from typing import Any

import numpy as np

from exercises.reduction.cases import standardized
from exercises.reduction.embedding import Embedding
from exercises.tables import Rng, between, floats, seed
from grader.course import Exercise, LessonCase, Mistake, Plot
from grader.course import translatable as _
from reference import clustering, datasets, reduction
from reference.arrays import Floats
from reference.lesson_numbers.reduction import best_embedding, plane_projection

Arguments = tuple[Floats, float, int]


def _target(x: Floats, perplexity: float, seed: int) -> tuple[Floats, Floats, Floats]:
    return best_embedding(x, perplexity), reduction.neighbor_probabilities(x, perplexity), x


def embedding_at_rest(work: Any, x: Floats, perplexity: float, seed: int) -> Any:
    """One run, unless it ends with points far from their neighbors. Then up to ten, on shuffled rows."""
    neighbors = np.linalg.norm(x[:, None] - x, axis=2).argsort(axis=1)[:, 1:11]
    order, runs = np.arange(len(x)), {}
    for again in range(10):
        result = work.tsne_embedding(x[order], perplexity, seed + again)
        try:
            embedding = np.asarray(result)[order.argsort()].astype(float, casting="same_kind")
        except Exception:
            return result
        if np.shape(result) != (len(x), 2) or not np.isfinite(embedding).all():
            return result
        distances = np.median(np.linalg.norm(embedding[:, None] - embedding[neighbors], axis=2), axis=1)
        if max(distances.mean(), distances.max() / 4) < 1300 / perplexity**2:
            return embedding
        runs[distances.mean()] = embedding
        is_no_accident = again >= 2 and max(runs) <= 1.05 * min(runs)
        if is_no_accident:
            break
        order = np.random.default_rng(again).permutation(len(x))
    return runs[min(runs)]


def _clusters(rng: Rng, count: int, size: int, columns: int, gap: float) -> Floats:
    """Shuffled rows of round clusters, whose centers are all `gap` standard deviations apart."""
    centers = np.linalg.qr(rng.normal(size=(columns, count))).Q.T * gap / np.sqrt(2)
    rows = rng.permutation(rng.normal(np.repeat(centers, size, axis=0)))
    return floats(np.round(0.5 * rows + rng.uniform(-2, 2, columns), 3))


def _few_neighbors(rng: Rng) -> Arguments:
    x = _clusters(rng, 4, between(rng, 39, 41), between(rng, 8, 9), gap=8)
    return x, float(between(rng, 13, 16)), seed(rng)


def _many_neighbors(rng: Rng) -> Arguments:
    x = _clusters(rng, 3, size := between(rng, 50, 52), between(rng, 7, 8), gap=12)
    return x, float(size - between(rng, 12, 13)), seed(rng)


def _fixed() -> Arguments:
    """Its perplexity is far enough from 30, scikit-learn's default, to show when that is used instead."""
    x = _clusters(np.random.default_rng(datasets.REDUCTION_SEED), 3, 55, 8, gap=12)
    return x, 47.0, datasets.REDUCTION_SEED


def _plot() -> Plot:
    groups = clustering.partition(_fixed()[0], 3, "squared", 1)
    return Plot(kind="points", title=_("An embedding of three clusters"), x=groups.tolist())


def _start(x: Floats, seed: int) -> Floats:
    return np.random.default_rng(seed).normal(0, 1e-4, (len(x), 2))


def _exaggerated(x: Floats, perplexity: float, seed: int) -> Floats:
    p = 12 * reduction.neighbor_probabilities(x, perplexity)
    return reduction.descend(p, _start(x, seed), steps=100, rate=3, momentum=0.5)


tsne_embedding = Exercise(
    reduction.tsne_embedding,
    points=9,
    task=_(
        "Return an n×2 t-SNE embedding of the n×d `x` at the given `perplexity`, with any randomness drawn "
        "from `seed`. It is marked on its KL divergence, never on its coordinates, so do not rescale it. A "
        "converged t-SNE of any make is right, your own or a library's; a linear projection is not. Expect "
        "about 160 rows, for which 1000 steps with momentum and a learning rate from 20 to 200 work well. "
        "A run that leaves a point far from its neighbors is repeated."
    ),
    builds_on=["neighbor_probabilities"],
    probe=embedding_at_rest,
    compare=Embedding(),
    target=_target,
    lesson=lambda: [LessonCase(_fixed())],
    cases=[_few_neighbors, _many_neighbors],
    draws=2,
    # For 1000 steps in plain Python loops.
    time_limit=300,
    mistakes=[
        Mistake(
            "linear-projection",
            lambda x, perplexity, seed: plane_projection(x),
            _(
                "The result is a linear projection of `x`, such as PCA gives. t-SNE must move each point freely."
            ),
            credit=0,
        ),
        Mistake(
            "rescaled",
            lambda x, perplexity, seed: standardized(reduction.tsne_embedding(x, perplexity, seed)),
            _(
                "The embedding is rescaled after the descent. Q depends on the distances, so return it as it converged."
            ),
        ),
        Mistake(
            "never-leaves-start",
            lambda x, perplexity, seed: _start(x, seed),
            _(
                "All points lie in almost one place, as at the start. Check that the descent runs, that it "
                "updates the points, and that its steps go against the gradient and are large enough."
            ),
            credit=0,
        ),
        Mistake(
            "not-spread-out",
            _exaggerated,
            _(
                "The points lie much closer together than in a converged embedding. Most often the descent stops "
                "too early or early exaggeration never ends. Too large a perplexity, or shrinking the "
                "result, has the same effect."
            ),
            credit=0.25,
        ),
        Mistake(
            "neighbors-scattered",
            lambda x, perplexity, seed: 1e5 * _start(x, seed),
            _(
                "Neighbors end up no closer than other points. Check that the steps go against the gradient "
                "and are not far too large, and that the rows keep their order."
            ),
            credit=0,
        ),
        Mistake(
            "fixed-perplexity",
            lambda x, perplexity, seed: reduction.tsne_embedding(x, datasets.PERPLEXITY, seed),
            _("The embeddings fit a perplexity near 20, whatever `perplexity` is."),
            credit=0,
        ),
    ],
    plot=_plot,
)
