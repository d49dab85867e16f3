"""Reads one of nbgrader's source notebooks, in any version of its cell metadata."""

import math
import re
from pathlib import Path
from typing import Any

from grader.course.notebooks.markers import CODE_STUB, without_regions
from grader.course.notebooks.master import (
    Cell,
    Master,
    Question,
    SourceTest,
    Unreadable,
    kept_metadata,
    open_notebook,
    require_python,
)
from grader.course.notebooks.nbgrader_config import Config
from grader.course.notebooks.steps import AUTOTEST

TEXT_STUB = "YOUR ANSWER HERE"
_NEWEST_SCHEMA = 3
_SHARED = ("grade", "grade_id", "locked", "points", "schema_version", "solution", "task")


def is_nbgraders(document: Any) -> bool:
    return any(_marks(cell).get(key) for cell in document.cells for key in ("grade", "solution", "task"))


def read_nbgrader(path: Path, document: Any) -> Master:
    master = Master(path, document.metadata, tests_share_names=True)
    require_python(master, document)
    config, task = Config(path), ""
    header, footer = config.notebook("header"), config.notebook("footer")
    master.settings_files += filter(None, [config.file, header, footer])
    for number, source in [*_around(header), *enumerate(document.cells, 1), *_around(footer)]:
        with master.reading(number):
            source.source = config.with_usual_markers(source.source)
            cell = _cell(number, source)
            marks = _marks(source)
            if marks.get("grade") or marks.get("task"):
                if any(other.label == cell.label for other in master.questions):
                    raise Unreadable(f"an earlier cell has the id {cell.label} too")
                own = str(cell.handed_out) if marks.get("task") else task
                master.questions.append(question := Question(cell.label, number, _points(marks), own))
                if cell.kind == "code" and not (marks.get("solution") or marks.get("task")):
                    _make_test(cell, question)
                elif marks.get("task"):
                    question.prompt = cell
                else:
                    question.answer.append(cell)
            elif cell.kind == "markdown" and not marks.get("solution"):
                task = str(cell.handed_out)
            master.add(cell)
    master.has_only_stubs = _has_only_stubs(document)
    return master


def _has_only_stubs(document: Any) -> bool:
    """Whether each cell for code that is to be tested has the stub in place of a solution."""
    answers = [
        cell.source
        for cell in document.cells
        if cell.cell_type == "code" and _marks(cell).get("solution") and not _marks(cell).get("grade")
    ]
    stub = re.compile(r"\s+".join(map(re.escape, CODE_STUB.split())))
    return bool(answers) and all(stub.search(code) and "BEGIN SOLUTION" not in code for code in answers)


def _around(file: Path | None) -> list[tuple[int, Any]]:
    return [(0, cell) for cell in open_notebook(file).cells] if file else []


def _marks(cell: Any) -> dict[str, Any]:
    marks = cell.metadata.get("nbgrader")
    return marks if isinstance(marks, dict) else {}


def _points(marks: dict[str, Any]) -> float:
    try:
        points = float(marks.get("points") or 0)
    except (TypeError, ValueError):
        points = math.nan
    if not 0 <= points < math.inf:
        raise Unreadable(f"its points must be a number, 0 or more, and not {marks['points']!r}")
    return points


def _cell(number: int, source: Any) -> Cell:
    marks, kind = _marks(source), source.cell_type
    if isinstance(version := marks.get("schema_version"), int) and version > _NEWEST_SCHEMA:
        raise Unreadable(f"version {version} of nbgrader's metadata is newer than any that can be read")
    is_marked = any(marks.get(key) for key in ("grade", "solution", "locked", "task"))
    label = str(marks.get("grade_id") or f"cell-{number}") if is_marked else ""
    stub = CODE_STUB if kind == "code" else TEXT_STUB
    text = without_regions(source.source, "SOLUTION", lambda _: stub)
    if marks.get("solution") and text == source.source:
        text = stub
    text = without_regions(without_regions(text, "HIDDEN TESTS"), "MARK SCHEME")
    is_locked = not marks.get("solution") and bool(marks.get("locked") or marks.get("grade"))
    metadata = kept_metadata(source)
    if is_marked:
        metadata |= {"nbgrader": {key: marks[key] for key in _SHARED if key in marks}, "deletable": False}
        metadata |= {"editable": False} if is_locked else {}
    attachments = source.get("attachments", {})
    return Cell(
        number,
        kind,
        source.source,
        text,
        label,
        is_locked=is_locked,
        has_solution=bool(marks.get("solution")) or "BEGIN SOLUTION" in source.source,
        metadata=metadata,
        attachments=attachments,
    )


def _make_test(cell: Cell, question: Question) -> None:
    """The open test is the cell as students have it. The hidden one is the whole cell."""
    shown, whole = without_regions(cell.solved, "HIDDEN TESTS"), cell.solved
    has_hidden = shown != whole
    question.all_or_nothing = True
    question.tests = [SourceTest(cell.number, shown, may_give_credit=not has_hidden)]
    if has_hidden:
        question.tests.append(
            SourceTest(cell.number, whole, hidden=True, repeats_open=True, may_give_credit=True)
        )
    if re.search(AUTOTEST, shown):
        cell.handed_out = f'grader.check("{question.label}")'
    cell.question, cell.is_test, cell.solved = question, True, str(cell.handed_out)
