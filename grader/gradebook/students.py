"""Who is who. A student is a set of keys, such as `canvas:48213` and `email:kari@example.edu`.

Two records are one student when they share a key, or when the instructor links them. A name is no key.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from sqlalchemy import Connection, bindparam, func, insert, select, update

from grader.errors import GraderError
from grader.gradebook.tables import chunks, identities, storable, students
from grader.identity import Identity

PERSONAL_KINDS = ("email", "login", "number")
"""These hold across systems. A folder that is named by one of them belongs to its owner."""
REPEATABLE_KINDS = ("email", "folder", "moodle/", "service")
"""One person may have several of these. Two different keys of any other kind are two people."""


def make_key(kind: str, value: str, assignment: str = "") -> str:
    if kind == "moodle":
        kind = f"moodle/{assignment}"
    elif kind == "blackboard":
        kind = "login"
    return storable(f"{kind}:{value.strip().lower() if kind in PERSONAL_KINDS else value}")


def kind_of(key: str) -> str:
    return key.partition(":")[0]


def value_of(key: str) -> str:
    return key.partition(":")[2]


def keys_of(identity: Identity, assignment: str) -> list[str]:
    """The system's own key comes first. The service names a student by a key that they have already."""
    ours = identity.system == "service" and ":" in identity.key
    own = storable(identity.key) if ours else make_key(identity.system, identity.key, assignment)
    others = (("email", identity.email), ("number", identity.student_number))
    return [own, *(make_key(kind, value) for kind, value in others if value and value.strip())]


def folded(text: str) -> str:
    """For comparing what people type: no case, no accents, and Turkish dotless i as i."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def name_words(name: str) -> tuple[str, ...]:
    """Equal for "Nordmann, Kari" and "kari_nordmann"."""
    return tuple(sorted(re.findall(r"[^\W_]+", folded(name))))


def group_key(name: str) -> str:
    """A group's name without what Moodle takes out of it in a file name."""
    return " ".join(re.sub(r"""[&<>"`|':\\/]""", "", name).replace("_", " ").split())


@dataclass
class Student:
    id: int
    name: str
    enrolled: bool = False
    """On a roster or an LMS sheet."""
    keys: list[str] = field(default_factory=list)

    def value(self, kind: str) -> str | None:
        return next((value_of(key) for key in self.keys if kind_of(key) == kind), None)

    @property
    def email(self) -> str | None:
        return self.value("email")

    @property
    def key(self) -> str:
        """Names this student alone, in any command."""
        return min(self.keys, key=lambda key: (key.startswith(("moodle/", "folder:", "brightspace:")), key))

    @property
    def identity(self) -> Identity:
        """For a hand-in that comes to our own server."""
        return Identity(system="service", key=self.key, name=self.name)


def differ(first: Iterable[str], second: Iterable[str]) -> bool:
    """Whether some system knows the owners of these keys as two people."""
    ours: dict[str, set[str]] = defaultdict(set)
    theirs: dict[str, set[str]] = defaultdict(set)
    for kinds, keys in ((ours, first), (theirs, second)):
        for key in keys:
            if not key.startswith(REPEATABLE_KINDS):
                kinds[kind_of(key)].add(key)
    return any(not ours[kind] & theirs[kind] for kind in ours.keys() & theirs.keys())


_EVERYONE = select(identities.c.key, students).join_from(identities, students).order_by(identities.c.key)
_asked = identities.alias()
_OWNERS = _EVERYONE.where(
    students.c.id.in_(select(_asked.c.student_id).where(_asked.c.key.in_(bindparam("keys", expanding=True))))
)
_LAST_ID = select(func.max(students.c.id))
_ADD_STUDENTS, _ADD_KEYS = insert(students), insert(identities)
_RENAME = update(students).where(students.c.id == bindparam("student"))
_MOVE = update(identities).where(identities.c.key == bindparam("moved"))


class Directory:
    """The gradebook's students, or only the owners of some keys. `save` writes what was changed."""

    def __init__(self, connection: Connection, keys: Sequence[str] | None = None) -> None:
        self._connection = connection
        self.students: dict[int, Student] = {}
        self.owners: dict[str, Student] = {}
        asked = [(_EVERYONE, {})] if keys is None else [(_OWNERS, {"keys": some}) for some in chunks(keys)]
        for query, values in asked:
            for key, student_id, name, enrolled in connection.execute(query, values).all():
                if student_id not in self.students:
                    self.students[student_id] = Student(student_id, name, enrolled)
                if key not in self.owners:
                    self._give(key, self.students[student_id])
        self._last_id: int | None = None
        self._new_students: dict[int, Student] = {}
        self._new_keys: dict[str, str] = {}
        self._changed: dict[int, Student] = {}
        self._moved: set[str] = set()

    def identify(self, keys: Sequence[str], name: str) -> Student:
        """The one person whom these keys name. If they name different people, the first key stands alone."""
        owners = list({self.owners[key].id: self.owners[key] for key in keys if key in self.owners}.values())
        agree = not any(differ(*pair) for pair in combinations([keys, *(owner.keys for owner in owners)], 2))
        student = self.owners.get(keys[0]) or (owners[0] if owners and agree else self.add(name))
        for owner in owners if agree else ():
            if owner.keys and owner is not student:
                student = self.join(student, owner)
        for key in keys:
            if key not in self.owners:
                self._give(key, student)
                self._new_keys[key] = name
        return student

    def add(self, name: str) -> Student:
        self._last_id = (self._last_id or self._connection.scalar(_LAST_ID) or 0) + 1
        student = Student(self._last_id, name)
        self.students[student.id] = self._new_students[student.id] = student
        return student

    def enroll(self, student: Student, name: str, enrolled: bool = True) -> None:
        if (student.name, student.enrolled) != (name, enrolled):
            student.name, student.enrolled = name, enrolled
            self._changed[student.id] = student

    def join(self, first: Student, second: Student) -> Student:
        kept, gone = sorted((first, second), key=lambda student: (not student.enrolled, student.id))
        for key in list(gone.keys):
            self.move(key, kept)
        return kept

    def move(self, key: str, student: Student) -> None:
        former = self.owners[key]
        former.keys.remove(key)
        if not former.keys:
            del self.students[former.id]  # Its row stays, so that its id is never another student's.
        self._give(key, student)
        self._moved.add(key)

    def _give(self, key: str, student: Student) -> None:
        student.keys.append(key)
        self.owners[key] = student

    def save(self) -> None:
        """Call it once, in a writing transaction."""
        new, changed = self._new_students.values(), self._changed.values()
        owner = {key: self.owners[key].id for key in (*self._new_keys, *self._moved)}
        for statement, rows in (
            (_ADD_STUDENTS, [{"id": s.id, "name": s.name, "enrolled": s.enrolled} for s in new]),
            (_RENAME, [{"student": s.id, "name": s.name, "enrolled": s.enrolled} for s in changed]),
            (_ADD_KEYS, [{"key": k, "student_id": owner[k], "name": n} for k, n in self._new_keys.items()]),
            (_MOVE, [{"moved": key, "student_id": owner[key]} for key in self._moved]),
        ):
            if rows:
                self._connection.execute(statement, rows)

    def find(self, text: str) -> Student:
        """The student whom the instructor means by a key, an id, an email address or a whole name."""
        text = storable(unicodedata.normalize("NFC", text.strip()))
        if text in self.owners:
            return self.owners[text]
        everyone, words, lower = self.students.values(), name_words(text), text.lower()
        found = [s for s in everyone if s.name == text or any(value_of(k) in (text, lower) for k in s.keys)]
        found = found or [s for s in everyone if words and name_words(s.name) == words]
        if len(found) == 1:
            return found[0]
        if found:
            raise GraderError(f"{text!r} fits several students. Name one by their key: {_listed(found)}.")
        near = [s for s in everyone if words and all(word in folded(s.name) for word in words)]
        hint = f" Did you mean {_listed(near[:5])}?" if near else " `grader roster` lists them."
        raise GraderError(f"The gradebook has no student {text!r}.{hint}")


def _listed(found: Iterable[Student]) -> str:
    return ", ".join(f"{student.key} ({student.name})" for student in found)


def register(connection: Connection, assignment: str, people: Sequence[Identity]) -> None:
    """Makes sure that each of a batch's identities belongs to a student."""
    keys = [keys_of(person, assignment) for person in people]
    namesakes = [
        [make_key(kind, person.key) for kind in PERSONAL_KINDS] if person.system == "folder" else []
        for person in people
    ]
    directory = Directory(connection, [key for some in keys + namesakes for key in some])
    for person, own, possible in zip(people, keys, namesakes, strict=True):
        owned = {directory.owners[key].id: key for key in possible if key in directory.owners}
        evidence = list(owned.values()) if len(owned) == 1 and own[0] not in directory.owners else []
        directory.identify(own + evidence, storable(person.name))
    directory.save()
