"""The search for one to three edits that make a function pass. It is bounded by counts of tries and steps."""

import ast
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from types import CodeType

from grader.edits import Crash, Edit
from grader.edits.edit import SURE
from grader.sandbox import limits
from grader.sandbox.child.search.counting import Line
from grader.sandbox.child.search.functions import Function
from grader.sandbox.child.search.trials import NO_RESULT, Bench, Version

TRIES = 1500
STEPS, STEPS_WITH_ARRAYS = 800_000, 400_000
"""For the whole search. A line that works on arrays takes longer."""
BEAMS = (5, 3)
"""How many of the best versions get a second edit, and a third."""
FIRST_BATCH, LARGEST_BATCH = 12, 96
LEAST_STEPS, LEAST_STEPS_WITH_ARRAYS = 1000, 5000
"""For one run. Code with arrays often iterates until it converges."""
CHEAP_STEPS = 200
"""Cases whose runs differ by less are equally cheap. The cheapest are tried first."""
GROWTH = 5
"""An edit may make a run this many times as long."""
SECONDS = 0.5
"""Of CPU time for one run, which matters only where a single step does not end."""

_BLOCKS = (ast.If, ast.For, ast.While, ast.Try, ast.With, ast.FunctionDef)
_MAY_REACH_A_LINE = ("indentation", "statement-order", "name", "condition", "missing-return")


class Search:
    """`panel` is a few cases on which `start` has been tried. All edits are judged on those first."""

    def __init__(
        self,
        bench: Bench,
        start: Version,
        panel: Sequence[int],
        cases: Sequence[int],
        editable: Callable[[CodeType], Function | None],
        has_arrays: bool,
    ) -> None:
        self._bench, self._start, self._cases, self._editable = bench, start, cases, editable
        self._panel = sorted(panel, key=lambda case: start.trials[case].steps // CHEAP_STEPS)
        self._has_arrays = has_arrays
        self._least = LEAST_STEPS_WITH_ARRAYS if has_arrays else LEAST_STEPS
        self._tries, self._last_step = 0, bench.spent + (STEPS_WITH_ARRAYS if has_arrays else STEPS)
        self._tried: set[tuple[CodeType, ...]] = set()

    def repairs(self, most_edits: int) -> list[Version]:
        """The first few versions that are right on the open cases, from those with the fewest edits."""
        parents = [self._start]
        for width in (*BEAMS[: most_edits - 1], 0):
            children: dict[Version, list[Version]] = {}
            for parent, batch in self._batches(parents):
                if found := self._right_ones(parent, batch):
                    return found
                children.setdefault(parent, []).extend(batch)
            parents = self._most_promising(children, width) if width else []
        return []

    def _is_spent(self) -> bool:
        return self._tries >= TRIES or self._bench.spent >= self._last_step

    def _failing(self, version: Version) -> list[int]:
        return [case for case in self._panel if case in version.trials and not version.trials[case].is_right]

    def _steps_for(self, case: int) -> int:
        own = self._start.trials.get(case)
        if own and own.has_result:
            return max(self._least, GROWTH * own.steps)
        # After an exception, nobody knows how long the rest takes.
        return self._least if own and own.has_run_out else GROWTH * max(self._least, own.steps if own else 0)

    def _attempt(self, versions: Sequence[Version], cases: Sequence[int]) -> None:
        pairs = (
            (one, case)
            for one in versions
            for case in cases
            if case not in one.trials and not self._is_out_of_steps()
        )
        self._bench.attempt(pairs, self._steps_for, SECONDS)

    def _is_out_of_steps(self) -> bool:
        return self._bench.spent >= self._last_step

    def _batches(self, parents: Sequence[Version]) -> Iterator[tuple[Version, list[Version]]]:
        """The parents take turns, with batches that grow, so that the likeliest edits of each come first."""
        waiting, size = {parent: self._children(parent) for parent in parents}, FIRST_BATCH
        while waiting:
            for parent, children in list(waiting.items()):
                if self._is_spent():
                    return
                if batch := list(islice(children, size)):
                    yield parent, batch
                else:
                    del waiting[parent]
            size = min(2 * size, LARGEST_BATCH)

    def _children(self, parent: Version) -> Iterator[Version]:
        for function, edit in self._edits(parent):
            self._tries += 1
            if child := parent.edited(function, edit):
                key = tuple(code for _, code in child.changed.values())
                if key not in self._tried:
                    self._tried.add(key)
                    yield child

    def _edits(self, version: Version) -> list[tuple[Function, Edit]]:
        """Only in what runs on the cases that it fails."""
        seen: dict[Line, int] = {}
        first, *others = self._failing(version)[:3]
        self._bench.attempt([(version, first)], self._steps_for, SECONDS, seen)
        crashed, crash = self._crash(seen, version.trials[first].mark == NO_RESULT)
        self._bench.attempt([(version, case) for case in others], self._steps_for, SECONDS, seen)
        edits = []
        for function in dict.fromkeys(filter(None, (self._editable(code) for code, _ in seen))):
            tree = version.tree(function)
            ran = {line for code, line in seen if code.co_filename == function.code.co_filename}
            idle = _idle_lines(tree, ran)
            edits += [
                (function, edit)
                for edit in function.edits(tree, self._has_arrays, crash if function is crashed else None)
                if edit.line not in idle or edit.slip in _MAY_REACH_A_LINE or edit.rank <= SURE
            ]
        return sorted(edits, key=lambda pair: pair[1].rank)

    def _crash(self, seen: dict[Line, int], gave_none: bool) -> tuple[Function | None, Crash | None]:
        """Of the latest run, which ran these lines."""
        error = self._bench.error
        if not isinstance(error, Exception) and not gave_none:
            return None, None
        for code, line in sorted(seen, key=seen.__getitem__, reverse=True):
            if function := self._editable(code):
                if isinstance(error, AttributeError) and error.name:
                    return function, Crash(line, error.name, dir(error.obj))
                return function, Crash(line)
        return None, None

    def _right_ones(self, parent: Version, batch: list[Version]) -> list[Version]:
        """Most edits fall at the first case that their parent fails, and cost one run."""
        failing = self._failing(parent)
        others = [case for case in self._panel if case not in failing]
        for cases in (failing[:1], failing[1:3], [*failing[3:], *others]):
            self._attempt(batch, cases)
            batch = [
                one
                for one in batch
                if all(case in one.trials and one.trials[case].is_right for case in cases)
            ]
        found = (one for one in batch if self._passes_all(one))
        return list(islice(found, limits.REPAIRS))

    def _passes_all(self, version: Version) -> bool:
        """A case that refutes it joins the panel. When the steps are used up, the rest is left to the judge."""
        self._attempt([version], self._panel)
        start, size = 0, 8
        while not self._failing(version) and start < len(self._cases) and not self._is_out_of_steps():
            cases = [case for case in self._cases[start : start + size] if case not in version.trials]
            longest = GROWTH * max(self._least, *(trial.steps for trial in version.trials.values()))
            pairs = ((version, case) for case in cases if not self._is_out_of_steps())
            self._bench.attempt(pairs, lambda _: 10 * longest, SECONDS)  # noqa: B023
            self._panel += [
                case for case in cases if case in version.trials and not version.trials[case].is_right
            ][:1]
            start, size = start + size, 4 * size
        return not self._failing(version)

    def _most_promising(self, children: dict[Version, list[Version]], width: int) -> list[Version]:
        """Those that get furthest, of which no two behave alike."""
        if self._is_spent():
            return []
        hopeful = []
        for parent, own in children.items():
            failing = self._failing(parent)
            telling = list(dict.fromkeys([failing[0], failing[len(failing) // 2], failing[-1]]))
            self._attempt(own, telling)
            hopeful += [one for one in own if any(_improves(one, parent, case) for case in failing)]
        self._attempt([self._start, *children, *hopeful], self._panel)
        hopeful = [
            one for one in hopeful if all(case in one.trials for case in self._panel) and self._failing(one)
        ]
        distinct: dict[object, Version] = {}
        for one in sorted(hopeful, key=self._merit, reverse=True):
            distinct.setdefault(tuple(one.trials[case].mark for case in self._panel), one)
        # These may have changed nothing yet, since another slip keeps their line from mattering.
        sure = [one for own in children.values() for one in own if one.edits[-1][1].rank <= SURE][:2]
        self._attempt(sure, self._panel)
        best = dict.fromkeys([*list(distinct.values())[:width], *sure])
        return [one for one in best if self._failing(one)]

    def _merit(self, version: Version) -> tuple[bool, int, int]:
        trials = [version.trials[case] for case in self._panel]
        varies = len({trial.mark for trial in trials}) > 1
        before = [self._start.trials[case].is_right for case in self._panel]
        broken = sum(was and not trial.is_right for was, trial in zip(before, trials, strict=True))
        right = sum(trial.is_right for trial in trials)
        return varies, right - broken, sum(trial.has_result for trial in trials)


def _improves(version: Version, parent: Version, case: int) -> bool:
    """It is right where its parent was not, or it has got past the parent's exception."""
    if (trial := version.trials.get(case)) is None:
        return False
    before = parent.trials[case]
    if before.has_result or trial.has_run_out:
        return trial.is_right
    return trial.has_result or (trial.mark != before.mark and version.edits[-1][1].slip == "name")


def _idle_lines(tree: ast.FunctionDef, ran: set[int]) -> set[int]:
    spans = (
        range(node.lineno, (node.end_lineno or node.lineno) + 1)
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt) and not isinstance(node, _BLOCKS)
    )
    return {line for span in spans if ran.isdisjoint(span) for line in span}
