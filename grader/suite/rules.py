"""Rules about how a result is reached. Each is one more probe, and a way to read what that saw."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field

from grader.messages import Message, message
from grader.model import Model
from grader.values import Code, Imported, Plain, Probe, inspections, printable

Inputs = tuple[list[Plain], dict[str, Plain]]
Locate = Callable[[str, int], tuple[Message, str] | None]
"""From a file and a line to the place in words and the code there, if the hand-in has that file."""


class Rule(Model):
    credit: float = Field(default=0, ge=0, le=1)
    """The share of its points that work keeps if it breaks the rule."""

    @abstractmethod
    def probe(self) -> Probe:
        """It returns None where the rule is kept."""

    @abstractmethod
    def arguments(self, exercise: str, cases: list[Inputs]) -> list[list[Plain]]:
        """Those of each run of the probe. `cases` are the open ones."""

    @abstractmethod
    def objection(self, seen: Plain, locate: Locate) -> Message | None:
        """What to tell the student, if what the probe saw is a breach. The child may have sent anything."""

    @abstractmethod
    def statement(self) -> Message:
        """The rule, for the handout."""


def _inspection(function: Callable[..., Any]) -> Probe:
    return Probe(
        function=Code("inspect", uses={"inspect": Imported(inspections.__name__, function.__name__)})
    )


class Forbid(Rule):
    """Libraries ("sklearn"), functions ("numpy.linalg.norm", "sorted") or methods (".sort") that must not be used."""

    kind: Literal["forbid"] = "forbid"
    names: list[str] = Field(min_length=1)

    def __init__(self, /, *names: str, **fields: Any) -> None:
        written = [f"numpy.{name[3:]}" if name.startswith("np.") else name for name in names]
        super().__init__(**{"names": written, **fields})

    def probe(self) -> Probe:
        return _inspection(inspections.find_forbidden)

    def arguments(self, exercise: str, cases: list[Inputs]) -> list[list[Plain]]:
        return [[exercise, self.names]]

    def objection(self, seen: Plain, locate: Locate) -> Message | None:
        match seen:
            case (str(file), int(line), str(name)) if name in self.names:
                if (found := locate(file, line)) is None:
                    return message("The task does not allow `{name}`.", name=name)
                return message(
                    "The task does not allow `{name}`. It is used in {place}: `{code}`",
                    name=name,
                    place=found[0],
                    code=found[1],
                )
        return None

    def statement(self) -> Message:
        return message("Do not use: {names}.", names=", ".join(f"`{name}`" for name in self.names))


class NoLoops(Rule):
    """No `for`, `while` or comprehension, in the exercise or in a helper that it uses."""

    kind: Literal["no-loops"] = "no-loops"

    def probe(self) -> Probe:
        return _inspection(inspections.find_loop)

    def arguments(self, exercise: str, cases: list[Inputs]) -> list[list[Plain]]:
        return [[exercise]]

    def objection(self, seen: Plain, locate: Locate) -> Message | None:
        match seen:
            case (str(file), int(line)) if found := locate(file, line):
                return message(
                    "The task does not allow loops. There is one in {place}: `{code}`",
                    place=found[0],
                    code=found[1],
                )
        return None

    def statement(self) -> Message:
        return message("Use no loops or comprehensions.")


class Unchanged(Rule):
    """A call must leave its arguments as they were."""

    kind: Literal["unchanged"] = "unchanged"

    def probe(self) -> Probe:
        return _inspection(inspections.find_change)

    def arguments(self, exercise: str, cases: list[Inputs]) -> list[list[Plain]]:
        return [[exercise, arguments, keywords] for arguments, keywords in cases]

    def objection(self, seen: Plain, locate: Locate) -> Message | None:
        match seen:
            case (str(argument),):
                return message(
                    "The function changes its argument {argument}, which the task does not allow. Work on a copy.",
                    argument=printable(argument, 40),
                )
        return None

    def statement(self) -> Message:
        return message("Leave the arguments unchanged.")


AnyRule = Annotated[Forbid | NoLoops | Unchanged, Field(discriminator="kind")]
