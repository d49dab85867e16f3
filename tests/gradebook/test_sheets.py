import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import GraderError
from grader.gradebook.sheets import Sheet
from grader.gradebook.spreadsheet import read_table
from grader.reports.exports import as_xlsx
from tests.downloads import decomposed, zipped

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
    "padded": CLEAN.replace(",", " , ").replace("isil", "ISIL").encode(),
    "turkish": "ÖĞRENCİ NO;ADI;SOYADI;E-POSTA\n007;Işıl;Öztürk;isil@example.edu\n"
    "12;Kari;Nordmann;kari@example.edu".encode(),
    "xlsx": as_xlsx([["ML-101"], [], *([None, *row] for row in csv.reader(io.StringIO(CLEAN)))], "Class"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_roster_however_it_is_saved(form):
    assert [(entry.name, entry.keys) for entry in Sheet(FORMS[form]).entries] == STUDENTS


@pytest.mark.parametrize("written", ["48.000", "48 000", "48000.0", "#48000", '="48000"'])
def test_an_id_that_a_spreadsheet_took_for_a_number(written):
    assert Sheet(f"Name;ID\nKari;{written}".encode()).entries[0].keys == ["number:48000"]


def test_a_legacy_encoding_is_asked_for():
    with pytest.raises(GraderError, match=r"Line 2 .* --encoding cp1254"):
        Sheet(CLEAN.encode("cp1254"))
    assert Sheet(CLEAN.encode("cp1254"), encoding="cp1254").entries[0].name == "Işıl Öztürk"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n1,2", "No column"),
        (b"Name\nKari\nKari", "Rows 2 and 3"),
        (b"Name,ID\nKari,1\nOla,1", "Rows 2 and 3"),
        (b"Name,ID\nKari,1.23E+11", "turned an id"),
        (b'Name,ID\n"Kari,1\nOla,2\n', "Row 2 .* never ends"),
        (b"Name" + b"," * 3000, "2,000 columns"),
        (zipped({"a.txt": "x"}), "neither CSV nor xlsx"),
    ],
)
def test_a_fault_is_named(content, cause):
    with pytest.raises(GraderError, match=cause):
        Sheet(content)


def test_a_worksheet_in_an_unknown_language_is_read_by_its_order():
    sheet = Sheet(
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Geändert (Abgabe),Geändert (Bewertung)\n"
        'Teilnehmer7,Kari,kari@example.edu,Ja,"20,00","20,00",-,-\n'.encode(),
        "pca",
    )
    assert (sheet.entries[0].name, sheet.entries[0].keys) == (
        "Kari",
        ["moodle/pca:7", "email:kari@example.edu"],
    )
    assert (sheet.grade_columns()[0].heading, sheet.columns["submitted"]) == ("Bewertung", 6)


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
