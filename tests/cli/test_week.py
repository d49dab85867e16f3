"""From a messy download to the filled sheet, the feedback and the report, through the real command."""

import csv
import io
import json
import zipfile

import pytest

from tests.conftest import ROOT
from tests.downloads import CANVAS_CLASS, MOODLE_CLASS, messy_canvas, messy_moodle, write

RIGHT = (ROOT / "submissions/pca/ada/pca.py").read_text("utf-8")
WRONG = RIGHT + "\n\ndef covariance(z):\n    return z.T @ z / (len(z) - 1)\n"
"""Loses half of the 8 points of `covariance`, and none further on."""


@pytest.fixture
def run(run_grader, tmp_path):
    return lambda line: run_grader(*line.split(), cwd=tmp_path).stdout


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def test_a_canvas_week(run, tmp_path):
    def gradebook(grades, essay=True):
        students = {key: name for key, (name, _) in CANVAS_CLASS.items()} | {"48220": "Absent, Ane"}
        return as_csv(
            [
                [
                    "Student",
                    "ID",
                    "SIS User ID",
                    "SIS Login ID",
                    "Section",
                    *["Essay (5500)"] * essay,
                    "PCA (5501)",
                ],
                ["    Points Possible", "", "", "", "", *["10"] * essay, "20"],
                *(
                    [name, key, "", "", "ML-101", *["7.50"] * essay, grades.get(key, "")]
                    for key, name in students.items()
                ),
            ]
        ).encode()

    write(tmp_path / "download.zip", messy_canvas(RIGHT, WRONG))
    (tmp_path / "gradebook.csv").write_bytes(gradebook({"48213": "3", "48216": "EX"}))
    run("grade pca download.zip")
    said = run("export pca --sheet gradebook.csv --output filled.csv")

    grades = {"48213": "20", "48214": "19.2", "48215": "20", "48216": "EX"}
    assert (tmp_path / "filled.csv").read_bytes() == gradebook(grades, essay=False)
    assert "Replaced: Nordmann, Kari, 3 → 20" in said and "Check: Hansen, Ola (canvas:48214), late" in said
    assert all(name in said for name in ("Öztürk, Işıl", "Berg, Per", "Li, Ida", "Absent, Ane"))

    run("report pca")
    run("report pca --no-names")
    assert "Hansen" not in (tmp_path / "pca-report-no-names.html").read_text("utf-8")
    report = (tmp_path / "pca-report.html").read_text("utf-8")
    mistake = report.partition("divides-by-n-minus-1")[2].partition("</li>")[0]
    assert "Hansen, Ola (canvas:48214)" in mistake and "48216" not in mistake


def test_the_wrong_download_gives_nobody_a_zero(run_grader, tmp_path):
    refused = run_grader("grade", "reduction", ROOT / "submissions/pca", cwd=tmp_path, expect=1)
    assert "8 of these 8 hand-ins hold no usable work for reduction" in refused.stderr
    assert not (tmp_path / "gradebook.db").exists()

    other = (ROOT / "submissions/reduction/ada/reduction.py").read_text("utf-8")
    write(tmp_path / "class", {"ada/reduction.py": other, "ben/both.py": other + RIGHT})
    for _ in range(2):
        done = run_grader("grade", "pca", "class", "--json", cwd=tmp_path)
        assert [json.loads(line)["score"] for line in done.stdout.splitlines()] == [None, 100]
        assert done.stderr.count("the work for another assignment") == 1


def test_a_moodle_week(run, tmp_path):
    def worksheet(grades):
        headings = [
            "Identifier",
            "Full name",
            "Email address",
            "Grade",
            "Maximum Grade",
            "Last modified (submission)",
        ]
        rows = [
            [f"Participant {key}", name, f"s{key}@example.edu", grades.get(key, ""), "20,00", submitted(key)]
            for key, (name, _) in MOODLE_CLASS.items()
        ]
        return as_csv([headings, *rows], ";").encode("utf-8-sig")

    def submitted(key):
        return (
            "Tuesday, September 15, 2026, 9:00 AM"
            if key == "70125"
            else "Monday, September 14, 2026, 9:00 PM"
        )

    write(tmp_path / "download.zip", messy_moodle(RIGHT, WRONG))
    (tmp_path / "worksheet.csv").write_bytes(worksheet({}))
    (tmp_path / "course.toml").write_text(
        'timezone = "Europe/Oslo"\nlate.percent = 10\n[pca]\ndeadline = 2026-09-14'
    )
    run("policy course.toml")
    run("grade pca download.zip")
    run("export pca --sheet worksheet.csv --output filled.csv")

    grades = {"70123": "20", "70124": "19,2", "70125": "18", "70126": "20", "70127": "20"}
    assert (tmp_path / "filled.csv").read_bytes() == worksheet(grades)

    run("feedback pca")
    with zipfile.ZipFile(tmp_path / "pca-feedback/moodle.zip") as archive:
        pages = {name.split("_")[1]: archive.read(name).decode() for name in archive.namelist()}
    assert pages.keys() == MOODLE_CLASS.keys()
    assert all(f"<h1><bdi>{name}<" in pages[key] for key, (name, _) in MOODLE_CLASS.items())
    assert "n−1" in pages["70124"] and "n−1" not in pages["70123"] and "takes 10% off" in pages["70125"]
    assert "first.py" in pages["70129"] and "second.py" in pages["70129"]
    with (tmp_path / "pca-feedback/mail-merge.csv").open(encoding="utf-8-sig", newline="") as file:
        scores = {row["email"]: row["score"] for row in csv.DictReader(file)}
    assert [scores[f"s{key}@example.edu"] for key in MOODLE_CLASS] == [
        "100",
        "96",
        "90",
        "100",
        "100",
        "",
        "",
    ]
