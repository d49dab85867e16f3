import io
import re

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

from grader.errors import GraderError
from grader.lms.filling import fill
from grader.lms.sheets import read_sheet
from tests.downloads import zipped
from tests.lms.workbooks import parts_of, saved, workbook_of

TAB = "xl/worksheets/sheet1.xml"
HEADINGS = ["Name", "ID", "Quiz", "pca", "Total"]


def edited(content, change):
    return zipped({name: change(text.decode()) for name, text in parts_of(content).items()})


def calculated(workbook):
    """As a spreadsheet saves it, with a result for each formula."""
    return edited(
        saved(workbook),
        lambda xml: re.sub("<v ?/>|<v></v>", "<v>99</v>", xml).replace('fullCalcOnLoad="1"', ""),
    )


def filled(content, **options):
    sheet = read_sheet(content, "pca")
    return fill(sheet, {row.number: 0.7 for row in sheet.rows}, 100, **options)


def opened(content, **options):
    return openpyxl.load_workbook(io.BytesIO(content), **options)


def test_only_the_grade_cells_change():
    workbook = workbook_of(
        [HEADINGS, ["Kari", 1, 5, None, "x"], [], ["Ola", 2, 5, "ill"], ["Per", 3], ["Pia", 4, 5, "=C6"]]
    )
    workbook.active["D4"].font = Font(bold=True)
    chart = BarChart()
    chart.add_data(Reference(workbook.active, 3, 1, 4, 5))
    workbook.active.add_chart(chart)
    before = parts_of(calculated(workbook)) | {"xl/drawings/text-box.xml": b"<a:t>Ask me first</a:t>"}
    result = filled(zipped(before))
    after, tab = parts_of(result.content), opened(result.content).active
    assert after | {TAB: b""} == before | {TAB: b""}
    assert list(tab.values)[1:] == [
        ("Kari", 1, 5, 70, "x"),
        (None,) * 5,
        ("Ola", 2, 5, 70, None),
        ("Per", 3, None, 70, None),
        ("Pia", 4, 5, "=C6", None),
    ]
    assert tab["D4"].font.bold and b"<drawing " in after[TAB]
    assert (result.kept, result.keeps_everything) == ({5: "the cell holds a formula"}, True)


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
        lambda xml: xml.replace("><c", ">\n  <c").replace('"', "'"),
    ],
)
def test_the_xml_of_other_programs(change):
    parts = parts_of(calculated(workbook_of([HEADINGS, ["Kari", 1, 5, 3, "=C2+D2"], ["Ola", 2]])))
    result = filled(zipped(parts | {TAB: change(parts[TAB].decode())}))
    assert list(opened(result.content, data_only=True).active.values)[1:] == [
        ("Kari", 1, 5, 70, None),
        ("Ola", 2, None, 70, None),
    ]


@pytest.mark.parametrize(
    ("formula", "is_outdated"),
    [
        ("=Sheet!C2+Sheet!$D$2", True),
        ("=SUM('sheet'!A:F)", True),
        ("=SUM(Sheet!2:2)", True),
        ("=Sheet!E2*2", True),
        ("=Tax", True),
        ("=SUM(Grades[pca])", True),
        ('=INDIRECT("Sheet!D2")', True),
        ("=SUM(Sheet!C2:C9)", False),
        ('=D2&"Sheet!D2"', False),
    ],
)
def test_no_outdated_result_stays_in_a_workbook(formula, is_outdated):
    workbook = workbook_of([HEADINGS, ["Kari", 1, 5, None, "=C2+D2"]])
    workbook.create_sheet("Q&A")["A1"] = formula
    content = filled(calculated(workbook)).content
    results = opened(content, data_only=True)
    assert (results["Sheet"]["E2"].value, results["Q&A"]["A1"].value) == (None, None if is_outdated else 99)
    assert opened(content)["Q&A"]["A1"].value == formula
    assert b'fullCalcOnLoad="1"' in parts_of(content)["xl/workbook.xml"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ('<f t="shared" ref="E2:F2" si="0">C2</f>', '<f t="shared" si="0"/>'),
        ('<f t="array" ref="E2:F2">C2:D2</f>', ""),
    ],
)
def test_a_formula_that_fills_several_cells(first, second):
    content = calculated(workbook_of([HEADINGS, ["Kari", 1, 5, None, "=1", "=2"]]))
    content = edited(content, lambda xml: xml.replace("<f>1</f>", first).replace("<f>2</f>", second))
    assert opened(filled(content).content, data_only=True).active["F2"].value is None


@pytest.mark.parametrize(("save", "formula"), [(calculated, "=C2+D2"), (saved, "=C2*2")])
def test_a_csv_gets_no_outdated_or_blank_result(save, formula):
    with pytest.raises(GraderError, match='Row 2 has a formula under "Total"'):
        filled(save(workbook_of([HEADINGS, ["Kari", 1, 5, None, formula]])), to_csv=True)


def test_the_zero_of_a_program_that_cannot_calculate_is_no_result():
    content = saved(workbook_of([HEADINGS, ["Kari", 1, 5, None, "=C2*2"]]))
    content = edited(content, lambda xml: re.sub("<v ?/>|<v></v>", "<v>0</v>", xml))
    assert opened(filled(content).content, data_only=True).active["E2"].value is None


def test_a_csv_gets_the_results_that_hold_and_text_stays_text():
    result = filled(calculated(workbook_of([HEADINGS, ["@Kari", 1, -5, None, "=C2*2"]])), to_csv=True)
    assert (result.content, result.keeps_everything) == (
        b"Name,ID,Quiz,pca,Total\r\n'@Kari,1,-5,70,99\r\n",
        False,
    )


def test_a_canvas_workbook_stays_whole_and_its_csv_has_no_totals():
    rows = [
        ["Student", "ID", "SIS Login ID", "Section", "PCA (1)", "Total"],
        ["Kari", 1, "k", "A", None, "=E2"],
    ]
    content = calculated(workbook_of(rows))
    assert opened(filled(content).content).active["F2"].value == "=E2"
    assert (
        filled(content, to_csv=True).content
        == b"Student,ID,SIS Login ID,Section,PCA (1)\r\nKari,1,k,A,70\r\n"
    )


def test_an_id_whose_formula_has_no_result_is_not_taken_for_blank():
    with pytest.raises(GraderError, match="save it again"):
        read_sheet(saved(workbook_of([["Name", "ID", "Email"], ["Kari", 1, '=B2&"@example.edu"']])))
