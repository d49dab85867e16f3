"""No edit of the policy or of a decision is lost without a word."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.actions.decisions import extend, override
from grader.actions.steps import OutOfDate
from grader.actions.undoing import undo
from tests.books import grade, hand_in, result, scores, set_policy

PCA = 'timezone = "UTC"\n[pca]\ndeadline = 2026-09-14\nlate.percent = 10\ndrop = ["covariance"]'


def test_a_file_removes_nothing_that_it_does_not_mention(book):
    grade(book, hand_in(at="2026-09-20 12:00"), result(0))
    assert set_policy(book, PCA, replace=False).moves == [("pca", "ada", 40, 36, "")]
    before = book.policy("pca")
    assert set_policy(book, "[clustering]\ndeadline = 2026-10-01", replace=False).moves == []
    assert (book.policy("pca"), book.policy("clustering").deadline.month) == (before, 10)
    assert set_policy(book, PCA, replace=False).step is None
    assert "pca drop removed" in set_policy(book, "out_of = 10", replace=True).what


def test_undoing_one_change_leaves_a_later_one(book):
    first = set_policy(book, PCA, replace=False)
    set_policy(book, PCA + "\nout_of = 10", replace=False)
    undo(book, first.step)
    assert book.settings() == {"pca": {"out_of": 10}}


def test_edits_at_once_all_hold(book):
    late = ("percent", "percent_per_day", "percent_per_hour", "max_percent", "grace_minutes")
    lines = [
        *(f"late.{name} = 7" for name in late),
        "points.covariance = 7",
        "points.reconstruct = 7",
        "out_of = 7",
    ]
    with ThreadPoolExecutor(len(lines)) as pool:
        list(pool.map(lambda line: set_policy(book, f"[pca]\n{line}", replace=False, seen=0), lines))
    assert list(book.settings()["pca"].values()) == [7] * len(lines)


@pytest.mark.parametrize(
    "edit",
    [
        lambda book, n, **who: set_policy(book, f"[pca]\nout_of = {n}", replace=False, **who),
        lambda book, n, **who: extend(book, "pca", book.student("ada"), f"+{n}d", **who),
        lambda book, n, **who: override(book, "pca", book.student("ada"), n, "why", **who),
    ],
)
def test_of_two_edits_of_one_thing_the_second_is_told(book, edit):
    grade(book, hand_in())
    seen = set_policy(book, PCA).step

    def attempt(number):
        try:
            return edit(book, number, who=f"teacher {number}", seen=seen)
        except OutOfDate as refusal:
            return str(refusal)

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(attempt, range(1, 5)))
    last = book.history()[-1]
    assert [one.step for one in answers if not isinstance(one, str)] == [last.step]
    assert all(last.who in one and last.what in one for one in answers if isinstance(one, str))


def test_a_decision_says_what_it_replaces(book):
    grade(book, hand_in())
    override(book, "pca", book.student("ada"), 80, "oral exam", who="kari")
    (note,) = override(book, "pca", book.student("ada"), 60, "late").notes
    assert "kari" in note and "oral exam" in note
    undo(book)
    assert scores(book) == {"ada": 80}
