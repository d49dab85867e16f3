"""A probe: a few lines that use a student's work and return what they saw.

It holds no answer, so it runs in the child. The same probe, run on the reference, gives the expected value.
"""

import ast
import inspect
import re
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from grader.values.code import Code, fresh
from grader.values.kinds import Plain
from grader.values.numbers import as_array
from grader.values.plain import to_plain

PROBE_FILE = "<probe>"
MOST_IN_A_DRAW = 1000
"""The most numbers in one result of a probe that is repeated."""


@dataclass(frozen=True, eq=False)
class Probe:
    """Exactly one of `call`, `function` and `statements` says what is run.

    An exercise's `probe=` takes a plain function. Make one of these only from text:

        Probe.from_source("def twice(work, x): return work.step(work.step(x))")
    """

    call: str | None = None
    """The name of a function of the work, to be called with the case's arguments."""
    function: Code | None = None
    """Called with the work and the case's arguments."""
    statements: str | None = None
    """Run at the top level of the work, where later probes see their names. The last gives the value."""
    raises: tuple[str, ...] = ()
    """The names of exceptions that are the right outcome of some cases. It does not say of which."""
    repeats: int = 1
    """With more than one, it is run so many times and sees the list of the results."""

    @classmethod
    def from_source(cls, source: str) -> Self:
        """From text whose last statement defines the probe: a function of the work and the arguments."""
        source = inspect.cleandoc(f"\n{source}")
        match ast.parse(source).body:
            case [*_, ast.FunctionDef(name=name)]:
                return cls(function=Code(source, name))
        raise ValueError("the source of a probe must end with a def")

    @classmethod
    def from_statements(cls, statements: str) -> Self:
        """From text that runs among the student's own top-level names."""
        statements = inspect.cleandoc(f"\n{statements}")
        ast.parse(statements)
        return cls(statements=statements)

    @property
    def source(self) -> str | None:
        return self.function.source if self.function else self.statements

    @property
    def attributes(self) -> list[str]:
        """What its source writes after a dot, which includes all that it takes from the work."""
        return re.findall(r"\.(\w+)", self.source or "")

    def run(self, work: Any, arguments: list[Plain], keywords: dict[str, Plain]) -> Any:
        """`work` is the student's module, or what stands for it."""
        use = self.on(work)
        if self.repeats == 1:
            return use(*fresh(arguments), **fresh(keywords))
        # Each result is copied at once, since a function may hand back one array again and again.
        seen = [
            to_plain(use(*fresh(arguments), **fresh(keywords)), MOST_IN_A_DRAW) for _ in range(self.repeats)
        ]
        return seen if (stacked := as_array(seen)) is None else stacked

    def on(self, work: Any) -> Callable[..., Any]:
        """One run, as a function of a case's live arguments."""
        if self.statements is not None:
            return partial(_run_statements, self.statements, vars(work))
        if self.function is not None:
            return partial(self.function.load(PROBE_FILE), work)
        called: Callable[..., Any] = getattr(work, str(self.call))
        return called

    def counts_as(self, error: BaseException) -> str:
        """Which of `raises` the error is, the most specific first, or the empty string."""
        return next((kind.__name__ for kind in type(error).__mro__ if kind.__name__ in self.raises), "")


def step_of(error: BaseException) -> int:
    """The line of the probe's source that was running, or 0."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == PROBE_FILE]
    return lines[-1] or 0 if lines else 0


def _run_statements(source: str, names: dict[str, Any]) -> Any:
    tree = ast.parse(source)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, PROBE_FILE, "exec", dont_inherit=True), names)
    if not isinstance(last, ast.Expr):
        return None
    return eval(compile(ast.Expression(last.value), PROBE_FILE, "eval", dont_inherit=True), names)
