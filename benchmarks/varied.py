"""A `pca` class as a real one looks: several styles, notebooks, mistakes, and a few endless loops."""

import ast
import itertools
import random
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.classes import Student, callers, names_in, renamed_cells
from grader.course.loader import find_course

STYLES = Path(__file__).with_name("pca_styles")
HABITS = {"vectorised": 4, "factored": 2, "stepwise": 3, "plain": 1}
"""How common each style is as a student's main one. These have every function."""
LIBRARIES = {"with_scipy": 0.15, "with_sklearn": 0.10}
"""The share of the students who use each, wherever it has the function."""
KEEPS_HABIT, USES_NOTEBOOK, HAS_SCRIPT = 0.6, 1 / 3, 0.4
FLAWS = {"slip": 0.08, "mistake": 0.07, "stub": 0.04, "syntax": 0.01, "endless": 0.02}
"""The share of the class with each kind. A student has at most one."""
OFFERED_EDIT = re.compile(r"(?P<code>.*)  # (?P<kind>slip|mistake|endless): (?P<old>.+) -> (?P<new>.+)")
SCRIPT_DATA = (
    "import numpy as np\ndata = np.random.default_rng(0).normal(size=(40, 5))\ndata -= data.mean(axis=0)"
)
SCRIPT = {
    "standardize": "print(standardize(data[:30], data[30:])[1])",
    "covariance": "print('covariance:', covariance(data))",
    "power_directions": "for count in (1, 10, 50):\n    print(count, power_directions(data, count)[1])",
    "random_baseline": "print('baseline:', random_baseline(data, 2, [1, 2, 3]))",
    "scaling_study": "if __name__ == '__main__':\n    print(scaling_study(data[:30], data[30:], True, 2))",
}


class Flaw(NamedTuple):
    kind: str
    function: str
    source: str
    """The function with the flaw. A syntax error is put in later, once the code has been parsed."""


@cache
def definitions(style):
    """The source of each top-level statement of a style, by the name that it defines."""
    code, found = (STYLES / f"{style}.py").read_text(encoding="utf-8"), {}
    for node in ast.parse(code).body:
        source = "\n".join(code.splitlines()[node.lineno - 1 : node.end_lineno])
        if isinstance(node, ast.FunctionDef):
            found[node.name] = source
        elif isinstance(node, ast.Assign):
            found[node.targets[0].id] = source
        elif isinstance(node, ast.Import | ast.ImportFrom) and "benchmarks" not in source:
            found |= {alias.asname or alias.name: source for alias in node.names}
    return found


def offered_flaws(function, source):
    """Each flaw that this way of writing a function can have."""
    yield Flaw("stub", function, f"{source.splitlines()[0]}\n    raise NotImplementedError")
    yield Flaw("syntax", function, source)
    for edit in OFFERED_EDIT.finditer(source):
        assert edit["old"] in edit["code"], edit[0]
        line = edit["code"].replace(edit["old"], edit["new"], 1)
        yield Flaw(edit["kind"], function, source[: edit.start()] + line + source[edit.end() :])


def _endless_flaws(exercises):
    """In turn one in a function that others call, and one in a function that none does."""
    stepwise = "\n".join(definitions("stepwise").values())
    flaws = [
        flaw
        for name in exercises
        for style in HABITS
        for flaw in offered_flaws(name, definitions(style)[name])
        if flaw.kind == "endless"
    ]
    called = itertools.cycle(flaw for flaw in flaws if callers(stepwise, flaw.function))
    uncalled = itertools.cycle(flaw for flaw in flaws if not callers(stepwise, flaw.function))
    return itertools.chain.from_iterable(zip(called, uncalled, strict=True))


def _draw_functions(rng, exercises, library):
    def any_habit():
        return rng.choices(list(HABITS), HABITS.values())[0]

    habit, functions = any_habit(), {}
    for name in exercises:
        if library and name in definitions(library):
            style = library
        else:
            style = habit if rng.random() < KEEPS_HABIT else any_habit()
        functions[name] = definitions(style)[name]
    return functions


def _with_helpers(functions):
    """A module: the functions, below the imports, constants and helpers that they need."""
    known = {name: source for style in HABITS | LIBRARIES for name, source in definitions(style).items()}
    needed, code = set(), "\n".join(functions.values())
    while more := (names_in(ast.parse(code)) & known.keys()) - functions.keys() - needed:
        needed |= more
        helpers = [source for name, source in known.items() if name in needed]
        helpers.sort(key=lambda source: source.startswith("def "))
        code = "\n".join([*helpers, *functions.values()])
    return code


def student_with(number, functions, flaw=None, has_script=False):
    """The student who wrote these functions, and the outcome that follows from their flaw."""
    code = _with_helpers(functions | {flaw.function: flaw.source} if flaw else functions)
    cells = renamed_cells(code, number)
    wrong = frozenset([flaw.function] if flaw else [])
    affected = callers(code, flaw.function) if flaw else frozenset()
    if has_script:
        # A student would have noticed a call that raises or hangs.
        cells += [SCRIPT_DATA, *(call for name, call in SCRIPT.items() if name not in wrong | affected)]
    if flaw and flaw.kind == "syntax":
        start = f"def {flaw.function}("
        cells = [cell.replace("):", ")", 1) if cell.startswith(start) else cell for cell in cells]
        affected = frozenset(functions) - wrong
    return Student(f"s{number:04}{flaw.kind if flaw else 'right'}", cells, wrong, affected)


def _dealt(rng, shares, size):
    """A shuffled list with each key in its share of the places, and None in the rest."""
    keys = [key for key, share in shares.items() for _ in range(round(share * size))]
    return rng.sample(keys + [None] * (size - len(keys)), size)


def varied_class(size):
    """The shares of flaws and libraries are exact, since a few such hand-ins decide the time."""
    rng, exercises = random.Random(size), find_course().outline.exercises["pca"]
    kinds, libraries = _dealt(rng, FLAWS, size), _dealt(rng, LIBRARIES, size)
    endless = _endless_flaws(exercises)
    for number, (kind, library) in enumerate(zip(kinds, libraries, strict=True)):
        functions, flaw = _draw_functions(rng, exercises, library), None
        if kind == "endless":
            flaw = next(endless)
        elif kind:
            offered = [one for name, source in functions.items() for one in offered_flaws(name, source)]
            flaw = rng.choice([one for one in offered if one.kind == kind])
        student = student_with(number, functions, flaw, has_script=rng.random() < HAS_SCRIPT)
        yield student._replace(uses_notebook=rng.random() < USES_NOTEBOOK)
