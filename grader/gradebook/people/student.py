"""A student, and the keys that they are known by.

A number or a Moodle id can be another person's in another sheet. So what is stored about a student points
at a *reference*: the key, which for those two kinds has the name beside it, as in `number:1 (kari nordmann)`.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from grader.identity import Identity, folded, kind_of, name_words, value_of

_NOT_UNIQUE = ("number:", "moodle/")
_REPEATABLE = ("email:", "folder:", "moodle/", "service:")
"""One person may have several of these."""


def is_unique(key: str) -> bool:
    """Whether everyone who has this key is one person."""
    return not key.startswith(_NOT_UNIQUE)


def reference_to(key: str, name: str) -> str:
    """What to store of someone who came with this key and this name."""
    words = "" if is_unique(key) else " ".join(name_words(name))
    return f"{key_in(key)} ({words})" if words else key


def key_in(reference: str) -> str:
    """The key, without the name that a reference may have beside it."""
    return reference if is_unique(reference) else reference.partition(" (")[0]


def differ(first: Iterable[str], second: Iterable[str]) -> bool:
    """Whether some system knows the owners of these keys as two people."""
    ours: dict[str, set[str]] = defaultdict(set)
    theirs: dict[str, set[str]] = defaultdict(set)
    for kinds, keys in ((ours, first), (theirs, second)):
        for key in keys:
            if not key.startswith(_REPEATABLE):
                kinds[kind_of(key)].add(key_in(key))
    return any(not ours[kind] & theirs[kind] for kind in ours.keys() & theirs.keys())


@dataclass(slots=True)
class Student:
    id: int
    name: str
    is_named: bool = False
    """Whether `name` is a person's, and not just a folder's or a label such as "Participant 7"."""
    enrolled: bool = False
    """On a roster or an LMS's sheet."""
    has_left: bool = False
    """Was on the roster, until one that lacks them replaced it."""
    removed: bool = False
    keys: list[str] = field(default_factory=list)
    """As commands show and take them. An address or a number that was corrected is no longer here."""
    references: dict[str, str] = field(default_factory=dict)
    """All that they have been known by, each with the name that came with it."""

    def value(self, kind: str) -> str | None:
        return next((value_of(key_in(key)) for key in self.keys if kind_of(key) == kind), None)

    @property
    def email(self) -> str | None:
        return self.value("email")

    @property
    def key(self) -> str:
        """Names this student alone, in any command."""
        return min(self.keys, key=_preference)

    @property
    def shown_key(self) -> str:
        """`key` for a person to read. An email address needs no label, and commands take it without one."""
        return self.key.removeprefix("email:")

    @property
    def reference(self) -> str:
        """The oldest of the kind that `key` is, so that undoing a correction leaves it theirs."""
        kind = kind_of(self.key)
        return next(reference for reference in self.references if kind_of(reference) == kind)

    @property
    def all_references(self) -> list[str]:
        """With `reference` first."""
        return list(dict.fromkeys([self.reference, *self.references]))

    @property
    def identity(self) -> Identity:
        """For a hand-in that comes to our own server."""
        return Identity(system="service", key=self.reference, name=self.name)


def _preference(key: str) -> tuple[bool, str]:
    return key.startswith(("moodle/", "folder:", "brightspace:")), key


def by_name(student: Student) -> tuple[str, int]:
    """A key to sort students by."""
    return folded(student.name), student.id
