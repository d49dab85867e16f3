"""Telling a download or a sheet that is plainly the wrong one. What the manual describes always passes."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, permutations

from grader.errors import Slip
from grader.gradebook.book import Gradebook
from grader.gradebook.people.directory import Directory
from grader.gradebook.people.facts import Mention
from grader.gradebook.people.student import Student, differ, key_in
from grader.gradebook.scoring.standing import Standings
from grader.gradebook.storage import records, steps, tables
from grader.gradebook.storage.hand_ins import Kept
from grader.identity import folded, kind_of, name_words, value_of
from grader.intake.handin import HandIn
from grader.lms import group_key, is_dated_by_sheet

FEWEST = 3
"""Fewer odd hand-ins than this are single cases."""
SHOWN = 5
SMALL_OVERLAP = 0.2
"""Another course may share a few students with this one."""
_NO_HAND_INS = (".csv", ".xlsx", ".db", ".toml")
_GROUP = re.compile(r"\b(group|team|gruppe|lag|grup|takim|ekip)")


def refuse_unusable(assignment: str, hand_ins: Sequence[HandIn]) -> None:
    """Refuses a sheet that is given as a download, and a download that mostly holds no work."""
    unusable = [one for one in hand_ins if one.problem]
    if sheet := next((one.names for one in unusable if one.names.lower().endswith(_NO_HAND_INS)), None):
        raise Slip(f"{sheet} is no hand-in and no download, so nothing was stored.")
    all_of_several = len(hand_ins) > 1 and len(unusable) == len(hand_ins)
    if not (all_of_several or _is_most(unusable, hand_ins)):
        return
    examples = [f"  {one.names} ({one.origin}): {one.problem}" for one in unusable[:SHOWN]]
    problem = f"{len(unusable)} of these {len(hand_ins)} hand-ins hold no usable work for {assignment}"
    raise Slip("\n".join([f"{problem}, so nothing was stored. Is it the right download?", *examples]))


def refuse_strangers(book: Gradebook, assignment: str, hand_ins: Sequence[HandIn]) -> None:
    """Only against a roster that was imported as one: a sheet may be one section's."""
    with book.reading() as connection:
        if not steps.where(connection, tables.steps.c.kind == "roster", tables.steps.c.stands):
            return
        groups = records.group_names(connection, assignment)
    named = (author for hand_in in hand_ins for author in hand_in.students if not author.anonymous)
    mentions = (Mention.of_author(author, assignment) for author in named)
    authors = {mention.references[0]: mention for mention in mentions}
    strangers = [
        one.name
        for one in _strangers(book.directory(), authors.values())
        if group_key(one.name) not in groups and not _GROUP.search(folded(one.name))
    ]
    if _is_most(strangers, authors):
        raise Slip(
            f"{len(strangers)} of these {len(authors)} students are not on the roster ({_some(strangers)}), "
            "so nothing was stored. Is it this class's download? If they are another section, import its roster."
        )


def refuse_foreign_sheet(
    directory: Directory, rows: Sequence[Mention], expected: Collection[Student]
) -> None:
    """`expected` are those whom we would look for in this sheet."""
    matched = len(rows) - len(_strangers(directory, rows))
    if not matched or matched < SMALL_OVERLAP * min(len(rows), len(expected)):
        share = (
            f"Only {matched} of the sheet's {len(rows)} students are" if matched else "Nobody in the sheet is"
        )
        raise Slip(
            f"{share} in this gradebook, so nothing was stored. It lists {_some(row.name for row in rows)}. "
            "Is it this course's sheet?"
        )


def refuse_reused_numbers(before: Standings, kept: Sequence[Kept]) -> None:
    """Folders named 1, 2, 3 that have all changed are more likely the next section's than new attempts."""
    attempts = [attempt for row in before.rows for attempt in row.attempts]
    numbered = {one.reference for one in attempts if re.fullmatch(r"folder:\d{1,3}", one.reference)}
    again = [one for one in kept if f"folder:{one.hand_in.names}" in numbered]
    if len(again) > 1 and {one.id for one in again}.isdisjoint(one.hand_in_id for one in attempts):
        raise Slip(
            f"The folders {_some(one.hand_in.names for one in again)} have been graded before, each with other "
            "work, so nothing was stored. If these are another section's students, name the folders by their "
            "email addresses."
        )


def is_renumbered(assignment: str, hand_ins: Sequence[HandIn], earlier: Iterable[tuple[str, str]]) -> bool:
    """Whether most of a Moodle download's students are among the `earlier` references and names, by name alone.

    That is no reason to refuse it: it may be a second round of the same work, or the earlier one may be the slip.
    """
    authors = [one for hand_in in hand_ins for one in hand_in.students if one.system == "moodle"]
    known = {key_in(reference): name for reference, name in earlier if is_dated_by_sheet(reference)}
    if any(one.keys(assignment)[0] in known for one in authors):
        return False
    names = set(known.values())
    return _is_most([one for one in authors if one.name in names and not one.anonymous], authors)


def _strangers(directory: Directory, mentions: Iterable[Mention]) -> list[Mention]:
    unknown = [mention for mention in mentions if not directory.recognize(mention)]
    names = _Names(directory.present if unknown else [])
    return [mention for mention in unknown if not names.may_know(mention)]


class _Names:
    """Students by the ways in which their names get written. A name joins nobody, but is no stranger's."""

    def __init__(self, students: Iterable[Student]) -> None:
        self._by_whole: dict[str, list[Student]] = defaultdict(list)
        self._by_part: dict[str, list[Student]] = defaultdict(list)
        for student in students:
            for spelling in _wholes(student.name, student.references):
                self._by_whole[spelling].append(student)
            for spelling in _parts(student.name):
                self._by_part[spelling].append(student)

    def may_know(self, mention: Mention) -> bool:
        wholes = _wholes(mention.name, mention.references)
        alike = chain(
            *(self._by_whole.get(spelling, ()) for spelling in wholes | _parts(mention.name)),
            *(self._by_part.get(spelling, ()) for spelling in wholes),
        )
        return any(not differ(student.keys, mention.references) for student in alike)


def _wholes(name: str, references: Iterable[str]) -> set[str]:
    """A name with no spaces and in any order, as in Canvas's `nordmannkari`, and usernames."""
    words = name_words(name)
    usernames = (value_of(one).partition("@")[0] for one in references if kind_of(one) in ("email", "login"))
    orders = permutations(words) if len(words) <= 4 else [words]
    return set(map("".join, [*orders, *map(name_words, usernames)]))


def _parts(name: str) -> set[str]:
    """A folder `kari` or `kari_berg` may be Kari Anne Berg's."""
    words = [] if "@" in name else [word for word in name_words(name)[:6] if word.isalpha()]
    return {*words, *map("".join, permutations(words, 2))}


def _is_most(odd: Collection[object], everyone: Collection[object]) -> bool:
    return len(odd) >= FEWEST and 2 * len(odd) > len(everyone)


def _some(names: Iterable[str]) -> str:
    listed = list(names)
    return "; ".join(listed[:SHOWN]) + ("; …" if listed[SHOWN:] else "")
