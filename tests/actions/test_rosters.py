"""Who is who."""

import pytest

from grader.actions import students
from grader.actions.decisions import choose_attempt, override
from grader.errors import GraderError, Slip
from grader.gradebook.people import directory as directories
from grader.gradebook.people import matching
from grader.gradebook.people.facts import Mention
from grader.identity import Identity, name_words
from grader.reports.listings import remarks
from tests.books import fill, grade, hand_in, result, roster, scores


def addresses(book):
    return sorted((student.name, student.email) for student in book.students())


@pytest.mark.parametrize("load", [fill, roster])
def test_two_sections_that_both_count_from_one(book, load):
    sections = [
        ["1,Kari Berg,kb@x.edu,", "2,Ola Li,ol@x.edu,"],
        ["1,Per Berg,pb@x.edu,", "2,Ida Moen,im@x.edu,"],
    ]
    for number, address in enumerate(["kb@x.edu", "ol@x.edu", "pb@x.edu", "im@x.edu"]):
        grade(book, hand_in(address), result(number / 4))
    for rows in sections * 2:
        load(book, "ID,Name,Email,pca", *rows)
    assert scores(book) == {"Kari Berg": 40, "Ola Li": 55, "Per Berg": 70, "Ida Moen": 85}
    assert fill(book, "ID,Name,Email,pca", *sections[1]).content.decode().splitlines()[1:] == [
        "1,Per Berg,pb@x.edu,70",
        "2,Ida Moen,im@x.edu,85",
    ]
    assert ("Per Berg", "pb@x.edu") in addresses(book)


@pytest.mark.parametrize(
    ("head", "first", "second", "count"),
    [
        ("ID,Name", "1,Kari Berg", "1,Per Berg", 2),
        ("ID,Name", "1,Student 1", "1,Student 11", 2),
        ("ID,Email", "1,a@x.edu", "1,b@x.edu", 2),
        ("ID,Name,Email", "1,Anna Berg,a@x.edu", "1,Hanna Berg,h@x.edu", 2),
        ("ID,Name,Email", "1,Kari Berg,none@x.edu", "2,Per Berg,none@x.edu", 2),
        ("ID,Name", "1,Kari Nordman", "1,Kari Nordmann", 1),
        ("ID,Name,Email", "1,Kari Berg,k@x.edu", "1,Kari Moen,k@x.edu", 1),
        ("ID,Name,Email", "1,Kari Berg,k@x.edu", "7,Kari Berg,k@x.edu", 1),
        ("Name,Email", "Bob Smith,b@x.edu", "Robert Smith,b@x.edu", 1),
    ],
)
def test_when_two_rows_are_one_student(book, head, first, second, count):
    for row in (first, second, first, second):
        roster(book, head, row)
    assert len(book.students()) == len({book.student(one.key).id for one in book.students()}) == count


def test_a_folder_named_by_an_id_is_matched_before_or_after_the_roster(book):
    grade(book, hand_in("KNord"))
    roster(book, "Name,Username,Email", "Kari,knord,k@x.edu", "Ola,ola,o@x.edu", "Per,per,p@x.edu")
    grade(book, hand_in("o@x.edu"), result(0))
    assert scores(book) == {"Kari": 100, "Ola": 40, "Per": None}


def test_a_shared_address_joins_nobody(book):
    roster(book, "Name,ID,Email", "Kari,1,none@x.edu", "Ola,2,none@x.edu", "Per,3,p@x.edu")
    assert "kept apart" in roster(book, "Name,ID,Email", "Pia,4,p@x.edu").notes[1]
    assert len(book.students()) == 4


def test_an_address_in_use_renames_nobody_and_takes_no_grade(book):
    roster(book, "Name,Email", "Kari Berg,k@x.edu", "Ola Li,o@x.edu")
    grade(book, hand_in("k@x.edu"))
    assert "left out" in roster(book, "Name,Email", "Ida Moen,k@x.edu").notes[1]
    roster(book, "Name,Email", "Per Berg,k@x.edu")
    for change in (
        lambda: students.add(book, "Ida Moen", "K@x.edu"),
        lambda: students.edit(book, book.student("Ola Li"), email="k@x.edu"),
    ):
        with pytest.raises(GraderError, match="address of Kari Berg"):
            change()
    assert b"100" not in fill(book, "Name,Email,pca", "Ola Li,k@x.edu,").content
    filled = fill(book, "Name,Email,pca", "Кари Берг,k@x.edu,")
    assert b"100" in filled.content and "taken for Kari Berg" in filled.outcome.notes[-1]
    assert addresses(book) == [("Kari Berg", "k@x.edu"), ("Ola Li", "o@x.edu")]


@pytest.mark.parametrize("head", ["Name,Email,Student number", "Name,Email address (university)"])
def test_a_corrected_address_takes_the_place_of_the_old(book, head):
    for address in ("a.typo@x.edu", "kari@x.edu"):
        notes = roster(
            book, head, f"Kari Berg,{address},1"[: None if "number" in head else -2], "Ola Li,o@x.edu"
        ).notes
        grade(book, hand_in("a.typo@x.edu"))
    assert addresses(book) == [("Kari Berg", "kari@x.edu"), ("Ola Li", "o@x.edu")]
    assert "in place of a.typo@x.edu" in notes[-1]
    fill(book, "Name,Email,pca", "Kari Berg,a.typo@x.edu,")
    assert (book.student("a.typo@x.edu").email, scores(book)["Kari Berg"]) == ("kari@x.edu", 100)


def test_a_namesake_in_another_section_is_no_correction(book):
    roster(book, "Name,Email", "Kari Berg,a@x.edu", "Ola Li,o@x.edu")
    roster(book, "Name,Email", "Kari Berg,b@x.edu", "Ida Moen,i@x.edu")
    assert len(book.students()) == 4


@pytest.mark.parametrize("roster_first", [False, True])
def test_a_classmates_number_does_not_give_them_the_grade(book, roster_first):
    kari = Identity(system="gradescope", key="k@x.edu", name="K", email="k@x.edu", student_number="2")
    rows = ("Name,ID,Email", "Ola,2,o@x.edu", "Kari,1,k@x.edu")
    if roster_first:
        roster(book, *rows)
    grade(book, hand_in().model_copy(update={"students": (kari,)}))
    roster(book, *rows)
    assert scores(book) == {"Ola": None, "Kari": 100}
    assert [book.student(number).name for number in "12"] == ["Kari", "Ola"]


def test_a_name_is_linked_only_when_the_instructor_says_so(book):
    for name in ("isil_ozturk", "Kari N"):
        grade(book, hand_in(name))
    override(book, "pca", book.student("folder:Kari N"), 50, "why")
    roster(book, "Name,ID", '"Öztürk, Işıl",1', "Kari N,2", "Kari N,3")
    assert [one.namesake and one.namesake.key for one in students.unmatched(book)] == [None, "number:1"]
    assert len(students.link_namesakes(book).notes) == 1
    students.link(book, "folder:Kari N", "3")
    grade(book, hand_in("Kari N"), assignment="clustering")
    assert [row.score for row in book.standings("pca").rows] == [None, 50, 100]
    assert [row.score for row in book.standings("clustering").rows] == [None, 100, None]
    with pytest.raises(Slip, match="different ids"):
        students.link(book, "2", "3")
    students.unlink(book, "folder:Kari N")
    assert scores(book, student=book.student("3")) == {"Kari N": None}
    assert scores(book, student=book.student("folder:Kari N")) == {"Kari N": 50}


def test_a_member_who_hands_in_alone_afterwards_is_pointed_out(book):
    roster(book, "Name,Username", "Ada,ada", "Bob,bob")
    grade(book, hand_in("ada"))
    students.set_group(book, "pca", "ada", ["Bob"])
    assert [*map(remarks, book.standings("pca").rows)] == ["handed in for the group", "with ada"]
    grade(book, hand_in("bob", "B"), result(0))
    assert [(row.score, row.flags) for row in book.standings("pca").rows] == [
        (100, []),
        (40, ["apart_from_group"]),
    ]
    choose_attempt(book, "pca", book.student("bob"), 1)
    assert [(row.score, row.flags) for row in book.standings("pca").rows] == [
        (100, []),
        (100, ["chosen_attempt"]),
    ]


def test_a_group_by_hand(book):
    roster(book, "Name,Username", "Ada,ada", "Bob,bob", "Cem,cem")
    grade(book, hand_in("ada"))
    students.set_group(book, "pca", "ada", ["Bob"])
    assert scores(book) == {"Ada": 100, "Bob": 100, "Cem": None}
    assert students.set_group(book, "pca", "ada", []).moves == [("pca", "Bob", 100, None, "")]


def test_a_student_of_the_service_is_the_rosters(book):
    roster(book, "Name,Email", "Ada,a@x.edu", "Bob,b@x.edu")
    grade(book, hand_in().model_copy(update={"students": (book.student("Ada").identity,)}))
    assert scores(book) == {"Ada": 100, "Bob": None}
    with pytest.raises(Slip, match="Nobody in the sheet"):
        roster(book, "Name,Email", "Cem,c@x.edu", replace=True)
    roster(book, "Name,Email", "Cem,c@x.edu", replace=True, insist=True)
    assert scores(book) == {"Ada": 100, "Cem": None}


@pytest.mark.parametrize("shared", [0, 1])
def test_another_courses_sheet_enrolls_nobody(book, shared):
    for number in range(8):
        grade(book, hand_in(f"s{number}@x.edu"))
    before = book.history(), book.students()
    with pytest.raises(Slip, match="this course's sheet"):
        fill(book, "Email,pca", *["s0@x.edu,"] * shared, *(f"other{number}@x.edu," for number in range(8)))
    assert (book.history(), book.students()) == before


def test_an_edited_or_removed_student(book):
    rows = ("Name,Email,pca", "Kari Berg,k@x.edu,", "Test Person,t@x.edu,")
    for address in ("k@x.edu", "t@x.edu"):
        grade(book, hand_in(address))
    fill(book, *rows)
    students.edit(book, book.student("k@x.edu"), name="Kari Moen", email="km@x.edu")
    assert students.remove(book, book.student("t@x.edu")).moves == [("pca", "Test Person", 100, None, "")]
    grade(book, hand_in("t@x.edu", "B"))
    filled = fill(book, *rows)
    assert filled.content.decode().splitlines()[1:] == ["Kari Berg,k@x.edu,100", "Test Person,t@x.edu,"]
    assert (addresses(book), scores(book)) == ([("Kari Moen", "km@x.edu")], {"Kari Moen": 100})
    with pytest.raises(GraderError, match="was removed"):
        book.student("t@x.edu")


def test_namesakes_with_one_row_number_in_two_sections_stay_two(book):
    sections = [("1,Ola Li,o1@x.edu", "2,Kari Berg,k@x.edu"), ("1,Ola Li,o2@x.edu", "2,Ida Moen,i@x.edu")]
    for rows in sections * 2:
        roster(book, "ID,Name,Email", *rows)
    assert [email for name, email in addresses(book) if name == "Ola Li"] == ["o1@x.edu", "o2@x.edu"]


def test_who_has_left_the_roster_needs_no_link(book):
    roster(book, "Name,Email", "Ada,a@x.edu", "Bob,b@x.edu")
    grade(book, hand_in("b@x.edu"))
    roster(book, "Name,Email", "Ada,a@x.edu", replace=True)
    assert students.unmatched(book) == []


def test_names_in_another_script_are_not_compared_with_the_whole_class(book, monkeypatch):
    size, calls = 200, []
    roster(book, "Name,Email", *(f"Student {n},s{n}@x.edu" for n in range(size)))
    for module in (matching, directories):
        monkeypatch.setattr(module, "name_words", lambda name: calls.append(name) or name_words(name))
    rows = [Mention.of_row("sheet", [f"email:s{n}@x.edu"], f"Öğrenci {n}x") for n in range(size)]
    directory = book.directory()
    assert [directory.recognize(row)[0].name for row in rows] == [f"Student {n}" for n in range(size)]
    assert len(calls) <= 4 * size
