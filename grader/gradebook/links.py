"""Joining by hand the students whom no id joins."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from grader.errors import GraderError
from grader.gradebook import scoring, suites
from grader.gradebook.changes import log
from grader.gradebook.database import Database
from grader.gradebook.policy import Policy
from grader.gradebook.students import Directory, Student, differ, name_words
from grader.gradebook.tables import identities, members


class Unmatched(NamedTuple):
    student: Student
    """Has handed in, and is on no roster."""
    namesake: Student | None
    """The one student of that name on the roster, if there is just one on each side."""


def unmatched(book: Database) -> list[Unmatched]:
    with book.reading() as connection:
        return _unmatched(connection, Directory(connection))


def _unmatched(connection: Connection, directory: Directory) -> list[Unmatched]:
    enrolled = defaultdict(list)
    for student in directory.students.values():
        if student.enrolled:
            enrolled[name_words(student.name)].append(student)
    if not enrolled:
        return []
    strangers: dict[int, Student] = {}
    uses: Counter[tuple[str, tuple[str, ...]]] = Counter()
    for assignment in suites.names(connection):
        for owner in scoring.attempts_by_student(connection, assignment, 0, directory, Policy()):
            student = directory.students[owner]
            uses[assignment, name_words(student.name)] += 1
            if not student.enrolled:
                strangers[owner] = student
    # Two of one name who handed in the same assignment may well be two people.
    shared = {words for (_, words), count in uses.items() if count > 1}
    found = []
    for student in sorted(strangers.values(), key=lambda student: student.name):
        words = name_words(student.name)
        same = enrolled.get(words, []) if words and words not in shared else []
        fits = len(same) == 1 and not differ(student.keys, same[0].keys)
        found.append(Unmatched(student, same[0] if fits else None))
    return found


def _join(
    connection: Connection, directory: Directory, one: Student, other: Student, who: str | None
) -> Student:
    key = one.key
    log(connection, who, f"Linked {key} ({one.name}) to {other.key} ({other.name})", identity=key)
    return directory.join(other, one)


def link(book: Database, first: str, second: str, *, force: bool = False, who: str | None = None) -> Student:
    """Makes two students one, in every assignment and from now on."""
    with book.writing() as connection:
        directory = Directory(connection)
        one, other = directory.find(first), directory.find(second)
        if one is other:
            return one
        if differ(one.keys, other.keys) and not force:
            raise GraderError(
                f"{one.name} ({one.key}) and {other.name} ({other.key}) have different ids in one system. "
                "If they are one person all the same, add --force."
            )
        kept = _join(connection, directory, one, other, who)
        directory.save()
    return kept


def link_namesakes(book: Database, who: str | None = None) -> list[tuple[str, Student]]:
    """Links each unmatched student who has a namesake. Returns their former key, and who they are now."""
    with book.writing() as connection:
        directory = Directory(connection)
        linked = [
            (student.key, _join(connection, directory, student, namesake, who))
            for student, namesake in _unmatched(connection, directory)
            if namesake and not differ(student.keys, namesake.keys)
        ]
        directory.save()
    return linked


def unlink(book: Database, key: str, who: str | None = None) -> Student:
    """Makes one key, with what was handed in under it, a student of its own again."""
    with book.writing() as connection:
        directory = Directory(connection)
        owner = directory.find(key)
        if len(owner.keys) == 1:
            raise GraderError(f"{owner.name} is not linked to anyone.")
        if key not in owner.keys:
            raise GraderError(f"Name the key to take from {owner.name}: {', '.join(owner.keys)}.")
        student = directory.add(connection.execute(select(identities.c.name).filter_by(key=key)).scalar_one())
        directory.move(key, student)
        directory.save()
        log(connection, who, f"Unlinked {key} from {owner.name}", identity=key)
    return student


def set_group(
    book: Database, assignment: str, holder: str, names: Sequence[str], who: str | None = None
) -> list[Student]:
    """Counts what `holder` handed in for each of `names`. With no names it is the holder's alone again.

    A holder who is on the roster is a person, and so is a member too.
    """
    with book.writing() as connection:
        suites.pinned_id(connection, assignment)
        directory = Directory(connection)
        group = directory.find(holder)
        people = [directory.find(name) for name in names] + ([group] if names and group.enrolled else [])
        by_key = {person.key: person for person in people}
        connection.execute(
            delete(members).where(members.c.assignment == assignment, members.c.group_name.in_(group.keys))
        )
        if rows := [
            {"assignment": assignment, "group_name": own, "identity": key}
            for own in group.keys
            for key in by_key
        ]:
            connection.execute(insert(members), rows)
        listed = ", ".join(person.name for person in by_key.values()) or "nobody else"
        log(connection, who, f"Hand-ins of {group.name} count for {listed}", assignment, group.key)
    return list(by_key.values())
