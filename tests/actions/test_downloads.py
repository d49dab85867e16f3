import random
import sys
from datetime import datetime

import pytest

from grader.actions import regrading, students, undoing
from grader.actions.downloads import Download, grade_download
from grader.actions.exporting import Unfinished, require_finished
from grader.actions.wording import condition_lines
from grader.errors import GraderError, Slip
from grader.gradebook.storage import grades
from grader.gradebook.storage.suites import Cases, SuiteChanged
from grader.identity import Identity
from grader.intake.handin import HandIn, Source
from grader.marking.conditions import Conditions
from grader.marking.result import Picture
from grader.messages import message
from tests.books import (
    FAULT,
    POINTS,
    UNREADABLE,
    Given,
    fill,
    grade,
    grade_all,
    hand_in,
    mark,
    only,
    pin,
    regrade,
    result,
    roster,
    scores,
)

RIGHT = Given(lambda _: result())


def pdf(name):
    return hand_in(name).model_copy(update={"source": None, "problem": message("A PDF.")})


def by_content():
    return Given(lambda one: result() if one.source else UNREADABLE)


def made_under(time_limit=None, numpy="2.0", share=1, **more):
    conditions = Conditions(time_limit=time_limit, engine="1", python="3.11", libraries={"numpy": numpy})
    outcome = result(share).model_copy(update={"conditions": conditions, **more})
    return Given(lambda _: outcome, time_limit)


def stored_bytes(book):
    with book.reading() as connection:
        return connection.exec_driver_sql("SELECT sum(length(packed)) FROM contents").scalar()


def test_any_text_comes_back_as_it_went_in(book):
    odd = "Işıl\0\udcff"
    figure = Picture(kind="curve", title="t", theirs=(float("inf"), 1.0))
    said = message("{a} {b} {c} {d}", a=odd, b=1, c=1.0, d=message("inner"))
    wrong = mark("covariance", 0.5, feedback=(said,), figure=figure, before_hidden=mark("covariance", 1))
    outcome = result().model_copy(update={"marks": (wrong,), "output": odd, "notes": (said,)})
    source = Source(entry="løsning.py", files={"løsning.py": b"\0\xff", "a\0.py": b""})
    student = Identity(system="folder", key=odd, name=odd)
    handed_in = HandIn(students=(student,), origin="x", source=source, notes=(said,), sequence=2**60)
    broken = HandIn(students=(student,), origin="y", problem=said)
    grade_all(book, [handed_in, broken], Given(lambda one: outcome if one.source else UNREADABLE))
    attempts = only(book).attempts
    assert list(book.hand_ins([one.hand_in_id for one in attempts])) == [broken, handed_in]
    assert list(map(book.result, attempts)) == [UNREADABLE, outcome]
    assert only(book).student.name == "Işıl\\x00\\udcff"


def test_files_are_kept_as_they_came_and_only_once(book):
    notebook = random.Random(0).randbytes(100_000)
    for name in ("ada", "bob"):
        grade(book, hand_in(name, originals={"pca.ipynb": notebook, "report.pdf": name.encode()}))
    grade(book, hand_in("ada", originals={"pca.ipynb": notebook, "report.pdf": b"only the text is new"}))
    ada, bob = (book.originals(row.attempt) for row in book.standings("pca").rows)
    assert (ada["report.pdf"], bob) == (
        b"only the text is new",
        {"pca.ipynb": notebook, "report.pdf": b"bob"},
    )
    assert stored_bytes(book) < 110_000


def test_the_first_grade_stands_unless_it_is_our_fault(book):
    grade(book, hand_in(), FAULT)
    assert scores(book) == {"ada": None}
    for outcome in (result(0), result(1), FAULT):
        grade(book, hand_in(), outcome)
    assert (only(book).score, len(only(book).attempts), len(book.history())) == (40, 1, 1)


def test_a_folder_that_goes_back_counts_again(book):
    for code, outcome, score in (
        ("A", result(1), 100),
        ("B", result(0), 40),
        ("A", None, 100),
        ("B", None, 40),
    ):
        grade(book, hand_in(code=code), outcome)
        assert (only(book).score, only(book).flags) == (score, [])
    assert len(only(book).attempts) == 2


@pytest.mark.parametrize(
    ("system", "older", "newer"),
    [
        ("canvas", {"sequence": 10}, {"sequence": 20}),
        ("blackboard", {"at": "2026-09-13 10:00"}, {"at": "2026-09-14 10:00"}),
        ("gradescope", {"at": "2026-09-14 11:00+03:00"}, {"at": "2026-09-14 10:00+00:00"}),
        ("moodle", {"fetched_at": datetime(2026, 9, 13)}, {"fetched_at": datetime(2026, 9, 14)}),
    ],
)
def test_an_older_download_does_not_displace_a_newer(book, system, older, newer):
    grade(book, hand_in(code="B", system=system, **newer), result(0))
    for _ in range(2):
        grade(book, hand_in(code="A", system=system, **older), result(1))
        assert only(book).score == 40


def test_the_same_code_at_another_time_is_another_attempt(book):
    for at in ("2026-09-13 10:00", "2026-09-14 10:00", "2026-09-14 10:00"):
        grade(book, hand_in(system="blackboard", at=at))
    assert len(only(book).attempts) == 2


def test_a_download_says_which_scores_it_moved(book):
    grade_all(book, [hand_in("ada"), hand_in("bob")], RIGHT)
    done = grade_all(book, [hand_in("ada"), hand_in("bob", "B"), hand_in("cem")], Given(lambda _: result(0)))
    assert done.outcome.moves == [("pca", "bob", 100, 40, "")]
    assert done.summary() == ["2 graded. 1 had been graded before."]


@pytest.mark.parametrize(
    ("good", "bad", "is_refused"), [(1, 4, True), (0, 2, True), (0, 1, False), (1, 2, False), (9, 8, False)]
)
def test_a_download_that_is_mostly_unusable_is_refused(book, good, bad, is_refused):
    download = [*(hand_in(f"good {n}") for n in range(good)), *(pdf(f"bad {n}") for n in range(bad))]
    if is_refused:
        with pytest.raises(Slip, match=f"{bad} of these {good + bad} hand-ins"):
            grade_all(book, download, by_content(), insist=False)
        assert (book.history(), book.students(), stored_bytes(book)) == ([], [], None)
    grade_all(book, download, by_content(), insist=is_refused)
    assert len(scores(book)) == good + bad


CLASS = [
    "Name,Email",
    "Kari Nordmann,kn@x.edu",
    "Ola Hansen,olah@x.edu",
    "Işıl Öztürk,io@x.edu",
    "Per Berg,pb@x.edu",
]


@pytest.mark.parametrize(
    ("system", "names", "is_refused"),
    [
        ("moodle", ["Kari Berg", "Ane Li", "Tor Moen", "Ola Hansen"], True),
        ("canvas", ["liane", "moentor", "dahlsiri"], True),
        ("folder", ["ane", "tor", "siri"], True),
        ("moodle", ["Ane Li"], False),
        ("moodle", ["Nordmann, Kari", "Ola Hansen", "Işıl Öztürk", "Ane Li"], False),
        ("moodle", ["Gruppe 1", "Gruppe 2", "Team Rocket"], False),
        ("canvas", ["nordmannkari", "hansenola", "öztürkışıl"], False),
        ("folder", ["kari", "olah", "isil_ozturk"], False),
    ],
)
def test_a_download_by_strangers_to_the_roster_is_refused(book, system, names, is_refused):
    roster(book, *CLASS)
    download = [
        hand_in(name if system == "folder" else str(n), system=system, name=name)
        for n, name in enumerate(names)
    ]
    if is_refused:
        with pytest.raises(Slip, match="not on the roster"):
            grade_all(book, download, RIGHT, insist=False)
        assert (len(book.students()), book.assignments()) == (4, [])
    grade_all(book, download, RIGHT, insist=is_refused)
    assert list(scores(book).values()).count(100) == len(names)


def test_a_second_section_needs_no_insisting(book):
    for section in "ab":
        addresses = [f"{section}{number}@x.edu" for number in range(4)]
        grade_all(book, map(hand_in, addresses), RIGHT, insist=False)
        fill(book, "Email,pca", *(f"{address}," for address in addresses))
    assert list(scores(book).values()) == [100] * 8


def test_nothing_goes_out_while_a_download_is_being_graded(book):
    grade(book, hand_in("ada", "old"), result(0))

    def stopped(_):
        raise KeyboardInterrupt

    download = [hand_in("ada"), hand_in("bob")]
    with pytest.raises(KeyboardInterrupt):
        grade_all(book, download, Given(stopped))
    table = book.standings("pca")
    assert [(row.score, row.status, row.flags) for row in table.rows] == [
        (40, "graded", ["attempt_without_grade"]),
        (None, "waiting", []),
    ]
    with pytest.raises(Unfinished, match="not yet graded: 2"):
        require_finished(book, table)
    assert grade_all(book, download, RIGHT).outcome.moves == [("pca", "ada", 40, 100, "")]
    require_finished(book, book.standings("pca"))
    assert len(book.history()) == 2


def test_a_grade_under_a_short_time_limit_leaves_a_trace_and_does_not_stick(book):
    grade_all(book, [hand_in("ada")], made_under(0.3, share=0))
    assert "time limit of 0.3 s" in condition_lines([book.standings("pca")])[0]
    grade_all(book, [hand_in("bob")], made_under(numpy="2.1"))
    (mixed,) = condition_lines([book.standings("pca")])
    assert "time limit 0.3 s (1), the course's (1)" in mixed and "numpy 2.0 (1), 2.1 (1)" in mixed
    shorter, usual = made_under(0.1, share=0), made_under(numpy="2.1")
    for grader in (shorter, usual):
        grade_all(book, [hand_in("ada"), hand_in("bob")], grader)
    assert (shorter.graded, usual.graded, scores(book)) == ([], ["ada/A"], {"ada": 100, "bob": 100})
    assert condition_lines([book.standings("pca")]) == []


def test_a_missing_library_is_named_and_tried_again_once_it_is_there(book, tmp_path, monkeypatch):
    for _ in range(2):
        rare = ("rare_library",)
        grade_all(book, [hand_in()], made_under(share=0, missing_imports=rare, costly_imports=rare))
    assert "`rare_library` is not installed" in condition_lines([book.standings("pca")])[0]
    (tmp_path / "rare_library.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    assert grade_all(book, [hand_in()], made_under()).outcome.moves == [("pca", "ada", 40, 100, "")]
    assert "rare_library" not in sys.modules


def test_no_name_in_a_students_import_error_stops_the_next_grading(book, monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "__spec__", None)  # As under the `grader` command.
    grader = made_under(share=0, missing_imports=("__main__",))
    for _ in range(2):
        done = grade_all(book, [hand_in()], grader)
    assert done.summary() == ["0 graded. 1 had been graded before."]


def test_a_removed_students_hand_in_is_there_when_they_are_back(book):
    grade(book, hand_in(code="A"), result(0))
    removal = students.remove(book, book.student("ada"))
    grade(book, hand_in(code="B"))
    undoing.undo(book, removal.step)
    assert scores(book) == {"ada": 100}


def test_a_regrade_counts_only_when_it_is_whole(book):
    grade_all(book, [hand_in("ada"), hand_in("bob")], RIGHT)
    old = pin(book)
    with pytest.raises(GraderError, match="No grade has changed"):
        regrade(book, Given(lambda one: result(0) if one.names == "ada" else FAULT))
    assert scores(book) == {"ada": 100, "bob": 100}

    rest = Given(lambda _: result(0.5))
    assert len(regrade(book, rest, who="kari").moves) == 2
    assert (rest.graded, scores(book), book.pinned("pca").blob) == (["bob/A"], {"ada": 40, "bob": 70}, b"new")
    assert book.history()[-1].who == "kari"
    assert [line.what for line in book.history(student=book.student("ada"))] == [
        "ada/A: raw 100, course version 1",
        "ada/A: raw 40, course version 2",
    ]
    with pytest.raises(SuiteChanged), book.writing() as connection:
        grades.record(connection, "pca", old.id, 1, result())


def test_a_regrade_with_other_settings_starts_afresh(book):
    grade_all(book, [hand_in("ada"), hand_in("bob")], RIGHT)
    with pytest.raises(GraderError):
        regrade(book, Given(lambda one: result(0) if one.names == "ada" else FAULT, time_limit=10))
    regrade(book, Given(lambda _: result(0.5), time_limit=60))
    assert scores(book) == {"ada": 70, "bob": 70}


def test_a_preview_stores_nothing_and_a_regrade_only_what_is_new(book):
    grade(book, hand_in(), result(0.5))
    before = stored_bytes(book)
    seen = regrading.preview(book, "pca", Cases("2", "ab", POINTS, b"new"), Given(lambda _: result(0)))
    assert (seen.moves, scores(book), stored_bytes(book)) == (
        [("pca", "ada", 70, 40, "")],
        {"ada": 70},
        before,
    )
    regrade(book, RIGHT)
    after = stored_bytes(book)
    assert (scores(book), regrade(book, RIGHT).moves, stored_bytes(book)) == ({"ada": 100}, [], after)


@pytest.mark.parametrize("system", ["folder", "moodle", "canvas"])
def test_the_same_download_again_does_not_displace_a_file_that_came_by_email(book, system):
    facts = {"system": system, "sequence": 5 * (system == "canvas")}
    download = [hand_in("7", name="Ola Li", **facts), hand_in("8", name="Per Berg", **facts)]
    grade_all(book, download, Given(lambda _: result(0)))
    with Download("fix.py", "pca", [hand_in("ola li", "fixed")]) as alone:
        alone.attribute(book.directory(), "ola li")
        grade_download(book, alone, lambda: pin(book), RIGHT)
    assert grade_all(book, download, RIGHT).outcome.step is None
    assert scores(book) == {"Ola Li": 100, "Per Berg": 40}
    facts["sequence"] *= 2
    grade_all(book, [hand_in("7", "new", name="Ola Li", **facts), download[1]], Given(lambda _: result(0.5)))
    assert scores(book) == {"Ola Li": 70, "Per Berg": 40}


def test_the_next_sections_numbered_folders_take_nobodys_place(book):
    grade_all(book, [hand_in("1"), hand_in("2")], RIGHT)
    with pytest.raises(Slip, match="another section"):
        grade_all(book, [hand_in("1", "B"), hand_in("2", "C")], RIGHT, insist=False)
    assert grade_all(book, [hand_in("1", "B"), hand_in("2")], RIGHT, insist=False).outcome.step
    with pytest.raises(Slip, match="no hand-in"):
        grade_all(book, [pdf("sheet.csv")], RIGHT, insist=False)
