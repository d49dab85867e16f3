"""What steps say about people. Applied in order, the facts that stand give the directory."""

from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

from grader.gradebook.people.student import reference_to
from grader.identity import Identity, storable, value_of

Source = Literal["hand_in", "sheet", "roster"]


@dataclass(slots=True)
class Mention:
    """One person, as a hand-in or a row of a sheet names them."""

    source: Source
    references: list[str]
    """The source's own comes first."""
    name: str
    is_named: bool

    @property
    def is_of_a_person(self) -> bool:
        """False for a row of an anonymous worksheet, whose id holds for one assignment only."""
        return self.is_named or any(not one.startswith("moodle/") for one in self.references)

    @classmethod
    def of_author(cls, author: Identity, assignment: str) -> Self:
        keys, name = author.keys(assignment), storable(author.name)
        if author.anonymous:
            return cls("hand_in", keys, name if author.key in name else f"{name} {author.key}", False)
        if author.system in ("folder", "service"):
            return cls("hand_in", keys, name, author.system == "service")
        return cls("hand_in", [reference_to(key, name) for key in keys], name, True)

    @classmethod
    def of_row(cls, source: Source, keys: list[str], name: str) -> Self:
        # With no name, the address is what tells two holders of one number apart.
        label = name or next((value_of(key) for key in keys if key.startswith("email:")), "")
        references = [reference_to(key, label if key.startswith("number:") else name) for key in keys]
        return cls(source, references, storable(label or value_of(keys[0])), bool(name))


@dataclass(slots=True)
class Join:
    """Like the facts below, it names a student by all their references, in case one is undone."""

    first: list[str]
    second: list[str]


@dataclass(slots=True)
class Split:
    """The key, with what was handed in under it, is a student of its own."""

    reference: str


@dataclass(slots=True)
class Edit:
    """What is None stays as it is."""

    references: list[str]
    name: str | None = None
    email: str | None = None
    enrolled: bool | None = None


@dataclass(slots=True)
class Removal:
    """It holds even if the step that brought the student is undone, and they come again with another."""

    references: list[str]
    name: str


@dataclass(slots=True)
class Inherited:
    """A student as a gradebook had them before it recorded steps. `fields` are those of `Student`."""

    fields: dict[str, Any]


Fact: TypeAlias = Mention | Join | Split | Edit | Removal | Inherited

FACTS: dict[str, type[Fact]] = {
    kind.__name__: kind for kind in (Mention, Join, Split, Edit, Removal, Inherited)
}
