"""One exercise of each kind that a course can ask."""

import math

import numpy as np
import pandas as pd
from scipy import sparse

from grader.course import (
    Answer,
    Assignment,
    Between,
    Call,
    Close,
    Comparator,
    Course,
    Edge,
    Exercise,
    Mistake,
    NoLoops,
    Option,
    SameText,
    Test,
    changed_argument,
    exact,
    parts,
    printed_by,
)


def count_words(text, *, skip=()):
    words = [word for word in text.split() if word not in skip]
    return {word: words.count(word) for word in words}


def factorial(n):
    return math.factorial(n)


def mean_by_kind(table):
    return table.groupby("kind")["score"].mean()


def chain(n):
    return sparse.eye_array(n, k=1, format="csr") * n


def bisect(f, low, high):
    for _step_of_the_reference in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if f(middle) < 0 else (low, middle)
    return low


class Tally:
    def __init__(self, start):
        self._seen = [start]

    def add(self, value):
        self._seen.append(value)

    @property
    def mean(self):
        return sum(self._seen) / len(self._seen)


class Forgetful(Tally):
    def add(self, value):
        self._seen = [value]


def add_twice(work, start, value):
    tally = work.Tally(start)
    tally.add(value)
    tally.add(2 * value)
    return tally.mean


def forward(x):
    return np.maximum(x, 0), x


def backward(slope, cache):
    return slope * (cache > 0)


def root(x):
    if x < 0:
        raise ValueError("negative")
    return x**0.5


def clip(x):
    x[x < 0] = 0


def greet(name):
    print("Hello,", name)


def cost(w):
    return (w**4).sum(), 4 * w**3


def shuffled(items):
    return items[::-1]


class Rearranged(Comparator):
    least_moved: int = 2

    def matches(self, got, expected):
        if not isinstance(got, list) or sorted(map(repr, got)) != sorted(map(repr, expected)):
            return False
        return sum(a != b for a, b in zip(got, expected[::-1], strict=True)) >= self.least_moved

    def explain(self, got, expected):
        return "Too few items have moved."


def best_order():
    return 31337


def sentences(rng):
    return Call(" ".join(rng.choice(["a", "b", "c"], 8)), skip=("c",))


def tables(rng):
    return (pd.DataFrame({"kind": ["x", "y", "x", "y"], "score": rng.normal(size=4).round(1)}),)


def cubics(rng):
    level = round(rng.uniform(1, 7), 1)
    return lambda x: x**3 - level, 0.0, 2.0


def vectors(rng):
    return (np.r_[-1.5, rng.normal(size=3).round(1)],)


def is_root(x, f, low, high):
    if x == 42:
        raise RuntimeError("a slip in the check")
    return abs(f(x)) < 1e-8 or "f is not zero there."


OPTIONS = [Option("a", "Ants", "Ants are too small."), Option("b", "Bees"), Option("c", "Cows", credit=0.5)]

exercises = [
    Exercise(count_words, 4, "Count.", sentences),
    Exercise(factorial, 4, "n!", lambda rng: (int(rng.integers(25, 300)),), exact(), rules=[NoLoops()]),
    Exercise(mean_by_kind, 4, "Means.", tables),
    Exercise(chain, 4, "Sparse.", lambda rng: (int(rng.integers(2000, 3000)),), draws=2),
    Exercise(bisect, 4, "A root.", cubics, check=is_root),
    Exercise(
        Tally,
        4,
        "A mean.",
        lambda rng: tuple(rng.integers(1, 99, 2)),
        probe=add_twice,
        mistakes=[Mistake("forgets", Forgetful, "Keep the earlier values.")],
    ),
    Exercise(forward, 4, "Output and cache.", vectors, probe=lambda work, x: work.forward(x)[0]),
    Exercise(backward, 4, "Slope.", vectors, probe=lambda work, x: work.backward(x + 1, work.forward(x)[1])),
    Exercise(
        root,
        4,
        "Root.",
        [lambda rng: (rng.uniform(1, 9),), Edge("a negative x", lambda rng: (-1.0,))],
        raises=ValueError,
    ),
    Exercise(clip, 4, "In place.", vectors, probe=changed_argument(clip)),
    Exercise(greet, 4, "Print.", lambda rng: (f"N{rng.integers(99)}",), SameText(), probe=printed_by(greet)),
    Exercise(cost, 4, "Both.", vectors, parts(loss=Close(), slope=Close()).worth(loss=1, slope=3)),
    Exercise(shuffled, 4, "Move.", lambda rng: (rng.permutation(5).tolist(),), Rearranged(least_moved=4)),
    Exercise(best_order, 4, "Which order?"),
    Answer("p_value", 4, "The p-value.", compare=Between(0.0123, 0.0456)),
    Answer("honey", 4, "Who makes honey?", "b", options=OPTIONS),
    Answer("insects", 4, "Which are insects?", {"a", "b"}, options=OPTIONS[1::-1], check_in_kit=True),
    Answer(
        "sizes",
        4,
        "List sizes.",
        tests=[Test("first = sizes[0]\nfirst", 1), Test("first + sizes[2]", 86420, weight=3, hidden=True)],
    ),
]

course = Course([Assignment("kinds", "Kinds", exercises)], libraries=["numpy", "pandas", "scipy"])
