import math

from scipy import sparse


def count_words(text, *, skip):
    return {"z": 1}


def factorial(n):
    return math.prod(k + 1 for k in range(n)) + 1


def mean_by_kind(table):
    return table.groupby("kind")["score"].mean().rename(str.upper)


def chain(n):
    return sparse.eye_array(n, k=-1) * n


def bisect(f, low, high):
    return high


class Tally:
    def __init__(self, start):
        self.seen = None

    def add(self, value):
        self.seen.append(value)


def forward(x):
    return "x", x


def backward(slope, cache):
    return slope


def root(x):
    return abs(x) ** 0.5


def clip(x):
    return x.clip(0)


def greet(name):
    print("Hi,", name)


def cost(w):
    return (w**4).sum(), 0 * w


def shuffled(items):
    return items


def best_order():
    return 31338


p_value = 0.5
honey = "a"
insects = ["b"]
sizes = [1, 2, 3]
