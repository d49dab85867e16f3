"""Runs a student's notebooks as "Run All" would, with the course's tests where the instructor put them."""

import ast
import builtins
import io
import os
import re
import shutil
import sys
from collections.abc import Callable, Collection, Iterator
from itertools import dropwhile
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from grader.intake.scan import CELL_MARKER, bound_names, is_cells, words
from grader.sandbox.child.jupyter import Names
from grader.sandbox.child.peers import stand_in_for_peers
from grader.sandbox.child.placing import Text, added_cells, align
from grader.sandbox.child.script import Script, source_of
from grader.sandbox.child.statements import Statement, Unparsed, cells, steps
from grader.sandbox.child.usage import bound_by, read_by
from grader.sandbox.child.waiting import (
    StudentsCell,
    added_answer,
    bound,
    first_answer,
    is_empty,
    unanswered,
    untouched_question,
    without_harmful_stubs,
)
from grader.values import Plain, to_plain
from grader.values.cell_tests import line_of_test, run_test

# At home these statements may well have worked, and then the rest of their cell ran.
_OF_THE_SANDBOX = (ImportError, OSError, EOFError)


class Given(NamedTuple):
    """A `Landmark` of the suite."""

    code: str
    label: str
    exercise: str
    is_test: bool
    is_locked: bool


class Plan(NamedTuple):
    """A `NotebookPlan` of the suite."""

    name: str
    cells: list[Given]
    before_each_cell: str
    tests_share_names: bool


class RunAll(Script):
    def __init__(
        self, *usual: Any, plans: list[Any], tests: dict[str, Any], send: Callable[..., None]
    ) -> None:
        """`tests` has each exercise's statements and rooms. `send` takes a message for the judge."""
        super().__init__(*usual)
        self._plans = [Plan(name, [Given(*one) for one in given], *rest) for name, given, *rest in plans]
        self._tests, self._send = tests, send
        self._reads = {name: _read_by_tests(own) for name, own in tests.items()}
        self._has_only_tests, self._tested = tests.keys() >= set(self.exercises), set[str]()
        self._unavailable: set[str] = set()
        """The names that only the sandbox has kept from being bound."""
        self._places: dict[str, list[Plain]] = {}
        """The file and the line that last gave each name its value."""
        self._untested: dict[str, Statement] = {}
        """The statement that last bound each name, unless a test has read the name since."""
        self._given: list[Given] = []
        """The cells that were handed out, of the notebook that is running."""

    def load(self, entry: str, name: str) -> ModuleType:
        """Each notebook has names of its own. The module that is returned has them all."""
        self.prepare(source_of(self.folder + entry), name)
        stand_in_for_peers()
        _write_to_copies(self.folder)
        os.environ.setdefault("USER", "student")  # Notebooks on a JupyterHub read it.
        earlier: Names = {}
        module = ModuleType("__main__")
        for plan in self._plans:
            file = self.folder + (plan.name if len(self._plans) > 1 else entry)
            if Path(file).is_file():
                earlier |= vars(module)
                module = sys.modules["__main__"] = ModuleType("__main__")
                os.chdir(self.folder)
                self._run_notebook(file, plan, vars(module))
        vars(module).update({key: value for key, value in earlier.items() if key not in vars(module)})
        self.announce = lambda *_: None
        return module

    def _run_notebook(self, file: str, plan: Plan, names: Names) -> None:
        notebook, self._given, self._untested = list(self._cells_of(file)), plan.cells, {}
        at_the_end = self._place_tests(notebook, plan, file)
        if self.lean:
            self.exercises = {*self.exercises}.union(*self._reads.values())
            kept = set(self._lean([one for cell in notebook for one in cell.statements], file))
            for cell in notebook:
                cell.statements = [one for one in cell.statements if one in kept]
        work: Names = {}
        guessed: list[str] = []
        waiting: dict[int, list[str]] = {}  # By the cell that has their answer.
        bound_here = {name for cell in notebook for name in cell.binds}
        ours = {given.exercise for given in plan.cells} & self._tests.keys()
        for at, cell in enumerate(notebook):
            if ours <= self._tested and self._has_only_tests:
                break  # What is left, mostly plots, can change no result.
            exec(plan.before_each_cell, names)
            self._run_cell(without_harmful_stubs(notebook, at), file, names, work)
            for earlier in cell.again:
                self._run_cell(earlier.statements, file, names, work)
            _close_figures()
            guessed += cell.guesses
            ready = [one for one in guessed if _have_values(self._reads[one] & bound_here, names)]
            guessed = [one for one in guessed if one not in ready]
            for exercise in (*cell.tests, *ready):
                waiting.setdefault(self._plan_test(exercise, plan, names, notebook, at), []).append(exercise)
            for exercise in waiting.pop(at, ()):
                cell.ends_question = True
                self._test(exercise, plan, names)
        for exercise in (*guessed, *at_the_end):
            self._test(exercise, plan, names)

    def _plan_test(
        self, exercise: str, plan: Plan, names: Names, notebook: list[StudentsCell], at: int
    ) -> int:
        """The cell after which to run a test that stands at `at`. It is a later one if the answer is there.

        That cell is also told which given cells must then run again.
        """
        above, reads = notebook[: at + 1], self._reads[exercise]
        lacking = unanswered(above, reads, names.keys() | vars(builtins).keys())
        untouched = untouched_question(above)
        if not (lacking or untouched):
            return at
        lacking -= {name for code, _ in self._tests[exercise] for name in bound_by(ast.parse(code))}
        between = untouched[1:]  # Given cells, which may work out what is tested from the answer.
        near = added_answer(
            notebook, at, reads.union(*(one.reads for one in between)) if untouched else lacking
        )
        changed = {name for one in notebook[at + 1 : near + 1] for name in one.binds}
        outdated = dropwhile(lambda one: one.reads.isdisjoint(changed), between)
        notebook[near].again += [one for one in outdated if one not in notebook[near].again]
        far = (
            first_answer(notebook, at, name)
            for name in lacking
            if not self._may_be_a_later_answer(name, exercise, plan, has_own_stub=name in names)
        )
        return max([near, *far])

    def _may_be_a_later_answer(self, name: str, exercise: str, plan: Plan, has_own_stub: bool) -> bool:
        """Whether a later question may ask for this name too, so that a cell further down is its answer.

        If this question's stub shows the name, so would that one's. Otherwise any use of the name may mean it.
        """
        from_here = dropwhile(lambda given: given.exercise != exercise, plan.cells)
        for later in dropwhile(lambda given: given.exercise, from_here):
            if has_own_stub:
                uses = bound_names(later.code)
            else:
                uses = words(later.code) | self._reads.get(later.exercise, set())
            if name in uses:
                return True
        return False

    def _cells_of(self, file: str) -> Iterator[StudentsCell]:
        """In a module, each statement counts as a cell."""
        source = source_of(file)
        parsed = [list(steps(cell.statements, file, self._name, True)) for cell in self._parse(source, file)]
        if not is_cells(source):
            yield from (StudentsCell(one.lineno, Text.of(""), [one]) for one in parsed[0])
            return
        line = 1
        for text, statements in zip(
            re.split(rf"(?m)^{CELL_MARKER}\d{{1,9}}\n", source)[1:], parsed, strict=True
        ):
            yield StudentsCell(line, Text.of(text), statements)
            line += 1 + text.count("\n")

    def _place_tests(self, notebook: list[StudentsCell], plan: Plan, file: str) -> list[str]:
        """Gives each cell its tests, and the instructor's code where that is locked. Returns the other tests."""
        texts = [Text.of(given.code, given.label) for given in plan.cells]
        matched = align(texts, [cell.text for cell in notebook])
        _tell_added_cells(notebook, plan, texts, matched)
        asked = _take_check_calls(notebook, plan)
        left = []
        for index, given in enumerate(plan.cells):
            cell = notebook[matched[index]] if index in matched else None
            if cell and (given.is_test or given.is_locked):
                self._restore(cell, given, texts[index], file)
            if given.exercise not in self._tests:
                continue
            if own := asked.get(given.exercise) or (cell if given.is_test else None):
                own.tests.append(given.exercise)
            elif following := [matched[later] for later in matched if later > index]:
                before = max((matched[earlier] for earlier in matched if earlier < index), default=0)
                notebook[max(min(following) - 1, before)].guesses.append(given.exercise)
            else:
                left.append(given.exercise)
        return left

    def _restore(self, cell: StudentsCell, given: Given, text: Text, file: str) -> None:
        """A cell with the label is the instructor's. One known only by its text may hold the student's code too."""
        if cell.text.lines == text.lines:
            cell.statements = [] if given.is_test else cell.statements
            return
        is_labelled = bool(given.label) and cell.text.label == given.label
        if not (given.is_test or is_labelled):
            return
        ours = self._parsed(given, cell.line, file)
        known = set(map(_shape, ours))
        own = [one for one in cell.statements if _shape(one) not in known]
        if is_labelled:
            self._tell_of_locked(own, ours, given, file)
            cell.statements = [] if given.is_test else ours
        else:
            cell.statements = own

    def _parsed(self, given: Given, line: int, file: str) -> list[Statement]:
        """Its statements, as if its marker stood at this line."""
        [parsed] = cells(f"{CELL_MARKER}0" + "\n" * line + given.code, file)
        return list(steps(parsed.statements, file, self._name, True))

    def _tell_of_locked(self, own: list[Statement], ours: list[Statement], given: Given, file: str) -> None:
        """Names the first of the student's `own` statements in a locked cell, unless they only change a test."""
        restored = {name for one in ours for name in bound(one)}
        lost = {name for one in own for name in bound(one)} - restored
        needing = [exercise for exercise, reads in self._reads.items() if reads & lost]
        if needing or (own and not given.is_test):
            first = next((one for one in own if bound(one) & lost), own[0])
            self.setbacks.add("locked", ("", "", self._relative(file), first.lineno, ""), needing)

    def _run_cell(self, statements: list[Statement], file: str, names: Names, work: Names) -> None:
        """As in Jupyter, an error ends its cell, and a cell that does not parse does not start."""
        broken = [one for one in statements if isinstance(one, Unparsed)]
        if broken:
            self._run_all(broken[:1], file, names, work)
            self.setbacks.lose_too(name for one in statements for name in bound(one) - names.keys())
            return
        for at, statement in enumerate(statements):
            if name := self._answered_above(statement, file):
                self.setbacks.add("passed_over", ("", "", self._relative(file), statement.lineno, name))
                continue
            self.error = None
            self._run_all([statement], file, names, work)
            if self.error is None:
                self._untested |= dict.fromkeys(bound(statement), statement)
                is_import = isinstance(statement, (ast.Import, ast.ImportFrom))
                place: list[Plain] = [self._relative(file), statement.lineno]
                self._places |= dict.fromkeys(() if is_import else bound(statement), place)
                self._unavailable.difference_update(bound(statement) if self._unavailable else ())
            elif issubclass(self.error, _OF_THE_SANDBOX) or self._lacks_a_name(statement):
                self._unavailable |= bound(statement)
            else:
                self.setbacks.lose_too(name for one in statements[at + 1 :] for name in bound(one))
                return

    def _answered_above(self, statement: Statement, file: str) -> str:
        """The name that this stub would take from the student's own statement, or else the empty string.

        What a test has read was the answer to an earlier question, which may use the same name.
        """
        for name in bound(statement) & self._untested.keys():
            earlier = self._untested[name]
            if is_empty(statement) and not is_empty(earlier) and len(bound(statement)) == 1:
                naming = (given for given in self._given if name in words(given.code))
                if all(_shape(earlier) not in map(_shape, self._parsed(given, 1, file)) for given in naming):
                    return name
        return ""

    def _lacks_a_name(self, statement: Statement) -> bool:
        """As `sns.set()` does after `import seaborn as sns` has failed."""
        reads = set() if isinstance(statement, Unparsed) else read_by(statement)
        return self.error is NameError and not self._unavailable.isdisjoint(reads)

    def _test(self, exercise: str, plan: Plan, names: Names) -> None:
        self._send("testing", exercise)
        self._tested.add(exercise)
        for name in self._reads[exercise]:
            self._untested.pop(name, None)
        announce, self.announce = self.announce, lambda *_: None  # A test may import the student's modules.
        exec(plan.before_each_cell, names)
        places = {name: self._places[name] for name in sorted(self._reads[exercise] & self._places.keys())}
        self.setbacks.needed_by(exercise, self._reads[exercise])
        outcomes: list[Plain] = []
        for statements, room in self._tests[exercise]:
            try:
                outcomes.append(
                    [to_plain(run_test(statements, names, plan.tests_share_names) | {"places": places}, room)]
                )
            except MemoryError:
                raise
            except BaseException as error:
                self.setbacks.needed_by(exercise, [str(error.name)] if type(error) is NameError else [])
                outcomes.append([*self.describe(error), line_of_test(error), ""])
        _close_figures()
        self.announce = announce
        self._send("answered", outcomes, b"", False)


def _tell_added_cells(
    notebook: list[StudentsCell], plan: Plan, texts: list[Text], matched: dict[int, int]
) -> None:
    given_lines = {text.lines for text in texts if text.lines}
    for cell in notebook:
        cell.has_given_text = cell.text.lines in given_lines
    # An empty cell does not count, nor a module's statement, which has no text. A bare stub has none either.
    filled = [
        at for at, cell in enumerate(notebook) if cell.text.lines or (cell.statements and not cell.has_work)
    ]
    not_tests = [index for index, given in enumerate(plan.cells) if not given.exercise]
    for at in added_cells(matched, not_tests, filled):
        notebook[at].is_added = True


def _take_check_calls(notebook: list[StudentsCell], plan: Plan) -> dict[str, StudentsCell]:
    """Removes each `grader.check("q1")`, and returns the last cell that had one for each exercise."""
    exercises = {
        name: given.exercise
        for given in plan.cells
        if given.exercise
        for name in (given.label, given.exercise)
    }
    found = {}
    for cell in notebook:
        for statement in list(cell.statements):
            match statement:
                case ast.Expr(ast.Call(ast.Attribute(_, "check"), [ast.Constant(str(name))])) if (
                    name in exercises
                ):
                    found[exercises[name]] = cell
                    cell.statements.remove(statement)
    # Where tests change the names, a check that a student adds must not move them.
    return {} if plan.tests_share_names else found


def _read_by_tests(tests: Collection[Any]) -> set[str]:
    return {name for statements, _ in tests for name in read_by(ast.parse(statements))}


def _have_values(wanted: set[str], names: Names) -> bool:
    return all(names.get(name, ...) is not ... for name in wanted)


def _shape(statement: Statement) -> str:
    return "" if isinstance(statement, Unparsed) else ast.dump(statement)


def _close_figures() -> None:
    """Jupyter does, after each cell, so the next plot starts on new axes."""
    if close := getattr(sys.modules.get("matplotlib.pyplot"), "close", None):
        close("all")


def _write_to_copies(folder: str) -> None:
    """The course's data is linked to, and read-only. A notebook that saves over it gets a file of its own."""
    usual = builtins.open

    def open_own(file: Any, mode: str = "r", *others: Any, **options: Any) -> Any:
        if isinstance(file, (str, os.PathLike)) and set(mode) & set("wa+"):
            link = Path(os.fsdecode(file)).absolute()
            if link.is_symlink() and link.is_relative_to(folder):
                shared = link.resolve()
                link.unlink()
                if "w" not in mode:
                    shutil.copyfile(shared, link)
        return usual(file, mode, *others, **options)

    vars(builtins)["open"] = vars(io)["open"] = open_own
