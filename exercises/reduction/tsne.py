"""t-SNE itself, which is marked by the quality of the embedding."""

import numpy as np

from exercises.reduction.cases import standardized
from exercises.tables import Rng, between, seed
from grader.course import Embedding, Exercise, LessonCase, Mistake, Plot, require
from grader.course import translatable as _
from reference import datasets, reduction
from reference.arrays import Floats
from reference.lesson_numbers.reduction import best_embedding, plane_projection


def _target(x: Floats, perplexity: float, seed: int) -> tuple[Floats, Floats, Floats]:
    return best_embedding(x, perplexity), reduction.neighbor_probabilities(x, perplexity), x


def _clusters(rng: Rng, count: int, size: int, columns: int, gap: float) -> Floats:
    centers = np.linalg.qr(rng.normal(size=(columns, count))).Q.T * gap / np.sqrt(2)
    return np.round(0.5 * rng.permutation(rng.normal(np.repeat(centers, size, axis=0))), 3)


tsne_embedding = Exercise(
    reduction.tsne_embedding,
    points=9,
    task=_("Return an n×2 t-SNE embedding."),
    compare=Embedding(),
    target=_target,
    lesson=lambda: [LessonCase((datasets.blob_data(), datasets.PERPLEXITY, datasets.REDUCTION_SEED))],
    cases=[lambda rng: (_clusters(rng, 3, 30, 12, 8), 15.0, seed(rng))],
    draws=1,
    time_limit=30,
)
