"""What changes in Moodle while the work stays the same: drafts, removals, groups and extensions."""

from datetime import datetime

import pytest

from grader.actions.decisions import extend
from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from tests.books import Given, fill, grade_all, hand_in, result, scores, set_policy

HEAD = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission)"
RULES = "timezone = 'UTC'\n[pca]\ndeadline = 2026-09-14\nlate.percent_per_day = 10\n"
GRADER = Given(lambda one: result(0 if one.origin.endswith("broken") else 1))
EXTENDED = "Submitted - Extension granted until: 18 September 2026 11:59 PM"
either_form = pytest.mark.parametrize("is_zipped", [True, False])


@pytest.fixture
def course(tmp_path):
    with Gradebook.open(str(tmp_path / "gradebook.db"), create=True) as book:
        set_policy(book, RULES)
        yield book


def download(book, day, work, first_number=1, **more):
    """`work` is by name. A download with no day is unpacked."""
    date = datetime(2026, 9, day, 23) if day else None
    found = [
        hand_in(str(number), code, system="moodle", name=name, fetched_at=date, **more)
        for number, (name, code) in enumerate(work.items(), first_number)
    ]
    return grade_all(book, found, GRADER)


def row(number, name, day, status="Submitted"):
    time = f'"{day} September 2026, 9:00 AM"' if day else "-"
    return f"Participant {number},{name},{name}@x.edu,{status},,100.00,{time}"


@either_form
@pytest.mark.parametrize(
    ("moments", "score"),
    [
        ([(13, "A", "Draft"), (19, "A", "Submitted")], 50),
        ([(13, "A", "Draft"), (14, "A", "Submitted"), (19, "A", "Submitted")], 100),
        ([(12, "A", "Draft"), (13, "B", "Draft"), (16, "A", "Submitted")], 80),
        ([(12, "A", "Draft"), (13, "B", None), (16, "B", "Submitted")], 80),
        ([(13, "A", "Submitted"), (15, None, "No submission"), (17, "A", "Submitted")], 70),
        (
            [
                (12, "A", "Submitted"),
                (13, "B", "Submitted"),
                (15, None, "No submission"),
                (17, "A", "Submitted"),
            ],
            70,
        ),
        ([(13, "A", "Submitted"), (15, "A", "Draft"), (17, "A", "Submitted")], 100),
    ],
)
def test_work_is_dated_by_when_it_was_submitted_for_good(course, is_zipped, moments, score):
    """Each moment is a day, Kari's work, and her status if the worksheet is read."""
    for day, work, status in moments:
        download(course, is_zipped and day, {"Ola": "A"} | ({"Kari": work} if work else {}))
        if status:
            fill(course, HEAD, row(1, "Ola", 10), row(2, "Kari", work and day, status))
    assert scores(course) == {"Ola": 100, "Kari": score}


@either_form
@pytest.mark.parametrize("another_hands_in", [True, False])
@pytest.mark.parametrize(("old", "new", "score"), [("Late", "Early", 100), ("Early", "Late", 90)])
def test_a_student_who_changes_group_has_its_time(course, is_zipped, another_hands_in, old, new, score):
    def sheet(karis_group, others_day):
        days = {"Early": 13, "Late": 15, "Other": others_day}
        groups = {"Kari": karis_group, "Ada": "Early", "Ben": "Late", "Cem": "Other"}
        rows = [f"{row(n, name, days[group])},{group}" for n, (name, group) in enumerate(groups.items(), 11)]
        fill(course, HEAD + ",Group", *rows)

    download(course, is_zipped and 15, {"Early": "A", "Late": "A", "Other": "A"})
    sheet(old, 12)
    download(course, is_zipped and 17, {"Early": "A", "Late": "A", "Other": "AB"[another_hands_in]})
    sheet(new, 16 if another_hands_in else 12)
    due = {"Kari": score, "Ada": 100, "Ben": 90, "Cem": 80 if another_hands_in else 100}
    assert scores(course) == due
    sheet(old, 12)
    assert scores(course) == due


@pytest.mark.parametrize(
    ("events", "score"),
    [
        ("17 extended", 100),
        ("17 extended 18 plain", 80),
        ("17 extended plain", 80),
        ("17 extended 18 plain extended", 80),
        ("17 plain 18 extended plain", 100),
        ("17 plain 18 extended 19 plain", 80),
        ("18 extended 17 plain", 100),
        ("18 plain 17 extended", 80),
    ],
)
def test_the_newest_worksheet_says_who_has_an_extension(course, events, score):
    for event in events.split():
        if event.isdigit():
            download(course, int(event), {"Kari": "A"})
        else:
            fill(course, HEAD, row(1, "Kari", 16, EXTENDED if event == "extended" else "Submitted"))
    fill(course, "Name,Email,pca", "Kari,kari@x.edu,")
    assert scores(course) == {"Kari": score}
    with pytest.raises(GraderError, match="comes from Moodle" if score == 100 else "has no extension"):
        extend(course, "pca", course.student("Kari"), None)


@either_form
@pytest.mark.parametrize(("days", "score"), [((16, 17), 80), ((13, 14), 100)])
def test_an_earlier_attempt_that_may_be_late_waits_for_its_own_worksheet(course, is_zipped, days, score):
    set_policy(course, RULES + "attempt = 'best'")
    download(course, is_zipped and days[0], {"Kari": "A"})
    download(course, is_zipped and days[1], {"Kari": "broken"})
    filled = fill(course, HEAD, row(1, "Kari", days[1]))
    assert ("only the time of a later hand-in" in " ".join(filled.lines)) == (score < 100)
    assert (b",100,100.00," if score == 100 else b",,100.00,") in filled.content
    assert f",{score},100.00,".encode() in fill(course, HEAD, row(1, "Kari", days[0])).content


def test_a_folder_that_was_unpacked_over_is_pointed_out(course):
    download(course, None, {"Kari": "A"}, originals={"pca.py": b"A"})
    fill(course, HEAD, row(1, "Kari", 13))
    download(course, None, {"Kari": "A"}, originals={"pca.py": b"A", "final.py": b"B"})
    assert "fresh folder" in fill(course, HEAD, row(1, "Kari", 16)).lines[-1]


def test_a_download_with_other_numbers_for_the_same_students_is_pointed_out(course):
    def is_pointed_out(names, first_number):
        done = download(course, 14, dict.fromkeys(names.split(), "A"), first_number)
        return "another Moodle assignment" in done.summary()[-1]

    assert not is_pointed_out("Ada Ben Cem", 1)
    assert not is_pointed_out("Ada Ben Cem Dag", 1)
    assert not is_pointed_out("Ada Eva Fay", 11)
    assert is_pointed_out("Ada Ben Cem", 21)
