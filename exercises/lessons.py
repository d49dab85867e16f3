"""The three lessons that the course is verified against."""

from functools import partial

from exercises.published import clustering, pca, plots, reduction, tables
from grader.course.lessons import Lesson, Lessons
from reference import golden

lessons = Lessons(
    golden_file=golden.FILE,
    compute=golden.compute,
    ranges=golden.RANGES,
    lessons=[
        Lesson(
            "pca",
            figures=pca.FIGURES,
            claims=pca.CLAIMS,
            errata=pca.ERRATA,
            code_numbers=pca.CODE_NUMBERS,
            tables=tables.pca_tables,
            plots={
                "reconstruction-error": plots.reconstruction_error,
                "distance-preservation": plots.distance_preservation,
                "column-residuals": plots.column_residuals,
            },
        ),
        Lesson(
            "clustering",
            figures=clustering.FIGURES,
            claims=clustering.CLAIMS,
            errata=clustering.ERRATA,
            code_numbers=clustering.CODE_NUMBERS,
            tables=tables.clustering_tables,
            plots={f"partition-{name}": partial(plots.partition, name) for name in tables.SIMILARITIES},
        ),
        Lesson(
            "reduction",
            figures=reduction.FIGURES,
            unshown_output=reduction.UNSHOWN_OUTPUT,
            claims=reduction.CLAIMS,
            code_numbers=reduction.CODE_NUMBERS,
            code_pattern=reduction.CODE_PATTERN,
            tables=tables.reduction_tables,
            plots={
                "principal-axes": plots.principal_axes,
                "pca": plots.blobs_by_pca,
                "tsne": plots.blobs_by_tsne,
            },
        ),
    ],
)
