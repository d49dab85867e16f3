"""When an assignment opens, extra time, and the scores that a change moves."""

import pytest

from grader.actions import decisions
from grader.actions.undoing import undo
from grader.actions.wording import move_lines
from grader.errors import GraderError, Slip
from tests.books import Given, grade, hand_in, only, regrade, result, scores, set_policy

LATE = 'timezone = "Europe/Oslo"\nlate.percent = 10\n[pca]\ndeadline = "2027-03-27 23:59"\n'


def test_extra_time_follows_every_deadline_and_can_be_undone(book):
    for assignment in ("pca", "clustering"):
        grade(book, hand_in(at="2027-03-29T23:59:30+02:00"), assignment=assignment)
    set_policy(book, LATE)
    given = decisions.give_extra_time(book, book.student("ada"), "2d")
    assert [(move.assignment, move.before, move.after) for move in given.moves] == [("pca", 90, 100)]
    assert book.policy("pca").show_time(only(book).deadline) == "2027-03-29 23:59 CEST"
    set_policy(book, LATE + '[clustering]\ndeadline = "2027-03-28"')
    assert scores(book, "clustering") == {"ada": 100}
    assert decisions.give_extra_time(book, book.student("ada"), "+2 days").step is None
    with pytest.raises(GraderError, match="days or hours"):
        decisions.give_extra_time(book, book.student("ada"), "soon")
    assert len(undo(book, given.step).moves) == 2 and not book.extra_times()


def test_shortening_an_extension_is_said(book):
    grade(book, hand_in())
    set_policy(book, LATE)
    ada = book.student("ada")
    decisions.extend(book, "pca", ada, "+7d")
    with pytest.raises(Slip, match="from 2027-04-03 23:59 CEST to 2027-03-29 23:59 CEST"):
        decisions.extend(book, "pca", ada, "+2d", may_shorten=False)
    assert "shortens" in decisions.extend(book, "pca", ada, "+2d").notes[0]


def test_a_preview_lists_the_moves_and_stores_nothing(book):
    grade(book, hand_in(at="2027-03-29T12:00+02:00"))
    last = book.last_step()
    tried = set_policy(book, LATE, preview=True)
    assert ([move.after for move in tried.moves], tried.step) == ([90], None)
    assert (book.settings(), book.last_step(), scores(book)) == ({}, last, {"ada": 100})


def test_an_assignment_opens_before_its_deadline(book):
    set_policy(book, LATE + 'opens = "1 March 2027 08:00"')
    assert book.policy("pca").opens.isoformat() == "2027-03-01T08:00:00+01:00"
    with pytest.raises(GraderError, match="must open before its deadline"):
        set_policy(book, LATE + 'opens = "2027-04-01"')


def test_a_mark_that_changes_under_an_override_is_no_moved_score(book):
    grade(book, hand_in(), result(0))
    decisions.override(book, "pca", book.student("ada"), 95, "oral exam")
    first, heading, second = move_lines(regrade(book, Given(lambda _: result())).moves, "moved")
    assert first == "Scores that moved: 0." and "stay as they are" in heading and "→" not in second
