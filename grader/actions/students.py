"""Saying who is who: joining those whom no id joins, groups, and editing or removing a student."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from grader.actions.steps import Outcome, new_step
from grader.errors import BadInput, GraderError, Slip
from grader.gradebook.book import Gradebook, standings, with_attempts
from grader.gradebook.people.directory import Directory
from grader.gradebook.people.facts import Edit, Join, Mention, Removal, Split
from grader.gradebook.people.student import Student, differ, key_in
from grader.gradebook.storage import people, records, suites
from grader.identity import make_key, name_words, storable


class Unmatched(NamedTuple):
    student: Student
    """Has handed in, and is on no roster."""
    namesake: Student | None
    """The one student of that name on the roster, if there is just one on each side."""


def unmatched(book: Gradebook) -> list[Unmatched]:
    """Those who have handed in, and whom no id joins to the roster."""
    with book.reading() as connection:
        return _unmatched(connection)


def _unmatched(connection: Connection) -> list[Unmatched]:
    directory = people.directory(connection)
    if len({student.enrolled for student in directory.present}) < 2:  # No roster, or nobody outside it.
        return []
    strangers: dict[int, Student] = {}
    shared_names = set()  # Two of one name who handed in the same assignment may well be two people.
    for assignment in suites.names(connection):
        authors = with_attempts(connection, assignment)
        strangers |= {one.id: one for one in authors if not (one.enrolled or one.has_left)}
        uses = Counter(name_words(one.name) for one in authors)
        shared_names |= {words for words, count in uses.items() if count > 1}
    found = []
    for student in sorted(strangers.values(), key=lambda student: student.name):
        words = name_words(student.name)
        same = [one for one in directory.namesakes(student.name) if one.enrolled and not one.removed]
        fits = (
            words and words not in shared_names and len(same) == 1 and not differ(student.keys, same[0].keys)
        )
        found.append(Unmatched(student, same[0] if fits else None))
    return found


def _linked(one: Student, other: Student) -> str:
    return f"{one.shown_key} ({one.name}) to {other.shown_key} ({other.name})"


def link(
    book: Gradebook, first: str, second: str, *, insist: bool = False, who: str | None = None
) -> Outcome:
    """Makes two students one, in every assignment and from now on."""
    one, other = book.student(first), book.student(second)
    with new_step(book, who, "link", student=one) as step:
        if one.id == other.id:
            step.outcome.notes.append(f"These are one student already: {one.name}.")
            return step.outcome
        if differ(one.keys, other.keys) and not insist:
            raise Slip(
                f"{one.name} ({one.shown_key}) and {other.name} ({other.shown_key}) have different ids in one system, "
                "so they were not joined. Are they one person?"
            )
        directory = people.add(step.connection, step.number, [Join(other.all_references, one.all_references)])
        kept = directory.owners[one.reference]
        step.outcome.what = f"Joined {_linked(one, other)}"
        step.outcome.notes.append(f"{kept.name} is now {', '.join(kept.keys)}.")
    return step.outcome


def link_namesakes(book: Gradebook, who: str | None = None) -> Outcome:
    """Links each unmatched student who has a namesake."""
    with new_step(book, who, "link") as step:
        pairs = [(one, other) for one, other in _unmatched(step.connection) if other]
        if pairs:
            joins = [Join(other.all_references, one.all_references) for one, other in pairs]
            people.add(step.connection, step.number, joins)
            step.outcome.what = f"Joined by name: {', '.join(_linked(*pair) for pair in pairs[:3])}"
            step.outcome.what += f" and {len(pairs) - 3} more" if pairs[3:] else ""
            step.outcome.notes += [
                f"{one.shown_key} is now {other.name} ({other.shown_key})." for one, other in pairs
            ]
    return step.outcome


def unlink(book: Gradebook, key: str, who: str | None = None) -> Outcome:
    """Makes one key, with what was handed in under it, a student of its own again."""
    owner = book.student(key)
    keys = list(dict.fromkeys(map(key_in, owner.references)))
    if len(keys) == 1:
        raise GraderError(f"{owner.name} is not joined to anyone.")
    if key_in(key) not in keys:
        raise GraderError(f"Name the key to take from {owner.name}: {', '.join(keys)}.")
    reference = next(one for one in owner.references if key_in(one) == key_in(key))
    with new_step(book, who, "link", student=owner) as step:
        student = people.add(step.connection, step.number, [Split(reference)]).owners[reference]
        step.outcome.what = f"Parted {key} from {owner.name}"
        step.outcome.notes.append(f"{key} is now a student of its own, {student.name}.")
    return step.outcome


def set_group(
    book: Gradebook, assignment: str, holder: str, names: Sequence[str], who: str | None = None
) -> Outcome:
    """Counts what `holder` handed in for each of `names`. With no names it is the holder's alone again.

    A holder who is on the roster is a person, and so is a member too.
    """
    group = book.student(holder)
    found = [*map(book.student, names), *([group] if names and group.enrolled else [])]
    members = list({member.id: member for member in found}.values())
    with new_step(book, who, "link", assignment, group) as step:
        value = [member.all_references for member in members] or None
        records.decide(step.connection, step.number, assignment, group, "group", value)
        listed = ", ".join(member.name for member in members) or "nobody else"
        step.outcome.what = f"Hand-ins of {group.name} count for {listed}"
        step.after = standings(step.connection, assignment)
        alone = {row.student.id for row in step.after.rows if row.attempt and not row.attempt.group}
        step.outcome.notes += [
            f"{member.name} has also handed in alone, and that attempt counts. You can choose another for them."
            for member in members
            if member.id in alone
        ]
    return step.outcome


def add(book: Gradebook, name: str, email: str, who: str | None = None) -> Outcome:
    """Puts one student on the roster."""
    name, key = _checked_name(name), _checked_address(email)
    mention = Mention.of_row("roster", [key], name)
    with new_step(book, who, "student") as step:
        directory = step.directory
        if (owner := directory.owners.get(key)) and owner.enrolled and not owner.removed:
            raise _taken(key, owner)
        namesakes = [one for one in directory.namesakes(name) if not one.removed]
        people.add(step.connection, step.number, [mention])
        step.outcome.what = f"Added {name} ({key.removeprefix('email:')})"
        step.outcome.notes += [
            f"{one.name} ({one.shown_key}) is another student of that name. If they are one person, join them."
            for one in namesakes
            if one is not owner
        ]
    return step.outcome


def edit(
    book: Gradebook,
    student: Student,
    *,
    name: str | None = None,
    email: str | None = None,
    who: str | None = None,
    seen: int | None = None,
) -> Outcome:
    """Corrects a name or an address. The old address still finds the student."""
    name = None if name is None else _checked_name(name)
    key = None if email is None else _checked_address(email)
    if name == student.name:
        name = None
    if key == f"email:{student.email}":
        key = None
    with new_step(book, who, "student", student=student) as step:
        step.settles(f"student/{student.id}", seen)
        _require_free(step.directory, key, student)
        people.add(step.connection, step.number, [Edit(student.all_references, name, email if key else None)])
        changes = [f"name {student.name} → {name}"] if name else []
        changes += [f"address {student.email or 'none'} → {key.removeprefix('email:')}"] if key else []
        step.outcome.what = f"Changed {' and '.join(changes)}" if changes else ""
    return step.outcome


def remove(book: Gradebook, student: Student, who: str | None = None) -> Outcome:
    """Leaves a student out of every table, sheet and report, and ends their access. Nothing is deleted."""
    with new_step(book, who, "student", student=student) as step:
        people.add(step.connection, step.number, [Removal(student.all_references, student.name)])
        step.outcome.what = f"Removed {student.name} ({student.shown_key})"
    return step.outcome


def _checked_name(name: str) -> str:
    if not name_words(name):
        raise BadInput({"name": "A student needs a name."})
    return storable(" ".join(name.split()))


def _checked_address(email: str) -> str:
    if not re.fullmatch(r"[^@\s]+@[^@\s]+", email.strip()):
        raise GraderError(f"{email!r} is not an email address.")
    return make_key("email", email)


def _require_free(directory: Directory, key: str | None, student: Student) -> None:
    if key and (owner := directory.owners.get(key)) and owner.id != student.id:
        raise _taken(key, owner)


def _taken(key: str, owner: Student) -> GraderError:
    return GraderError(
        f"{key.removeprefix('email:')} is the address of {owner.name}, so nothing was changed."
    )
