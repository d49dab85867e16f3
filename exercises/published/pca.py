"""Temel Bileşen Çözümlemesi, the principal components lesson."""

from exercises.published import prose
from grader.course.lessons import Claim, Erratum, Figure, grid, passage

ERROR = "Geri Kurma Hatası ve Tabanı"
DISTANCES = "Uzaklıkların Ne Kadarı Ayakta Kalıyor"
SCALING = "Ölçekleme Kararı İzdüşümü Değiştirir"
SUMMARY = "Özet"

BASELINE = "pca.reconstruction_error.held_out.k0"
ERROR_2 = "pca.reconstruction_error.held_out.k2"
RANDOM_2 = "pca.random_baseline.k2"
SHARE_2 = "pca.variance_share.k2"
DROP = "pca.error_drop.k2"
PAIRS_2 = "pca.distance_preservation.k2"
RANDOM_PAIRS_2 = "pca.distance_preservation_random.k2"
SCALED, RAW = "pca.scaling_study.scaled.k2", "pca.scaling_study.raw.k2"
SCALED_LOADING, RAW_LOADING = "pca.first_direction.scaled", "pca.first_direction.raw"

# Positions among the twelve columns.
ORT_TUKETIM, OYNAKLIK, KISI_BASI, HANE, MEMNUNIYET, DONEM, B_BATI, B_MERKEZ = 0, 1, 2, 3, 4, 5, 10, 11


def residual(study: str, column: int) -> str:
    return f"{study}.column_residuals[{column}]"


FIGURES = [
    *prose(
        "BA1",
        ("20260218", "pca.table.seed"),
        ("1.260", "pca.table.rows"),
        ("756", "pca.table.train_rows"),
        ("252", "pca.table.validation_rows"),
        ("252", "pca.table.held_out_rows"),
    ),
    *prose("BA8", ("200", "pca.iterations")),
    *passage(
        f"{ERROR}, table heading",
        ("12", "pca.table.columns"),
        ("11", "pca.direction_count"),
        ("3.3411", BASELINE),
    ),
    *grid(
        f"{ERROR}, table",
        [
            "pca.variance_share.k{}",
            "pca.reconstruction_error.train.k{}",
            "pca.reconstruction_error.held_out.k{}",
            "pca.random_baseline.k{}",
            "pca.error_minus_baseline.k{}",
        ],
        """
         1  0.190  3.0359  3.0295  3.1971  -0.3116
         2  0.341  2.7663  2.7762  3.0531  -0.5650
         3  0.458  2.5071  2.5419  2.8281  -0.7993
         4  0.571  2.1700  2.2211  2.6875  -1.1200
         6  0.771  1.5551  1.5474  2.2723  -1.7937
         8  0.935  0.7878  0.8316  1.8246  -2.5096
        10  0.989  0.2625  0.2668  1.1637  -3.0743
        11  1.000  0.0000  0.0000  0.8436  -3.3411
        """,
    ),
    *prose(
        f"{ERROR}, paragraph 1 after the table",
        ("3,3411", BASELINE),
        ("2,7762", ERROR_2),
        ("0,5650", f"{DROP}.total"),
        ("0,169", f"{DROP}.share_of_baseline"),
        ("3,0531", RANDOM_2),
        ("0,2769", f"{DROP}.from_choosing_directions"),
        ("0,2880", f"{DROP}.from_any_directions"),
    ),
    *prose(
        f"{ERROR}, paragraph 2 after the table", ("0,341", SHARE_2), ("0,169", f"{DROP}.share_of_baseline")
    ),
    *grid(
        f"{DISTANCES}, table",
        [
            "pca.variance_share.k{}",
            "pca.distance_preservation.k{}.mean_ratio",
            "pca.distance_preservation.k{}.kept_fraction",
            "pca.distance_preservation_random.k{}.mean_ratio",
        ],
        """
         1  0.190  0.3398  0.0004  0.2341
         2  0.341  0.4965  0.0057  0.3747
         4  0.571  0.7029  0.0542  0.5358
         6  0.771  0.8535  0.4299  0.6945
         8  0.935  0.9540  0.8910  0.7924
        10  0.989  0.9943  0.9994  0.9049
        """,
    ),
    *passage(f"{DISTANCES}, last line of the table", ("31626", "pca.distance_preservation.k10.pair_count")),
    *prose(
        f"{DISTANCES}, paragraph 1 after the table",
        ("0,4965", f"{PAIRS_2}.mean_ratio"),
        ("31.626", f"{PAIRS_2}.pair_count"),
        ("0,0057", f"{PAIRS_2}.kept_fraction"),
        ("0,8535", "pca.distance_preservation.k6.mean_ratio"),
        ("0,4299", "pca.distance_preservation.k6.kept_fraction"),
        ("0,9540", "pca.distance_preservation.k8.mean_ratio"),
        ("0,8910", "pca.distance_preservation.k8.kept_fraction"),
    ),
    *prose(
        f"{DISTANCES}, paragraph 2 after the table",
        ("0,3747", f"{RANDOM_PAIRS_2}.mean_ratio"),
        ("0,4965", f"{PAIRS_2}.mean_ratio"),
        ("0,3747", f"{RANDOM_PAIRS_2}.mean_ratio"),
        ("0,341", SHARE_2),
        ("0,0057", f"{PAIRS_2}.kept_fraction"),
    ),
    *passage(
        f"{SCALING}, output for scaled columns",
        ("0.341", f"{SCALED}.share"),
        ("+0.55", f"{SCALED_LOADING}.kisi_basi"),
        ("+0.54", f"{SCALED_LOADING}.ort_tuketim"),
        ("-0.34", f"{SCALED_LOADING}.b_bati"),
        ("-0.31", f"{SCALED_LOADING}.hane"),
        ("2", None),
        ("2.7762", f"{SCALED}.error"),
        ("0.36", residual(SCALED, ORT_TUKETIM)),
        ("0.19", residual(SCALED, OYNAKLIK)),
        ("1.00", residual(SCALED, MEMNUNIYET)),
        ("1.07", residual(SCALED, B_MERKEZ)),
    ),
    *passage(
        f"{SCALING}, output for raw columns",
        ("0.863", f"{RAW}.share"),
        ("+0.96", f"{RAW_LOADING}.oynaklik"),
        ("+0.24", f"{RAW_LOADING}.ort_tuketim"),
        ("+0.12", f"{RAW_LOADING}.kisi_basi"),
        ("+0.04", f"{RAW_LOADING}.donem"),
        ("2", None),
        ("2.8473", f"{RAW}.error"),
        ("0.10", residual(RAW, ORT_TUKETIM)),
        ("0.00", residual(RAW, OYNAKLIK)),
        ("1.00", residual(RAW, MEMNUNIYET)),
        ("1.21", residual(RAW, B_MERKEZ)),
    ),
    *prose(f"{SCALING}, paragraph 1 after the output", ("+0,96", f"{RAW_LOADING}.oynaklik")),
    Figure(
        f"{SCALING}, paragraph 1 after the output",
        "0,25",
        "pca.second_largest_absolute_loading.raw",
        decimal_mark=",",
        upper_bound=True,
    ),
    *prose(
        f"{SCALING}, paragraph 1 after the output",
        ("0,863", f"{RAW}.share"),
        ("+0,55", f"{SCALED_LOADING}.kisi_basi"),
        ("+0,54", f"{SCALED_LOADING}.ort_tuketim"),
        ("0,341", f"{SCALED}.share"),
    ),
    *prose(
        f"{SCALING}, paragraph 2 after the output",
        ("0,863", f"{RAW}.share"),
        ("0,341", f"{SCALED}.share"),
        ("2,8473", f"{RAW}.error"),
        ("2,7762", f"{SCALED}.error"),
        ("0,863", f"{RAW}.share"),
        ("0,00", residual(RAW, OYNAKLIK)),
        ("1,00", residual(RAW, MEMNUNIYET)),
        ("1,21", residual(RAW, B_MERKEZ)),
    ),
    *prose(
        f"{SCALING}, paragraph 3 after the output",
        ("1,00", residual(SCALED, MEMNUNIYET)),
        ("1,07", residual(SCALED, B_MERKEZ)),
    ),
    *prose(
        f"{SUMMARY}, point 1",
        ("3,3411", BASELINE),
        ("2,7762", ERROR_2),
        ("0,169", f"{DROP}.share_of_baseline"),
    ),
    *prose(
        f"{SUMMARY}, point 2",
        ("3,0531", RANDOM_2),
        ("0,2769", f"{DROP}.from_choosing_directions"),
        ("0,2880", f"{DROP}.from_any_directions"),
    ),
    *prose(f"{SUMMARY}, point 3", ("0,341", SHARE_2), ("0,169", f"{DROP}.share_of_baseline")),
    *prose(
        f"{SUMMARY}, point 4",
        ("0,4965", f"{PAIRS_2}.mean_ratio"),
        ("31.626", f"{PAIRS_2}.pair_count"),
        ("0,0057", f"{PAIRS_2}.kept_fraction"),
    ),
    *prose(f"{SUMMARY}, point 5", ("0,863", f"{RAW}.share"), ("2,8473", f"{RAW}.error")),
    *prose("Sonraki Adım", ("252", "pca.table.held_out_rows"), ("3.024", "pca.table.held_out_cells")),
]

ERRATA = [
    Erratum(f"{DROP}.from_choosing_directions", "0,2769", "0,2770", "the text subtracts rounded figures"),
]

CLAIMS = [
    Claim(
        ERROR,
        "choosing the two directions gives about half of the drop in error",
        [f"{DROP}.from_choosing_directions", f"{DROP}.total"],
        lambda chosen, total: 0.45 < chosen / total < 0.55,
    ),
    Claim(
        ERROR,
        "two components hold over a third of the variance, and the error falls by less than that",
        [SHARE_2, f"{DROP}.share_of_baseline"],
        lambda share, drop: share > 1 / 3 > drop,
    ),
    Claim(
        ERROR,
        "twelve columns have eleven directions, which rebuild the rows exactly",
        ["pca.table.columns", "pca.direction_count", "pca.reconstruction_error.held_out.k11"],
        lambda columns, directions, error: (columns, directions) == (12, 11) and error < 1e-9,
    ),
    Claim(
        ERROR,
        "the region indicators add up to 1 in every row",
        ["pca.table.regions_per_row"],
        lambda sums: list(sums) == [1],
    ),
    Claim(DISTANCES, "no distance is lengthened", ["pca.largest_distance_ratio"], lambda ratio: ratio <= 1),
    Claim(
        DISTANCES,
        "two components lose about half of each distance",
        [f"{PAIRS_2}.mean_ratio"],
        lambda ratio: 0.45 < ratio < 0.55,
    ),
    Claim(
        DISTANCES,
        "k = 8 is the first row in which most pairs are kept",
        [f"pca.distance_preservation.k{k}.kept_fraction" for k in (1, 2, 4, 6, 8)],
        lambda *kept: max(kept[:-1]) < 0.5 < kept[-1],
    ),
    Claim(
        DISTANCES,
        "two components keep more of the distances than two random directions",
        [f"{PAIRS_2}.mean_ratio", f"{RANDOM_PAIRS_2}.mean_ratio"],
        lambda components, random: components > random,
    ),
    Claim(
        DISTANCES,
        "at k = 2 the variance share is over ten times the fraction of pairs kept",
        [SHARE_2, f"{PAIRS_2}.kept_fraction"],
        lambda share, kept: share > 10 * kept,
    ),
    Claim(
        SCALING,
        "the four largest loadings are the columns printed, in that order",
        ["pca.top_loadings.scaled", "pca.top_loadings.raw"],
        lambda scaled, raw: (
            list(scaled) == [KISI_BASI, ORT_TUKETIM, B_BATI, HANE]
            and list(raw) == [OYNAKLIK, ORT_TUKETIM, KISI_BASI, DONEM]
        ),
    ),
    Claim(
        SCALING,
        "oynaklik is over 90% of the first raw direction, and not among the top four once scaled",
        [f"{RAW_LOADING}.oynaklik", "pca.top_loadings.scaled"],
        lambda loading, top: loading**2 > 0.9 and OYNAKLIK not in top,
    ),
    Claim(
        SCALING,
        "the raw share is 2.5 times the scaled share",
        [f"{RAW}.share", f"{SCALED}.share"],
        lambda raw, scaled: round(raw / scaled, 1) == 2.5,
    ),
    Claim(
        SCALING,
        "in common units the raw projection has the larger error",
        [f"{RAW}.error", f"{SCALED}.error"],
        lambda raw, scaled: raw > scaled,
    ),
    Claim(
        SCALING,
        "the raw projection gains nothing (under 1%) on the column mean for memnuniyet",
        [residual(RAW, MEMNUNIYET), f"pca.column_mean_residuals[{MEMNUNIYET}]"],
        lambda projection, mean: projection > 0.99 * mean,
    ),
    Claim(
        SCALING,
        "the raw projection rebuilds b_merkez worse than the column mean does",
        [residual(RAW, B_MERKEZ), f"pca.column_mean_residuals[{B_MERKEZ}]"],
        lambda projection, mean: projection > mean,
        erratum="on the held-out rows the column mean leaves {1:.4f}, so {0:.4f} is slightly better; "
        "the text takes the baseline to be 1",
    ),
    Claim(
        f"{SUMMARY}, point 5",
        "the raw projection rebuilds some columns worse than the column mean does",
        [f"{RAW}.column_residuals", "pca.column_mean_residuals"],
        lambda projection, mean: (projection > mean).any(),
        erratum="on the held-out rows it rebuilds no column worse; this repeats the erratum on b_merkez",
    ),
]

CODE_NUMBERS = """
    20260218 1400 90000 7000 10001 900 756 1008 200 1e-9 1e-6 0.9
    2246822507 3266489909 1664525 1013904223 4294967296 16 13
    0.28 0.22 0.18 0.14 21 17 26 14 23 0.06 0.24 0.30 0.11 0.05 0.08 0.27 0.34 0.17 0.12 0.21
    0.046 0.038 0.62 1.5 0.5 100 0.0 1.0 0 1 2 3 4 6 7 8 9 10 11
"""
