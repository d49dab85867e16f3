"""Planted copies among the example class's independent solutions."""

import json
import os
import re

import pytest

from grader.course.loader import find_course
from grader.gradebook.book import Gradebook
from grader.identity import Identity
from grader.intake.handin import Source
from grader.messages import message
from grader.similarity.course import CourseCode
from grader.similarity.ranking import REFERENCE, Ranking
from grader.similarity.sides import side_by_side
from grader.written import Part, packed
from tests.books import UNREADABLE, grade, hand_in, mark, result, roster
from tests.conftest import ROOT

OWN = {
    name: (ROOT / f"submissions/pca/{name}/pca.py").read_text("utf-8")
    for name in ("ada", "bjorn", "cemre", "deniz")
}


@pytest.fixture(scope="module")
def course():
    return CourseCode.of(find_course().assignment("pca"))


@pytest.fixture
def book(tmp_path):
    with Gradebook.open(tmp_path / "book.db", create=True) as opened:
        for name, code in OWN.items():
            grade(opened, hand_in(name, code))
        yield opened


def disguised(code):
    """Renamed, with its functions in reverse order and a comment and a useless statement in each."""
    code = re.sub(r"(?<![.\w])(z|k|train|directions|variances|seed)\b", r"my_\1", code)
    code = re.sub(r"(?m)^    return ", "    unused = 0  # all my own work\n    return ", code)
    return "\n".join(reversed(re.split(r"(?m)^(?=def )", code)))


def ranked(book, course):
    return {pair.names: pair.share for pair in Ranking(book, "pca", course, 0.4).pairs}


def test_a_class_of_five_shows_the_copy_and_no_other_pair(book, course):
    assert ranked(book, course) == {}
    grade(book, hand_in("zed", disguised(OWN["ada"])))
    grade(book, hand_in("pdf").model_copy(update={"source": None}), UNREADABLE)
    comparison = Ranking(book, "pca", course, 0.4)
    (pair,) = comparison.pairs
    assert pair.names == ("ada", "zed") and pair.share > 0.85

    rows = [
        ["".join(text for text, _ in side.pieces) for side in row]
        for row in side_by_side(book, comparison, pair)
    ]
    assert len(rows) > 10 and all(left.partition("(")[0] == right.partition("(")[0] for left, right in rows)
    assert all(left in OWN["ada"] for left, _ in rows)


def test_three_copies_among_six_are_a_ring(book, course):
    for name in ("x", "y"):
        grade(book, hand_in(name, OWN["cemre"]))
    assert ranked(book, course) == {("cemre", "x"): 1, ("cemre", "y"): 1, ("x", "y"): 1}


def test_a_large_ring_does_not_bury_the_other_pairs(book, course):
    for number in range(12):
        grade(book, hand_in(f"ring {number}", OWN["cemre"]))
        grade(book, hand_in(f"blank {number}", ""))
    pairs = ranked(book, course)
    assert len({name for pair in pairs for name in pair}) == 13 and len(pairs) == 12


def test_the_starter_and_short_answers_are_no_match(book, course):
    starter = f'{course.starter}\n\ndef covariance(z):\n    """The task."""\n    return z.T @ z / len(z)\n'
    for name in ("x", "y"):
        grade(book, hand_in(name, starter))
    assert ranked(book, course) == {}


SHORT = "def covariance(z):\n    return z.T @ z\n"
LONGER = "def covariance(z):\n    return sum([np.outer(r, r) * 1 / z.shape[0] for r in z[::-1]])\n"


@pytest.mark.parametrize(
    ("code", "share", "words", "is_found"),
    [
        (SHORT, 0, "", True),
        (f"{SHORT}def reconstruct(z):\n    ...\n", 0, "", False),
        (LONGER, 1, "", True),
        (SHORT, 1, "Because it only uses ranks.", True),
        (SHORT, 1, "Yes.", False),
    ],
)
def test_identical_short_work_is_a_pair_unless_anyone_might_write_it(
    book, course, code, share, words, is_found
):
    answers = {"why": packed([Part("markdown", words)])}
    for name in ("x", "y"):
        source = Source(entry="pca.py", files={"pca.py": f"# By {name}\n{code}".encode()}, answers=answers)
        grade(book, hand_in(name).model_copy(update={"source": source}), result(share))
    assert ranked(book, course) == ({("x", "y"): 1} if is_found else {})


def test_what_most_share_is_no_pair_but_the_reference_still_shows(book, course):
    for name in "vwxyz":
        grade(book, hand_in(name, disguised(course.reference)))
    comparison = Ranking(book, "pca", course, 0.4)
    assert [pair.names for pair in comparison.pairs] == [(name, REFERENCE) for name in "vwxyz"]
    assert comparison.overlap.all_common == 5 and side_by_side(book, comparison, comparison.pairs[0])


def test_a_huge_hand_in_is_named_and_its_start_is_compared(book, course):
    grade(book, hand_in("zed", OWN["ada"] + "# padding\n" * 40_000 + OWN["bjorn"]))
    comparison = Ranking(book, "pca", course, 0.4)
    assert [pair.names for pair in comparison.pairs] == [("ada", "zed")]
    assert comparison.notes == ["Only the first 300 kB of code was compared: zed."]


def test_a_group_is_not_paired_with_itself(book, course):
    pair = tuple(Identity(system="gradescope", key=name, name=name) for name in ("x", "y"))
    grade(book, hand_in("x", OWN["ada"]).model_copy(update={"students": pair}))
    grade(book, hand_in("z", OWN["bjorn"]))
    assert set(ranked(book, course)) == {("ada", "x & y"), ("bjorn", "z")}
    roster(book, "Name,Username,Group", "bjorn,bjorn,A", "z,z,A", assignment="pca")
    assert set(ranked(book, course)) == {("ada", "x & y")}


@pytest.mark.parametrize(
    ("givers", "more", "found"),
    [
        (2, {}, [("covariance",)]),
        (4, {}, []),
        (2, {"mistake": "transposed"}, []),
        (2, {"feedback": (message("This builds on `{upstream}`.", upstream="center"),)}, []),
    ],
)
def test_only_an_unusual_wrong_answer_joins_different_code(book, course, givers, more, found):
    wrong = result().model_copy(update={"marks": (mark("covariance", 0, answer_digest="odd", **more),)})
    for name in list(OWN)[:givers]:
        grade(book, hand_in(name, OWN[name] + "\n"), wrong)
    assert [pair.same_answers for pair in Ranking(book, "pca", course, 0.4).pairs] == found


def test_two_processes_give_the_same_ranking_and_page(book, run_grader, tmp_path):
    grade(book, hand_in("zed", disguised(OWN["deniz"])))
    runs = []
    for seed in "12":
        arguments = ("similar", "pca", "--db", book.label, "--json", "--min", 1, "-o", tmp_path / "page.html")
        done = run_grader(*arguments, env={**os.environ, "PYTHONHASHSEED": seed})
        runs.append((done.stdout, (tmp_path / "page.html").read_bytes()))
    assert runs[0] == runs[1]
    assert json.loads(runs[0][0].splitlines()[0])["second_keys"] == ["folder:zed"]
