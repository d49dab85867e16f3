"""Marks by hand in the gradebook, on SQLite and PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from grader.actions import decisions, hand_marking, regrading, undoing
from grader.actions.hand_marking import Marker
from grader.actions.policies import change_policy
from grader.actions.written_questions import outline
from grader.errors import GraderError, Slip
from grader.gradebook.scoring.hand_marks import HandMark, Item
from grader.gradebook.storage import hand_marks, suites
from grader.gradebook.storage.suites import Cases
from grader.marking.result import Mark, Result
from grader.reports.feedback import all_feedback
from grader.reports.listings import standing_lines
from grader.reports.marking import piles
from grader.service.kept import KeptStandings
from grader.written import EMPTY, Part, digest_of, packed
from tests.books import Given, grade_all, hand_in, mark, scores
from tests.gradebook.conftest import book, location  # noqa: F401

POINTS = {"covariance": 60.0, "why": 4.0}
RUBRIC = {"units": 3, "example": 1, "too long": -1}


def cases(rubric=RUBRIC, earlier=None, version="1"):
    suite = SimpleNamespace(written=[SimpleNamespace(name="why", task="Why?", rubric=rubric)])
    return Cases(version, "ab", POINTS, b"cases", written=outline(suite, earlier.written if earlier else {}))


def answer(text):
    return packed([Part("markdown", text)]) if text else EMPTY


def result(handed_in):
    written = digest_of(handed_in.source.answers["why"])
    why = Mark(name="why", status="unmarked", score=0, max_score=4, credit="none", written=written)
    return Result(assignment="pca", status="graded", max_score=64, marks=(mark("covariance", 1), why))


class Desk:
    def __init__(self, book):  # noqa: F811
        self.book = book
        with book.writing() as connection:
            suites.offer(connection, suites.pin(connection, "pca", cases()).id)

    def hand_in(self, code="A", day=1, outcome=result, **texts):
        plain = {key: hand_in(key, code, at=f"2026-01-0{day} 12:00Z") for key in texts}
        sources = {
            key: one.source.model_copy(update={"answers": {"why": answer(texts[key])}})
            for key, one in plain.items()
        }
        grade_all(
            self.book,
            [one.model_copy(update={"source": sources[key]}) for key, one in plain.items()],
            Given(outcome),
        )

    def item(self, text):
        return next(one for one in self.book.marking("pca").questions["why"].rubric if one.text == text)

    def mark(self, text, *items, who="kari", insist=True, **more):
        given = HandMark([self.item(one).id for one in items], **more)
        return hand_marking.mark(
            self.book, "pca", "why", digest_of(answer(text)), given, who=who, insist=insist
        )

    def pile(self):
        return piles(self.book.standings("pca"))["why"]


@pytest.fixture
def desk(book):  # noqa: F811
    desk = Desk(book)
    desk.hand_in(ada="Units.", ben="Units.", cem="Long.", dag="", eva="")
    return desk


def test_equal_answers_are_marked_once_and_follow_the_rubric(desk):
    assert [len(students) for students in desk.pile().values()] == [2, 2, 1]
    desk.mark("Units.", "units", "example")
    desk.mark("", "too long")
    assert scores(desk.book) == {"ada": 64, "ben": 64, "cem": None, "dag": 60, "eva": 60}
    changed = hand_marking.change_rubric(desk.book, "pca", "why", [desk.item("units")._replace(points=2)])
    assert [(move.student, move.after) for move in changed.moves] == [("ada", 63), ("ben", 63)]
    hand_marking.change_rubric(desk.book, "pca", "why", [desk.item("example")._replace(is_removed=True)])
    assert scores(desk.book)["ada"] == 62
    undoing.undo(desk.book)
    assert scores(desk.book)["ada"] == 63


def test_a_server_sees_each_mark_of_a_sitting(desk):
    kept = KeptStandings(desk.book)
    for text in ("Units.", "Long."):
        desk.mark(text, "units")
        assert kept.of("pca") == desk.book.standings("pca")


def test_a_mark_reopens_when_its_item_is_undone(desk):
    added = hand_marking.change_rubric(desk.book, "pca", "why", [Item("", "elegant", 4)])
    desk.mark("Long.", "elegant")
    assert scores(desk.book)["cem"] == 64
    undoing.undo(desk.book, added.step)
    assert scores(desk.book)["cem"] is None


def test_a_mark_belongs_to_the_answer(desk):
    desk.mark("Units.", "units")
    desk.hand_in("B", 2, ada="Units.", ben="Other units.")
    assert (scores(desk.book)["ada"], scores(desk.book)["ben"]) == (63, None)
    reworded = cases({"names the units": 2, "example": 2, "too long": -1}, desk.book.pinned("pca"), "2")
    assert [move.after for move in regrading.preview(desk.book, "pca", reworded, Given(result)).moves] == [62]
    regrading.regrade(desk.book, "pca", reworded, Given(result))
    assert scores(desk.book)["ada"] == 62


def test_what_a_renamed_question_leaves_behind_is_said_and_comes_back_with_its_name(desk):
    book = desk.book  # noqa: F811
    names = {"covariance": "cov", "why": "because"}
    desk.mark("Units.", "units")
    decisions.override(book, "pca", book.student("ada"), 30, "copied", "covariance")
    written = {"because": cases().written["why"]}
    renamed = Cases("2", "ab", {names[name]: POINTS[name] for name in POINTS}, b"new", written=written)

    def under_new_names(handed_in):
        marks = tuple(one.model_copy(update={"name": names[one.name]}) for one in result(handed_in).marks)
        return result(handed_in).model_copy(update={"marks": marks})

    for act in (regrading.preview, regrading.regrade):
        override, marks = act(book, "pca", renamed, Given(under_new_names)).notes
        assert "covariance, so its override stops applying for ada" in override
        assert "why, so its marks by hand stop applying: 1" in marks
    table = book.standings("pca", student=book.student("ada"))
    assert table.rows[0].flags == ["unmarked", "override_idle"]
    assert "The override of covariance, 30 / 60, does not apply" in "".join(
        standing_lines(table, table.rows[0])
    )
    assert book.former_questions(table, table.rows[0]) == {"because": ["why"]}
    assert regrading.regrade(book, "pca", cases(earlier=renamed, version="3"), Given(result)).notes == []
    assert scores(book)["ada"] == 33


def test_the_best_attempt_is_marked_for_as_long_as_it_may_be_the_best(desk):
    change_policy(desk.book, {"pca": {"attempt": "best"}}, {"pca": POINTS})
    desk.hand_in("B", 2, cem="Short.")
    desk.mark("Short.", "example")
    assert scores(desk.book)["cem"] is None
    assert digest_of(answer("Long.")) in desk.pile()
    desk.mark("Long.", "units")
    assert scores(desk.book)["cem"] == 63


def test_a_markers_marks_in_a_row_are_one_step(desk):
    before = desk.book.last_step()
    first, theirs, again = (
        desk.mark("Units.", "units"),
        desk.mark("", who="ola"),
        desk.mark("Long.", "example"),
    )
    assert (first, theirs, again) == (before + 1, before + 2, before + 1)
    assert [line.what for line in desk.book.history()[-2:]] == [
        "Marked 2 answers to why",
        "Marked 1 answer to why",
    ]
    decisions.override(desk.book, "pca", desk.book.student("eva"), 2, "told in person", "why")
    assert desk.mark("Long.", "units") == before + 4
    undoing.undo(desk.book)
    assert scores(desk.book) == {"ada": 63, "ben": 63, "cem": 61, "dag": 60, "eva": 62}
    undoing.undo(desk.book, first)
    assert scores(desk.book) == {"ada": None, "ben": None, "cem": None, "dag": 60, "eva": 62}


def test_markers_do_not_meet_on_one_answer(desk, monkeypatch):
    def take(key):
        return hand_marking.take_next(desk.book, "pca", "why", pile, Marker("kari", key))

    pile = list(desk.pile())
    with ThreadPoolExecutor(4) as threads:
        taken = list(threads.map(take, "abcd"))
    assert sorted(taken, key=str) == sorted([*pile, None], key=str)
    later = hand_marks.time.time() + hand_marks.CLAIM_SECONDS + 1
    monkeypatch.setattr(hand_marks, "time", SimpleNamespace(time=lambda: later))
    assert take("e") == pile[0]
    desk.mark("Long.", "units", who="ola")
    with pytest.raises(Slip, match="ola has marked this answer meanwhile, with 3 of 4"):
        desk.mark("Long.", "example", insist=False)


@pytest.mark.parametrize("bad", [{"adjustment": 40}, {"adjustment": float("nan")}, {"comment": "x" * 5001}])
def test_a_slip_in_a_mark_is_refused(desk, bad):
    with pytest.raises(GraderError, match=r"from -4 to 4|at most 5000"):
        desk.mark("Long.", **bad)
    assert scores(desk.book)["cem"] is None


def test_students_see_marks_only_once_they_are_released(desk):
    def page():
        table = desk.book.standings("pca", student=desk.book.student("ada"), as_student_at=datetime.now(UTC))
        return next(all_feedback(desk.book, table, table.rows))

    change_policy(desk.book, {"pca": {"points.why": 8.0}}, {"pca": POINTS})
    desk.mark("Units.", "units", adjustment=-0.5, comment="Good {so far}.\r\nGo on.")
    assert (page().score, page().so_far, page().marks[1].status) == (None, 60, "unmarked")
    assert "Good" not in str(page())
    released = hand_marking.release(desk.book, "pca")
    assert page().score == 65
    assert list(map(str, page().marks[1].feedback)) == [
        "units: +6",
        "Not earned: example",
        "The marker's own adjustment: −1",
        "Comment: Good {so far}.",
        "Go on.",
    ]
    undoing.undo(desk.book, released.step)
    assert page().score is None


def test_text_in_an_attempt_like_the_starter_is_work_until_it_is_marked_zero(book):  # noqa: F811
    def like_starter(handed_in):
        marks = (mark("covariance", 0), result(handed_in).marks[1])
        return result(handed_in).model_copy(update={"marks": marks, "is_like_starter": True})

    def give(text, points):
        hand_marking.mark(book, "pca", "why", digest_of(answer(text)), HandMark(adjustment=points), who="Tor")

    desk = Desk(book)
    desk.hand_in(ada="Units.", ben="Units.", cem="Units.")
    give("Units.", 4)
    desk.hand_in("B", 2, like_starter, ada="The old question?", ben="A poor answer.", cem="")
    assert scores(book) == {"ada": None, "ben": None, "cem": 64}
    kept = KeptStandings(book)
    assert digest_of(answer("The old question?")) in kept.piles("pca")["why"]
    give("The old question?", 0)
    give("A poor answer.", 1)
    assert [one.name for one in kept.piles("pca")["why"][digest_of(answer("Units."))]] == ["ada", "cem"]
    assert scores(book) == {"ada": 64, "ben": 1, "cem": 64}
