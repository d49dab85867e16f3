"""The class report."""

import pytest

from grader.gradebook.book import Gradebook
from grader.messages import message
from grader.reports.pages import Pages
from grader.reports.summary import summarize
from tests.books import UNREADABLE, grade, hand_in, mark, pin, result, set_policy


@pytest.fixture
def book(tmp_path):
    known = mark("covariance", 0.5, mistake="divides-by-n-minus-1", feedback=(message("Divide by `n`."),))
    rare = mark("covariance", 0.5, mistake="transposed", feedback=(message("Transposed."),))
    right = mark("covariance", 1)
    marks = {
        "Ada": (right, mark("reconstruct", 1)),
        "Bjorn": (rare, mark("reconstruct", 0, answer_digest="b")),
        "Cemre": (known, mark("reconstruct", 0, answer_digest="a")),
        "Deniz": (known, mark("reconstruct", 0, answer_digest="a")),
        "Emil": (right, mark("reconstruct", 0).model_copy(update={"status": "missing"})),
    }
    with Gradebook.open(tmp_path / "book.db", create=True) as opened:
        grade(opened, hand_in("Ada", "an earlier try"), result().model_copy(update={"marks": marks["Cemre"]}))
        for name, own in marks.items():
            grade(opened, hand_in(name), result().model_copy(update={"marks": own}))
        grade(opened, hand_in("Figen"), UNREADABLE.model_copy(update={"notes": (message("A PDF."),)}))
        yield opened


def names(finding):
    return [one.student.name for one in finding.students]


def test_counting_attempts_are_counted_and_grouped(book):
    summary = summarize(book, "pca")
    assert (summary.mean, summary.median, summary.full_marks) == (50, 30, 1)
    assert [rate.outcomes for rate in summary.exercises] == [
        {"passed": 2, "partly": 3},
        {"passed": 1, "failed": 3, "missing": 1},
    ]
    assert [(one.label, names(one), str(one.feedback[0])) for one in summary.mistakes] == [
        ("divides-by-n-minus-1", ["Cemre", "Deniz"], "Divide by `n`."),
        ("transposed", ["Bjorn"], "Transposed."),
    ]
    assert list(map(names, summary.unexplained["reconstruct"])) == [["Cemre", "Deniz"], ["Bjorn"]]
    assert [(one.student.name, str(cause)) for one, cause in summary.attention] == [("Figen", "A PDF.")]


def test_a_dropped_exercise_is_left_out(book):
    set_policy(book, '[pca]\ndrop = ["covariance"]')
    assert "covariance" not in Pages().render("report.html", summary=summarize(book, "pca"), names=True)


def test_without_names_no_student_is_on_the_page(book):
    named, shown = (
        Pages().render("report.html", summary=summarize(book, "pca"), names=n) for n in (True, False)
    )
    assert "Divide by <code>n</code>." in shown
    assert all(student.name in named and student.name not in shown for student in book.students())


def test_an_assignment_with_no_hand_ins_has_a_report(book):
    pin(book, "clustering")
    assert "<dd>0 <span>/ 0" in Pages().render(
        "report.html", summary=summarize(book, "clustering"), names=True
    )
