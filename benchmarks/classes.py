"""Invented classes of any size, and the check that a grader gave each student what they were made to get."""

import ast
import json
import random
from typing import NamedTuple

from benchmarks.timing import SUBMISSIONS
from grader.course.loader import find_course

RENAMED = {"numpy": "ada", "numpy-solver": "ada", "libraries": "bjorn"}
"""The styles of class that are one example hand-in with its variables renamed."""
# `scaling_study` may use 200 iterations or an exact solver. The iterations are most of what `ada` computes.
ITERATING = "directions, variances = power_directions(a, 200)"
SOLVING = (
    "variances, axes = np.linalg.eigh(covariance(a)); directions, variances = axes.T[::-1], variances[::-1]"
)
SLIPS = ["value * 1.01", "np.round(value, 2) + 1", "value + np.sqrt(np.abs(value)) + 1"]
SPOILER = """
import numpy as np
right_{name} = {name}
def {name}(*arguments):
    def slip(value):
        value = np.asarray(value)
        return {slip}
    result = right_{name}(*arguments)
    return tuple(map(slip, result)) if isinstance(result, tuple) else slip(result)
"""


class Student(NamedTuple):
    name: str
    cells: list[str]
    """The code, in the pieces that a notebook would have."""
    must_fail: frozenset[str] = frozenset()
    may_fail: frozenset[str] = frozenset()
    """What graders differ on: the exercises that call a wrong one, or that share a file with a syntax error."""
    uses_notebook: bool = False

    @property
    def code(self):
        return "\n\n".join(self.cells) + "\n"


def example(assignment, who):
    return (SUBMISSIONS / assignment / who / f"{assignment}.py").read_text(encoding="utf-8")


def renamed_class(assignment, style, size):
    """No two are alike, and every fifth has one wrong function."""
    rng = random.Random(size)
    code = example(assignment, RENAMED[style])
    code = code.replace(ITERATING, SOLVING) if style == "numpy-solver" else code
    # Scaled or shifted labels are still right, and so is an embedding that is scaled by 1%.
    spoilable = [
        exercise.name
        for exercise in find_course().practice(assignment).exercises
        if exercise.compare.kind not in ("partition", "own")
    ]
    for number in range(size):
        cells = renamed_cells(code, number)
        if number % 5 == 4:
            name = rng.choice(spoilable)
            cells.append(SPOILER.format(name=name, slip=rng.choice(SLIPS)))
            yield Student(f"s{number:04}wrong", cells, frozenset([name]), callers(code, name))
        else:
            yield Student(f"s{number:04}right", cells)


def renamed_cells(code, number):
    """The top-level statements, without comments, and with `number` in the name of each local variable."""
    tree = ast.parse(code)
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        nodes = list(ast.walk(function))
        kept = {node.arg for node in nodes if isinstance(node, ast.arg)}
        kept |= {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}
        names = [node for node in nodes if isinstance(node, ast.Name)]
        local = {node.id for node in names if isinstance(node.ctx, ast.Store)} - kept
        for node in names:
            node.id += f"_{number:x}" if node.id in local else ""
    return [ast.unparse(node) for node in tree.body]


def names_in(tree):
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def callers(code, name):
    """The functions that use the one of this name, directly or through others."""
    uses = {node.name: names_in(node) for node in ast.parse(code).body if isinstance(node, ast.FunctionDef)}
    found = {name}
    while more := {function for function, used in uses.items() if used & found} - found:
        found |= more
    return frozenset(found - {name})


def code_cell(source, metadata=None, outputs=()):
    return {
        "cell_type": "code",
        "source": source,
        "outputs": list(outputs),
        "metadata": metadata or {},
        "execution_count": 1,
    }


def notebook(cells):
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})


def _as_notebook(student):
    """With a magic, and 50 kB of output."""
    plot = {"output_type": "display_data", "data": {"image/png": "A" * 50_000}, "metadata": {}}
    return notebook([code_cell("%matplotlib inline", outputs=[plot]), *map(code_cell, student.cells)])


def write_class(folder, assignment, students):
    for student in students:
        file = folder / student.name / f"{assignment}.{'ipynb' if student.uses_notebook else 'py'}"
        file.parent.mkdir(parents=True)
        file.write_text(_as_notebook(student) if student.uses_notebook else student.code, encoding="utf-8")
    return folder


def passed_by_student(printed):
    """The names of the exercises that each student passed, from the output of `grader grade --json`."""
    return {
        result["student"]: {mark["name"] for mark in result["exercises"] if mark["status"] == "passed"}
        for result in map(json.loads, printed.splitlines())
    }


def require_expected(grader, students, passed, exercises):
    """Ends the benchmark unless each student failed what they must, and nothing else but what they may."""
    surprises = []
    for student in students:
        failed = set(exercises) - set(passed[student.name])
        if failed - student.may_fail != student.must_fail:
            surprises.append(f"{student.name} fails {sorted(failed)}, not {sorted(student.must_fail)}")
    if surprises:
        raise SystemExit("\n  ".join([f"{grader} surprises on {len(surprises)} hand-ins:", *surprises]))
