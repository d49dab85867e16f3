"""Naming a group of wrong answers once."""

import json
from datetime import UTC, datetime

import pytest

from grader.actions.rulings import accept_group, name_group, remove_ruling
from grader.actions.undoing import undo
from grader.errors import GraderError, Slip
from grader.gradebook.book import Gradebook
from grader.gradebook.scoring.rulings import group_id
from grader.reports.feedback import all_feedback
from grader.reports.groups import worth_listing
from grader.reports.summary import summarize
from tests.books import Given, grade, hand_in, mark, regrade, result, scores, set_policy
from tests.downloads import write

EQUAL, REPAIR = group_id("covariance", "answers:a"), group_id("covariance", "repair:r")


def behaving(*behaviors):
    marks = (mark("covariance", 0, behaviors=behaviors), mark("reconstruct", 1))
    return result().model_copy(update={"marks": marks})


@pytest.fixture
def ruled(tmp_path):
    """Ada and Ben give equal answers, and Ben's repair is also Cem's."""
    with Gradebook.open(tmp_path / "book.db", create=True) as book:
        grade(book, hand_in("ada"), behaving("answers:a"))
        grade(book, hand_in("ben"), behaving("answers:a", "repair:r"))
        grade(book, hand_in("cem"), behaving("answers:c", "repair:r"))
        grade(book, hand_in("dan"), behaving("blank:d"))
        name_group(book, "pca", EQUAL, "no centering", "Subtract {the} mean.", 25)
        yield book


def test_a_name_holds_for_later_hand_ins_and_can_be_undone(ruled):
    step = ruled.last_step()
    grade(ruled, hand_in("eva"), behaving("answers:a"))
    assert scores(ruled) == {"ada": 55, "ben": 55, "cem": 40, "dan": 40, "eva": 55}
    own = ruled.standings("pca", student=ruled.student("eva"))
    (page,) = all_feedback(ruled, own, own.rows)
    assert list(map(str, page.marks[0].feedback)) == [
        "Your instructor calls this mistake “no centering”.",
        "Subtract {the} mean.",
    ]
    (taught,) = summarize(ruled, "pca").mistakes
    assert (taught.label, len(taught.students)) == ("no centering", 3)
    assert len(undo(ruled, step).moves) == 3
    assert set(scores(ruled).values()) == {40}


def test_a_group_within_a_larger_one_is_not_listed(ruled):
    listed = {
        one.label: [row.student.name for row in one.students] for one in worth_listing(ruled.standings("pca"))
    }
    assert listed == {
        "no centering": ["ada", "ben"],
        "same repair": ["ben", "cem"],
        "no real answer": ["dan"],
    }


def test_the_better_of_two_rulings_holds_whatever_the_policy_gives_mistakes(ruled):
    set_policy(ruled, "[pca.credit]\nmistake = 0.9")
    name_group(ruled, "pca", REPAIR, "axis", percent=10)
    assert scores(ruled) == {"ada": 55, "ben": 55, "cem": 46, "dan": 40}
    accept_group(ruled, "pca", REPAIR)
    remove_ruling(ruled, "pca", EQUAL)
    assert scores(ruled) == {"ada": 40, "ben": 100, "cem": 100, "dan": 40}


def test_a_name_follows_its_example_through_a_regrade_with_other_cases(ruled):
    keys = {"ada": "answers:x", "ben": "answers:x", "cem": "answers:y", "dan": "answers:z"}
    assert not regrade(ruled, Given(lambda one: behaving(keys[one.names]))).moves
    assert scores(ruled, student=ruled.student("ben")) == {"ben": 55}
    assert len(remove_ruling(ruled, "pca", EQUAL).moves) == 2


def test_marks_that_are_held_back_show_no_ruling(ruled):
    set_policy(ruled, "[pca]\nhold_hidden = true\ndeadline = 2099-01-01T00:00:00Z")
    assert scores(ruled, student=ruled.student("ada"), as_student_at=datetime.now(UTC)) == {"ada": 40}


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ((group_id("covariance", "blank:d"), "crash", "", 50), Slip, "no real answer"),
        ((REPAIR, "axis", "", 0.5), Slip, "Half is 50"),
        ((REPAIR, "axis", "", 150), GraderError, "from 0 to 100%"),
        ((REPAIR, " "), GraderError, "needs a name"),
        (("abcdef", "axis"), GraderError, "no pattern 'abcdef'"),
    ],
)
def test_a_slip_changes_nothing(ruled, arguments, error, words):
    last = ruled.last_step()
    with pytest.raises(error, match=words):
        name_group(ruled, "pca", *arguments)
    assert ruled.last_step() == last


COURSE = """\
from grader.course import Assignment, Course, Exercise, NoLoops

def total(x):
    return x.sum(axis=0)

table = lambda rng: (rng.uniform(1, 2, size=(rng.integers(2, 6), 3)),)
course = Course([Assignment("hw", "HW", [Exercise(total, 10, "", table, rules=[NoLoops()])])])
"""
BODIES = {
    "single": "return x.astype('float32').cumsum(axis=0)[-1] + 4 - 4",
    "epsilon": "return (x + 1e-6).sum(axis=0)",
    "loops": "return sum([row + 1e-6 for row in x])",
    "largest": "return x.max(axis=0) ** 3",
    "sorted": "import numpy; return list(numpy.sort(x, axis=0)[-1] ** 3)",
    "axis": "return x.sum(axis=1)",
    "axis too": "table = 2 * x; return table.sum(axis=1) / 2 + len(table) - len(x)",
}


def test_from_real_hand_ins_to_an_accepted_near_miss(run_grader, tmp_path):
    files = {f"class/{name}/hw.py": f"def total(x):\n    {body}\n" for name, body in BODIES.items()}
    write(tmp_path, {**files, "course/course.py": COURSE})

    def run(*arguments):
        return run_grader(*arguments, "--course", "course", cwd=tmp_path).stdout

    run("grade", "hw", "class")
    groups = {
        tuple(one["students"]): one for one in map(json.loads, run("mistakes", "hw", "--json").splitlines())
    }
    near, equal, axis = groups["epsilon", "single"], groups["largest", "sorted"], groups["axis", "axis too"]
    assert [one["kind"] for one in (near, equal, axis)] == ["near-miss", "answers", "repair"]
    assert "+    return x.sum(axis=0)" in run("mistakes", "hw")
    assert "Scores that moved: 2." in run("accept", "hw", near["group"])
    run("name", "hw", axis["group"].upper(), "rows for columns", "--share", "12,5 %")
    got = {
        one["student"]: one["score"] for one in map(json.loads, run("scores", "hw", "--json").splitlines())
    }
    assert got == dict.fromkeys(BODIES, 0) | {"single": 10, "epsilon": 10, "axis": 1.25, "axis too": 1.25}
