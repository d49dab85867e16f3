"""One assignment's notebooks, read, and then compiled to declarations."""

import importlib.util
import math
import re
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from grader.course.declarations import LIBRARIES, Answer, Assignment, CellTest, Exercise, Written
from grader.course.notebooks.autotests import templates_file
from grader.course.notebooks.declared import declared_exercises, declared_names
from grader.course.notebooks.files import files_beside
from grader.course.notebooks.master import Master, Question, as_python, open_notebook
from grader.course.notebooks.nbgrader import is_nbgraders, read_nbgrader
from grader.course.notebooks.otter import cell_in_old_format, is_otters, read_otter
from grader.course.notebooks.trial import SettledTest, Trial, source_of
from grader.course.sources import is_own
from grader.errors import CourseError
from grader.intake import scan
from grader.intake.handin import Source
from grader.intake.names import python_name
from grader.intake.untouched import HandedOut, StarterCell, keys_of, names_asked, statement_keys
from grader.sandbox.child.peers import STOOD_IN_FOR
from grader.sandbox.libraries import imported_names
from grader.suite.comparators import Expectations
from grader.suite.workspace import Landmark, NotebookPlan
from grader.values import Probe
from grader.written import Slot, cell_key


def read_master(path: Path) -> Master | None:
    """None for a notebook that has neither tool's marks."""
    document = open_notebook(path)
    if is_otters(document):
        return read_otter(path, document)
    if is_nbgraders(document):
        return read_nbgrader(path, document)
    if cell := cell_in_old_format(document):
        raise CourseError(
            f"{path}, cell {cell}: this is the format of otter 3 and earlier. Convert it with otter 4's "
            "`python -m otter.assign.v0.convert`."
        )
    return None


def plain_notebook(path: Path) -> Master:
    """One with no questions, in an assignment of nbgrader's. Marked solutions are still taken out."""
    return read_nbgrader(path, open_notebook(path))


class NotebookAssignment:
    def __init__(
        self, name: str, masters: Sequence[Master], others: Sequence[Master], takes_all: bool
    ) -> None:
        """`others` have no questions, and are only handed out. With `takes_all`, every file beside them is data."""
        self.name, self.masters, self.others = name, masters, others
        self.files, self.hidden_files, self.solution_files = files_beside(masters, takes_all)
        self.folder = masters[0].path.parent
        declared = [name for master in masters for name in declared_names(master)]
        uses = Counter([*declared, *(question.name for question in self.questions)])
        for master in masters:
            for question in master.questions:
                if uses[question.name] > 1:
                    _rename(master, question, python_name(f"{master.path.stem}_{question.label}"))
        self.exercise_names = [*(question.name for question in self.questions), *declared]
        if not self.exercise_names:
            raise masters[0].error(None, "it has no question with tests or points")

    @property
    def questions(self) -> list[Question]:
        """Those with tests, and those with points for a person to give."""
        return [one for master in self.masters for one in master.questions if one.tests or one.points]

    @property
    def points_possible(self) -> float | None:
        """What otter scales the tests' points to. With several notebooks, each must say."""
        totals = [master.points_possible for master in self.masters if master.points_possible]
        return sum(totals) if len(totals) == len(self.masters) else None

    @property
    def out_of(self) -> float | None:
        """The total that all points are scaled to. With written answers, `declaration` scales only the tests."""
        return None if self.slots else self.points_possible

    @cached_property
    def slots(self) -> dict[str, Slot]:
        """Where a hand-in has each written answer."""
        written = ((master, one) for master in self.masters for one in master.questions if not one.tests)
        return {question.name: _slot(master, question) for master, question in written if question.points}

    @property
    def secrets(self) -> list[Path]:
        """The files that it is read from, and that students do not get."""
        found = [
            file
            for one in self.masters
            for file in (one.path, *one.settings_files, templates_file(one.path))
            if file
        ]
        return [*found, *(self.folder / path for path in (*self.hidden_files, *self.solution_files))]

    @cached_property
    def solved(self) -> Source:
        """The solution as a hand-in."""
        notebooks = source_of(self.masters, self.name, solved=True)
        own = {path: (self.folder / path).read_bytes() for path in self.solution_files}
        return Source(entry=notebooks.entry, files=own | notebooks.files)

    @property
    def handed_out(self) -> HandedOut:
        """The notebooks and modules as students get them."""
        masters = [*self.masters, *self.others]
        notebooks = list(map(_starter_cells, masters))
        written = source_of(masters, self.name, solved=False).files
        modules = [code for path, code in written.items() if path.endswith(".py")]
        modules += [(self.folder / path).read_bytes() for path in self.files if path.endswith(".py")]
        texts = (cell.handed_out or "" for one in masters for cell in one.cells if cell.kind != "code")
        return HandedOut(
            starters=(
                *map(keys_of, notebooks),
                *(statement_keys(code.decode("utf-8-sig", "replace")) for code in modules),
            ),
            texts=tuple(map(cell_key, texts)),
            asked=tuple(sorted(self._names_asked(notebooks))),
            student_files=tuple(self.solution_files),
        )

    def _names_asked(self, notebooks: list[list[StarterCell]]) -> set[str]:
        """A kit carries these, so a name that only a solution or a hidden test has is not among them."""
        cells = [cell for notebook in notebooks for cell in notebook]
        tests = [test for question in self.questions for test in question.tests]
        all_tests = "\n".join(test.code for test in tests)
        texts = (cell.handed_out or "" for master in self.masters for cell in master.cells)
        shown = scan.words(" ".join([*texts, *(test.code for test in tests if not test.hidden)]))
        used = scan.words("\n".join([all_tests, *(cell.handed_out for cell in cells)]))
        return (names_asked(cells) | scan.imports(all_tests)) & shown & used

    @cached_property
    def libraries(self) -> list[str]:
        """The usual ones, and any other that the solution or a test imports and that is installed."""
        tests = [test.code.encode() for question in self.questions for test in question.tests]
        imported = imported_names([*self.solved.code.values(), *tests])
        imported -= {*LIBRARIES, *STOOD_IN_FOR, *sys.stdlib_module_names, "", "__main__", "grader", "tqdm"}
        specs = filter(None, map(importlib.util.find_spec, sorted(imported)))
        return [
            *LIBRARIES,
            *(one.name for one in specs if one.origin and not is_own(Path(one.origin).resolve())),
        ]

    @cached_property
    def plans(self) -> list[NotebookPlan]:
        return list(map(_plan, self.masters))

    def declaration(self, trial: Trial | None) -> Assignment:
        """With no `trial` it has its files and its plans, but its tests do nothing yet."""
        exercises: list[Answer | Exercise | Written] = [
            _answer(one, trial) if one.tests else _written(one, self.slots[one.name])
            for one in self.questions
        ]
        exercises += [one for master in self.masters for one in declared_exercises(master)]
        if self.points_possible and self.slots:
            exercises = _with_tests_scaled(exercises, self.points_possible)
        texts = (cell.handed_out or "" for cell in self.masters[0].cells if cell.kind == "markdown")
        headings = (found[1] for text in texts if (found := re.search(r"(?m)^# +([^<\n]*\w[^<\n]*)$", text)))
        return Assignment(
            self.name,
            next(headings, self.name).strip(),
            exercises,
            file=str(self.masters[0].path),
            files=self.files,
            hidden_files=self.hidden_files,
            notebooks=self.plans,
            solution=b"\n".join(self.solved.code.values()).decode(errors="replace"),
            unsolved=source_of(self.masters, self.name, solved=False).files,
            top_level_time_limit=trial.seconds if trial else None,
            memory_limit=trial.memory_mib if trial else None,
        )


def _with_tests_scaled(
    exercises: list[Answer | Exercise | Written], total: float
) -> list[Answer | Exercise | Written]:
    """As in otter, `points_possible` is the total of the tests alone, and a person's points come on top."""
    tested = math.fsum(one.points for one in exercises if not isinstance(one, Written))
    return [
        one if isinstance(one, Written) or not tested else replace(one, points=one.points * total / tested)
        for one in exercises
    ]


def _rename(master: Master, question: Question, name: str) -> None:
    """Two notebooks may use one id, so students check it by the new name."""
    question.name = name
    if master.tests_share_names:
        for cell in master.cells:
            if cell.question is question and cell.handed_out == f'grader.check("{question.label}")':
                cell.handed_out = cell.solved = f'grader.check("{name}")'
        question.label = name


def _starter_cells(master: Master) -> list[StarterCell]:
    cells = []
    for cell in master.cells:
        if cell.kind == "code":
            with master.reading(cell.number):
                shown = as_python(cell.handed_out or "")
                cells.append(StarterCell(shown, as_python(cell.solved) if cell.has_solution else shown))
    return cells


def _plan(master: Master) -> NotebookPlan:
    cells = [
        Landmark(
            code=as_python(cell.handed_out or ""),
            label=cell.label,
            exercise=cell.question.name if cell.question else "",
            is_test=cell.is_test,
            is_locked=cell.is_locked,
        )
        for cell in master.cells
        if cell.kind == "code" and (cell.handed_out is not None or cell.question)
    ]
    return NotebookPlan(
        name=master.path.name,
        cells=tuple(cells),
        before_each_cell=master.before_each_cell,
        tests_share_names=master.tests_share_names,
    )


def _slot(master: Master, question: Question) -> Slot:
    cells = [cell for cell in master.cells if cell.handed_out is not None]
    texts = [str(cell.handed_out) for cell in cells]
    answer = [index for index, cell in enumerate(cells) if cell in question.answer]
    if not answer:
        above = (index for index, cell in enumerate(cells) if cell is question.prompt)
        answer = [max(above, default=-1) + 1]
        texts.insert(answer[0], "")
    label = question.answer[0].label if question.answer else ""
    is_text = bool(question.answer) and all(cell.kind != "code" for cell in question.answer)
    return Slot.in_notebook(question.name, master.path.name, texts, answer, label, is_text)


def _written(question: Question, slot: Slot) -> Written:
    is_code = bool(question.answer) and all(cell.kind == "code" for cell in question.answer)
    return Written(
        question.name, question.points, question.task, kind="code" if is_code else "text", slot=slot
    )


def _answer(question: Question, trial: Trial | None) -> Answer:
    tests = list(map(_test, trial.tests[question.name] if trial else ()))
    if all(test.hidden for test in tests):  # A kit then says that it is checked at grading.
        tests.insert(0, CellTest(Probe(statements="pass"), compare=Expectations(), weight=0 if tests else 1))
    return Answer(
        question.name,
        question.points,
        question.task,
        tests=tests,
        all_or_nothing=question.all_or_nothing,
        time_limit=trial.seconds if trial else 1,
    )


def _test(test: SettledTest) -> CellTest:
    return CellTest(
        Probe(statements=test.statements),
        compare=test.compare,
        weight=test.weight,
        hidden=test.hidden,
        size=test.size,
        repeats_open=test.repeats_open,
    )
