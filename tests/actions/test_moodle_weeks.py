"""Made-up weeks in Moodle, whose files a teacher gives in any order, against the grades that are really due."""

import csv
import io
import random
from datetime import datetime, timedelta
from itertools import product

import pytest

from grader.actions.undoing import undo
from grader.gradebook.book import Gradebook
from tests.books import Given, fill, grade_all, hand_in, result, scores, set_policy

HEAD = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission)"
RULES = "timezone = 'UTC'\n[pca]\ndeadline = 2026-09-14\nlate.percent_per_day = 10\n"
FETCHED = [datetime(2026, 9, day, 9) for day in (14, 16, 18)]
WORK = {"A": 0, "B": 0.5, "C": 1}
GRADER = Given(lambda one: result(WORK[one.origin[-1]]))
SLIPS = ["g0", "g1", "g2", "e0", "e1", "e2", "undo"]


class Week:
    """`uploads` are each student's times and work, where None is a removal. `g1` grades download 1, `e1` exports."""

    def __init__(self, uploads, is_zipped):
        self.uploads, self.is_zipped = uploads, is_zipped

    def at(self, moment):
        """By student: their latest upload."""
        latest = {n: [one for one in own if one[0] < FETCHED[moment]] for n, own in enumerate(self.uploads)}
        return {n: own[-1] for n, own in latest.items() if own and own[-1][1]}

    def give(self, book, event, students=range(99)):
        """Of an export, returns the grades that were written."""
        if event == "undo":
            if book.last_step() > 1:
                undo(book)
            return None
        moment = int(event[1])
        held = self.at(moment)
        if event[0] == "g":
            date = FETCHED[moment] if self.is_zipped else None
            download = [
                hand_in(str(n + 1), work, system="moodle", name=f"Kari N{n}", fetched_at=date)
                for n, (_, work) in held.items()
                if n in students
            ]
            grade_all(book, download, GRADER)
            return None
        listed = [n for n in range(len(self.uploads)) if n in students]
        rows = [
            f"Participant {n + 1},Kari N{n},{n}@x.edu,"
            + (
                f'Submitted,,100.00,"{held[n][0]:%d %B %Y, %I:%M %p}"'
                if n in held
                else "No submission,,100.00,-"
            )
            for n in listed
        ]
        filled = csv.DictReader(io.StringIO(fill(book, HEAD, *rows).content.decode()))
        return {n: float(row["Grade"]) for n, row in zip(listed, filled, strict=True) if row["Grade"]}

    def due(self, downloads, sheets):
        """At the newest download. Work that was uploaded again keeps the earliest time that the files show."""
        grades = {}
        for n, (time, work) in self.at(max(downloads)).items():
            first = min(one for one in downloads if self.at(one).get(n, (0, None))[1] == work)
            shown = [self.at(one).get(n, (0, None)) for one in sheets if one >= first]
            time = min([time, *(when for when, what in shown if what == work)])
            days_late = 0 if self.is_zipped and first == 0 else max(0, time.day - 14)
            grades[n] = round((40 + 60 * WORK[work]) * (1 - days_late / 10), 2)
        return grades


def random_week(seed, is_zipped):
    """Four hand in once and early, two new ones come before each download, and five upload as they please."""
    chance = random.Random(seed)

    def before(moment):
        return FETCHED[moment] - timedelta(minutes=chance.randrange(5, 2800))

    uploads = [[(before(0), "C")] for _ in range(4)] + [[(before(moment), "B")] for moment in (1, 1, 2, 2)]
    for _ in range(5):
        works = sorted(chance.choices("ABC", k=3), reverse=chance.random() < 0.5)
        uploads.append([(before(moment), works[moment]) for moment in range(3) if chance.random() < 0.7])
    return Week(uploads, is_zipped)


def wrong_grades(book, week, events):
    """The exports that wrote a grade which is not due, or that left one out although the files belong together."""
    set_policy(book, RULES)
    given, wrong = {}, []
    for position, event in enumerate(events):
        written = week.give(book, event)
        if event != "undo":
            given.setdefault(book.last_step(), event)
        standing = [given[step.id] for step in book.steps() if step.stands and step.id in given]
        downloads, sheets = ([int(one[1]) for one in standing if one[0] == kind] for kind in "ge")
        if written is None:
            continue
        due = week.due(downloads, sheets)
        is_newest_pair = max(downloads) == max(sheets)
        if not (written == due if is_newest_pair else written.items() <= due.items()):
            wrong.append((position, written, due))
    return wrong


def sequences(slips):
    """Each starts with a download that stands, and ends with the newest pair."""
    for first, *middle in product(SLIPS[:3], *[SLIPS] * slips):
        if middle[0] != "undo":
            yield [first, *middle, "g2", "e2"]


@pytest.mark.parametrize("is_zipped", [True, False])
def test_no_wrong_grade_is_written_and_the_newest_pair_gives_all(tmp_path, is_zipped):
    no_slip = ["g0", "e0", "g1", "e1", "g2", "e2"]
    for seed, events in enumerate([no_slip, *random.Random(0).sample(list(sequences(3)), 12)]):
        with Gradebook.open(str(tmp_path / f"{seed}.db"), create=True) as book:
            assert not wrong_grades(book, random_week(seed, is_zipped), events), events


def on(day, hour=12):
    return datetime(2026, 9, day, hour)


@pytest.fixture
def course(tmp_path):
    with Gradebook.open(str(tmp_path / "gradebook.db"), create=True) as book:
        set_policy(book, RULES)
        yield book


@pytest.mark.parametrize("is_zipped", [True, False])
@pytest.mark.parametrize("events", ["g1 e1 g2 e2", "g1 g2 e2", "g1 e2 g2 e2", "g0 e0 g1 e1 g2 e2"])
@pytest.mark.parametrize(
    "others", [[], [(on(17), "C")]], ids=["nothing else changes", "another hands in again"]
)
def test_a_removed_hand_in_is_left_out(course, is_zipped, events, others):
    week = Week([[(on(13), "C")], [(on(13, 13), "B"), *others], [(on(15), "C"), (on(17), None)]], is_zipped)
    *_, written = [week.give(course, event) for event in events.split()]
    assert written == {0: 100, 1: 70}
    assert course.standings("pca").rows[2].flags == ["withdrawn"]


@pytest.mark.parametrize("is_zipped", [True, False])
@pytest.mark.parametrize("sheets_are_whole", [True, False])
def test_sections_may_be_fetched_one_by_one(course, is_zipped, sheets_are_whole):
    uploads = [[(on(13, n), "A")] for n in range(10)] + [
        [(on(13, 20), "A"), (on(17, n), "C")] for n in (1, 2)
    ]
    week, written = Week(uploads, is_zipped), {}
    for moment, section in product("12", (range(0, 12, 2), range(1, 12, 2))):
        week.give(course, f"g{moment}", section)
        written |= week.give(course, f"e{moment}", range(12) if sheets_are_whole else section)
    assert written == week.due([1, 2], [1, 2])


def test_one_who_is_listed_and_in_no_download_holds_nobody_back_for_good(course):
    week = Week([[(on(13), "C")], [(on(14), "C")], [(on(15), "C")]], is_zipped=False)
    for expected in ({0: 100}, {0: 100, 2: 90}):
        week.give(course, "g2", [0, 2])
        assert week.give(course, "e2") == expected


def test_one_student_is_read_as_the_class_is(course):
    week = random_week(0, is_zipped=False)
    for event in ("g2", "g1", "e2", "e1"):
        week.give(course, event)
    for name, score in scores(course).items():
        assert scores(course, student=course.student(name)) == {name: score}
