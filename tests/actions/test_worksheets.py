"""Moodle's downloads have no times, so its worksheet and the order of imports must tell."""

from datetime import datetime

import pytest

from grader.actions.decisions import override
from grader.actions.students import set_group, unmatched
from grader.actions.undoing import undo
from grader.errors import GraderError
from tests.books import Given, fill, grade, grade_all, hand_in, only, result, roster, scores, set_policy

HEAD = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission)"
RULES = "timezone = 'UTC'\n[pca]\ndeadline = 2026-09-14\nlate.percent = 10\n"
SUBMITTED = "Submitted for grading"


def moodle(key="1", name="Kari N", code="A", day=None):
    fetched_at = day and datetime(2026, 9, int(day), 23)
    return hand_in(key, code, system="moodle", name=name, fetched_at=fetched_at)


def play(book, events):
    """A letter is a download with right (R) or broken (B) code, and a number a worksheet with that day.

    `R14` is a download whose zip is dated late on the 14th.
    """
    for event in events.split():
        if event[0] in "RB":
            grade(book, moodle(code=event[0], day=event[1:] or None), result(1 if event[0] == "R" else 0))
        else:
            status = {"draft": "Draft (not submitted)", "none": "No submission"}.get(event, SUBMITTED)
            time = f'"{event} September 2026, 9:00 PM"' if event.isdigit() else "-"
            filled = fill(book, HEAD, f"Participant 1,Kari N,k@x.edu,{status},,20.00,{time}")
    return filled if event[0] not in "RB" else None


@pytest.mark.parametrize(
    ("events", "score", "flags"),
    [
        ("R", 100, ["time_unknown"]),
        ("R 14", 100, []),
        ("R 15", 90, ["late"]),
        ("B 13 R 15", 90, ["late"]),
        ("R 13 B 14", 40, []),
        # An older download after a newer one.
        ("R B", 40, ["time_unknown", "order_unknown"]),
        ("R B R", 100, ["time_unknown"]),
        ("R 14 B 13", 100, ["older_download"]),
        ("B 13 R 14 B", 100, ["older_seen_again"]),
        ("B 13 R 14 B 14", 100, ["older_seen_again"]),
        ("R 13 B 14 R 14", 40, ["older_seen_again"]),
        ("B 12 R 13 B 14", 40, []),
        # Right, then broken, then the first file again.
        ("R 12 B 13 R 14", 100, []),
        ("R 12 B 13 R 15", 100, []),
        # A worksheet that is newer, or older, than the download.
        ("R14 14 15", 100, ["changed_since_download"]),
        ("R14 14 15 R15 15", 100, []),
        ("R14 15", 100, ["time_unknown", "changed_since_download"]),
        ("R14 15 R15 15", 100, ["time_unknown"]),
        ("R15 17 R17 17", 90, ["late", "maybe_earlier"]),
        ("R14 15 14", 100, ["changed_since_download"]),
        ("R15 14 15", 90, ["late"]),
        ("R15 15 14", 90, ["late"]),
        ("B14 15 R15 15", 90, ["late"]),
        ("B12 17 R15 15", 90, ["late", "changed_since_download"]),
        ("B12 15 R15 17 15", 90, ["late", "changed_since_download"]),
        ("B14 R17 14", 100, ["time_unknown", "old_worksheet"]),
        ("B14 14 R17 14", 100, ["time_unknown", "old_worksheet"]),
        ("B15 15 R17 15", 90, ["late", "old_worksheet"]),
        ("R12 12 B13 13 R14 13", 100, []),
        # The same with unpacked downloads, which have no dates.
        ("R 14 R 15", 100, []),
        ("R 15 14", 90, ["late", "worksheets_differ"]),
        ("R 15 14 15", 90, ["late", "worksheets_differ"]),
        ("R 14 15", 90, ["late", "worksheets_differ"]),
        ("B R 17 14", 90, ["late"]),
        ("B R 14 17", 90, ["late"]),
        ("B 13 R 13", 100, ["time_unknown", "old_worksheet"]),
        ("B 15 R 15", 90, ["late", "old_worksheet"]),
        ("B 13 R 15 12", 90, ["late"]),
        ("R 12 B 13 R 14 13", 100, []),
        ("B 13 R 13 15", 90, ["late"]),
        ("B 13 R 15 13", 90, ["late"]),
        ("R draft", None, ["draft"]),
        ("R draft 14", 100, []),
        ("B 13 R draft", 40, ["draft"]),
        ("R 14 none", 100, []),
        ("B none R none", 100, ["time_unknown", "old_worksheet"]),
    ],
)
def test_which_attempt_counts_and_when_it_came(book, events, score, flags):
    set_policy(book, RULES)
    play(book, events)
    assert (only(book).score, only(book).flags) == (score, flags)


@pytest.mark.parametrize(("days", "score"), [((14, 16), 100), ((16, 17), 90), ((None, None), 100)])
def test_a_file_that_was_only_saved_again_keeps_its_time_unless_the_first_worksheet_was_old(
    book, days, score
):
    set_policy(book, RULES)
    grade(book, moodle(code="R", day=days[0]))
    play(book, "14")
    grade_all(book, [moodle(code="R", day=days[1]), moodle("2", "Ola H")], Given(lambda _: result()))
    play(book, "15")
    assert scores(book)["Kari N"] == score


PER_DAY = RULES.replace("percent = 10", "percent_per_day = 10")


@pytest.mark.parametrize(
    ("rules", "events", "grade_written"),
    [
        (RULES, "B14 14 R17 14", None),
        (RULES, "B14 14 R17 14 17", "18"),
        (RULES, "B 14 R 14", None),
        (RULES, "B 14 R 14 17", "18"),
        (RULES, "B none R none", None),
        (RULES, "B none R none 17", "18"),
        (RULES, "R 17 14", "18"),
        (RULES, "R14 14 15", None),
        (RULES, "B 14 R 14 R 14", "20"),
        (RULES, "R 17 14 17", "18"),
        (PER_DAY, "B 15 R 15", None),
        (PER_DAY, "B 15 R 15 17", "14"),
        (RULES + "attempt = 'best'", "B14 14 R17 14", None),
        # The time cannot change the score, or no worksheet could give it.
        (RULES, "B 15 R 15", "18"),
        (RULES, "B12 12 R13 12", "20"),
        (RULES + "attempt = 'best'", "R12 B17 17", "20"),
        (RULES.replace("late.percent = 10", ""), "B 14 R 14", "20"),
        (RULES.replace("2026", "2126"), "B 14 R 14", "20"),
        ("", "B 14 R 14", "20"),
    ],
)
def test_a_grade_that_may_be_late_is_written_once_a_worksheet_dates_it(book, rules, events, grade_written):
    if rules:
        set_policy(book, rules)
    filled = play(book, events)
    assert f",{grade_written or ''},20.00,".encode() in filled.content
    assert any("Left as it was (may" in line for line in filled.lines) == (not grade_written)


def test_the_instructor_may_vouch_for_a_hand_in_that_has_no_time(book):
    set_policy(book, RULES)
    grade(book, moodle())
    other_sheet = "Name,Email,pca", "Kari N,k@x.edu,"
    fill(book, HEAD, "Participant 1,Kari N,k@x.edu,Reopened,,20.00,-")
    filled = fill(book, *other_sheet)
    assert "Wrote 0 grades" in filled.lines[0] and "grading worksheet again" in filled.outcome.notes[0]
    assert "Wrote 1 grade" in fill(book, *other_sheet, insist=True).lines[0]
    override(book, "pca", book.student("Kari N"), 50, "why")
    assert "Wrote 1 grade" in fill(book, *other_sheet).lines[0]


def test_a_zip_that_is_dated_in_utc_does_not_make_its_own_worksheet_look_newer(book):
    set_policy(book, RULES.replace("UTC", "Europe/Istanbul"))
    grade(book, hand_in("1", system="moodle", name="Kari N", fetched_at=datetime(2026, 9, 14, 18, 30)))
    play(book, "14")
    assert only(book).flags == []


def test_a_classmate_who_did_not_upload_gets_the_uploaders_score_and_time(book):
    set_policy(book, RULES)
    grade(book, moodle(), result(1))
    rows = [
        f'Participant 1,Kari N,k@x.edu,{SUBMITTED},,20.00,"15 September 2026, 9:00 PM"',
        "Participant 2,Leyla Y,l@x.edu,No submission,,20.00,-",
    ]
    fill(book, HEAD, *rows)
    set_group(book, "pca", "k@x.edu", ["l@x.edu"])
    assert [row.score for row in book.standings("pca").rows] == [90, 90]
    assert fill(book, HEAD, *rows).outcome.moves == []


def test_a_worksheet_that_was_newer_than_the_download_makes_nothing_late_for_good(book):
    set_policy(book, RULES + "attempt = 'best'")
    assert play(book, "R 15").outcome.moves == [("pca", "Kari N", 100, 90, "")]
    undo(book)
    assert only(book).score == 100
    play(book, "15 B 15 B 15")
    assert only(book).score == 100


def test_the_same_worksheet_again_is_no_step(book):
    assert play(book, "R 14").outcome.step
    assert not play(book, "14").outcome.step


def test_a_worksheet_from_before_anyone_handed_in_takes_no_score_away(book):
    assert play(book, "R none").outcome.moves == []
    filled = play(book, "14 none")
    assert "older than one that was read before" in " ".join(filled.outcome.notes)
    assert (only(book).score, only(book).attempt.submitted_at.day) == (100, 14)


def test_worksheets_join_a_student_across_assignments_and_keep_namesakes_apart(book):
    for assignment, first, second in (("pca", "1", "2"), ("clustering", "2", "1")):
        grade(book, moodle(first), result(1), assignment)
        said = grade(book, moodle(second), result(0), assignment).summary()[-1]
        assert ("listed twice" in said) == (assignment == "clustering")
        rows = (
            f"Participant {first},Kari N,a@x.edu,,,20.00,-",
            f"Participant {second},Kari N,b@x.edu,,,20.00,-",
        )
        fill(book, HEAD, *rows, assignment=assignment)
    assert len(book.students()) == 2
    assert scores(book, "clustering", student=book.student("A@x.edu")) == {"Kari N": 100}
    with pytest.raises(GraderError, match="fits several students"):
        book.student("kari n")


@pytest.mark.parametrize(
    "row", ["Participant 9,Kari N,a@x.edu,,,20.00,-", "Participant 1,Ola H,b@x.edu,,,20.00,-"]
)
def test_another_assignments_worksheet_is_refused(book, row):
    grade(book, moodle())
    with pytest.raises(GraderError, match="worksheet of this one"):
        fill(book, HEAD, row)


@pytest.mark.parametrize("worksheet_first", [False, True])
def test_a_group_whose_number_is_also_a_participants(book, worksheet_first):
    rows = ["Participant 40,Ada,,,,20.00,-,Lab 1: Team_2", "Participant 41,Bob,,,,20.00,-,Lab 2 Team 1"]
    rows += ["Participant 42,Cem,,,,20.00,-,Other", "Participant 43,Dag,,,,20.00,-,Lab 1: Team_2"]
    if worksheet_first:
        roster(book, HEAD + ",Group", *rows, assignment="pca")
    grade(book, moodle("41", "Lab 1 Team 2"), result(1))
    grade(book, moodle("42", "Lab 2 Team 1"), result(0))
    for _ in range(2):
        assert fill(book, HEAD + ",Group", *rows).outcome.moves == []
        assert scores(book) == {"Ada": 100, "Bob": 40, "Cem": None, "Dag": 100}
    assert scores(book, student=book.student("Dag")) == {"Dag": 100}
    assert unmatched(book) == []
    assert [one.name for one in book.students()] == ["Ada", "Bob", "Cem", "Dag"]
    assert [one.name for one in book.groups()] == ["Lab 1 Team 2", "Lab 2 Team 1"]
    with pytest.raises(GraderError, match="is a group"):
        override(book, "pca", book.student("Lab 1 Team 2"), 50, "why")


def test_anonymous_marking_makes_no_phantoms_and_renames_nobody(book):
    def anonymous(key, assignment):
        one = moodle(key, "Participant")
        author = one.students[0].model_copy(update={"anonymous": True})
        grade(book, one.model_copy(update={"students": (author,)}), assignment=assignment)

    hidden = "Identifier,Status,Grade,Maximum Grade"
    anonymous("1", "pca")
    filled = fill(book, hidden, f"Participant 1,{SUBMITTED},,20.00", "Participant 2,No submission,,20.00")
    assert f"{SUBMITTED},20,".encode() in filled.content
    fill(book, HEAD, "Participant 1,Kari N,k@x.edu,,,20.00,-", "Participant 2,Ola H,o@x.edu,,,20.00,-")
    anonymous("7", "clustering")
    fill(book, HEAD, "Participant 7,Kari N,k@x.edu,,,20.00,-", assignment="clustering")
    assert scores(book) == scores(book, "clustering") == {"Kari N": 100, "Ola H": None}
