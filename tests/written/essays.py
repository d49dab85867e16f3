"""A course with one function and two questions that a person marks, and hand-ins for it."""

import base64
import json

COURSE = """
from grader.course import Assignment, Course, Exercise, Written


def double(x):
    return 2 * x


course = Course(
    [
        Assignment(
            "essay",
            "Scaling",
            [
                Written("why_scale", 4, "Why scale to $\\\\sigma = 1$?", {"names the units": 2, "gives an example": 2}),
                Exercise(double, 10, "Double it.", cases=lambda rng: (rng.normal(size=3),)),
                Written("scree", 2, "Plot the variances.", kind="figure"),
            ],
        )
    ],
    libraries=["numpy"],
)
"""
DOUBLE = "def double(x):\n    return x + x\n"
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
FIGURE = {
    "output_type": "display_data",
    "data": {"image/png": base64.b64encode(PNG).decode()},
    "metadata": {},
}


def write_course(folder, text=COURSE):
    (folder / "course.py").write_text(text)
    return folder


def markdown(source, **more):
    return {"cell_type": "markdown", "metadata": {}, "source": source, **more}


def code(source, *outputs, **more):
    cell = {"cell_type": "code", "metadata": {}, "execution_count": 1, "source": source, "outputs": outputs}
    return cell | more


def notebook(*cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def answered(text, function=DOUBLE, figure=FIGURE):
    return notebook(
        markdown(f"<!-- answer: why_scale -->\n{text}"),
        code(function),
        code("# answer: scree\nprint('plot')", figure),
    )


def write_class(folder, notebooks):
    for student, text in notebooks.items():
        (folder / student).mkdir(parents=True, exist_ok=True)
        (folder / student / "essay.ipynb").write_text(text)
    return folder
