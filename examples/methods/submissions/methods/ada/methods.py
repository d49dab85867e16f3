import math

import numpy as np
import pandas as pd

rng = np.random.default_rng()


def horner(coefficients, x):
    return np.polyval(coefficients, x)


def trapezoid(f, a, b, *, steps):
    if steps <= 0:
        raise ValueError(steps)
    h = (b - a) / steps
    return sum(h * (f(a + i * h) + f(a + (i + 1) * h)) / 2 for i in range(steps))


def find_root(f, low, high):
    before, x = low, high
    while abs(f(x)) > 1e-10:
        before, x = x, x - f(x) * (x - before) / (f(x) - f(before))
    return x


def moving_mean(x, width):
    return np.convolve(x, np.ones(width) / width, mode="valid")


def squared_error(w, x, y):
    return np.sum((y - x @ w) ** 2) / 2, (x @ w - y) @ x


class RunningMean:
    def __init__(self):
        self.values = []

    def add(self, value):
        self.values.append(value)

    def mean(self):
        return sum(self.values) / len(self.values)


def scale_rows(a):
    for row in a:
        row /= max(abs(row))


def print_halvings(length, times):
    for count in range(times):
        length /= 2
        print(f"{count + 1:2}  {length:8.3f}")


def binomial(n, k):
    return math.factorial(n) // math.factorial(k) // math.factorial(n - k)


def station_means(table):
    return table.groupby("station", sort=False).celsius.agg("mean")


def bootstrap_mean(x):
    return np.mean(rng.choice(x, len(x)))


readings = pd.read_csv("data/readings.csv")
gaps = readings["celsius"].isna().sum()
step = 1e-5
order = "B"
guesses = ["hill" if celsius < 6.5 else "lowland" for celsius in readings["celsius"].dropna()]
complete = readings.dropna().sort_values("celsius", ascending=False)

small_steps = """Each value of f is rounded by about 1e-16, and that error is divided by the step."""
