"""Runs versions of a student's code on open cases, and asks the judge which results are right."""

import ast
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from grader.edits import Edit, applied
from grader.sandbox import limits
from grader.sandbox.child.search.counting import Counter, Line, RanOut, Stalled
from grader.sandbox.child.search.functions import Function
from grader.values import Plain, Probe, encode, to_plain
from grader.values.cell_tests import run_test

STEPS_OF_A_CALL = 30
"""What it costs to start a run and to send its result, in steps."""
STEPS_OF_A_STALL = 100_000
LEAST_STEP_SECONDS, SLOWDOWN = 0.02, 20
"""One step of edited code may take so long, or so many times as long as the whole run took without the edit."""
UNKNOWN_STEP_SECONDS = 0.05
"""For one step on a case that the unedited code has given no result for."""
NO_RESULT = encode([None])
"""The `mark` of a run that returned None."""

Ask = Callable[[list[int], list[Plain]], list[bool]]
"""From cases and an outcome for each, to which of those are right."""


class OpenCase(NamedTuple):
    arguments: list[Plain]
    keywords: dict[str, Plain]
    room: int
    probe: Probe
    is_placed: bool = False
    """Whether the probe is a notebook's test."""

    def run(self, module: ModuleType) -> Any:
        if self.is_placed:
            return run_test(str(self.probe.statements), vars(module), shares_names=False)
        return self.probe.run(module, self.arguments, self.keywords)


class CaseRun(NamedTuple):
    """How one version did on one case."""

    is_right: bool
    has_result: bool
    has_run_out: bool
    mark: object
    """Equal for equal outcomes."""
    steps: int


@dataclass(eq=False)
class Version:
    """The student's code after some edits."""

    changed: dict[Function, tuple[ast.FunctionDef, CodeType]] = field(default_factory=dict)
    edits: tuple[tuple[Function, Edit], ...] = ()
    trials: dict[int, CaseRun] = field(default_factory=dict)

    def tree(self, function: Function) -> ast.FunctionDef:
        return self.changed[function][0] if function in self.changed else function.tree

    def edited(self, function: Function, edit: Edit) -> "Version | None":
        tree = applied(self.tree(function), edit)
        code = function.compiled(tree)
        return (
            Version({**self.changed, function: (tree, code)}, (*self.edits, (function, edit)))
            if code
            else None
        )


class Bench:
    """One exercise's open cases. It knows no expected result."""

    def __init__(self, module: ModuleType, calls: Sequence[OpenCase], counter: Counter, ask: Ask) -> None:
        self._module, self._calls, self._counter, self._ask = module, calls, counter, ask
        self._installed: Version = Version()
        self._verdicts: dict[tuple[int, bytes], bool] = {}
        self._step_seconds: dict[int, float] = {}
        """For the cases on which the unedited code gives a result."""
        self.spent = 0
        """Steps so far."""
        self.error: BaseException | None = None
        """Of the latest run."""

    def install(self, version: Version) -> None:
        if version is not self._installed:
            for function in self._installed.changed:
                function.install(function.code)
            for function, (_, code) in version.changed.items():
                function.install(code)
            self._installed = version

    def attempt(
        self,
        pairs: Iterable[tuple[Version, int]],
        most: Callable[[int], int],
        seconds: float,
        seen: dict[Line, int] | None = None,
    ) -> None:
        """Runs each version on its case, for `most(case)` steps, and keeps the trial in the version.

        The judge hears of each distinct outcome once, and of many at a time.
        """
        ran: list[tuple[Version, int, bytes, CaseRun]] = []
        new: dict[tuple[int, bytes], Plain] = {}
        for version, case in pairs:
            self.install(version)
            if version.edits:
                step_seconds = self._step_seconds.get(case, UNKNOWN_STEP_SECONDS)
                outcome, trial = self._run(self._calls[case], most(case), seconds, step_seconds, seen)
            else:
                start = time.process_time()
                outcome, trial = self._run(self._calls[case], most(case), seconds, UNKNOWN_STEP_SECONDS, seen)
                if trial.has_result:
                    took = time.process_time() - start
                    self._step_seconds[case] = max(LEAST_STEP_SECONDS, SLOWDOWN * took)
            if outcome is None:
                version.trials[case] = trial
                continue
            encoded = encode(outcome)
            ran.append((version, case, encoded, trial))
            if (case, encoded) not in self._verdicts:
                new[case, encoded] = outcome
        self._judge(new)
        for version, case, encoded, trial in ran:
            version.trials[case] = trial._replace(is_right=self._verdicts[case, encoded], mark=encoded)

    def _run(
        self, call: OpenCase, most: int, seconds: float, step_seconds: float, seen: dict[Line, int] | None
    ) -> tuple[Plain, CaseRun]:
        """The outcome is None where it cannot be right."""
        probe, counter = call.probe, self._counter
        outcome: Plain = None
        error: BaseException | None = None
        try:
            result = counter.run(lambda: call.run(self._module), most, seconds, step_seconds, seen)
            outcome = [to_plain(result, call.room)]
        except BaseException as raised:
            error = raised.with_traceback(None)
            if kind := probe.counts_as(raised):
                outcome = [kind, "", "", 0, "", 0, kind]
        self.error = error
        self.spent += counter.cost + STEPS_OF_A_CALL + STEPS_OF_A_STALL * isinstance(error, Stalled)
        has_run_out = isinstance(error, (RanOut, MemoryError))
        return outcome, CaseRun(False, error is None, has_run_out, type(error), counter.steps)

    def _judge(self, outcomes: dict[tuple[int, bytes], Plain]) -> None:
        batches: list[list[tuple[int, bytes]]] = []
        size = limits.ASKED_BYTES
        for key in outcomes:
            size += len(key[1]) + 8
            if size > limits.ASKED_BYTES:
                batches.append([])
                size = len(key[1]) + 8
            batches[-1].append(key)
        for batch in batches:
            verdicts = self._ask([case for case, _ in batch], [outcomes[key] for key in batch])
            self._verdicts.update(zip(batch, verdicts, strict=True))
