from grader.actions import students
from grader.actions.undoing import undo
from grader.gradebook.book import Gradebook
from grader.gradebook.storage import grades, tokens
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
