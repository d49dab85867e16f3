import pytest

from grader.course.lessons import Lesson, passage
from grader.errors import GraderError
from grader.verification.document import MAX_BYTES, MAX_FIGURES, document_checks

TEXT = """Doğrular, part B2

We fit 1.260 points, split 756/504.

def fit(x):
    noise = 0.35

    return solve(x, 1e-9)

slope: -0.75

```python
%time fit(x[:80])
```

```
error 2.50
```

The slope is -0,75 and the error 2,50.
"""
PRINTED = ["1.260", "756", "504", "-0.75", "2.50", "-0,75", "2,50"]
LESSONS = [
    Lesson("other", passage("text", ("756", None), ("9", None))),
    Lesson("lines", passage("text", *((number, None) for number in PRINTED)), code_numbers="0.35 1e-9 80"),
]


@pytest.fixture
def check(tmp_path):
    def run(text, encoding="utf-8", lessons=LESSONS):
        file = tmp_path / "lesson.md"
        file.write_bytes(text.encode(encoding))
        return list(document_checks(file, lessons))

    return run


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp1254", "\r\n")]
)
def test_a_whole_transcription_accounts_for_everything(check, encoding, newline):
    checks = check(TEXT.replace("\n", newline), encoding)
    assert [(c.section, c.outcome) for c in checks] == [("lesson.md as lines", "ok")] * 10


@pytest.mark.parametrize(
    ("old", "new", "failures"),
    [
        ("error 2,50", "error 2,51", ["line 20: 2,51"]),
        ("error 2,50", "error 756", ["line 20: 756"]),
        ("is -0,75", "is 0,75", ["line 20: 0,75"]),
        ("points", "points in 3 groups", ["line 3: 3"]),
        (", split 756/504", "", ["text: 756", "text: 504"]),
        ("756/504", "504/756", ["line 3: 756", "text: 756"]),
        ("0.35", "0.45", ["line 6: 0.45", "code: 0.35"]),
        ("We fit", "Here we fit", []),
    ],
)
def test_an_edit_is_found(check, old, new, failures):
    assert sorted(c.name for c in check(TEXT.replace(old, new)) if c.outcome != "ok") == sorted(failures)


def test_a_courses_only_lesson_lists_what_is_left_to_transcribe(check):
    checks = check("Take 3 of 4.", lessons=[Lesson("new")])
    assert [(c.name, c.outcome) for c in checks] == [("line 1: 3", "failure"), ("line 1: 4", "failure")]


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        ("Nothing but 42.", "utf-8", "other, lines"),
        (TEXT, "utf-16", "not UTF-8"),
        ("x" * (MAX_BYTES + 1), "utf-8", "larger"),
        (TEXT + "756 " * MAX_FIGURES, "utf-8", "5,000"),
    ],
    ids=["unrelated", "utf-16", "large", "many figures"],
)
def test_what_is_no_lesson_is_refused(check, text, encoding, cause):
    with pytest.raises(GraderError, match=cause):
        check(text, encoding)
