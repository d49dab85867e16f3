import time

import pytest

from grader.actions import students
from grader.actions.decisions import override
from grader.actions.undoing import undo
from grader.errors import GraderError
from grader.gradebook.storage import tokens, uploads
from tests.books import Given, grade, hand_in, only, pin, regrade, result, roster, scores


def test_undoing_the_only_download_leaves_an_empty_gradebook(book):
    grade(book, hand_in())
    assert undo(book).moves == [("pca", "ada", 100, None, "")]
    assert (book.assignments(), book.students()) == ([], [])
    assert "step 1 stands again" in undo(book).what
    assert scores(book) == {"ada": 100}
    assert [line.undone for line in book.history()] == [False, True, False]


def test_what_cannot_be_undone_says_why(book):
    with pytest.raises(GraderError, match="no step to undo"):
        undo(book)
    grade(book, hand_in())
    tokens.issue(book, ["instructor"])
    undo(book)
    for number, cause in ((1, "undo step 3"), (2, "never works again"), (9, "no step 9")):
        with pytest.raises(GraderError, match=cause):
            undo(book, number)


def test_undoing_a_regrade_keeps_the_grade_of_a_later_hand_in(book):
    grade(book, hand_in("ada"))
    step = regrade(book, Given(lambda _: result(0))).step
    grade(book, hand_in("bob"), result(0.5))
    undo(book, step)
    assert [(row.score, row.flags) for row in book.standings("pca").rows] == [
        (100, []),
        (70, ["other_cases"]),
    ]
    assert book.pinned("pca").version == "1"


def test_nothing_of_an_undone_student_goes_to_the_next_holder_of_their_number(book):
    pin(book)
    step = roster(book, "ID,Name", "1,Kari Berg").step
    (token,) = tokens.issue(book, [book.student("1")])
    override(book, "pca", book.student("1"), 99, "oral exam")
    undone = undo(book, step).step
    roster(book, "ID,Name", "1,Ola Li")
    assert (scores(book), tokens.holder(book, token)) == ({"Ola Li": None}, None)
    undo(book, undone)
    assert (scores(book), tokens.holder(book, token).name) == ({"Kari Berg": 99, "Ola Li": None}, "Kari Berg")


def test_no_undo_takes_away_what_a_student_uploaded(book):
    suite = pin(book)
    roster(book, "Name,Email", "Kari Berg,k@x.edu", "Ola Li,o@x.edu")
    kari = book.student("k@x.edu")
    uploads.receive(book, "pca", kari, "pca.py", b"A", time.time(), 30)
    undo(book)
    (upload,) = uploads.claim(book, "server", 1)
    uploads.settle(
        book, upload, suite.id, hand_in().model_copy(update={"students": (upload.author,)}), result()
    )
    assert scores(book) == {"Kari Berg": 100}


def test_a_removed_student_has_no_access_until_that_is_undone(book):
    grade(book, hand_in())
    (token,) = tokens.issue(book, book.students())
    students.remove(book, book.student("ada"))
    assert tokens.holder(book, token) is None
    undo(book)
    assert (tokens.holder(book, token).name, only(book).score) == ("ada", 100)


def test_undoing_a_corrected_address_leaves_later_steps_standing(book):
    roster(book, "Name,Email", "Kari Berg,k@x.edu")
    grade(book, hand_in("kari"))
    typo = students.edit(book, book.student("k@x.edu"), email="typo@x.edu").step
    (token,) = tokens.issue(book, [book.student("typo@x.edu")])
    students.link(book, "folder:kari", "typo@x.edu")
    students.edit(book, book.student("typo@x.edu"), name="Kari Moen", email="km@x.edu")
    undo(book, typo)
    assert (tokens.holder(book, token).student.email, scores(book)) == ("km@x.edu", {"Kari Moen": 100})


def test_a_removal_outlasts_the_download_that_brought_the_student(book):
    first = grade(book, hand_in("test")).outcome.step
    students.remove(book, book.student("test"))
    undo(book, first)
    grade(book, hand_in("test"))
    assert scores(book) == {}
