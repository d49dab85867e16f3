"""An assignment reduced to data: cases, right results and mistaken results.

Marking needs nothing else. A gradebook pins a suite, a kit carries one without hidden cases, and
neither holds a reference solution. These models are the schema of the format that `upgrades.FORMAT` numbers.
"""

from functools import cached_property
from typing import Any, Literal, Self

from pydantic import InstanceOf

from grader.charts import Chart
from grader.errors import GraderError
from grader.model import Model
from grader.suite.comparators import AnyComparator, Close, Comparator
from grader.suite.rules import AnyRule, Rule, Subject
from grader.suite.upgrades import FORMAT, upgraded
from grader.suite.workspace import Workspace
from grader.values import Opaque, Plain, Probe, Thrown, count, decode_shared, encode_shared
from grader.written import Slot

Origin = Literal["example", "lesson", "practice", "hidden"]

RAISED = Opaque("an exception")
"""The stored result of a mistake that raises."""


class Plot(Chart):
    """How to picture the results of an exercise's lesson cases. `Chart` has the kinds.

    For example:

        plot=lambda: Plot(kind="bars", title="Variance", names=("first", "second"))
    """

    pick: tuple[int, ...] = ()
    """Indexes into a result. A curve takes the first `len(x)` lesson cases, the other kinds the first."""


class Case(Model):
    """One use of a student's work, and what must come of it."""

    arguments: list[Any] = []  # noqa: RUF012
    keywords: dict[str, Any] = {}  # noqa: RUF012
    expected: Any
    origin: Origin
    edge: str | None = None
    probe: InstanceOf[Probe] | None = None
    """In place of the exercise's."""
    compare: AnyComparator | None = None
    """In place of the exercise's."""
    weight: float | None = None
    """If the cases of an exercise have weights, each earns its share of the points on its own."""
    is_secret: bool = False
    """Whether feedback says only if the result is right, even on an open case."""
    size: int | None = None
    """How many numbers a right result may hold, where `expected` does not tell."""
    repeats_open: bool = False
    """Whether this hidden test of a notebook holds the open ones' statements too, and so runs in their place."""

    @property
    def input_size(self) -> int:
        return count([*self.arguments, *self.keywords.values()])

    @cached_property
    def room(self) -> int:
        """The most numbers that a result may hold: enough to diagnose a wrong shape or a nested list.

        The child is told, so it is rounded up, lest it give away the length of the answer.
        """
        return 1 << (2000 + 4 * (self.size or count(self.expected))).bit_length()


class StoredMistake(Model):
    """What comes out under one known mistake: the exercise's own, or one in `upstream`."""

    name: str
    advice: str
    credit: float
    holds_on_edges: bool = False
    """Whether `credit` also stands where only edge cases fail."""
    upstream: str | None = None
    results: list[Any]
    """One for each of the exercise's cases."""


class Survey(Model):
    """What building learned of the practice cases. A mutant is given by its number, which tells nothing of its code."""

    drawn: int
    rejected: int
    mutants: int
    elusive: list[int]
    """The mutants that the first few cases do not catch, but a later one does."""
    surviving: list[int]


class StoredExercise(Model):
    name: str
    points: float
    time_limit: float
    lap: int | None = None
    """The time limit starts anew after each this many cases."""
    starts_tiny: bool = False
    """Whether the first case takes the reference next to no time."""
    probe: InstanceOf[Probe]
    compare: AnyComparator
    builds_on: list[str] = []  # noqa: RUF012
    cases: list[Case]
    """The open cases come first."""
    mistakes: list[StoredMistake] = []  # noqa: RUF012
    open_calls: bytes | None = None
    """The `StoredCalls` of the open cases. They are read only for work that needs them."""
    hidden_calls: bytes | None = None
    survey: Survey | None = None
    plot: Plot | None = None
    rules: list[AnyRule] = []  # noqa: RUF012
    needs_definition: bool = True
    """Whether the work must define `name` as a function or a class before any case is run."""
    is_withheld: bool = False
    """Whether it is a fixed question whose answer only the hidden cases hold."""
    is_placed: bool = False
    """Whether its cases run between the cells of a notebook, and not once all of the work has run."""
    all_or_nothing: bool = False
    """Whether one failed case costs all the points, whatever the weights."""
    sorts_rows: bool = False
    """Whether a table's rows must be in order. The handout says so, even if only a hidden case checks it."""

    def probe_for(self, case: Case) -> Probe:
        return case.probe or self.probe

    def arguments_for(self, rule: Rule) -> list[list[Plain]]:
        """Those of each run of the rule's probe, which gets only open cases."""
        return rule.arguments(self.subject)

    @property
    def subject(self) -> Subject:
        cases = [(case.arguments, case.keywords) for case in self.cases if case.origin != "hidden"]
        return Subject(self.name, self.probe, cases)

    def comparator_for(self, case: Case) -> Comparator:
        if type(case.expected) is Thrown:
            return Close()
        return (case.compare or self.compare).given(case.arguments, case.keywords)

    def scaled(self, factor: float) -> Self:
        """With `factor` times the tolerance."""
        cases = [
            case.model_copy(update={"compare": case.compare.scaled(factor)}) if case.compare else case
            for case in self.cases
        ]
        return self.model_copy(update={"compare": self.compare.scaled(factor), "cases": cases})


class StoredWritten(Model):
    """A question that a person marks."""

    slot: Slot
    position: int
    """Among all the assignment's exercises."""
    points: float
    kind: Literal["text", "code", "figure"]
    task: str
    rubric: dict[str, float]

    @property
    def name(self) -> str:
        return self.slot.name


def fields_of(value: Any) -> Plain:
    """A model as dicts and lists. Unlike `model_dump`, it leaves plain values as they are."""
    if isinstance(value, Model):
        return {name: fields_of(getattr(value, name)) for name in type(value).model_fields}
    if isinstance(value, (list, tuple)) and value and isinstance(value[0], Model):
        return list(map(fields_of, value))
    return {key: fields_of(item) for key, item in value.items()} if isinstance(value, dict) else value


class Suite(Model):
    assignment: str
    version: str
    libraries: list[str]
    exercises: list[StoredExercise]
    """Those that the judge marks."""
    written: list[StoredWritten] = []  # noqa: RUF012
    workspace: Workspace = Workspace()
    line_hints: bool = True
    """Whether a wrong function is searched for the line to look at."""
    unsolved: dict[str, bytes] = {}  # noqa: RUF012
    """The instructor's own starter as the files of a hand-in, with the one to run first. No kit holds it."""

    @property
    def points(self) -> dict[str, float]:
        """Of every exercise, in the course's order."""
        points = [(exercise.name, exercise.points) for exercise in self.exercises]
        for one in self.written:
            points.insert(one.position, (one.name, one.points))
        return dict(points)

    def to_bytes(self) -> bytes:
        return encode_shared([FORMAT, fields_of(self)])

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            stored_format, fields = decode_shared(data)
            return cls.model_validate(upgraded(stored_format, fields))
        except (ValueError, LookupError, TypeError) as error:
            raise GraderError("The stored cases are damaged.") from error

    def only(self, names: set[str]) -> Self:
        """These exercises, and those that they build on. A notebook's test may use what any other assigns."""
        names = names | {exercise.name for exercise in self.exercises if exercise.is_placed}
        kept = names.union(*(exercise.builds_on for exercise in self.exercises if exercise.name in names))
        return self.model_copy(
            update={"exercises": [exercise for exercise in self.exercises if exercise.name in kept]}
        )
