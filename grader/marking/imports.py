"""The modules that a hand-in imported in vain, and which of them cost it points."""

import re
from collections.abc import Iterable, Mapping

from grader.marking.evidence import Answers
from grader.marking.result import Mark
from grader.sandbox import limits
from grader.sandbox.judge.replies import Loaded, Raised


class MissingImports:
    def __init__(self, loaded: Loaded | None, answers: Mapping[str, Answers]) -> None:
        """`answers` are to the open cases only, since a module's name could spell out a hidden one."""
        self._exercises: dict[str, set[str]] = {}
        if loaded:
            for fault in loaded.faults:
                self._add(fault, ())
            for setback in loaded.setbacks:
                self._add(setback.fault, setback.exercises)
        for exercise, own in answers.items():
            for outcome in own.values():
                self._add(outcome, [exercise])

    def _add(self, outcome: object, exercises: Iterable[str]) -> None:
        if not isinstance(outcome, Raised) or outcome.kind != "ModuleNotFoundError":
            return
        if named := re.fullmatch(r"No module named '(\w+)'", outcome.text, re.ASCII):
            self._exercises.setdefault(named[1], set()).update(exercises)

    def all(self) -> tuple[str, ...]:
        return tuple(sorted(self._exercises)[: limits.NOTES])

    def costly(self, marks: Mapping[str, Mark]) -> tuple[str, ...]:
        """Those that an exercise with lost points needs."""
        lost = {name for name, mark in marks.items() if mark.status != "passed"}
        return tuple(
            sorted(name for name, needing in self._exercises.items() if needing & lost)[: limits.NOTES]
        )
