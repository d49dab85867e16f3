"""Kümeleme Problemi, the clustering lesson."""

from exercises.published import prose
from grader.course.lessons import Claim, Erratum, grid, passage

SIMILARITY = "Benzerlik Tanımı Bir Seçimdir"
BASELINES = "Üç Taban Çizgisi"
PARTITIONS = "Aynı Küme, Üç Bölmeleme"
SUMMARY = "Özet"

NAMES = ("raw", "standard", "rank")
ROWS, PAIRS, K = "clustering.table.train_rows", "clustering.table.train_pairs", "clustering.cluster_count"
EXAMPLE = "clustering.example_subscriber"
RAW, STANDARD, RANK = (f"clustering.compare_with_baselines.{name}" for name in NAMES)
MARGIN = "clustering.margin.standard"
DRAWS = "clustering.random_draws.standard"
LARGEST = "clustering.largest_cluster"
LEAST_APART, MOST_APART = "clustering.disagreement.standard_vs_rank", "clustering.disagreement.raw_vs_rank"

# Positions among the six columns.
ORT_TUKETIM, OYNAKLIK, HANE, MEMNUNIYET, DONEM = 0, 1, 3, 4, 5

FIGURES = [
    *prose(
        "KU2",
        ("20260218", "clustering.table.seed"),
        ("1.260", "clustering.table.rows"),
        ("756", ROWS),
        ("252", "clustering.table.validation_rows"),
        ("252", "clustering.table.held_out_rows"),
        ("756", ROWS),
    ),
    *prose("KU7", ("4", K)),
    *passage(
        f"{SIMILARITY}, table heading",
        ("756", ROWS),
        ("6", "clustering.table.columns"),
        ("48", f"{EXAMPLE}.index"),
    ),
    *grid(
        f"{SIMILARITY}, table",
        [f"{EXAMPLE}.row[{column}]" for column in range(6)],
        "itself  16.090  10.560  3.218  5.000  4.000  3.000",
    ),
    *grid(
        f"{SIMILARITY}, table",
        [
            "clustering.nearest_neighbor.{}",
            *(f"clustering.neighbor.{{}}.row[{column}]" for column in range(6)),
        ],
        """
        raw       711  16.280  10.600  4.070  4.000  4.000  2.000
        standard   52  13.540  11.990  2.708  5.000  4.000  3.000
        rank      241  17.400   9.830  2.900  6.000  4.000  3.000
        """,
    ),
    *prose(
        f"{SIMILARITY}, paragraph 1 after the table",
        ("711", "clustering.nearest_neighbor.raw"),
        ("48", f"{EXAMPLE}.index"),
        ("0,19", "clustering.neighbor.raw.consumption_gap"),
        ("2", "clustering.neighbor.raw.squared_household_and_readings_gaps"),
        ("52", "clustering.nearest_neighbor.standard"),
        ("2,55", "clustering.neighbor.standard.consumption_gap"),
    ),
    *passage(
        f"{BASELINES}, output",
        ("4", K),
        ("6.0000", f"{STANDARD}.single"),
        ("5.9790", f"{STANDARD}.random"),
        ("5.9763", f"{DRAWS}.lowest"),
        ("5.9819", f"{DRAWS}.highest"),
        ("4.9044", f"{STANDARD}.sliced"),
        ("3.8910", f"{STANDARD}.method"),
        ("61", "clustering.sorted_cluster_sizes.standard[0]"),
        ("67", "clustering.sorted_cluster_sizes.standard[1]"),
        ("117", "clustering.sorted_cluster_sizes.standard[2]"),
        ("511", "clustering.sorted_cluster_sizes.standard[3]"),
        ("+2.0880", f"{MARGIN}.method_under_random"),
        ("+1.0134", f"{MARGIN}.method_under_sliced"),
    ),
    *prose(
        f"{BASELINES}, paragraph 1 after the output",
        ("6,0000", f"{STANDARD}.single"),
        ("6,0000", f"{STANDARD}.single"),
    ),
    *prose(
        f"{BASELINES}, paragraph 2 after the output",
        ("5,9790", f"{STANDARD}.random"),
        ("0,0210", f"{MARGIN}.random_under_single"),
        ("0,0056", f"{DRAWS}.spread"),
    ),
    *prose(
        f"{BASELINES}, paragraph 3 after the output",
        ("4,9044", f"{STANDARD}.sliced"),
        ("3,8910", f"{STANDARD}.method"),
        ("2,0880", f"{MARGIN}.method_under_random"),
        ("1,0134", f"{MARGIN}.method_under_sliced"),
        ("1,0134", f"{MARGIN}.method_under_sliced"),
    ),
    *prose(f"{PARTITIONS}, opening", ("756", ROWS), ("285.390", PAIRS)),
    *grid(
        f"{PARTITIONS}, table 1",
        [
            f"clustering.compare_with_baselines.{{}}.{part}"
            for part in ("single", "random", "sliced", "method", "gain")
        ],
        """
        raw       130.6679  130.2948  92.4562  61.8604  0.525
        standard    6.0000    5.9790   4.9044   3.8910  0.349
        rank        1.3983    1.3907   1.1475   0.9809  0.295
        """,
    ),
    *grid(
        f"{PARTITIONS}, table 2",
        ["clustering.disagreement.{}"],
        """
        raw_vs_standard   0.4192
        raw_vs_rank       0.4801
        standard_vs_rank  0.3750
        """,
    ),
    *grid(
        f"{PARTITIONS}, table 3",
        [f"{LARGEST}.{{}}.size", *(f"{LARGEST}.{{}}.column_means[{c}]" for c in (ORT_TUKETIM, OYNAKLIK))],
        """
        raw       509  17.40   6.86
        standard  511  19.18  11.97
        rank      325  21.50  12.66
        """,
    ),
    *prose(
        f"{PARTITIONS}, paragraph 1 after the tables",
        ("61,8604", f"{RAW}.method"),
        ("0,9809", f"{RANK}.method"),
        ("0,525", f"{RAW}.gain"),
        ("0,349", f"{STANDARD}.gain"),
        ("0,295", f"{RANK}.gain"),
    ),
    *prose(
        f"{PARTITIONS}, paragraph 2 after the tables",
        ("0,3750", LEAST_APART),
        ("0,4801", MOST_APART),
        ("0,4801", MOST_APART),
        ("285.390", PAIRS),
        ("137.002", "clustering.disagreeing_pairs.raw_vs_rank"),
    ),
    *prose(
        f"{PARTITIONS}, paragraph 3 after the tables",
        ("509", f"{LARGEST}.raw.size"),
        ("6,86", f"{LARGEST}.raw.column_means[{OYNAKLIK}]"),
        ("11,97", f"{LARGEST}.standard.column_means[{OYNAKLIK}]"),
        ("325", f"{LARGEST}.rank.size"),
    ),
    *prose(
        f"{SUMMARY}, point 2",
        ("6,0000", f"{STANDARD}.single"),
        ("5,9790", f"{STANDARD}.random"),
        ("0,0210", f"{MARGIN}.random_under_single"),
        ("0,0056", f"{DRAWS}.spread"),
    ),
    *prose(
        f"{SUMMARY}, point 3",
        ("3,8910", f"{STANDARD}.method"),
        ("2,0880", f"{MARGIN}.method_under_random"),
        ("1,0134", f"{MARGIN}.method_under_sliced"),
    ),
    *prose(
        f"{SUMMARY}, point 4",
        ("756", ROWS),
        ("0,3750", LEAST_APART),
        ("0,4801", MOST_APART),
        ("285.390", PAIRS),
        ("137.002", "clustering.disagreeing_pairs.raw_vs_rank"),
    ),
    *prose("Sonraki Adım", ("4", K)),
]

ERRATA = [Erratum(f"{DRAWS}.spread", "0,0056", "0,0057", "the text subtracts rounded figures")]

CLAIMS = [
    Claim(
        SIMILARITY,
        "the range of ort_tuketim is roughly ten (8 to 12) times that of hane",
        [f"clustering.table.train_column_ranges[{column}]" for column in (ORT_TUKETIM, HANE)],
        lambda consumption, household: 8 <= consumption / household <= 12,
    ),
    Claim(
        SIMILARITY,
        "the three definitions pick three different neighbors",
        [f"clustering.nearest_neighbor.{name}" for name in NAMES],
        lambda *neighbors: len(set(neighbors)) == 3,
    ),
    Claim(
        SIMILARITY,
        "the raw neighbor differs in both hane and donem",
        [f"{EXAMPLE}.row", "clustering.neighbor.raw.row"],
        lambda own, neighbor: (own != neighbor)[[HANE, DONEM]].all(),
    ),
    Claim(
        SIMILARITY,
        "the standard-score neighbor matches in hane, memnuniyet and donem",
        [f"{EXAMPLE}.row", "clustering.neighbor.standard.row"],
        lambda own, neighbor: (own == neighbor)[[HANE, MEMNUNIYET, DONEM]].all(),
    ),
    *(
        Claim(
            BASELINES,
            f"for {name}, one cluster is the upper bound and slicing is the hardest baseline",
            [
                f"clustering.compare_with_baselines.{name}.{part}"
                for part in ("single", "random", "sliced", "method")
            ],
            lambda single, random, sliced, method: single > random > sliced > method,
        )
        for name in NAMES
    ),
    Claim(
        BASELINES,
        "one cluster of standard scores gives the column count",
        [f"{STANDARD}.single", "clustering.table.columns"],
        lambda single, columns: abs(single - columns) < 1e-9,
    ),
    Claim(
        BASELINES,
        "random assignment gains almost nothing (under 1%) on one cluster",
        [f"{MARGIN}.random_under_single", f"{STANDARD}.single"],
        lambda gain, single: gain < 0.01 * single,
    ),
    Claim(
        BASELINES,
        "the spread over seeds is negligible (under 1%) beside the method's margins",
        [f"{DRAWS}.spread", f"{MARGIN}.method_under_random", f"{MARGIN}.method_under_sliced"],
        lambda spread, *margins: spread < 0.01 * min(margins),
    ),
    Claim(
        PARTITIONS,
        "the raw scale has the highest gain",
        [f"{RAW}.gain", f"{STANDARD}.gain", f"{RANK}.gain"],
        lambda raw, *others: raw > max(others),
    ),
    Claim(
        PARTITIONS,
        "on the raw scale nearly all (over 80%) of the scatter comes from one column",
        ["clustering.table.train_variance_shares"],
        lambda shares: shares.max() > 0.8,
        erratum="the largest, oynaklik, holds {0[1]:.1%}, and ort_tuketim {0[0]:.1%}",
    ),
    Claim(
        PARTITIONS,
        "standard against rank disagree least, and raw against rank most",
        [LEAST_APART, "clustering.disagreement.raw_vs_standard", MOST_APART],
        lambda least, middle, most: least < middle < most,
    ),
    Claim(
        PARTITIONS,
        "the largest raw cluster has less oynaklik than the table as a whole",
        [f"{LARGEST}.raw.column_means[{OYNAKLIK}]", f"clustering.table.train_column_means[{OYNAKLIK}]"],
        lambda cluster, table: cluster < table,
    ),
    Claim(
        PARTITIONS,
        "the largest cluster is of like size (within 5%) for raw and standard, and smaller for rank",
        [f"{LARGEST}.{name}.size" for name in NAMES],
        lambda raw, standard, rank: abs(raw - standard) < 0.05 * raw and rank < min(raw, standard),
    ),
    *(
        Claim(
            PARTITIONS,
            f"the {name} measure rates its own partition best",
            [
                f"clustering.within_cluster_distance.{name}.of_{other}_partition"
                for other in (name, *(other for other in NAMES if other != name))
            ],
            lambda own, *others: own < min(others),
        )
        for name in NAMES
    ),
    Claim(
        f"{SUMMARY}, point 3",
        "the choice of baseline changes the margin by a factor close to 2",
        [f"{MARGIN}.method_under_random", f"{MARGIN}.method_under_sliced"],
        lambda random, sliced: 1.8 < random / sliced < 2.2,
    ),
]

CODE_NUMBERS = """
    20260218 1400 90000 17001 400 756 48
    2246822507 3266489909 1664525 1013904223 4294967296 16 13
    0.28 0.22 0.18 0.14 21 17 26 14 23 0.06 0.24 0.30 0.11 0.05 0.08 0.27 0.34 0.17 0.12 0.21
    0.046 0.038 0.62 1.5 0.5 100 0.0 0 1 2 3 4 5 7 10 12 28
"""
