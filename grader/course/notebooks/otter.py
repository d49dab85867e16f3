"""Reads an otter master notebook, with tests in either style."""

import ast
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grader.course.notebooks.markers import without_ignored, without_otter_solutions
from grader.course.notebooks.master import (
    Cell,
    Master,
    Question,
    SourceTest,
    Unreadable,
    as_python,
    kept_metadata,
    require_python,
)
from grader.course.notebooks.otter_config import Config, as_settings

TEXT_STUB = "_Type your answer here, replacing this text._"
_BOUNDARY = re.compile(r"#\s+(begin|end)\s+(question|prompt|solution|tests)", re.IGNORECASE)
_CONFIG = re.compile(r"#\s+assignment\s+config", re.IGNORECASE)
_IGNORED_CELL = re.compile(r"#[ \t]*ignore|##[ \t]*ignore[ \t]*##", re.IGNORECASE)
_FENCED = re.compile(r"^[ \t]*```otter[ \t]*\n(.*?)\n[ \t]*```[ \t]*$", re.MULTILINE | re.DOTALL)
_TEST_CONFIG = re.compile(
    r".*#\s*BEGIN\s*TEST\s*CONFIG.*\n((?s:.*?))^.*#\s*END\s*TEST\s*CONFIG.*", re.I | re.M
)


def is_otters(document: Any) -> bool:
    pieces = _pieces(document)
    return any(
        kind == "raw" and (_BOUNDARY.match(text) or _CONFIG.match(text)) for _, kind, text, _ in pieces
    )


def cell_in_old_format(document: Any) -> int | None:
    """The number of the first cell in the format that otter had up to version 3."""
    found = (
        n for n, cell in enumerate(document.cells, 1) if re.search(r"```\s*\nBEGIN QUESTION", cell.source)
    )
    return next(found, None)


def read_otter(path: Path, document: Any) -> Master:
    master = Master(path, document.metadata)
    require_python(master, document)
    reader = _Reader(master)
    for number, kind, text, source in _pieces(document):
        with master.reading(number):
            reader.read(number, kind, text, source)
    if reader.blocks:
        raise master.error(
            reader.question.cell, f"the {reader.blocks[-1]} of {reader.question.label} has no END"
        )
    return master


def _pieces(document: Any) -> Iterator[tuple[int, str, str, Any]]:
    """Each cell's number, kind and text. A block fenced as `otter` counts as a raw cell."""
    for number, cell in enumerate(document.cells, 1):
        parts = _FENCED.split(cell.source) if cell.cell_type == "markdown" else [cell.source]
        for place, text in enumerate(parts):
            if text.strip() or len(parts) == 1:
                yield number, "raw" if place % 2 else cell.cell_type, text, cell


class _Reader:
    def __init__(self, master: Master) -> None:
        self.master, self.config = master, Config()
        self.blocks: list[str] = []
        self.question = Question("", 0, 0)
        self._settings: dict[str, Any] = {}
        self._points: list[float | None] = []
        """Of the question's tests, where they say."""
        self._has_prompt = False

    def read(self, number: int, kind: str, text: str, source: Any) -> None:
        if _IGNORED_CELL.match(text):
            return
        if kind == "raw" and _CONFIG.match(text):
            self.config = Config.read(text, self.master)
        elif kind == "raw" and (boundary := _BOUNDARY.match(text)):
            step = self._begin if boundary[1].lower() == "begin" else self._end
            step(boundary[2].lower(), number, text)
        elif self.blocks[-1:] != ["tests"]:
            self._add(number, kind, text, source)
        elif kind != "code":
            raise Unreadable("only code cells can stand between BEGIN TESTS and END TESTS")
        elif text.strip():
            self._add_test(number, text, source)

    def _begin(self, block: str, number: int, text: str) -> None:
        if self.blocks != ([] if block == "question" else ["question"]):
            where = f"before END {self.blocks[-1].upper()}" if self.blocks else "outside any question"
            raise Unreadable(f"BEGIN {block.upper()} comes {where}")
        self.blocks.append(block)
        self._has_prompt = block == "prompt" or (self._has_prompt and block != "question")
        if block == "question":
            self._settings, self._points = as_settings(text), []
            if self._settings.get("name") is None:
                raise Unreadable("the question needs a name, as in `name: q1`")
            self.question = Question(str(self._settings["name"]), number, 0)
            if any(other.label == self.question.label for other in self.master.questions):
                raise Unreadable(f"an earlier question is named {self.question.label} too")

    def _end(self, block: str, number: int, _: str) -> None:
        if self.blocks[-1:] != [block]:
            raise Unreadable(f"END {block.upper()} has no BEGIN {block.upper()} to match")
        if self.blocks.pop() != "question":
            return
        question, total = self.question, self._settings.get("points")
        if question.tests:
            shares = _shares(total, self._points)
            question.points = round(math.fsum(shares), 9)
            question.all_or_nothing = bool(self._settings.get("all_or_nothing"))
            for test, share in zip(question.tests, shares, strict=True):
                test.weight = share if question.points else 1
            check = f'grader.check("{question.label}")'
            is_shown = self._settings.get("check_cell", True) and not all(
                one.hidden for one in question.tests
            )
            locked = {"editable": False, "deletable": False}
            cell = Cell(
                number, "code", check, check if is_shown else None, question.label, question, metadata=locked
            )
            self.master.cells.append(cell)
        else:
            question.points = _number(total or 0) if self._settings.get("manual") else 0
        if question.tests or self._settings.get("manual"):
            self.master.questions.append(question)

    def _add(self, number: int, kind: str, text: str, source: Any) -> None:
        if re.search(r"(?m)# BEGIN PLUGIN(?: EXPORT)?\s*$", text):
            raise Unreadable("it calls a plugin, and otter's plugins cannot be run")
        solved = without_ignored(text)
        shown: str | None = solved
        if kind == "code":
            shown = self.config.with_students_seed(without_otter_solutions(solved))
        elif self.blocks[-1:] == ["solution"] and "otter_include" not in source.metadata.get("tags", ()):
            shown = TEXT_STUB if self._settings.get("manual") and not self._has_prompt else None
            self._has_prompt = True
        elif self.blocks == ["question"]:
            self.question.task = f"{self.question.task}\n\n{solved}".strip()
        attachments = source.get("attachments", {})
        cell = Cell(number, kind, solved, shown, metadata=kept_metadata(source), attachments=attachments)
        cell.has_solution = shown != self.config.with_students_seed(solved)
        self.master.add(cell)
        if shown is not None and self.blocks[-1:] in (["prompt"], ["solution"]):
            self.question.answer.append(cell)
        elif self.blocks == ["question"]:
            self.question.prompt = cell

    def _add_test(self, number: int, text: str, source: Any) -> None:
        first, _, rest = text.lstrip("\n").partition("\n")
        hidden = first.lstrip().startswith("#") and re.search(r"\bhidden\b", first, re.IGNORECASE) is not None
        code, settings = rest if hidden else text.lstrip("\n"), {}
        if config := _TEST_CONFIG.match(code):
            code, settings = code[config.end() :], as_settings(config[1])
        test = SourceTest(
            number,
            _as_statements(as_python(code), self.config.has_doctests),
            hidden=bool(settings.get("hidden", hidden)),
            advice=str(settings.get("failure_message") or ""),
            praise=str(settings.get("success_message") or ""),
        )
        for output in source.outputs if self.config.has_doctests else ():
            if output.get("name") == "stdout":
                test.saved_print += output.text
            elif output.output_type == "execute_result":
                test.saved_value = output.data.get("text/plain", "")
        self.question.tests.append(test)
        self._points.append(None if settings.get("points") is None else _number(settings["points"]))


def _as_statements(code: str, is_doctest: bool) -> str:
    """A test that is a function takes the student's names as its parameters, so its body can stand alone."""
    match ast.parse(code).body:
        case [ast.FunctionDef() as function, *calls] if len(calls) < 2:
            names = [parameter.arg for parameter in function.args.args]
            call = f"{function.name}({', '.join(names)})"
        case _ if is_doctest:
            return code
        case _:
            raise Unreadable("with `ok_format: false`, a test must be one function, and at most a call of it")
    if is_doctest and list(map(ast.unparse, calls)) != [call]:
        return code
    start = "env = globals()\n" if "env" in names and not is_doctest else ""
    if any(isinstance(node, (ast.Return, ast.Nonlocal, ast.Yield)) for node in ast.walk(function)):
        return f"{start}{ast.unparse(function)}\n{call}" + ("" if is_doctest else "\npass")
    return start + "\n".join(map(ast.unparse, function.body)) + "\npass"


def _number(points: Any) -> float:
    if isinstance(points, bool) or not isinstance(points, (int, float)) or not 0 <= points < math.inf:
        raise Unreadable(f"points must be a number, 0 or more, and not {points!r}")
    return points


def _shares(total: Any, own: list[float | None]) -> list[float]:
    """Each test's points. Those that name none share what is left of the question's, or else one point."""
    if isinstance(total, list):
        if len(total) != len(own):
            raise Unreadable(f"the question lists points for {len(total)} tests, and has {len(own)}")
        return list(map(_number, total))
    if isinstance(total, dict):
        total = _number(total.get("each", 1)) * len(own)
    given = math.fsum(filter(None, own))
    left = (0 if given else 1) if total is None else _number(total) - given
    if left < -1e-9:
        raise Unreadable(f"the question's tests have {given:g} points, and the question only {total:g}")
    return [max(left, 0) / own.count(None) if points is None else points for points in own]
