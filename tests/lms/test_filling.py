import pytest

from grader.errors import GraderError
from grader.lms.filling import ColumnUnclear, fill
from grader.lms.sheets import read_sheet

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Quiz (7),PCA (5501),Current Score\r
,,,,,,,Manual Posting,\r
    Points Possible,,,,,,5,20.00,(read only)\r
"Nordmann, Kari",1,,,"ML ""A"" 1",ill,4,,\r
"Hansen, Ola",2,,,ML,,,EX,\r
"Ødegård, Åse",3,,,ML,,,12.5,9\r
"Berg, Per",4,,,ML,,,N/A,\r
"Ås, Pia",5,,,ML,,,11,\r
"Student, Test",6,,8f3a,ML,,,,"""
CANVAS_FILLED = """\
Student,ID,SIS User ID,SIS Login ID,Section,PCA (5501)\r
,,,,,Manual Posting\r
    Points Possible,,,,,20.00\r
"Nordmann, Kari",1,,,"ML ""A"" 1",14\r
"Hansen, Ola",2,,,ML,EX\r
"Ødegård, Åse",3,,,ML,0\r
"Berg, Per",4,,,ML,N/A\r
"Ås, Pia",5,,,ML,11\r
"Student, Test",6,,8f3a,ML,"""
SHARES = {3: 0.7, 4: 1, 5: 0, 6: 1}
ONE_COLUMN = "Student;ID;SIS Login ID;Section;PCA (1)\nPoints Possible;;;;{}\nKari;1;;A;{}\nOla;2;;A;\n"
BRIGHTSPACE = (
    "OrgDefinedId,Last Name,First Name,PCA Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n"
)


def filled(text, shares, encoding="utf-8", **options):
    return fill(read_sheet(text.encode(encoding), "pca", needs_names=False), shares, 100, **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("points_row", ["Points Possible", "Mulige poeng"])
def test_canvas_gets_only_the_students_and_our_column(encoding, points_row):
    result = filled(CANVAS.replace("Points Possible", points_row), SHARES, encoding)
    assert result.content == CANVAS_FILLED.replace("Points Possible", points_row).encode(encoding)
    assert (result.written, result.replaced) == ({3: "14", 5: "0"}, {5: ("12.5", "0")})
    assert {row: why[:7] for row, why in result.kept.items()} == {4: "excused", 6: "N/A in "}
    assert (result.column, result.out_of, result.keeps_everything) == ("PCA (5501)", 20, False)


def test_grades_that_are_there_already_are_left_as_they_are_written():
    sheet = CANVAS_FILLED.replace(",14", ",14.00")
    result = filled(sheet, SHARES)
    assert (result.content, result.replaced, result.keeps_everything) == (sheet.encode(), {}, True)


@pytest.mark.parametrize(
    ("last_row", "is_student"),
    [
        ('"Student, Test",6,,8f3a', False),
        (f"Teststudent,6,,{'8f3a' * 10}", False),
        ('"Student, Test",6,1002,ts', True),
    ],
)
def test_canvass_test_student(last_row, is_student):
    sheet = read_sheet(CANVAS.replace('"Student, Test",6,,8f3a', last_row).encode(), "pca")
    assert (len(sheet.rows), sheet.notes) == (5 + is_student, [])


def test_canvass_anonymous_ids():
    sheet = read_sheet(CANVAS.encode(), "pca")
    with pytest.raises(GraderError, match="Graders cannot view student names"):
        sheet.matched({"canvas:anon_aB3x9": ""})
    assert sheet.matched({"canvas:anon_aB3x9": "", "canvas:1": "nordmannkari"}).rows == sheet.rows


@pytest.mark.parametrize(
    ("points", "grade"), [("1,000.00", "700.5"), ("1.000,00", "700,5"), ("1 000,00", "700,5")]
)
def test_a_thousand_points(points, grade):
    assert (
        filled(ONE_COLUMN.format(points, ""), {2: 0.7005}).content
        == ONE_COLUMN.format(points, grade).encode()
    )


@pytest.mark.parametrize("grade", ["complete", "Incomplete", "B+", "A−", "Ikke godkjent"])
def test_no_number_goes_into_a_column_of_words(grade):
    with pytest.raises(GraderError, match="not points"):
        filled(ONE_COLUMN.format(20, grade), {3: 1})


def test_out_of_may_not_contradict_the_sheet():
    with pytest.raises(GraderError, match="out of 20, not 100"):
        filled(ONE_COLUMN.format(20, ""), {2: 1}, out_of=100)
    with pytest.raises(GraderError, match="--out-of"):
        filled(ONE_COLUMN.format(0, ""), {2: 1})
    for points in (20, 0):
        assert filled(ONE_COLUMN.format(points, ""), {2: 1}, out_of=20).written == {2: "20"}


def test_points_that_the_sheet_does_not_give():
    sheet = "OrgDefinedId,PCA Points Grade,End-of-Line Indicator\n#100234,{},#"
    assert "--out-of" in filled(sheet.format(""), {1: 0.7}).notes[0]
    assert filled(sheet.format(""), {1: 0.7}, out_of=25).content == sheet.format("17.5").encode()


def test_blackboard_in_utf16():
    sheet = '"Last Name"\t"Username"\t"Student ID"{}\t"PCA [Total Pts: 50 Score] |1344"\n"Lie"\t"al"\t"1"{}\t"{}"\n'
    given = sheet.format('\t"Quiz [Total Pts: 5 Score] |1"', '\t"4"', "Needs Grading")
    result = filled(given, {1: 0.7}, "utf-16")
    assert (result.content, result.replaced) == (sheet.format("", "", "35").encode("utf-16"), {})
    assert read_sheet(given.encode()).rows[0].keys == ["login:al", "number:1"]


def test_brightspace_ids_that_are_equal_by_chance_are_no_match():
    sheet = read_sheet(f"{BRIGHTSPACE}#1,Lie,Ada,,#\n#2,Other,Person,,#\n".encode(), "pca")
    rows = sheet.matched({"brightspace:1": "Ada Lie", "brightspace:2": "Ola Hansen"}).rows
    assert [row.keys for row in rows] == [["number:1", "brightspace:1"], ["number:2"]]


@pytest.mark.parametrize(
    ("headings", "cells", "filled_before", "column"),
    [
        ("Quiz 2: PCA,Homework 1", "3,", [], None),
        ("Quiz 2: PCA,Homework 1", "3,60", ["Homework 1"], "Homework 1"),
        ("Quiz 2: PCA,PCA", ",3", [], "PCA"),
        ("Quiz 2: PCA,PCA", "70,", ["Quiz 2: PCA"], "PCA"),
        ("Lab 2: PCA,Quiz", ",3", [], "Lab 2: PCA"),
        ("Lab 2: PCA,Quiz", "70,3", [], "Lab 2: PCA"),
        ("Lab 2: PCA,Quiz", "60,3", ["Lab 2: PCA"], "Lab 2: PCA"),
        ("Lab 2: PCA,Quiz 2: PCA", ",", [], None),
        ("Kernel PCA,Homework 1", ",", [], None),
        ("Homework 1", "", [], "Homework 1"),
        ("Midterm", "3", [], None),
        ("Clustering", "", [], None),
    ],
)
def test_which_column_is_ours(headings, cells, filled_before, column):
    sheet = f"Name,Email (work),{headings}\nKari,k@example.edu,{cells}"
    options = {"other_assignments": ["clustering", "kernel_pca"], "filled_before": filled_before}
    if column:
        assert filled(sheet, {1: 0.7}, **options).column == column
    else:
        with pytest.raises(ColumnUnclear) as unclear:
            filled(sheet, {1: 0.7}, **options)
        assert unclear.value.choices == headings.split(",")


@pytest.mark.parametrize("column", ["7", "quiz", "Quiz (7)"])
def test_a_named_column(column):
    assert filled(CANVAS, {3: 0.7}, column=column).replaced == {3: ("4", "3.5")}


def test_a_plain_table_keeps_its_other_columns():
    sheet = "Navn;Studentnummer;Prøve;pca\r\nÅse;1;3,5;{}\r\n"
    result = filled(sheet.format(""), {1: 0.705}, "cp1252")
    assert (result.content, result.keeps_everything) == (sheet.format("70,5").encode("cp1252"), True)
