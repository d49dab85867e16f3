"""Learning from a sheet: who is in the class, which ids are one student, groups, and a worksheet's times."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from grader.actions import slips
from grader.actions.steps import Draft, Outcome, new_step
from grader.errors import Advice, Remedy
from grader.gradebook.book import Gradebook
from grader.gradebook.people.directory import Directory
from grader.gradebook.people.facts import Edit, Mention, Source
from grader.gradebook.people.student import Student, key_in
from grader.gradebook.storage import people, records
from grader.identity import kind_of, name_words, value_of
from grader.lms.sheets import Sheet, SheetRow


class Row(NamedTuple):
    listed: SheetRow
    mention: Mention


def import_roster(
    book: Gradebook,
    sheet: Sheet,
    file_name: str,
    assignment: str = "",
    *,
    replace: bool = False,
    insist: bool = False,
    who: str | None = None,
) -> Outcome:
    """The roster's spelling of names and addresses wins. With `replace`, all others leave the roster."""
    with new_step(book, who, "roster", assignment or None) as step:
        before, outcome = step.directory, step.outcome
        sheet, rows = read_rows(step.connection, sheet, assignment, "roster")
        enrolled = {student.id: student for student in before.present if student.enrolled}
        if replace and enrolled and not insist:
            slips.refuse_foreign_sheet(before, [row.mention for row in rows], enrolled.values())
        _correct_addresses(before, rows)
        students, has_news = learn(step, assignment, rows)
        listed = {student.id for student in students.values()}
        present = step.directory.present
        gone = [one for one in present if replace and one.enrolled and one.id not in listed]
        people.add(step.connection, step.number, [Edit(one.all_references, enrolled=False) for one in gone])
        new = sum(one.enrolled and one.id not in enrolled for one in present)
        outcome.notes[:0] = [
            f"Students in {file_name}: {len(listed)}. New on the roster: {new}.",
            *sheet.notes,
        ]
        outcome.notes += [f"{one.name} left the roster. Their grades are kept." for one in gone]
        for one in present:
            if one.id in before.students:
                outcome.notes += _changes(before.students[one.id], one)
        if not assignment and any(row.listed.submitted_at or row.listed.state for row in rows):
            scope = "A worksheet's ids, groups and times hold for one assignment."
            outcome.notes.append(Advice(scope, Remedy.NAME_ASSIGNMENT))
        if has_news or gone:
            outcome.what = f"Roster {file_name}: {new} added, {len(gone)} removed"
    return outcome


def read_rows(
    connection: Connection, sheet: Sheet, assignment: str, source: Source
) -> tuple[Sheet, list[Row]]:
    """Raises if the sheet is plainly of another assignment."""
    owners = people.directory(connection).owners
    handed_in = {}  # By key: the name, where it is a person's.
    for reference, name in records.authors(connection, assignment):
        is_named = owners[reference].is_named and not _is_anonymous(reference)
        handed_in[key_in(reference)] = name if is_named else ""
    sheet = sheet.matched(handed_in)
    return sheet, [Row(row, Mention.of_row(source, list(row.keys), row.name)) for row in sheet.rows]


def _is_anonymous(reference: str) -> bool:
    """A Moodle id has a name beside it, unless the assignment was marked anonymously."""
    return reference.startswith("moodle/") and reference == key_in(reference)


def learn(step: Draft, assignment: str, rows: Sequence[Row]) -> tuple[dict[int, Student], bool]:
    """Stores what the rows say. Returns each row's student by its number, and whether anything was new."""
    connection, before = step.connection, step.directory
    _drop_row_numbers(before, rows)
    # A row with no name and no lasting id is of use only to what was handed in under it.
    useful = [row for row in rows if row.mention.is_of_a_person or before.recognize(row.mention)]
    after = people.add(connection, step.number, [row.mention for row in useful])
    students, listings = {}, []
    for listed, mention in useful:
        found = after.recognize(mention)
        own = [one for one in mention.references if found and after.owners.get(one) is found[0]]
        step.outcome.notes += _clashes(after, listed, mention, found[0] if own else None)
        if not own:
            continue
        students[listed.number] = found[0]
        facts = {
            "group_name": listed.group,
            "submitted_at": listed.submitted_at,
            "state": listed.state,
            "extended_until": listed.extended_until,
        }
        if assignment and any(fact is not None for fact in facts.values()):
            listings.append({"reference": own[0], **facts})
    has_new_listings = bool(listings) and not records.has_just_listed(connection, assignment, listings)
    if has_new_listings:
        records.add_listings(connection, step.number, assignment, listings)
        if records.is_outdated(connection, step.number, assignment):
            step.outcome.notes.append(
                "This worksheet is older than one that was read before, so the newer one holds. "
                "If it is new, and a hand-in, an extension or a change of group has been taken back, "
                "grade a new download and give the worksheet again."
            )
    return students, has_new_listings or after.students != before.students


def _drop_row_numbers(directory: Directory, rows: Sequence[Row]) -> None:
    """Takes a number off a row's mention where it would join two namesakes who have different addresses.

    That is only in a sheet whose numbers prove to be other people's too, as when it counts its rows from 1.
    """
    numbered = [
        (row.mention, one) for row in rows for one in row.mention.references if kind_of(one) == "number"
    ]
    numbers_are_reused = any(
        holder not in directory.recognize(mention)
        for mention, number in numbered
        for holder in directory.holders(key_in(number))
    )
    if not numbers_are_reused:
        return
    for mention, number in numbered:
        addresses = {one for one in mention.references if kind_of(one) == "email"}
        holder = directory.owners.get(number)
        if holder and holder.email and addresses and addresses.isdisjoint(holder.references):
            mention.references.remove(number)


def _clashes(directory: Directory, row: SheetRow, mention: Mention, student: Student | None) -> list[str]:
    """A key that a row gives to one student while another has it."""
    said = []
    if student and mention.is_named and set(name_words(student.name)).isdisjoint(name_words(mention.name)):
        said.append(
            f"Row {row.number + 1} is named {mention.name}, and was taken for {student.name} by its id."
        )
    for reference in mention.references:
        key = key_in(reference)
        others = [one for one in directory.holders(key) if one is not student and one.enrolled]
        if others and not key.startswith("moodle/"):
            outcome = "They are kept apart." if student else "The row was left out."
            what = {"email": "the address", "number": "the number"}.get(kind_of(key), "the id")
            said.append(
                f"Row {row.number + 1} gives {mention.name} {what} {value_of(key)}, which "
                f"{others[0].name} has. {outcome}"
            )
    return said


def _correct_addresses(directory: Directory, rows: Sequence[Row]) -> None:
    """Adds a student's reference to the mention that has their name and a new address.

    That is only in a roster that we mostly know, and that lacks just one student of that name.
    """
    found = [directory.recognize(row.mention) for row in rows]
    if 2 * sum(map(bool, found)) < len(rows):
        return
    listed = {student.id for some in found for student in some}
    missing, new = defaultdict(list), defaultdict(list)
    for student in directory.present:
        if student.enrolled and student.id not in listed:
            missing[name_words(student.name)].append(student)
    for row, some in zip(rows, found, strict=True):
        has_only_addresses = all(kind_of(key) == "email" for key in row.mention.references)
        if not some and row.mention.is_named and has_only_addresses:
            new[name_words(row.mention.name)].append(row.mention)
    for words, mentions in new.items():
        if len(mentions) == len(missing[words]) == 1:
            mentions[0].references.insert(0, missing[words][0].reference)


def _changes(before: Student, after: Student) -> list[str]:
    said = [f"{after.name} is back, after being removed."] if before.removed else []
    if before.enrolled and before.name != after.name:
        said.append(f"{before.name} is now named {after.name}.")
    if before.email and before.email != after.email:
        said.append(f"{after.name} now has the address {after.email}, in place of {before.email}.")
    return said
