"""Answers the judge's question about one wrong exercise: is it a loop, an earlier call, or a slip in a line?"""

import warnings
from collections.abc import Callable, Collection, Sequence
from types import CodeType, ModuleType

from grader.edits import hunks
from grader.sandbox import limits
from grader.sandbox.child.search.counting import Counter, Line
from grader.sandbox.child.search.functions import Function, Functions
from grader.sandbox.child.search.mending import SECONDS, Search
from grader.sandbox.child.search.trials import Ask, Bench, OpenCase, Version
from grader.sandbox.orders import Examination
from grader.values import Plain, decode_shared

OWN_STEPS, OWN_SECONDS = 150_000, 1.0
"""For one run of the code as it was handed in."""
PANEL = 6
"""How many failing cases, and how many passing ones, every promising edit is tried on."""


class Examiner:
    """One for each child. A repair stays in place for the later exercises, which may call what it mended."""

    def __init__(
        self, module: ModuleType, folder: str, exercises: Collection[str], ask: Ask, reset: Callable[[], None]
    ) -> None:
        self._module, self._folder, self._exercises = module, folder, exercises
        self._ask, self._reset = ask, reset
        self._counter, self._functions = Counter(folder), Functions()
        self._mended = Version()
        self._unmended: set[str] = set()

    def examine(self, order: Examination) -> list[Plain]:
        """The fields of the judge's `Findings`."""
        self._reset()
        self._counter.has_drawn_a_seed = False
        calls = [OpenCase._make([*call, order.is_placed]) for call in decode_shared(order.calls)]
        bench = Bench(self._module, calls, self._counter, self._ask)
        suspects = [case for case in order.by_size if case in order.failed]
        own, seen = Version(), dict[Line, int]()
        try:
            with self._counter.timing(), warnings.catch_warnings(action="ignore"):
                loop = self._first_failure(bench, own, suspects if order.was_stopped else suspects[:1], seen)
                if all(trial.is_right for trial in own.trials.values()):
                    return [None, not order.was_stopped and self._depends_on_earlier(bench, suspects[0]), []]
                repairs = self._repairs(bench, order, own, seen) if order.most_edits else []
                return [loop, False, [self._described(version) for version in repairs]]
        finally:
            bench.install(Version())

    def _first_failure(
        self, bench: Bench, own: Version, cases: Sequence[int], seen: dict[Line, int]
    ) -> Plain:
        """Runs the code as it is until it fails. Gives the file and the line of a loop that did not end."""
        for case in cases:
            lines: dict[Line, int] = {}
            bench.attempt([(own, case)], lambda _: OWN_STEPS, OWN_SECONDS, lines)
            seen |= lines
            trial = own.trials[case]
            if trial.has_run_out:
                return self._loop([line for line, step in lines.items() if 2 * step >= trial.steps])
            if bench.spent > OWN_STEPS:
                break
        return None

    def _loop(self, lately: Sequence[Line]) -> Plain:
        """In the outermost function that was still taking steps."""
        for code in reversed(self._counter.stack):
            lines = [line for other, line in lately if other is code]
            if lines and (line := self._functions.loop_around(code.co_filename, lines)):
                return [self._relative(code), line]
        return None

    def _depends_on_earlier(self, bench: Bench, case: int) -> bool:
        """The case was right as the first call. Is it wrong again after those that came before it?"""
        again = Version()
        earlier = ((again, other) for other in range(case) if bench.spent < OWN_STEPS)
        bench.attempt(earlier, lambda _: OWN_STEPS, OWN_SECONDS)
        self._reset()
        bench.attempt([(again, case)], lambda _: OWN_STEPS, OWN_SECONDS)
        return not again.trials[case].is_right and not self._counter.has_drawn_a_seed

    def _repairs(
        self, bench: Bench, order: Examination, own: Version, seen: dict[Line, int]
    ) -> list[Version]:
        """`own` is the code as it was handed in, and `seen` has the lines that it ran."""
        name, panel = order.exercise, _panel(order, own)
        ran = {self._functions.of(code) for code, _ in seen}
        self._unmended.add(name)
        if any(function and function.name != name and function.name in self._unmended for function in ran):
            return []  # It calls a function that stays wrong, whatever is edited here.
        start = own
        if not ran.isdisjoint(self._mended.changed):
            start = Version(self._mended.changed)
        most = max(OWN_STEPS // 5, *(2 * t.steps for t in own.trials.values() if not t.has_run_out), 0)
        end = bench.spent + OWN_STEPS
        untried = ((start, case) for case in panel if case not in start.trials and bench.spent < end)
        bench.attempt(untried, lambda _: most, SECONDS)
        panel = [case for case in panel if case in start.trials]
        if all(start.trials[case].is_right for case in panel):
            self._unmended.remove(name)
            return [Version(start.changed, tuple(pair for pair in self._mended.edits if pair[0] in ran))]

        is_own_function = any(function and function.name == name for function in ran)

        def editable(code: CodeType) -> Function | None:
            """Another exercise's function has its own cases, and its own search."""
            function = self._functions.of(code)
            is_other = function and function.name != name and function.name in self._exercises
            return None if is_other and is_own_function else function

        repairs = Search(bench, start, panel, order.by_size, editable, order.has_arrays).repairs(
            order.most_edits
        )
        if repairs:
            self._unmended.remove(name)
            self._mended = Version(
                self._mended.changed | repairs[0].changed, self._mended.edits + repairs[0].edits
            )
        return repairs

    def _described(self, version: Version) -> Plain:
        slips = [
            [self._relative(function.code), edit.line, edit.slip, edit.subject]
            for function, edit in version.edits[: limits.EDITS]
        ]
        changes = [
            [self._relative(function.code), *hunk]
            for function, (tree, _) in version.changed.items()
            for hunk in hunks(function.lines, function.tree, tree)
        ]
        return [slips, changes]

    def _relative(self, code: CodeType) -> str:
        return code.co_filename.removeprefix(self._folder).replace("\\", "/")


def _panel(order: Examination, own: Version) -> list[int]:
    """A few cases that fail, and then a few that pass."""
    suspects = [case for case in order.by_size if case in order.failed]
    wrong = [case for case, trial in own.trials.items() if not trial.is_right]
    passed = [case for case in order.by_size if case not in order.failed]
    passed += [case for case in own.trials if case not in wrong]
    untried = [case for case in suspects if case not in own.trials]
    failing = wrong + _spread(untried) if order.was_stopped else _spread(suspects)
    return [*failing, *_spread(passed)]


def _spread(cases: Sequence[int]) -> list[int]:
    """The smallest, and others from among the smaller, which are cheap to run."""
    cheap = cases[: max(PANEL, len(cases) * 2 // 3)]
    return list(cheap[:: max(1, len(cheap) // PANEL)][:PANEL])
