import pytest

from grader.errors import GraderError
from grader.gradebook import links
from grader.gradebook.decisions import override
from grader.gradebook.roster import enroll
from grader.gradebook.sheets import Sheet
from grader.identity import Identity
from tests.books import grade, hand_in, only, result, scores, set_policy

WORKSHEET = "Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (submission)"


def load(book, *lines, assignment="pca", **options):
    return enroll(book, Sheet("\n".join(lines).encode(), assignment), **options)


def moodle(key, name, code="A"):
    return hand_in(key, code, system="moodle", name=name)


def test_worksheets_join_a_student_across_assignments_and_keep_namesakes_apart(book):
    for assignment, first, second in (("pca", "1", "2"), ("clustering", "2", "1")):
        grade(book, moodle(first, "Kari N"), result(1), assignment)
        grade(book, moodle(second, "Kari N"), result(0), assignment)
        rows = (
            f"Participant {first},Kari N,a@x.edu,,20.00,-",
            f"Participant {second},Kari N,b@x.edu,,20.00,-",
        )
        load(book, WORKSHEET, *rows, assignment=assignment)
    assert len(book.students()) == 2
    assert scores(book, "clustering", student=book.student("A@x.edu")) == {"Kari N": 100}
    with pytest.raises(GraderError, match="fits several students"):
        book.student("kari n")


@pytest.mark.parametrize(
    "row", ["Participant 9,Kari N,a@x.edu,,20.00,-", "Participant 1,Ola H,b@x.edu,,20.00,-"]
)
def test_another_assignments_worksheet_is_refused(book, row):
    grade(book, moodle("1", "Kari N"))
    with pytest.raises(GraderError, match="worksheet of this one"):
        load(book, WORKSHEET, row)


def test_times_come_from_the_worksheet(book):
    set_policy(book, "timezone = 'UTC'\n[pca]\ndeadline = 2026-09-14\nlate.percent = 10")
    on_time, late = (f'Participant 1,Kari,,,20.00,"{day} September 2026, 9:00 PM"' for day in (14, 15))
    grade(book, moodle("1", "Kari"))
    assert only(book).flags == ["time_unknown"]
    assert load(book, WORKSHEET, on_time).notes == []
    assert "Download and grade it again" in load(book, WORKSHEET, late).notes[0]
    assert only(book).score == 100
    grade(book, moodle("1", "Kari", "B"))
    assert "old?" in load(book, WORKSHEET, on_time).notes[0]
    load(book, WORKSHEET, late)
    assert only(book).score == 90


def test_a_moodle_group_whose_number_is_also_a_participants(book):
    grade(book, moodle("41", "Lab 1 Team 2"), result(1))
    grade(book, moodle("42", "Lab 2 Team 1"), result(0))
    rows = ["Participant 40,Ada,,,20.00,-,Lab 1: Team_2", "Participant 41,Bob,,,20.00,-,Lab 2 Team 1"]
    rows += ["Participant 42,Cem,,,20.00,-,Other", "Participant 43,Dag,,,20.00,-,Lab 1: Team_2"]
    for _ in range(2):
        load(book, WORKSHEET + ",Group", *rows)
        assert scores(book) == {"Ada": 100, "Bob": 40, "Cem": None, "Dag": 100}
    assert scores(book, student=book.student("Dag")) == {"Dag": 100}
    assert links.unmatched(book) == []
    with pytest.raises(GraderError, match="is a group"):
        override(book, "pca", book.student("Lab 1 Team 2"), 50, "why")


def test_a_folder_named_by_an_id_is_matched_before_or_after_the_roster(book):
    grade(book, hand_in("KNord"))
    load(book, "Name,Username,Email", "Kari,knord,k@x.edu", "Ola,ola,o@x.edu", "Per,per,p@x.edu")
    grade(book, hand_in("o@x.edu"), result(0))
    assert scores(book) == {"Kari": 100, "Ola": 40, "Per": None}


def test_a_shared_address_joins_nobody(book):
    load(book, "Name,ID,Email", "Kari,1,none@x.edu", "Ola,2,none@x.edu", "Per,3,p@x.edu")
    assert "kept apart" in load(book, "Name,ID,Email", "Pia,4,p@x.edu").notes[0]
    assert len(book.students()) == 4


@pytest.mark.parametrize("roster_first", [False, True])
def test_a_classmates_number_does_not_give_them_the_grade(book, roster_first):
    kari = Identity(system="gradescope", key="k@x.edu", name="K", email="k@x.edu", student_number="2")
    roster = ("Name,ID,Email", "Ola,2,o@x.edu", "Kari,1,k@x.edu")
    if roster_first:
        load(book, *roster)
    grade(book, hand_in().model_copy(update={"students": (kari,)}))
    load(book, *roster)
    assert scores(book) == {"Ola": None} | ({"K": 100, "Kari": None} if roster_first else {"Kari": 100})


def test_a_name_is_linked_only_when_the_instructor_says_so(book):
    for name in ("isil_ozturk", "Kari N"):
        grade(book, hand_in(name))
    override(book, "pca", book.student("folder:Kari N"), 50, "why")
    load(book, "Name,ID", '"Öztürk, Işıl",1', "Kari N,2", "Kari N,3")
    assert [one.namesake and one.namesake.key for one in links.unmatched(book)] == [None, "number:1"]
    assert len(links.link_namesakes(book)) == 1
    links.link(book, "folder:Kari N", "3")
    grade(book, hand_in("Kari N"), assignment="clustering")
    assert [row.score for row in book.standings("pca").rows] == [None, 50, 100]
    assert [row.score for row in book.standings("clustering").rows] == [None, 100, None]
    with pytest.raises(GraderError, match="--force"):
        links.link(book, "2", "3")
    links.unlink(book, "folder:Kari N")
    assert scores(book, student=book.student("3")) == {"Kari N": None}
    assert scores(book, student=book.student("folder:Kari N")) == {"Kari N": 50}


def test_a_group_by_hand(book):
    load(book, "Name,Username", "Ada,ada", "Bob,bob", "Cem,cem")
    grade(book, hand_in("ada"))
    links.set_group(book, "pca", "ada", ["Bob"])
    assert scores(book) == {"Ada": 100, "Bob": 100, "Cem": None}
    links.set_group(book, "pca", "ada", [])
    assert scores(book) == {"Ada": 100, "Bob": None, "Cem": None}


def test_a_student_of_the_service_is_the_rosters(book):
    load(book, "Name,Email", "Ada,a@x.edu", "Bob,b@x.edu")
    grade(book, hand_in().model_copy(update={"students": (book.student("Ada").identity,)}))
    assert scores(book) == {"Ada": 100, "Bob": None}
    load(book, "Name,Email", "Cem,c@x.edu", replace=True)
    assert scores(book) == {"Ada": 100, "Cem": None}
