"""Invented classes of any size, made from the example hand-ins."""

import ast
import json
import random
from pathlib import Path

from grader.course.loader import find_course

SUBMISSIONS = Path(__file__).parent.parent / "submissions"
STYLES = {"numpy": "ada", "numpy-solver": "ada", "libraries": "bjorn"}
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


def is_right(student):
    return student.endswith("right")


def sources(assignment, style, size):
    """(student, code): no two alike, and every fifth with one wrong function."""
    rng = random.Random(size)
    code = (SUBMISSIONS / assignment / STYLES[style] / f"{assignment}.py").read_text(encoding="utf-8")
    code = code.replace(ITERATING, SOLVING) if style == "numpy-solver" else code
    # Scaled or shifted labels are still right, and so is an embedding that is scaled by 1%.
    spoilable = [
        exercise.name
        for exercise in find_course().practice(assignment).exercises
        if exercise.compare.kind not in ("partition", "own")
    ]
    for number in range(size):
        own = _renamed(code, f"{number:x}")
        if number % 5 == 4:
            yield (
                f"s{number:04}wrong",
                own + SPOILER.format(name=rng.choice(spoilable), slip=rng.choice(SLIPS)),
            )
        else:
            yield f"s{number:04}right", own


def _renamed(code, suffix):
    tree = ast.parse(code)
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        nodes = list(ast.walk(function))
        kept = {node.arg for node in nodes if isinstance(node, ast.arg)}
        kept |= {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}
        names = [node for node in nodes if isinstance(node, ast.Name)]
        local = {node.id for node in names if isinstance(node.ctx, ast.Store)} - kept
        for node in names:
            node.id += f"_{suffix}" if node.id in local else ""
    return ast.unparse(tree) + "\n"


def as_notebook(code):
    """A cell for each definition, a magic, and 50 kB of output."""
    plot = {"output_type": "display_data", "data": {"image/png": "A" * 50_000}, "metadata": {}}
    cells = [("%matplotlib inline", [plot]), *((ast.unparse(node), []) for node in ast.parse(code).body)]
    return json.dumps(
        {
            "nbformat": 4,
            "nbformat_minor": 4,
            "metadata": {},
            "cells": [
                {
                    "cell_type": "code",
                    "source": text,
                    "outputs": outputs,
                    "metadata": {},
                    "execution_count": 1,
                }
                for text, outputs in cells
            ],
        }
    )


def write_class(folder, assignment, style, size, notebooks=False):
    for student, code in sources(assignment, style, size):
        file = folder / student / f"{assignment}.{'ipynb' if notebooks else 'py'}"
        file.parent.mkdir(parents=True)
        file.write_text(as_notebook(code) if notebooks else code, encoding="utf-8")
    return folder
