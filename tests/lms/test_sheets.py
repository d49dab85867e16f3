import csv
import html
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import GraderError
from grader.lms import group_key
from grader.lms.sheets import read_sheet
from grader.lms.spreadsheet import parse_number, read_table
from tests.downloads import decomposed, zipped
from tests.lms.workbooks import saved, workbook_of

CLEAN = "Name,Email,Student number\nIşıl Öztürk,isil@example.edu,007\nKari Nordmann,kari@example.edu,12\n"
STUDENTS = [
    ("Işıl Öztürk", ["number:007", "email:isil@example.edu"]),
    ("Kari Nordmann", ["number:12", "email:kari@example.edu"]),
]
FORMS = {
    "semicolons": CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac": decomposed(CLEAN).replace("\n", "\r").encode(),
    "title and total": ("sep=,\nML-101; høst; 2026\n\n" + CLEAN + ",,\nTotal: 2,,\n").encode(),
    "summed": (CLEAN + "Toplam,,19").encode(),
    "remarks in headings": CLEAN.replace("Email", "Email address (university)")
    .replace("Name", "Name [full]")
    .encode(),
    "qualified headings": CLEAN.replace("Email", "Your university e-mail").encode(),
    "summed under the ids": "Student number,Name,Email,pca\n007,Işıl Öztürk,isil@example.edu,1\n"
    "12,Kari Nordmann,kari@example.edu,2\nTotal,,,3".encode(),
    "padded": CLEAN.replace(",", " , ").replace("isil", "ISIL").encode(),
    "turkish": "ÖĞRENCİ NO;ADI;SOYADI;E-POSTA\n007;Işıl;Öztürk;isil@example.edu\n"
    "12;Kari;Nordmann;kari@example.edu".encode(),
    "xlsx": saved(workbook_of([["ML-101"], [], *([None, *row] for row in csv.reader(io.StringIO(CLEAN)))])),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_roster_however_it_is_saved(form):
    assert [(row.name, row.keys) for row in read_sheet(FORMS[form]).rows] == STUDENTS


@pytest.mark.parametrize("written", ["48.000", "48 000", "48000.0", "#48000", '="48000"'])
def test_an_id_that_a_spreadsheet_took_for_a_number(written):
    assert read_sheet(f"Name;ID\nKari;{written}".encode()).rows[0].keys == ["number:48000"]


def test_a_legacy_encoding_is_asked_for():
    with pytest.raises(GraderError, match=r"Line 2 .* --encoding cp1254"):
        read_sheet(CLEAN.encode("cp1254"))
    assert read_sheet(CLEAN.encode("cp1254"), encoding="cp1254").rows[0].name == "Işıl Öztürk"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n1,2", "No column"),
        (b"Name\nKari\nKari", "Rows 2 and 3"),
        (b"Name,ID\nKari,1\nOla,1", "Rows 2 and 3"),
        (b"ID,Email\n1,kari@example.edu\n1,ola@example.edu", "Rows 2 and 3"),
        (b"Name,ID\nKari,1.23E+11", "turned an id"),
        (b'Name,ID\n"Kari,1\nOla,2\n', "Row 2 .* never ends"),
        (b"Name" + b"," * 3000, "2,000 columns"),
        (zipped({"a.txt": "x"}), "neither CSV nor xlsx"),
    ],
)
def test_a_fault_is_named(content, cause):
    with pytest.raises(GraderError, match=cause):
        read_sheet(content)


def test_a_worksheet_in_an_unknown_language_is_read_by_its_order():
    sheet = read_sheet(
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Geändert (Abgabe),Geändert (Bewertung)\n"
        'Teilnehmer7,Kari,kari@example.edu,Ja,"20,00","20,00",14.09.2026 21:00,-\n'.encode(),
        "pca",
    )
    assert (sheet.rows[0].name, sheet.rows[0].keys) == (
        "Kari",
        ["moodle/pca:7", "email:kari@example.edu"],
    )
    assert (sheet.layout.grade_columns()[0].heading, sheet.rows[0].submitted_at.hour) == ("Bewertung", 21)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.text('a",;\n\r'), min_size=1, max_size=4), st.integers(0, 5), st.sampled_from([0, 1]))
def test_saving_changes_one_cell_alone(cells, column, quoting):
    text = io.StringIO()
    csv.writer(text, quoting=quoting).writerows([["Name", "ID"], cells, ["x", "y"]])
    table = read_table(text.getvalue().encode(), lambda rows: len(rows[0]))
    assert table.saved_with({}) == text.getvalue().encode()
    cells += [""] * (column + 1 - len(cells))
    cells[column] = "1,5"
    saved = table.saved_with({(1, column): "1,5"}).decode()
    assert list(csv.reader(io.StringIO(saved, newline=""))) == [["Name", "ID"], cells, ["x", "y"]]


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Advisor email", "prof@example.edu"),
        ("Email (private)", "kari@example.org"),
        ("Contact", "kari@example.org"),
        ("Candidate no.", "17"),
        ("Feide-ID", "kn17"),
        ("ID", "1"),
    ],
)
def test_a_column_that_looks_like_an_id_is_never_passed_over_in_silence(heading, cell):
    sheet = read_sheet(
        f"Name,Email (university),Student number,{heading},Phone number\nKari,k@example.edu,12,{cell},5".encode()
    )
    assert sheet.rows[0].keys == ["number:12", "email:k@example.edu"]
    assert [note.split('"')[1] for note in sheet.notes] == [heading]


def test_a_mistyped_address_is_named():
    sheet = read_sheet(b"Name,ID,Email\nKari,1,kari.example.edu")
    assert sheet.rows[0].keys == ["number:1"]
    assert "kari.example.edu" in sheet.notes[0]


def test_names_in_an_unknown_encoding_are_not_guessed():
    sheet = read_sheet(FORMS["turkish"].decode().encode("cp1254"), needs_names=False)
    assert [(row.name, row.keys) for row in sheet.rows] == [("", STUDENTS[0][1]), STUDENTS[1]]


@pytest.mark.parametrize("text", ["Name,pca\nÅse,", "Name,Username\nAse,åse", "Name,ID,Group\nKari,1,Blå"])
def test_the_encoding_is_asked_for_where_a_match_rests_on_it(text):
    with pytest.raises(GraderError, match=r"Row 2 .* --encoding"):
        read_sheet(text.encode("cp1252"), "pca", needs_names=False)


def test_two_students_with_one_id_are_found_although_their_names_cannot_be_read():
    with pytest.raises(GraderError, match="Rows 2 and 3"):
        read_sheet("Name,ID\nÅse,1\nBjørn,1".encode("cp1252"), needs_names=False)


def test_groups_that_file_names_cannot_tell_apart():
    with pytest.raises(GraderError, match=r"A\* and A\? cannot be told apart"):
        read_sheet(b"ID,Group\n1,A*\n2,A?\n3,", "pca")


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"aø1 _*?&<>:/';", "am", "p;", "amp;"]), max_size=8).map("".join))
def test_a_group_has_one_key(name):
    def without_signs(text):
        return re.sub(r"""[&<>"`|':\\/]""", "", text)

    in_file_name = re.sub("[*?]", "_", without_signs(html.escape(name, quote=False).replace("_", " ")))
    in_an_older_gradebook = " ".join(without_signs(name).replace("_", " ").split())
    key = group_key(name)
    assert [group_key(one) for one in (in_file_name, in_an_older_gradebook, key)] == [key] * 3


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("17,5", 17.5),
        ("1,000.00", 1000),
        ("1.000,50", 1000.5),
        ("1\xa0000,00", 1000),
        ("1,000.125", 1000.125),
        ("1,000", None),
        ("1,000,00", None),
        ("nan", None),
    ],
)
def test_numbers(text, number):
    assert parse_number(text) == number
