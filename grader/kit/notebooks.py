"""The instructor's own notebooks as students get them: no solution, hidden test, output or stray metadata."""

import json
from typing import Any
from urllib.parse import quote

from grader.course.notebooks.assignment import NotebookAssignment
from grader.course.notebooks.master import Cell, Master
from grader.kit.parts import INSTALLING, Files
from grader.messages import Translator, message
from grader.sandbox.child.peers import SELF_CHECK

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def student_notebooks(assignment: NotebookAssignment, translate: Translator) -> Files:
    """Each starts with a cell that brings in `grader.check`."""
    return {
        one.path.name: _notebook(one, assignment.name, translate)
        for one in (*assignment.masters, *assignment.others)
    }


def notebook_handout(assignment: NotebookAssignment, title: str, translate: Translator) -> str:
    """The README. The tasks are in the notebooks."""
    files = ", ".join(f"`{master.path.name}`" for master in assignment.masters)
    steps = [
        INSTALLING,
        message(
            "Open {files}, and run the first cell. On a hosted notebook, upload and unpack the whole kit first.",
            files=files,
        ),
        message(
            "`{command}` in a cell checks one question as it stands. `python check.py` runs what you have saved "
            "from the top, as grading does.",
            command=_example(assignment.masters[0]),
        ),
        message("Save the notebook, and hand in that file."),
    ]
    return f"# {title}\n\n" + "".join(f"{n}. {translate(step)}\n" for n, step in enumerate(steps, 1))


def _example(master: Master) -> str:
    labels = (question.label for question in master.questions if question.tests)
    return next((f'grader.check("{label}")' for label in labels), "grader.check_all()")


def _notebook(master: Master, assignment: str, translate: Translator) -> bytes:
    advice = message(
        "Run this cell first. Then `{command}` checks a question, with no need to save.",
        command=_example(master),
    )
    start = f'# {translate(advice)}\nimport sys\n\nsys.path.append("{assignment}-kit")\nfrom {SELF_CHECK} import grader'
    cells = [Cell(0, "code", start, start), *(cell for cell in master.cells if cell.handed_out is not None)]
    return notebook_file(cells)


def notebook_file(cells: list[Cell]) -> bytes:
    """The cells as they are handed out, in a notebook that has nothing else."""
    notebook = {
        "cells": [_cell(number, cell) for number, cell in enumerate(cells, 1)],
        "metadata": {"kernelspec": _KERNEL},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return (json.dumps(notebook, ensure_ascii=False, indent=1) + "\n").encode(errors="replace")


def _cell(number: int, cell: Cell) -> dict[str, Any]:
    text = str(cell.handed_out)
    made = {
        "cell_type": cell.kind,
        "id": f"cell-{number}",
        "metadata": cell.metadata,
        "source": text.splitlines(True),
    }
    if cell.kind == "code":
        return made | {"execution_count": None, "outputs": []}
    shown = {
        name: picture
        for name, picture in cell.attachments.items()
        if f"attachment:{name}" in text or f"attachment:{quote(name)}" in text
    }
    return made | ({"attachments": shown} if shown else {})
