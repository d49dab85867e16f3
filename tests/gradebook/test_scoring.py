from datetime import UTC, datetime

import pytest

from grader.actions.decisions import choose_attempt, extend, override
from grader.errors import GraderError
from tests.books import (
    FAULT,
    UNREADABLE,
    Given,
    grade,
    hand_in,
    mark,
    only,
    pin,
    regrade,
    result,
    scores,
    set_policy,
)

DUE = 'timezone = "Europe/Oslo"\n[pca]\ndeadline = "2026-10-24 23:59"\n'
PENALTY = DUE + "late = {percent_per_day = 10, max_percent = 30}\n"


def test_ten_tenths_are_full_marks(book):
    names = [f"e{number}" for number in range(10)]
    outcome = result().model_copy(update={"marks": tuple(mark(name, 1, 0.1) for name in names)})
    pin(book, points=dict.fromkeys(names, 0.1))
    grade(book, hand_in(), outcome)
    assert only(book).score == book.standings("pca").max_score == 1


def test_points_shares_and_drops_need_no_regrade(book):
    grade(book, hand_in(), result(0.5, 1))
    for rules, score, most in [
        ("", 70, 100),
        ("credit.mistake = 0.25", 55, 100),
        ("credit.edge = 0.25", 70, 100),
        ("credit.mistake = 0.25\n[pca]\ncredit.edge = 1\npoints.covariance = 10", 42.5, 50),
        ("[pca]\ndrop = ['covariance']", 40, 40),
        ("out_of = 20\n[pca]\ndrop = ['reconstruct']", 10, 20),
    ]:
        set_policy(book, rules)
        assert (only(book).score, book.standings("pca").max_score, only(book).raw_score) == (score, most, 70)


def test_lateness(book):
    expected = {
        "2026-10-24 23:59:59": (100, []),
        "2026-10-24 21:59:00Z": (100, []),
        "2026-10-24 22:00:00Z": (90, ["late"]),
        "2026-10-25 22:59:00": (90, ["late"]),  # The clocks go back: this day has 25 hours.
        "2026-10-25 23:00:00": (80, ["late"]),
        "2026-12-01 00:00:00": (70, ["late"]),
    }
    for at in expected:
        grade(book, hand_in(at, at=at))
    grade(book, hand_in("unknown", flagged_late=True))
    set_policy(book, DUE)
    assert set(scores(book).values()) == {100}
    set_policy(book, PENALTY)
    found = {row.student.name: (row.score, row.flags) for row in book.standings("pca").rows}
    assert found == {**expected, "unknown": (100, ["late", "time_unknown"])}


def test_a_time_with_no_zone_is_not_penalized(book):
    grade(book, hand_in(at="2026-12-01 00:00"))
    set_policy(book, "[pca]\ndeadline = 2026-10-24T23:59:00+02:00\nlate.percent = 50")
    assert (only(book).score, only(book).flags) == (100, ["time_unknown"])


def test_extensions(book):
    grade(book, hand_in(at="2026-10-26 23:30"))
    set_policy(book, PENALTY)
    ada = book.student("ada")
    for until, score in (("+2d", 100), ("+48h", 90), ("26.10.2026", 100), (None, 70)):
        extend(book, "pca", ada, until, "ill")
        assert only(book).score == score
    extend(book, "pca", ada, "2026-10-25")
    with pytest.raises(GraderError, match="before the deadline"):
        extend(book, "pca", ada, "2026-10-01")
    assert only(book).score == 90
    set_policy(book, PENALTY.replace("10-24", "10-30"))
    assert only(book).score == 100


def test_the_best_attempt_is_the_best_after_penalties(book):
    grade(book, hand_in(code="A", at="2026-10-24 12:00"), result(1, 0.5))
    grade(book, hand_in(code="B", at="2026-11-24 12:00"), result(1, 1))
    set_policy(book, PENALTY)
    assert only(book).score == 70
    set_policy(book, PENALTY + "attempt = 'best'")
    assert (only(book).score, only(book).attempt.origin) == (80, "ada/A")


def test_our_fault_is_no_grade_and_not_a_zero(book):
    grade(book, hand_in(code="A"))
    grade(book, hand_in(code="B"), FAULT)
    assert (only(book).score, only(book).status, only(book).flags) == (
        None,
        "grader_error",
        ["earlier_score"],
    )
    set_policy(book, "attempt = 'best'")
    assert only(book).score == 100


@pytest.mark.parametrize("rule", ["latest", "best"])
def test_what_holds_no_work_never_displaces_a_grade(book, rule):
    set_policy(book, f"attempt = '{rule}'")
    grade(book, hand_in(code="first pdf"), UNREADABLE)
    assert (only(book).score, only(book).status) == (None, "unreadable")
    grade(book, hand_in(code="A"))
    assert grade(book, hand_in(code="pdf"), UNREADABLE).outcome.moves == []
    assert (only(book).score, only(book).flags) == (100, ["later_unusable"])


def like_starter(outcome):
    return outcome.model_copy(update={"is_like_starter": True})


def test_an_attempt_like_the_starter_counts_only_if_it_costs_nothing_or_is_chosen(book):
    for student, earlier in {"ada": result(), "ben": result(0, 0), "cem": FAULT}.items():
        grade(book, hand_in(student, "A"), earlier)
        grade(book, hand_in(student, "named"), like_starter(result(0, 0.5)))
    assert scores(book) == {"ada": 100, "ben": 20, "cem": None}
    set_policy(book, PENALTY.replace("2026", "2999") + "hold_hidden = true")
    assert scores(book, as_student_at=datetime.now(UTC))["ada"] == 20  # It tells nothing of hidden cases.
    assert choose_attempt(book, "pca", book.student("ada"), 2).moves == [("pca", "ada", 100, 20, "")]


def test_a_chosen_attempt_counts_whatever_comes_later(book):
    for code, outcome in (("A", result(0.5)), ("pdf", UNREADABLE), ("B", result(0))):
        grade(book, hand_in(code=code), outcome)
    ada = book.student("ada")
    assert choose_attempt(book, "pca", ada, 1).moves == [("pca", "ada", 40, 70, "")]
    grade(book, hand_in(code="C"))
    assert (only(book).score, only(book).flags) == (70, ["chosen_attempt"])
    for position, cause in ((2, "has no score"), (5, "no attempt 5")):
        with pytest.raises(GraderError, match=cause):
            choose_attempt(book, "pca", ada, position)
    choose_attempt(book, "pca", ada, None)
    assert only(book).score == 100


@pytest.mark.parametrize("rules", ["", DUE, DUE.replace("10-24", "12-24")])
def test_an_extension_never_leaves_anyone_worse_off(book, rules):
    for name in ("ada", "bob"):
        grade(book, hand_in(name, at="2026-12-01 12:00"))
    set_policy(book, PENALTY)
    extend(book, "pca", book.student("ada"), "+3d")
    set_policy(book, "late.percent_per_day = 1\n" + (rules or "timezone = 'UTC'"))
    assert scores(book)["ada"] >= scores(book)["bob"] > 0


def test_full_marks_as_they_are_shown_may_be_given(book):
    grade(book, hand_in(), result(0))
    set_policy(book, "out_of = 20\n[pca]\npoints = {covariance = 4, reconstruct = 5}")
    override(book, "pca", book.student("ada"), 8.89, "a typo", "covariance")
    assert only(book).score == 20


def test_an_override_outlasts_a_regrade(book):
    for name in ("ada", "bob"):
        grade(book, hand_in(name), result(0))
        override(book, "pca", book.student(name), 80, "oral exam", who="kari")
    moves = regrade(book, Given(lambda one: result(1 if one.names == "ada" else 0))).moves
    assert moves == [("pca", "ada", 80, 80, "the override stands; the raw mark goes from 40 to 100")]
    assert [(row.score, row.raw_score, row.flags) for row in book.standings("pca").rows] == [
        (80, 100, ["override", "override_moved"]),
        (80, 40, ["override"]),
    ]
    assert book.history("pca")[1][1:5] == ("kari", "pca", "ada", "Override of pca, 40 → 80 of 100: oral exam")
    set_policy(book, "out_of = 20")
    override(book, "pca", book.student("ada"), None, "")
    assert scores(book) == {"ada": 20, "bob": 16}


def test_an_exercise_override_comes_before_the_penalty(book):
    grade(book, hand_in(at="2026-10-25 12:00"), result(0))
    set_policy(book, PENALTY)
    ada = book.student("ada")
    override(book, "pca", ada, 60, "a typo", "covariance")
    for score, reason, exercise in ((61, "x", "covariance"), (1, " ", "covariance"), (1, "x", "other")):
        with pytest.raises(GraderError):
            override(book, "pca", ada, score, reason, exercise)
    assert only(book).score == 90


def test_hidden_marks_are_held_until_the_students_own_deadline(book):
    caught = mark("covariance", 0, before_hidden=mark("covariance", 1), mistake="hard-coded")
    outcome = result().model_copy(update={"marks": (caught, mark("reconstruct", 1))})
    grade(book, hand_in(), outcome)
    ada = book.student("ada")

    def seen(at):
        table = book.standings("pca", student=ada, as_student_at=datetime.fromisoformat(at))
        (row,) = table.rows
        shown = table.adjusted(row, outcome)
        assert row.score == row.raw_score == shown.score
        return row.score, shown.marks[0].mistake

    set_policy(book, DUE)
    assert seen("2026-10-24 12:00Z") == (40, "hard-coded")
    set_policy(book, DUE + "hold_hidden = true")
    assert seen("2026-10-24 12:00Z") == seen("2026-10-24 21:59:30Z") == (100, None)
    assert seen("2026-10-25 12:00Z") == (40, "hard-coded")
    extend(book, "pca", ada, "+3d")
    assert seen("2026-10-25 12:00Z") == (100, None)
    assert only(book).score == 40
