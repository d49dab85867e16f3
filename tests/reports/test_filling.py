import csv
import io
import json

import openpyxl
import pytest
from openpyxl.styles import Font

from grader.gradebook.sheets import Sheet
from grader.reports.exports import export
from grader.reports.filling import ColumnUnclear, fill_sheet
from tests.books import UNREADABLE, grade, hand_in, result

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),PCA (5501),Current Score\r
,,,,,,Manual Posting,\r
    Points Possible,,,,,5,20.00,(read only)\r
"Nordmann, Kari",1,,,"ML ""A"" 1",=1+1,{},\r
"Hansen, Ola",2,,,ML,,EX,\r
"Öztürk, Işıl",3,,,ML,,{},9\r
"Berg, Per",4,,,ML,,,\r
"Ås, Pia",5,,,ML,,11,"""
MOODLE = """\ufeff\
Kimlik;"Tam adı";Durum;Not;"Enyüksek not";"Not değiştirilebilir";"Son düzenleme (gönderim)";Yorum
Katılımcı1;"s1";-;{};25,00;Evet;"14 Eylül 2026, Pazartesi, 21:00";"a;\nb"
Katılımcı3;"s3";-;;25,00;Hayır;-;
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 50 Score] |1"\t"Lab 2 [Total Pts: 50 Score] |1344"
"Nordmann"\t"Kari"\t"1"\t"0"\t"{}"
"""
BRIGHTSPACE = (
    "OrgDefinedId,Last Name,First Name,PCA Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n"
)


def grade_class(book, system):
    for key, outcome in (("1", result(0.5)), ("2", result()), ("3", result(0, 0)), ("4", UNREADABLE)):
        grade(book, hand_in(key, system=system, name=f"s{key}"), outcome)


def fill(book, text, encoding="utf-8", **options):
    return fill_sheet(book, Sheet(text.encode(encoding), "pca"), **options)


def test_canvas(book):
    grade_class(book, "canvas")
    report = fill(book, CANVAS.format("", "12.5"))
    assert report.content == CANVAS.format("14", "0").encode()
    assert report.replaced == [("Öztürk, Işıl", "12.5", "0")]
    assert [why for _, why in report.kept] == ["excused", "unreadable", "not handed in"]
    assert (report.absent, report.notes) == ([], [])
    assert fill(book, CANVAS.format("14.00", "0")).content == CANVAS.format("14.00", "0").encode()


def test_canvas_in_another_language(book):
    grade_class(book, "canvas")
    sheet = CANVAS.replace("Points Possible", "Mulige poeng")
    assert fill(book, sheet.format("", "")).content == sheet.format("14", "0").encode()


def test_moodle_in_turkish(book):
    grade_class(book, "moodle")
    report = fill(book, MOODLE.format(""))
    assert report.content == MOODLE.format("17,5").encode()
    assert report.kept == [("s3", "locked in Moodle")]
    assert [one.student.name for one in report.absent] == ["s2", "s4"]
    assert book.standings("pca").rows[0].attempt.submitted_at.isoformat() == "2026-09-14T21:00:00"


def test_blackboard_in_utf16(book):
    grade_class(book, "blackboard")
    report = fill(book, BLACKBOARD.format("Needs Grading"), "utf-16")
    assert (report.content, report.replaced) == (BLACKBOARD.format("35").encode("utf-16"), [])


def test_brightspace_ids_that_are_equal_by_chance_are_no_match(book):
    grade_class(book, "brightspace")
    rows = "#1,s1,,{},#\n#2,Other,Person,,#\n"
    assert fill(book, BRIGHTSPACE + rows.format("")).content == (BRIGHTSPACE + rows.format("7")).encode()


def test_points_that_the_sheet_does_not_give(book):
    grade(book, hand_in("100234", system="brightspace"), result(0.5))
    sheet = "OrgDefinedId,PCA Points Grade,End-of-Line Indicator\n#100234,{},#"
    assert "--out-of" in fill(book, sheet.format("")).notes[0]
    assert fill(book, sheet.format(""), out_of=25).content == sheet.format("17.5").encode()


def test_an_unclear_column_is_asked_for(book):
    grade_class(book, "canvas")
    two = CANVAS.replace("Quiz", "PCA Quiz")
    used = CANVAS.replace("Quiz (7)", "Notes").replace("PCA", "Midterm")
    for sheet in (two, used):
        with pytest.raises(ColumnUnclear):
            fill(book, sheet.format("", ""))
    assert not any(student.enrolled for student in book.students())
    for column in ("5501", "pca", "PCA (5501)"):
        assert fill(book, two.format("", ""), column=column).content == two.format("14", "0").encode()


def test_a_workbook_keeps_its_formulas_styles_and_tabs(book):
    grade_class(book, "canvas")
    workbook, saved = openpyxl.Workbook(), io.BytesIO()
    workbook.active["A1"] = "Read me"
    tab = workbook.create_sheet("Grades")
    for row in [[], *csv.reader(io.StringIO(CANVAS.format("", "")))]:
        tab.append([int(cell) if cell.isdigit() else cell or None for cell in row])
    tab["G5"].font = Font(bold=True)
    workbook.save(saved)
    filled = openpyxl.load_workbook(io.BytesIO(fill_sheet(book, Sheet(saved.getvalue(), "pca")).content))
    assert [cell.value for cell in filled["Grades"]["G"][4:]] == [14, "EX", 0, None, 11]
    assert (filled["Grades"]["G5"].font.bold, filled["Grades"]["F5"].value) == (True, "=1+1")
    assert filled["Sheet"]["A1"].value == "Read me"


def test_exports_keep_text_as_text(book):
    grade(book, hand_in("=1+1"), result(0.5))
    grade(book, hand_in("Işıl;@x\x1b"), UNREADABLE)
    table = book.standings("pca")
    text = export(table, "csv", decimal_comma=True).decode("utf-8-sig")
    rows = csv.DictReader(io.StringIO(text), delimiter=";")
    assert [(row["student"], row["score"], row["covariance"]) for row in rows] == [
        ("'=1+1", "70", "30"),
        ("Işıl;'@x\x1b", "", ""),
    ]
    tab = openpyxl.load_workbook(io.BytesIO(export(table, "xlsx"))).active
    assert (tab["A2"].value, tab["A2"].data_type, tab["F2"].value, tab["F3"].value) == ("=1+1", "s", 70, None)
    assert json.loads(export(table, "json"))[0]["exercises"] == {"covariance": 30, "reconstruct": 40}
