import csv
import io
import json

import openpyxl

from grader.reports.exports import export
from tests.books import UNREADABLE, grade, hand_in, result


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
