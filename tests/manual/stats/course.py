"""The course of the worked examples in docs/marking.md."""

from grader.course import (
    Answer,
    Assignment,
    Close,
    Course,
    Edge,
    Exercise,
    Forbid,
    Mistake,
    Option,
    Test,
    Unchanged,
    parts,
)


def mean(x):
    return sum(x) / len(x) if x else 0


def variance(x):
    center = mean(x)
    return sum((value - center) ** 2 for value in x) / len(x)


def extremes(x):
    return min(x), max(x)


def median(x):
    ordered = sorted(x)
    return (ordered[(len(x) - 1) // 2] + ordered[len(x) // 2]) / 2


def numbers(rng):
    return (rng.uniform(1, 9, rng.integers(3, 9)).tolist(),)


empty = Edge("an empty list", lambda rng: ([],))
mistakes = [
    Mistake("one-too-few", lambda x: sum(x) / (len(x) - 1), "How many values are there?"),
    Mistake("only-sums", lambda x: sum(x), "This is the sum.", credit=0.25),
]
weights = parts(lowest=Close(), highest=Close()).worth(lowest=1, highest=3)
rules = [Forbid("statistics"), Unchanged(credit=0.5)]
squares = [Test("len(squares)", 3), Test("list(squares)", [1, 4, 9], weight=3, hidden=True)]
cubes = [Test("len(cubes)", 3), Test("list(cubes)", [1, 8, 27], weight=3, hidden=True)]
options = [Option("a", "The median"), Option("b", "A trimmed mean", credit=0.5), Option("c", "The mean")]
exercises = [
    Exercise(mean, 8, "The mean, or 0.", [numbers, empty], mistakes=mistakes),
    Exercise(variance, 4, "The mean squared distance from the mean.", numbers),
    Exercise(extremes, 4, "The lowest and the highest value.", numbers, compare=weights),
    Exercise(median, 4, "The median.", numbers, rules=rules),
    Answer("squares", 4, "The squares of 1, 2 and 3.", tests=squares),
    Answer("cubes", 4, "The cubes of 1, 2 and 3.", tests=cubes, all_or_nothing=True),
    Answer("robust", 2, "Which one do outliers move least?", "a", options=options),
]
course = Course([Assignment("stats", "Statistics", exercises, line_hints=False)], libraries=["numpy"])
