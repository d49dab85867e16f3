"""Learning from a sheet: who is in the class, which ids are one student, groups, and Moodle's times."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from grader.errors import GraderError
from grader.gradebook import scoring
from grader.gradebook.changes import log
from grader.gradebook.database import Database
from grader.gradebook.policy import stored_policy
from grader.gradebook.sheets import Entry, Sheet
from grader.gradebook.students import (
    PERSONAL_KINDS,
    Directory,
    Student,
    group_key,
    kind_of,
    make_key,
    name_words,
    value_of,
)
from grader.gradebook.tables import authors, hand_ins, members, storable
from grader.gradebook.times import parse_time


@dataclass
class Enrollment:
    students: dict[int, Student]
    """By row of the sheet."""
    new: int
    notes: list[str]


def enroll(
    book: Database, sheet: Sheet, *, rename: bool = True, replace: bool = False, who: str | None = None
) -> Enrollment:
    """With `rename`, the sheet's spelling of a name wins. With `replace`, all others leave the roster."""
    notes = list(sheet.notes)
    if sheet.kind == "moodle" and not sheet.assignment:
        notes.append("Moodle's ids, groups and times hold for one assignment. Add --assignment to use them.")
    with book.writing() as connection:
        directory = Directory(connection)
        before = {student.id for student in directory.students.values() if student.enrolled}
        keys = {entry.row: list(entry.keys) for entry in sheet.entries}
        if sheet.kind == "moodle" and sheet.assignment:
            _check_worksheet(connection, sheet, keys)
        _drop_mistyped_numbers(directory, sheet)
        _add_folder_keys(directory, sheet, keys)
        if sheet.kind == "brightspace":
            _add_brightspace_keys(directory, sheet, keys)
        for entry in sheet.entries:
            student = directory.identify(keys[entry.row], entry.name or value_of(entry.keys[0]))
            keep_name = not entry.name or (student.enrolled and not rename)
            directory.enroll(student, student.name if keep_name else entry.name)
            notes += [
                f"Row {entry.row + 1} gives {key} to {student.name} ({keys[entry.row][0]}), but it is "
                f"{directory.owners[key].name}'s, who has another id. They were kept apart."
                for key in keys[entry.row]
                if directory.owners[key] is not student
            ]
        rows = {row: directory.owners[own[0]] for row, own in keys.items()}
        listed = {student.id for student in rows.values()}
        gone = [s for s in directory.students.values() if replace and s.enrolled and s.id not in listed]
        for student in gone:
            directory.enroll(student, student.name, enrolled=False)
            notes.append(f"{student.name} left the roster. Their grades are kept.")
        directory.save()
        if sheet.assignment and "group" in sheet.columns:
            _set_groups(connection, sheet, rows)
        if sheet.assignment and sheet.kind == "moodle":
            notes += _set_times(connection, sheet, rows, directory)
        if listed - before or gone:
            log(connection, who, f"Roster: {len(listed - before)} added, {len(gone)} removed")
    return Enrollment(rows, len(listed - before), notes)


def _same_person(first: str, second: str) -> bool:
    """Only a check on a match by id."""
    ours, theirs = set(name_words(first)), set(name_words(second))
    return ours <= theirs or theirs <= ours


def _check_worksheet(connection: Connection, sheet: Sheet, keys: dict[int, list[str]]) -> None:
    """Refuses another assignment's worksheet, and keeps a group's number from being taken for a member's."""
    query = select(authors.c.identity, authors.c.name).join_from(authors, hand_ins)
    found = connection.execute(query.where(hand_ins.c.assignment == sheet.assignment))
    names = {key: name for key, name in found if key.startswith("moodle/")}
    groups = {group_key(name) for name in names.values()}
    agree = differ = 0
    for entry in sheet.entries:
        name, group = names.get(entry.keys[0]), sheet.value(entry.row, "group")
        # Under anonymous marking a folder is named "Participant", like the row's identifier.
        anonymous = name and sheet.value(entry.row, "identifier").startswith(name)
        if name and (anonymous or _same_person(name, entry.name)):
            agree += 1
        elif name and "group" in sheet.columns:
            keys[entry.row][0] += " (participant)"
        elif name:
            differ += 1
        agree += bool(group) and group_key(group) in groups
    if names and agree <= differ:
        raise GraderError(
            f"This worksheet's participants are not those who handed in {sheet.assignment}. Moodle numbers "
            "them anew for each assignment: download the grading worksheet of this one."
        )


def _drop_mistyped_numbers(directory: Directory, sheet: Sheet) -> None:
    """Gradescope's students may type their own numbers, and one that is wrong may be a classmate's."""
    for entry in sheet.entries:
        numbers = [key for key in entry.keys if kind_of(key) == "number"]
        for owner in (directory.owners.get(key) for key in entry.keys if kind_of(key) == "email"):
            if numbers and owner and not owner.enrolled and owner.value("gradescope"):
                for wrong in [key for key in owner.keys if kind_of(key) == "number" and key not in numbers]:
                    directory.move(wrong, directory.add(value_of(wrong)))


def _add_folder_keys(directory: Directory, sheet: Sheet, keys: dict[int, list[str]]) -> None:
    """A folder that is named by one student's email address, username or number is theirs."""
    folders = defaultdict(list)
    for key, owner in directory.owners.items():
        if kind_of(key) == "folder" and not owner.enrolled:
            folders[value_of(key).lower()].append(key)
    values = {
        e.row: {value_of(key) for key in e.keys if kind_of(key) in PERSONAL_KINDS} for e in sheet.entries
    }
    uses = Counter(value for own in values.values() for value in own)
    for row, own in values.items():
        keys[row] += [key for value in sorted(own) if uses[value] == 1 for key in folders.get(value, ())]


def _add_brightspace_keys(directory: Directory, sheet: Sheet, keys: dict[int, list[str]]) -> None:
    """The id in a file name is the OrgDefinedId at some sites. Elsewhere two can be equal by chance."""
    known = {key for key in directory.owners if kind_of(key) == "brightspace"}
    equal: list[tuple[Entry, str]] = [
        (entry, key)
        for entry in sheet.entries
        if kind_of(entry.keys[0]) == "number"
        and (key := make_key("brightspace", value_of(entry.keys[0]))) in known
    ]
    for entry, key in equal:
        if (
            _same_person(entry.name, directory.owners[key].name)
            if entry.name
            else 2 * len(equal) > len(known)
        ):
            keys[entry.row].append(key)


def _set_groups(connection: Connection, sheet: Sheet, rows: dict[int, Student]) -> None:
    names = {row: storable(sheet.value(row, "group")) for row in rows}
    spellings = Counter(map(group_key, set(names.values())))
    if clash := sorted(name for name in set(names.values()) if spellings[group_key(name)] > 1):
        raise GraderError(f"The groups {' and '.join(clash)} cannot be told apart in file names. Rename one.")
    # A group that was linked by hand is named by a key, with a colon, and stays.
    from_sheet = (members.c.assignment == sheet.assignment) & ~members.c.group_name.contains(":")
    connection.execute(
        delete(members).where(from_sheet, members.c.identity == bindparam("key")),
        [{"key": key} for student in rows.values() for key in student.keys],
    )
    pairs = {(group_key(name), rows[row].key) for row, name in names.items() if group_key(name)}
    if added := [
        {"assignment": sheet.assignment, "group_name": name, "identity": key} for name, key in pairs
    ]:
        connection.execute(insert(members), added)


def _set_times(
    connection: Connection, sheet: Sheet, rows: dict[int, Student], directory: Directory
) -> list[str]:
    """A worksheet has the time of each student's last submission, which goes to their latest hand-in."""
    policy = stored_policy(connection, sheet.assignment)
    attempts = scoring.attempts_by_student(connection, sheet.assignment, 0, directory, policy)
    notes, times = [], {}
    for row, student in rows.items():
        own = [attempt for attempt in attempts.get(student.id, ()) if attempt.identity.startswith("moodle/")]
        text = sheet.value(row, "submitted")
        if not own or text in ("", "-"):
            continue
        try:
            time = parse_time(text, day_alone=False).replace(tzinfo=None)
        except GraderError as error:
            notes += [f"{student.name}: {error}"] if policy.deadline else []
            continue
        *earlier, latest = own
        earlier_times = [attempt.submitted_at for attempt in earlier if attempt.submitted_at]
        if latest.submitted_at and latest.submitted_at not in earlier_times:
            if time > latest.submitted_at:
                notes.append(
                    f"{student.name} changed their submission at {text}. Download and grade it again."
                )
        elif all(time >= other for other in earlier_times):
            times[latest.hand_in_id] = time
            if time in earlier_times:
                notes.append(
                    f"{student.name} has two hand-ins for {text}. Is the worksheet or a download old?"
                )
    if times:
        connection.execute(
            update(hand_ins).where(hand_ins.c.id == bindparam("hand_in")),
            [{"hand_in": hand_in, "sheet_time": time} for hand_in, time in times.items()],
        )
    return notes
