"""Every name that authors import has an example in its docstring, and the example works."""

import ast
import inspect
import itertools
import re
import textwrap
from dataclasses import fields

import numpy as np
import pytest

from grader import course
from grader.course import Answer, Assignment, Exercise
from grader.values import kinds


def mean(x):
    return np.mean(x)


def clip(x):
    x[x < 0] = 0


def vectors(rng):
    return (rng.normal(size=3),)


GIVEN = {
    "task": "Do it.",
    "test_labels": [0, 1],
    "mean": mean,
    "median": Exercise(clip, 1, "", vectors),
    "averages": Assignment("averages", "", [Answer("a", 1, "", 1)]),
    "x": np.array([0, 5]),
    "got": [1.0],
    "expected": np.ones(2),
    **dict.fromkeys(["clip", "greet", "bootstrap_mean"], clip),
    **dict.fromkeys(["vectors", "names", "samples"], vectors),
}
REQUIRED = {
    Exercise: {"reference": mean, "points": 1, "task": "", "cases": vectors},
    Answer: {"name": "rows", "points": 1, "task": ""},
    Assignment: {"name": "hw", "title": "", "exercises": [Answer("a", 1, "", 1)]},
}


def docstring_of(name):
    """An alias has its docstring in the source, after the assignment."""
    statements = ast.parse(inspect.getsource(kinds)).body
    for assignment, following in itertools.pairwise(statements):
        if isinstance(assignment, ast.AnnAssign) and assignment.target.id == name:
            return following.value.value
    return inspect.cleandoc(getattr(course, name).__doc__)


@pytest.mark.parametrize("name", course.__all__)
def test_the_example_runs(name):
    example = re.search(r"\n\n((?:    .*\n*)+)", docstring_of(name))[1]
    assert name in example
    names = {public: getattr(course, public) for public in course.__all__} | GIVEN
    if name == "Assignment":
        names["mean"] = Exercise(mean, 1, "", vectors)
    # As a function's body, since an example may return.
    exec(f"def example():\n{example.rstrip()}\n    return locals()", names)
    assigned = names["example"]()
    # An example such as `compare=exact()` is an argument, which a declaration must accept.
    for keyword in re.findall(r"^(\w+)=", textwrap.dedent(example), re.MULTILINE):
        kind = next(kind for kind in REQUIRED if keyword in {field.name for field in fields(kind)})
        kind(**{**REQUIRED[kind], keyword: assigned[keyword]})
        if keyword in ("lesson", "plot", "data"):
            assert assigned[keyword]()
        elif keyword == "cases" and callable(assigned[keyword]):
            assert assigned[keyword](np.random.default_rng(0))
