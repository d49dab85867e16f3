"""Tests the cases: each small edit to the reference that changes its results must fail one of them."""

import ast
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from types import CodeType
from typing import Any, NamedTuple

from grader.course.declarations import Assignment, Exercise
from grader.course.reach import used_by
from grader.course.replica import Definition, definition_of
from grader.course.trials import MOST_STEPS, Trials
from grader.edits import Edit, applied, edits_of, hunks
from grader.suite import Case

MOST_MUTANTS = 40
STEPS_OF_HUNT = 100_000
RUNS_OF_A_DRAW = 5
STEPS_OF_ANY_RUN = 50
"""For copying the arguments and comparing the result."""
PLAIN_CASES = 3
"""A mutant that passes this many drawn cases is elusive."""

ENDLESS = {"r_", "c_", "s_", "index_exp", "mgrid", "ogrid"}

SUBTLE_SLIPS = {
    "argument",
    "axis",
    "bound",
    "comparison",
    "condition",
    "constant",
    "ddof",
    "extra-statement",
    "function",
    "indentation",
    "index",
    "operator",
    "term",
}
"""The other kinds either change nothing, or fail on any case. And a wrong variable may be a huge size."""
CONVERSIONS = {"int", "float", "list", "tuple", "array", "asarray"}


class Mutant:
    def __init__(self, definition: Definition, method: int | None, edit: Edit) -> None:
        """`method` is the edited function's place in a class."""
        self.definition, self.edit, self._method = definition, edit, method

    @cached_property
    def code(self) -> CodeType | None:
        """None if the edit does not compile."""
        start = () if self._method is None else (("body", self._method),)
        tree = applied(self.definition.tree, self.edit._replace(path=(*start, *self.edit.path)))
        try:
            return self.definition.compiled(tree)
        except (SyntaxError, ValueError):
            return None

    def is_bounded(self) -> bool:
        """Without its brackets `np.r_` is an endless sequence, which NumPy reads until the memory is full."""
        if ENDLESS.isdisjoint(self.definition.names):
            return True
        return not re.search(rf"\b({'|'.join(ENDLESS)})\b(?!\[)", "\n".join(self.diff()))

    def diff(self) -> list[str]:
        """The lines that go, each after a minus, and those that come, after a plus."""
        tree, lines = self.definition.tree, self.definition.lines
        function: Any = tree if self._method is None else tree.body[self._method]
        margin = function.col_offset + 4
        return [
            f"{sign} {line[margin:]}"
            for start, end, new in hunks(lines, function, applied(function, self.edit))
            for sign, part in (("-", lines[start:end]), ("+", new))
            for line in part
        ]


def own_definitions(assignment: Assignment, exercise: Exercise) -> list[Definition]:
    """What a student writes for this exercise: the reference, and those of its helpers that are no exercise."""
    others = [
        *assignment.supplied,
        *(one.reference for one in assignment.exercises if isinstance(one, Exercise)),
    ]
    helpers = [one for one in used_by(exercise.reference, others) if not any(one is o for o in others)]
    return list(filter(None, map(definition_of, [exercise.reference, *helpers])))


def mutants_of(assignment: Assignment, exercise: Exercise) -> list[Mutant]:
    """The likeliest slips, always in the same order."""
    mutants = [
        Mutant(definition, method, edit)
        for definition in own_definitions(assignment, exercise)
        for method, function in _functions(definition)
        for edit in edits_of(
            function, arrays=not {"np", "numpy", "axis", "shape"}.isdisjoint(definition.names)
        )
        if edit.slip in SUBTLE_SLIPS and not _is_rewording(function, edit) and not _makes_set(edit)
    ]
    ranked = sorted(mutants, key=lambda mutant: mutant.edit.rank)
    return list(itertools.islice(filter(Mutant.is_bounded, ranked), MOST_MUTANTS))


def _is_rewording(function: ast.FunctionDef, edit: Edit) -> bool:
    """Whether it says the same in other words wherever it does not fail at once, as `axis=0` does for a vector."""
    old: Any = function
    for field, index in edit.path:
        old = getattr(old, field) if index is None else getattr(old, field)[index]
    if (
        isinstance(old, ast.Call)
        and isinstance(edit.new, ast.Call)
        and len(edit.new.keywords) > len(old.keywords)
    ):
        return edit.slip == "axis" or ast.unparse(edit.new.keywords[-1]) == "ddof=0"
    if edit.slip in ("index", "axis") and isinstance(edit.new, ast.AST):
        return ast.unparse(edit.new).endswith(("-1", "-1)"))
    return edit.slip == "function" and edit.subject in CONVERSIONS


def _makes_set(edit: Edit) -> bool:
    """The order of a set of strings differs from run to run, and so might the suite."""
    return isinstance(edit.new, ast.Call) and getattr(edit.new.func, "id", "") == "set"


def _functions(definition: Definition) -> Iterator[tuple[int | None, ast.FunctionDef]]:
    if isinstance(definition.tree, ast.FunctionDef):
        yield None, definition.tree
    else:
        members = enumerate(definition.tree.body)
        yield from ((place, member) for place, member in members if isinstance(member, ast.FunctionDef))


class Catch(NamedTuple):
    """How a hunt went. Mutants are given by their places in `mutants_of`."""

    tried: int = 0
    cases: Sequence[Case] = ()
    """The candidates that it took."""
    elusive: Sequence[int] = ()
    """Those that are caught, but not at once."""
    surviving: Sequence[int] = ()


def hunt(
    trials: Trials,
    mutants: Mapping[int, Mutant],
    cases: Sequence[Case],
    candidates: Iterable[Case],
    margin: float,
) -> Catch:
    """Tries the mutants on `cases`, and then on `candidates` until none is left or the steps are spent.

    A case catches a mutant only at `margin` times the tolerance, so that rounding decides nothing.
    """
    alive = {place: trials.solution({one.definition: one.code}) for place, one in mutants.items() if one.code}
    tried, elusive, taken, spent = len(alive), [], [], 0
    for number, case in enumerate(itertools.chain(cases, candidates) if alive else ()):
        steps, is_candidate = trials.steps(case), number >= len(cases)
        runs = RUNS_OF_A_DRAW * is_candidate
        if steps <= MOST_STEPS:
            runs += len(alive)
            failing = [place for place, solution in alive.items() if _fails(trials, solution, case, margin)]
            alive = {place: solution for place, solution in alive.items() if place not in failing}
            if number >= PLAIN_CASES:
                elusive += failing
            if failing and is_candidate:
                taken.append(case)
        spent += runs * (steps + STEPS_OF_ANY_RUN) * is_candidate
        if not alive or spent > STEPS_OF_HUNT:
            break
    return Catch(tried, taken, sorted(elusive), list(alive))


def _fails(trials: Trials, solution: Any, case: Case, margin: float) -> bool:
    result = trials.result(solution, case, 1000 + 5 * trials.steps(case))
    try:
        return not trials.reference.accepts(result, case, margin)
    except Exception:
        return True  # The course's check cannot even read it.
