"""`format_1` holds suites that version fa79ed5 stored, and the marks that it gave some hand-ins by them."""

import json
from pathlib import Path

import pytest

from grader.course import Embedding
from grader.errors import GraderError
from grader.intake.handin import HandIn, Source
from grader.marking.judge import Judge
from grader.sandbox.judge.pool import Sandbox
from grader.suite import Suite
from grader.suite.upgrades import FORMAT
from grader.values import encode_shared

STORED = Path(__file__).with_name("format_1")


def without_hints(feedback):
    """The line to look at comes from the student's code, and not from the suite."""
    return "\n".join(str(said) for said in feedback if not said.id.startswith("Look at {place}"))


@pytest.mark.parametrize("name", ["stats", "tsne"])
def test_a_suite_of_format_1_marks_as_it_did(name):
    upgraded = Suite.from_bytes((STORED / f"{name}.suite").read_bytes()).to_bytes()
    suite = Suite.from_bytes(upgraded)
    assert suite.to_bytes() == upgraded
    with Sandbox([], own_code=True) as sandbox:
        for then in json.loads((STORED / f"{name}.json").read_text(encoding="utf-8")).values():
            source = Source(entry="a.py", files={"a.py": then["code"].encode()})
            marks = Judge(suite, sandbox).grade(HandIn(students=(), origin="", source=source)).marks
            now = [[m.status, m.score, m.mistake, without_hints(m.feedback)] for m in marks]
            assert now == then["marks"]


def test_a_course_may_still_borrow_the_comparator_for_embeddings():
    (exercise,) = Suite.from_bytes((STORED / "tsne.suite").read_bytes()).exercises
    expected = exercise.cases[0].expected
    assert Embedding(bound=1.1).matches(-expected[0], expected)
    assert not Embedding(bound=0.9).matches(-expected[0], expected)


@pytest.mark.parametrize(
    ("stored", "said"), [([FORMAT + 1, {}], "newer"), ([1, {}], "damaged"), ([FORMAT, {"x": 1}], "damaged")]
)
def test_a_suite_that_cannot_be_read_says_why(stored, said):
    with pytest.raises(GraderError, match=said):
        Suite.from_bytes(encode_shared(stored))
