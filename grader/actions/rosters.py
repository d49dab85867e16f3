"""Learning from a sheet: who is in the class, which ids are one student, groups, and a worksheet's times."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from grader.actions import slips
from grader.actions.steps import Draft, Outcome, new_step
from grader.errors import Advice, Remedy
from grader.gradebook.book import Gradebook, standings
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
        if not insist and assignment in book.assignments():
            slips.refuse_old_worksheet(book.standings(assignment), standings(step.connection, assignment))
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
        outcome.notes += [
            line for one in present if (was := before.students.get(one.id)) for line in _changes(was, one)
        ]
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
    handed_in = {
        key_in(reference): name if owners[reference].is_named and not _is_anonymous(reference) else ""
        for reference, name in records.authors(connection, assignment)
    }
    sheet = sheet.matched(handed_in)
    return sheet, [Row(row, Mention.of_row(source, list(row.keys), row.name)) for row in sheet.rows]


def _is_anonymous(reference: str) -> bool:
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
        if own:
            students[listed.number] = found[0]
            facts = {"group_name": listed.group, "submitted_at": listed.submitted_at, "state": listed.state}
            facts["extended_until"] = listed.extended_until
            listings += [{"reference": own[0], **facts}] if any(v is not None for v in facts.values()) else []
    is_repeated = records.has_just_listed(connection, assignment, listings) if assignment else True
    if not is_repeated:
        records.add_listings(connection, step.number, assignment, listings)
    return students, after.students != before.students or not is_repeated


def _drop_row_numbers(directory: Directory, rows: Sequence[Row]) -> None:
    """Where a sheet's numbers prove to be other people's too, they do not even join two namesakes."""
    numbered = [(m, one) for _, m in rows for one in m.references if kind_of(one) == "number"]
    if any(
        holder not in directory.recognize(m)
        for m, one in numbered
        for holder in directory.holders(key_in(one))
    ):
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
    """In a roster that we mostly know, a new row with the name of the one student whom it lacks is theirs."""
    found = [directory.recognize(row.mention) for row in rows]
    if 2 * sum(map(bool, found)) < len(rows):
        return
    listed = {student.id for some in found for student in some}
    missing, new = defaultdict(list), defaultdict(list)
    for student in directory.present:
        if student.enrolled and student.id not in listed:
            missing[name_words(student.name)].append(student)
    for row, some in zip(rows, found, strict=True):
        if (
            not some
            and row.mention.is_named
            and all(kind_of(key) == "email" for key in row.mention.references)
        ):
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
