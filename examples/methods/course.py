"""A short course on numerical methods, with one question of each kind. The readings are invented."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from grader.course import (
    Accuracy,
    Answer,
    Assignment,
    Between,
    Call,
    CallBudget,
    Close,
    Course,
    Edge,
    Exercise,
    Forbid,
    Mistake,
    NoLoops,
    Option,
    SameDistribution,
    SameText,
    Test,
    TimeBudget,
    Unchanged,
    Written,
    changed_argument,
    exact,
    parts,
    printed_by,
    require,
)

HERE = Path(__file__).parent


def horner(coefficients, x):
    value = 0
    for coefficient in coefficients:
        value = value * x + coefficient
    return value


polynomial = Exercise(
    horner,
    points=2,
    task="Return the polynomial's value at `x`. The list `coefficients` starts with the highest power.",
    cases=lambda rng: (rng.integers(-9, 10, rng.integers(2, 6)).tolist(), round(rng.uniform(-3, 3), 1)),
)


def trapezoid(f, a, b, *, steps):
    if steps < 1:
        raise ValueError("steps must be at least 1")
    x = np.linspace(a, b, steps + 1)
    return (b - a) / steps * (f(x).sum() - (f(a) + f(b)) / 2)


def whole_ends(f, a, b, *, steps):
    return trapezoid(f, a, b, steps=steps) + (b - a) / steps * (f(a) + f(b)) / 2


def integrals(rng):
    a, b = rng.uniform(-2, 2, 2).round(1)
    require(a < b)
    return Call([np.sin, np.cos, np.exp][rng.integers(3)], a, b, steps=int(rng.integers(1, 9)))


integral = Exercise(
    trapezoid,
    points=4,
    task="Integrate `f` from `a` to `b` with `steps` trapezoids. Raise ValueError if `steps` is below 1.",
    cases=[integrals, Edge("no steps", lambda rng: Call(np.sin, 0.0, 1.0, steps=0))],
    raises=ValueError,
    mistakes=[Mistake("whole-ends", whole_ends, "Each end belongs to one trapezoid, and the rest to two.")],
)


def find_root(f, low, high):
    while high - low > 1e-11:
        middle = (low + high) / 2
        low, high = (middle, high) if f(middle) < 0 else (low, middle)
    return low


def rising_cubics(rng):
    level = round(rng.uniform(1, 20), 1)
    return lambda x: x**3 + x - level, 0.0, 3.0


root = Exercise(
    find_root,
    points=4,
    task="`f` rises through zero between `low` and `high`. Return an x with |f(x)| < 1e-8, by any method.",
    cases=rising_cubics,
    check=lambda x, f, low, high: abs(f(x)) < 1e-8 or "f(x) is not close enough to 0.",
    rules=[Forbid("scipy"), CallBudget(200, credit=0.5)],
)


def moving_mean(x, width):
    sums = np.cumsum(np.r_[0, x])
    return (sums[width:] - sums[:-width]) / width


smoothing = Exercise(
    moving_mean,
    points=4,
    task="Return the mean of each `width` neighboring entries of the array `x`, from left to right.",
    cases=lambda rng: (rng.normal(size=rng.integers(5, 12)).round(1), int(rng.integers(1, 5))),
    rules=[TimeBudget(50, on=lambda rng: (rng.normal(size=100_000), 20), credit=0.5)],
)


def squared_error(w, x, y):
    errors = x @ w - y
    return errors @ errors / 2, x.T @ errors


loss = Exercise(
    squared_error,
    points=4,
    task="Return `(loss, gradient)`: half the sum of the squares of `x @ w - y`, and its gradient in `w`.",
    cases=lambda rng: tuple(rng.normal(size=shape).round(1) for shape in (2, (4, 2), 4)),
    compare=parts(loss=Close(), gradient=Close()).worth(loss=1, gradient=3),
    rules=[NoLoops(), Unchanged()],
)


class RunningMean:
    def __init__(self):
        self._count, self._mean = 0, 0.0

    def add(self, value):
        self._count += 1
        self._mean += (value - self._mean) / self._count

    def mean(self):
        return self._mean


def two_streams(work, values):
    first, second = work.RunningMean(), work.RunningMean()
    for value in values:
        first.add(value)
    second.add(values[0])
    return {"first": first.mean(), "second": second.mean()}


stream = Exercise(
    RunningMean,
    points=3,
    task="`add(value)` takes one more number, and `mean()` returns the mean of those so far.",
    cases=lambda rng: (rng.integers(0, 20, 4).tolist(),),
    probe=two_streams,
)


def scale_rows(a):
    a /= np.abs(a).max(axis=1, keepdims=True)


scaling = Exercise(
    scale_rows,
    points=2,
    task="Divide each row of the array `a` by its largest absolute value, in place.",
    cases=lambda rng: (rng.normal(size=(2, 3)).round(2),),
    probe=changed_argument(scale_rows),
)


def print_halvings(length, times):
    for step in range(1, times + 1):
        print(step, f"{length / 2**step:.3f}")


halvings = Exercise(
    print_halvings,
    points=2,
    task="Halve `length` again and again. Each time print the count and the length, as in `1 2.500`.",
    cases=lambda rng: (int(rng.integers(1, 99)), int(rng.integers(1, 4))),
    probe=printed_by(print_halvings),
    compare=SameText(),
)


def binomial(n, k):
    return math.comb(n, k)


counting = Exercise(
    binomial,
    points=2,
    task="Return the number of ways to choose `k` things among `n`, exactly.",
    cases=lambda rng: (int(rng.integers(80, 200)), int(rng.integers(20, 40))),
    compare=exact(),
)


def station_means(table):
    return table.groupby("station")["celsius"].mean()


def readings(rng):
    stations = rng.choice(["coast", "hill", "town"], 6)
    return (pd.DataFrame({"station": stations, "celsius": rng.normal(8, 4, 6).round(1)}),)


means = Exercise(
    station_means,
    points=3,
    task="Return a Series of the mean of the column `celsius`, labelled by the column `station`.",
    cases=readings,
)


def bootstrap_mean(x):
    return x[np.random.randint(len(x), size=len(x))].mean()


bootstrap = Exercise(
    bootstrap_mean,
    points=4,
    task="Draw `len(x)` entries of the array `x` at random, with replacement, and return their mean.",
    cases=lambda rng: (rng.normal(10, 3, 8).round(1),),
    compare=SameDistribution(),
    draws=2,
    mistakes=[Mistake("one-draw", lambda x: x[np.random.randint(len(x))], "Draw as many as there are.")],
)

table = pd.read_csv(HERE / "data" / "readings.csv")

answers = [
    Answer("gaps", 1, "How many readings in `data/readings.csv` have no temperature?", 2),
    Answer(
        "step",
        1,
        "Give a step for which a central difference of sin is within 1e-9.",
        compare=Between(1e-7, 7e-5),
    ),
    Answer(
        "order",
        1,
        "When the trapezoids are halved in width, what is the error divided by?",
        "b",
        options=[Option("a", "About 2", advice="That is the rule with rectangles."), Option("b", "About 4")],
    ),
    Answer(
        "guesses",
        2,
        "Guess `hill` or `lowland` for each complete reading from its temperature alone. 80% must be right.",
        np.where(table.dropna()["station"] == "hill", "hill", "lowland"),
        compare=Accuracy(0.8),
    ),
    Answer(
        "complete",
        2,
        "The readings that have a temperature, as a DataFrame with the warmest first.",
        tests=[
            Test("len(complete)", 22),
            Test("complete['celsius'].tolist()", sorted(table["celsius"].dropna())[::-1], hidden=True),
        ],
    ),
]

why = Written(
    "small_steps",
    3,
    "Why does a central difference get worse again when the step is very small?",
    rubric={"names the rounding of f": 2, "says that it is divided by the step": 1},
)

functions = [
    polynomial,
    integral,
    root,
    smoothing,
    loss,
    stream,
    scaling,
    halvings,
    counting,
    means,
    bootstrap,
]
methods = Assignment("methods", "Numerical methods", [*functions, *answers, why], files=["data/readings.csv"])
course = Course([methods], libraries=["numpy", "pandas", "scipy"], submissions=HERE / "submissions")
