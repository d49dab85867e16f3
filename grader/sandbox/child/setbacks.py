"""What went wrong in top-level code: each cause once, with what followed from it and whom it may cost."""

import ast
import builtins
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Literal

from grader.sandbox import limits
from grader.sandbox.child.usage import STAR, Dependencies, bound_by, read_by

Fault = tuple[str, str, str, int, str]
"""An exception's type and text, and the student's own file, line and function."""

Kind = Literal["failed", "stopped", "left_out", "passed_over", "locked", "told_elsewhere"]
"""`told_elsewhere` is what an exercise's own feedback says: that it is broken, or not written yet."""

MOST_EXERCISES = 100


@dataclass(eq=False)
class Cause:
    kind: Kind
    fault: Fault
    followers: int = 0
    names: set[str] = field(default_factory=set)
    """What it and its followers would have bound."""


class Setbacks:
    def __init__(self) -> None:
        self.dropped = 0
        """Statements that were not tried, for lack of time."""
        self._causes: dict[object, Cause] = {}
        self._lost: dict[str, Cause] = {}
        self._ran: list[ast.stmt] = []
        self._latest: Cause | None = None

    def succeeded(self, statement: ast.stmt) -> None:
        self._ran.append(statement)
        if self._lost:
            for name in (bound_by(statement) - {STAR}) & self._lost.keys():
                self._lost.pop(name).names.discard(name)

    def add(self, kind: Kind, fault: Fault, names: Collection[str] = ()) -> None:
        """A cause of its own, unless the same error has come before."""
        _, text, _, _, function = fault
        is_repeatable = kind == "failed" and not function and text not in ("", "invalid syntax")
        key = fault[:2] if is_repeatable else (kind, fault)
        if key in self._causes:
            self._causes[key].followers += is_repeatable
        self._blame(self._causes.setdefault(key, Cause(kind, fault)), names)

    def failed(self, statement: ast.stmt, fault: Fault, kind: Kind, missed: str | None) -> None:
        """`missed` is the name whose absence made it fail, if that is known."""
        suspects = [missed, STAR] if missed else sorted(read_by(statement))
        is_own = kind == "told_elsewhere" or isinstance(statement, (ast.Import, ast.ImportFrom))
        if not is_own and (cause := next(filter(None, map(self._lost.get, suspects)), None)):
            cause.followers += 1
            self._blame(cause, bound_by(statement))
        else:
            self.add(kind, fault, bound_by(statement))

    def lose_too(self, names: Iterable[str]) -> None:
        """The latest cause has also kept these from being bound, as an error that ends its cell does."""
        if self._latest:
            self._blame(self._latest, set(names))

    def needed_by(self, exercise: str, names: Iterable[str]) -> None:
        """A notebook's test, or a definition, reads these now. What is lost costs it, even if bound later."""
        for name in self._lost.keys() & names:
            self._lost[name].names.add(exercise)

    def _blame(self, cause: Cause, names: Collection[str]) -> None:
        self._latest = cause
        for name in names:
            # A name that was lost already stays with its first cause, but each star may have lost others.
            (cause if name == STAR else self._lost.get(name, cause)).names.add(name)
            self._lost.setdefault(name, cause)

    def report(self, exercises: Collection[str]) -> tuple[list[tuple[Kind, Fault, int, list[str]]], int]:
        """The causes with their followers and the exercises that need what they lost, and how many more.

        Those that an exercise needs come first.
        """
        causes = [cause for cause in self._causes.values() if cause.kind != "told_elsewhere"]
        if not causes:
            return [], self.dropped
        usage = Dependencies(self._ran)
        needs = {exercise: usage.needed_by([exercise]) for exercise in exercises}
        for needed in needs.values():
            if any(
                not (usage.is_bound(name) or name in self._lost or hasattr(builtins, name)) for name in needed
            ):
                needed.add(STAR)
        rows = [
            (one.kind, one.fault, one.followers, [name for name in needs if needs[name] & one.names])
            for one in causes
        ]
        rows.sort(key=lambda row: (not row[3], row[0] != "passed_over"))
        listed = [
            (kind, fault, count, names[:MOST_EXERCISES]) for kind, fault, count, names in rows[: limits.NOTES]
        ]
        return listed, self.dropped + sum(1 + row[2] for row in rows[limits.NOTES :])
