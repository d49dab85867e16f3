import pytest

from grader.gradebook.suites import SuiteChanged
from grader.identity import Identity
from grader.intake.handin import HandIn, Source
from grader.marking.result import Figure
from grader.messages import message
from tests.books import FAULT, POINTS, UNREADABLE, grade, hand_in, mark, only, pin, result, scores


def stage(book, version="2", **more):
    return book.stage("pca", version=version, seed="cd", points=POINTS, blob=b"new", **more).id


def test_any_text_comes_back_as_it_went_in(book):
    odd = "Işıl\0\udcff"
    figure = Figure(kind="curve", title="t", theirs=(float("inf"), 1.0))
    said = message("{a} {b} {c} {d}", a=odd, b=1, c=1.0, d=message("inner"))
    wrong = mark("covariance", 0.5, feedback=(said,), figure=figure, before_hidden=mark("covariance", 1))
    outcome = result().model_copy(update={"marks": (wrong,), "output": odd, "notes": (said,)})
    source = Source(entry="løsning.py", files={"løsning.py": b"\0\xff", "a\0.py": b""})
    student = Identity(system="folder", key=odd, name=odd)
    handed_in = HandIn(students=(student,), origin="x", source=source, notes=(said,), sequence=2**60)
    broken = HandIn(students=(student,), origin="y", problem=said)
    ids = book.record_many("pca", pin(book), [(handed_in, outcome), (broken, UNREADABLE)])
    assert list(book.hand_ins(ids)) == [handed_in, broken]
    assert book.recognize("pca", pin(book), [handed_in, hand_in(), broken]) == [outcome, None, UNREADABLE]
    assert only(book).student.name == "Işıl\\x00\\udcff"


def test_the_first_grade_stands_unless_it_is_our_fault(book):
    suite = pin(book)
    book.record("pca", suite, hand_in(), FAULT)
    assert scores(book) == {"ada": None}
    assert book.recognize("pca", suite, [hand_in()]) == [None]
    book.record_many("pca", suite, [(hand_in(), result(0)), (hand_in(), result(1))])
    book.record("pca", suite, hand_in(), FAULT)
    assert (only(book).score, len(only(book).attempts)) == (40, 1)


def test_a_batch_is_stored_whole_or_not_at_all(book):
    doubled = result().model_copy(update={"marks": (mark("covariance", 1),) * 2})
    with pytest.raises(Exception, match="cannot be used"):
        book.record_many("pca", pin(book), [(hand_in(), result()), (hand_in("bob"), doubled)])
    assert book.students() == book.hand_in_ids("pca") == []


def test_a_folder_that_goes_back_counts_again(book):
    for code, outcome, score in (
        ("A", result(1), 100),
        ("B", result(0), 40),
        ("A", None, 100),
        ("B", None, 40),
    ):
        grade(book, hand_in(code=code), outcome)
        assert only(book).score == score
    assert len(only(book).attempts) == 2


@pytest.mark.parametrize(
    ("system", "older", "newer"),
    [
        ("canvas", {"sequence": 10}, {"sequence": 20}),
        ("blackboard", {"at": "2026-09-13 10:00"}, {"at": "2026-09-14 10:00"}),
        ("gradescope", {"at": "2026-09-14 11:00+03:00"}, {"at": "2026-09-14 10:00+00:00"}),
    ],
)
def test_an_older_download_does_not_displace_a_newer(book, system, older, newer):
    grade(book, hand_in(code="B", system=system, **newer), result(0))
    grade(book, hand_in(code="A", system=system, **older), result(1))
    assert only(book).score == 40


def test_an_older_moodle_download_is_known_by_its_code(book):
    for code, outcome in (("A", result(1)), ("B", result(0)), ("A", None)):
        grade(book, hand_in(code=code, system="moodle"), outcome)
    assert (only(book).score, only(book).flags) == (40, ["older_seen_again"])


def test_the_same_code_at_another_time_is_another_attempt(book):
    for at in ("2026-09-13 10:00", "2026-09-14 10:00", "2026-09-14 10:00"):
        grade(book, hand_in(system="blackboard", at=at))
    assert len(only(book).attempts) == 2


def test_a_regrade_counts_only_when_it_is_whole(book):
    for name in ("ada", "bob"):
        grade(book, hand_in(name))
    old, new = pin(book), stage(book)
    book.record("pca", new, hand_in("ada"), result(0))
    assert not book.switch("pca", new)
    assert scores(book) == {"ada": 100, "bob": 100}

    assert stage(book) == book.staged("pca").id == new
    (left,) = book.hand_ins(book.hand_in_ids("pca", ungraded_under=new))
    book.record("pca", new, left, FAULT)
    assert not book.switch("pca", new)
    book.record("pca", new, left, result(0.5))
    assert scores(book, suite_id=new) == {"ada": 40, "bob": 70}

    assert book.switch("pca", new, who="kari")
    assert scores(book) == {"ada": 40, "bob": 70}
    assert (book.pinned("pca").blob, book.staged("pca")) == (b"new", None)
    assert [change.who for change in book.history()] == ["kari"]
    assert [change.what for change in book.history(student=book.student("ada"))] == [
        "ada/A: raw 100, course version 1",
        "ada/A: raw 40, course version 2",
    ]
    with pytest.raises(SuiteChanged):
        book.record("pca", old, hand_in("cem"), result())


def test_a_regrade_with_other_settings_starts_afresh(book):
    grade(book, hand_in())
    first = stage(book, settings="10 s")
    book.record("pca", first, hand_in(), result(0))
    assert len(book.hand_in_ids("pca", ungraded_under=stage(book, settings="60 s"))) == 1
    with pytest.raises(SuiteChanged):
        book.switch("pca", first)
