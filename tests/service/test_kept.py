import threading
from contextlib import closing

from grader.actions import students
from grader.actions.undoing import undo
from grader.gradebook.book import Gradebook
from grader.gradebook.storage import grades, tokens
from grader.service import kept as keeping
from grader.service.kept import KeptStandings
from tests.books import FAULT, grade, hand_in, only, result, set_policy


def test_standings_are_kept_until_something_moves_them(tmp_path):
    with Gradebook.open(str(tmp_path / "gradebook.db"), create=True) as book:
        grade(book, hand_in(), result(), "clustering"), grade(book, hand_in(), FAULT)
        kept = KeptStandings(book)

        def retry():
            with book.writing() as connection:
                grades.record(
                    connection, "pca", book.pinned("pca").id, only(book).attempt.hand_in_id, result(0)
                )

        for change in (
            retry,
            lambda: set_policy(book, "out_of = 10"),
            lambda: undo(book),
            lambda: students.edit(book, book.student("ada"), name="Ada Li"),
        ):
            before = kept.of("pca")
            change()
            assert before != kept.of("pca") == book.standings("pca")
        before = kept.of("pca")
        tokens.issue(book, ["Ayşe"]), set_policy(book, "[clustering]\nout_of = 5", replace=False)
        assert kept.of("pca") is before


def test_a_slow_assignment_holds_up_neither_the_overview_nor_another_assignment(tmp_path, monkeypatch):
    may_finish, work_out = threading.Event(), keeping.standings

    def slow_for_pca(connection, assignment):
        assert assignment != "pca" or may_finish.wait(60)
        return work_out(connection, assignment)

    monkeypatch.setattr(keeping, "standings", slow_for_pca)
    with (
        Gradebook.open(str(tmp_path / "gradebook.db"), create=True) as book,
        closing(KeptStandings(book)) as kept,
    ):
        grade(book, hand_in(), result(), "clustering"), grade(book, hand_in(), result())
        assert kept.latest(["pca"], 0.01) == {"pca": (None, False)}
        other = kept.of("clustering")
        assert kept.latest(["pca", "clustering"], 0) == {"pca": (None, False), "clustering": (other, True)}
        may_finish.set()
        before = book.standings("pca")
        assert kept.latest(["pca"], 60) == {"pca": (before, True)}

        may_finish.clear()
        set_policy(book, "[pca]\nout_of = 10")
        assert kept.latest(["pca"], 0) == {"pca": (before, False)}
        may_finish.set()
        assert kept.latest(["pca"], 60)["pca"].table.max_score == 10
