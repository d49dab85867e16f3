"""Runs the instructor's solution as a hand-in is run, to settle each test and to learn what it needs."""

import ast
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from grader.course.notebooks.autotests import read_templates, templates_file
from grader.course.notebooks.master import Master, Question, SourceTest, as_python
from grader.course.notebooks.scope import MasterScope
from grader.course.notebooks.steps import (
    AUTOTEST,
    ChildStatement,
    Failed,
    Settled,
    Stale,
    StepOfTest,
    parsed,
    steps_of,
)
from grader.errors import CourseError
from grader.intake.handin import Source
from grader.intake.names import Wanted
from grader.intake.notebook import CodeCell, from_cells
from grader.intake.scan import CELL_MARKER
from grader.model import Model
from grader.sandbox import limits
from grader.sandbox.judge.placed import PlacedTest, PlacedTests
from grader.sandbox.judge.pool import Sandbox
from grader.sandbox.judge.replies import Raised, Stopped
from grader.sandbox.judge.requests import Setup
from grader.sandbox.judge.session import Session
from grader.suite.comparators import Expectations
from grader.suite.workspace import Workspace
from grader.values import Plain, count, printable
from grader.values.cell_tests import ROOM_FOR_A_VALUE

TRIAL_SECONDS, TRIAL_MIB, TRIAL_ROOM = 600, 4096, 1 << 23
TIME_FACTOR, LEAST_SECONDS = 10, 10
"""A student's statement or test may take this many times as long as the whole solution."""
MEMORY_FACTOR = 3
_IS_CHECK = re.compile(r"raise\b|[\w.]*(?:assert|test|check)[\w.]*(?:\(| (?!=))", re.IGNORECASE)


class SettledTest(Model):
    """A test as the trial has divided it between the child and the judge."""

    statements: str
    compare: Expectations
    weight: float
    hidden: bool
    repeats_open: bool
    size: int
    in_child: tuple[str, ...] = ()
    """Its checks that the judge does not make."""


class Fault(Model):
    """A test that the solution fails."""

    place: str
    text: str
    is_stale: bool
    costs_points: bool


class Trial(Model):
    """What the run of the solution has shown."""

    tests: dict[str, list[SettledTest]]
    faults: list[Fault]
    seconds: float
    """What a student's statement or test is allowed."""
    memory_mib: int
    """0 if the usual limit is enough."""
    cell_numbers: list[int] = []  # noqa: RUF012
    """Of a stored one: how the cells were numbered when its faults named them."""


def source_of(masters: Sequence[Master], assignment: str, solved: bool) -> Source:
    """The solved or the untouched notebooks as a hand-in, with the instructor's cell numbers."""
    files: dict[str, bytes] = {}
    for master in masters:
        texts = (
            (cell, cell.solved if solved else cell.handed_out) for cell in master.cells if cell.kind == "code"
        )
        cells = [CodeCell(cell.number, text, cell.label) for cell, text in texts if text is not None]
        with master.reading(0):
            made = from_cells(master.path.name, cells, Wanted(assignment, frozenset()))
        files |= {
            master.path.name: made.code.encode(),
            **{n: code.encode() for n, code in made.written.items()},
        }
    return Source(entry=masters[0].path.name, files=files)


def statements_of(master: Master) -> list[ast.stmt]:
    """Of the solution. A cell may be broken on purpose."""
    statements = []
    for cell in master.cells:
        if cell.kind == "code" and not cell.is_test:
            with master.reading(cell.number), suppress(SyntaxError, ValueError):
                statements += ast.parse(as_python(cell.solved)).body
    return statements


class _Draft:
    """A test before its trial."""

    def __init__(self, master: Master, question: Question, test: SourceTest, scope: MasterScope) -> None:
        self.master, self.question, self.test, self.scope = master, question, test, scope
        has_autotest = AUTOTEST.search(test.code) is not None
        setup, templates = read_templates(templates_file(master.path) if has_autotest else None)
        with master.reading(test.cell):
            own = steps_of(test, question.points, scope, templates, is_doctest=not master.tests_share_names)
            self.steps: list[StepOfTest] = [*([ChildStatement(setup)] if setup else []), *own]
            self.trial = "\n".join(step.trial() for step in self.steps)

    def settle(self, outcome: Plain, source: Source) -> SettledTest:
        """Raises Failed unless the solution has passed."""
        if isinstance(outcome, Stopped):
            raise Failed(f"it was stopped ({outcome.reason})")
        if isinstance(outcome, Raised):
            raise Failed(_described(outcome, source))
        if not isinstance(outcome, dict):
            raise Failed("its values are too large")
        settled, seen = Settled(), iter(outcome["seen"])
        with suppress(StopIteration):
            for step in self.steps:
                step.settle(seen, settled)
        if "failed" in outcome:
            line, text, _ = outcome["failed"]
            code = self.trial.splitlines()[line - 1].strip()
            raise Failed(
                printable(" ".join(text.split()) if code.startswith("_") else f"`{code}` does not hold")
            )
        return self.as_settled(settled, count(outcome["seen"]))

    def as_settled(self, settled: Settled, size: int = 0) -> SettledTest:
        statements = "\n".join(settled.lines) or "pass"
        verdicts = [check.verdict for check in settled.checks]
        compare = Expectations(
            checks=tuple(settled.checks),
            imports={name: full for one in verdicts for name, full in self.scope.imports_in(one).items()},
            advice=self.test.advice,
            praise=self.test.praise,
            credit_out_of=settled.credit_out_of,
        )
        lines = map(str.strip, statements.splitlines())
        return SettledTest(
            statements=statements,
            compare=compare,
            weight=self.test.weight,
            hidden=self.test.hidden,
            repeats_open=self.test.repeats_open,
            size=ROOM_FOR_A_VALUE // 4 + (1 << size.bit_length()) if settled.checks else 0,
            in_child=tuple(filter(_IS_CHECK.match, lines)),
        )


def try_solution(
    masters: Sequence[Master],
    source: Source,
    assignment: str,
    libraries: Sequence[str],
    workspace: Workspace,
    closed: list[Path],
) -> Trial:
    """Runs `source` with the open tests, and again with the hidden ones. It cannot read the `closed` paths."""
    drafts = {name: own for master in masters for name, own in _drafts(master).items()}
    folder = masters[0].path.parent
    workspace = workspace.model_copy(update={"top_level_seconds": TRIAL_SECONDS, "memory_mib": TRIAL_MIB})
    runs: list[dict[_Draft, Plain]] = []
    with Sandbox(closed, lambda _, path: (folder / path).open("rb"), own_code=True) as sandbox:
        for hidden in sorted({False, *(draft.test.hidden for own in drafts.values() for draft in own)}):
            chosen = {name: _drafts_in_run(own, hidden) for name, own in drafts.items()}
            tests = {name: [PlacedTest(one.trial, TRIAL_ROOM) for one in own] for name, own in chosen.items()}
            placed = PlacedTests(workspace.notebooks, tests, dict.fromkeys(tests, TRIAL_SECONDS))
            around = workspace.with_hidden_data() if hidden else workspace
            with sandbox.session(
                source, Setup(assignment, list(tests), libraries, around, placed)
            ) as session:
                runs.append(_outcomes(session, chosen, masters[0]))
                memory = session.memory_used
    # The last run has the most tests, so its needs and its setbacks are the ones that count.
    faults: list[Fault] = []
    settled = {
        name: [_settled(draft, runs, source, session, faults) for draft in own]
        for name, own in drafts.items()
    }
    needed = MEMORY_FACTOR * memory
    return Trial(
        tests=settled,
        faults=faults,
        seconds=_rounded_up(TIME_FACTOR * session.seconds, LEAST_SECONDS),
        memory_mib=_rounded_up(needed / limits.MIB, 256) if needed > limits.MEMORY else 0,
    )


def _rounded_up(amount: float, step: int) -> int:
    """In whole steps, and at least one, so that two trials of one solution mostly agree."""
    return step * max(math.ceil(amount / step), 1)


def _drafts(master: Master) -> dict[str, list[_Draft]]:
    statements = statements_of(master)
    for question in master.questions:
        for test in _tests_in_run(question.tests, hidden=True):
            with master.reading(test.cell):
                statements += parsed(test)
    scope = MasterScope(statements)
    return {
        question.name: [_Draft(master, question, test, scope) for test in question.tests]
        for question in master.questions
        if question.tests
    }


def _tests_in_run(tests: list[SourceTest], hidden: bool) -> list[SourceTest]:
    """The open run has the open tests. The hidden run has all, but for open ones that a hidden one repeats."""
    if not hidden:
        return [test for test in tests if not test.hidden]
    if any(test.repeats_open for test in tests):
        return [test for test in tests if test.hidden]
    return tests


def _drafts_in_run(drafts: list[_Draft], hidden: bool) -> list[_Draft]:
    chosen = _tests_in_run([draft.test for draft in drafts], hidden)
    return [draft for draft in drafts if any(draft.test is test for test in chosen)]


def _outcomes(session: Session, chosen: dict[str, list[_Draft]], first: Master) -> dict[_Draft, Plain]:
    if session.loaded is None:
        raise CourseError(f"{first.path}: the solution crashes or hangs again and again.")
    outcomes: dict[_Draft, Plain] = {}
    for name, own in chosen.items():
        got = session.tested[name]
        outcomes |= dict(zip(own, [got] * len(own) if isinstance(got, Stopped) else got, strict=True))
    return outcomes


def _settled(
    draft: _Draft, runs: list[dict[_Draft, Plain]], source: Source, session: Session, faults: list[Fault]
) -> SettledTest:
    """By the first run in which the solution passes it. If there is none, it checks nothing, and `faults` says why."""
    failure = Failed()
    for place, run in enumerate(runs):
        try:
            if draft in run:
                # An open test that needs what a hidden one has set up can only run among those.
                return draft.settle(run[draft], source).model_copy(update={"hidden": place > 0})
        except Failed as failed:
            failure = failed
    question = draft.question
    if not draft.test.hidden and any(test.repeats_open for test in question.tests):
        return draft.as_settled(Settled())  # The hidden test has its statements, and tells if they fail.
    setbacks = session.loaded.setbacks if session.loaded else []
    absent = [one for one in setbacks if one.fault.kind == "ModuleNotFoundError" or one.kind == "left_out"]
    causes = [one for one in setbacks if question.name in one.exercises] or absent
    before = "".join(f" Before that: {_described(one.fault, source)}" for one in causes[:1])
    fault = Fault(
        place=f"{draft.master.path.name}, cell {draft.test.cell} ({question.label})",
        text=f"{failure}.{'' if isinstance(failure, Stale) else before}",
        is_stale=isinstance(failure, Stale),
        costs_points=question.points > 0 and (draft.test.weight > 0 or question.all_or_nothing),
    )
    faults.append(fault)
    # What it assigns may matter to later cells.
    kept = [step.trial() for step in draft.steps if isinstance(step, ChildStatement)]
    indented = "\n".join(f"    {line}" for line in "\n".join([*kept, "pass"]).splitlines())
    return draft.as_settled(Settled([f"try:\n{indented}\nexcept Exception:\n    pass"]))


def _described(error: Raised, source: Source) -> str:
    above = source.files.get(error.file, b"").decode().split("\n")[: error.line]
    cells = [line.removeprefix(CELL_MARKER) for line in above if line.startswith(CELL_MARKER)]
    what = f"{error.kind}: {error.text}" if error.kind else f"`{error.text}` was not run"
    return what + (f" (in cell {cells[-1]})" if cells else "")
