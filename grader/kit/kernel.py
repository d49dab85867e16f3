"""`grader.check("q1")` in a student's own kernel: the open tests, on the names as they are now."""

import linecache
import os
import sys
import traceback
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from grader.course.handle import CourseHandle
from grader.intake.handin import Source
from grader.intake.names import python_name
from grader.marking.explaining import Setting
from grader.marking.marks import make_mark, mark_exercise
from grader.marking.result import Mark
from grader.marking.wording import Places, absent
from grader.messages import Translator, message
from grader.reports.terminal import mark_lines
from grader.sandbox.child.peers import stand_in_for_peers
from grader.sandbox.judge.replies import Raised
from grader.suite import Case, StoredExercise
from grader.values import Plain, printable, step_of, to_plain
from grader.values.cell_tests import line_of_test, run_test
from grader.values.probes import PROBE_FILE


class SelfCheck:
    """Also what `otter.Notebook()` gives, so that cells written for otter go on working."""

    def __init__(self, kit: Path, language: str) -> None:
        course = CourseHandle(kit / ".engine" / "course")
        [assignment] = course.outline.exercises
        self._suite, self._translate = course.practice(assignment), Translator(language, course.catalogs)
        self._exercises = {exercise.name: exercise for exercise in self._suite.exercises}
        cells = [
            (plan, cell) for plan in self._suite.workspace.notebooks for cell in plan.cells if cell.exercise
        ]
        self._labels = {cell.label: cell.exercise for _, cell in cells}
        self._sharing = {cell.exercise for plan, cell in cells if plan.tests_share_names}
        self._cells: dict[str, bytes] = {}
        """The text of each cell in which an error was raised."""
        stand_in_for_peers(self)
        if any(not Path(file.path).exists() for file in self._suite.workspace.data):
            os.chdir(kit)  # A hosted notebook starts beside the folder that the kit was unpacked to.

    def check(self, question: str) -> None:
        """Prints how one question does on its open tests."""
        if exercise := self._exercises.get(question) or self._exercises.get(self._labels.get(question, "")):
            self._show(exercise, sys._getframe(1).f_globals)
        elif python_name(str(question)) in {one.name for one in self._suite.written}:
            print(self._translate(message("{name} is marked by hand, and has no tests.", name=question)))
        else:
            said = message(
                "There is no question {name}. There are: {names}.",
                name=str(question),
                names=", ".join(self._exercises),
            )
            print(self._translate(said))

    def check_all(self) -> None:
        """Prints how every question does, on the names as they are now."""
        for exercise in self._exercises.values():
            self._show(exercise, sys._getframe(1).f_globals)

    def export(self, *_: object, **__: object) -> None:
        """otter would write a zip file here."""
        print(self._translate(message("Save the notebook, and hand in that file.")))

    to_pdf = export

    def _show(self, exercise: StoredExercise, names: dict[str, Any]) -> None:
        print("\n".join(mark_lines(self._mark(exercise, names), self._translate)))

    def _mark(self, exercise: StoredExercise, names: dict[str, Any]) -> Mark:
        if exercise.needs_definition and not callable(names.get(exercise.name)):
            return make_mark(exercise, "missing", "none", 0, absent(exercise.name, ()))
        answers = {index: self._answer(exercise, case, names) for index, case in enumerate(exercise.cases)}
        return mark_exercise(
            exercise, answers, {}, Setting(Places(Source(entry="", files=self._cells)), None, 0)
        )

    def _answer(self, exercise: StoredExercise, case: Case, names: dict[str, Any]) -> Plain:
        probe = exercise.probe_for(case)
        try:
            if exercise.is_placed:
                return run_test(str(probe.statements), names, exercise.name in self._sharing)
            return to_plain(probe.run(SimpleNamespace(**names), case.arguments, case.keywords), case.room)
        except Exception as error:
            step = line_of_test(error) if exercise.is_placed else step_of(error)
            kind, text = type(error).__name__, printable(str(error))
            return Raised(kind, text, *self._place(error, names), step, probe.counts_as(error))

    def _place(self, error: Exception, names: dict[str, Any]) -> tuple[str, int, str]:
        """The cell, the line and the function of the student's in which it was raised."""
        frames = [
            (frame.f_code, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals is names and frame.f_code.co_filename != PROBE_FILE
        ]
        if not frames:
            return "", 0, ""
        code, line = frames[-1]
        cell = self._translate(message("the cell with `{name}`", name=code.co_name))
        self._cells[cell] = "".join(linecache.getlines(code.co_filename)).encode(errors="replace")
        return cell, line, code.co_name
