"""The principal components assignment."""

from exercises.pca import (
    baselines,
    covariances,
    directions,
    distances,
    loadings,
    preparation,
    reconstruction,
    study,
)
from grader.course import Assignment, Table
from grader.course import translatable as _
from reference import datasets
from reference.random_source import generator


def _data() -> dict[str, Table]:
    split = datasets.pca_split()
    return {name: Table(datasets.PCA_COLUMNS, rows) for name, rows in split._asdict().items()}


assignment = Assignment(
    name="pca",
    title=_("Principal component analysis"),
    introduction=_(
        "Find the directions along which a table varies most, and measure what is lost when only a few "
        "of them are kept. Hand in one file, `pca.py`, and keep the names of the functions and the order "
        "of their arguments and results.\n\n"
        "Tables are 2-D NumPy arrays of floats with one observation a row, and vectors are 1-D arrays. "
        "Arguments are passed by position, and are copies that you may change. A result may be a NumPy "
        "array, a number, nested lists or tuples, or a pandas object. Do not round it.\n\n"
        "You may use plain Python, NumPy, SciPy, pandas and scikit-learn, and you may print. Your functions "
        "are also run on other tables than the lesson's, of other sizes. `generator(seed)` is the lesson's "
        "`uretec`: it comes with the starter file and is not marked."
    ),
    exercises=[
        preparation.standardize,
        covariances.covariance,
        directions.power_directions,
        directions.variance_share,
        reconstruction.reconstruct,
        reconstruction.reconstruction_error,
        baselines.random_directions,
        baselines.random_baseline,
        distances.distance_preservation,
        loadings.top_loadings,
        study.scaling_study,
    ],
    supplied=[generator],
    data=_data,
)
