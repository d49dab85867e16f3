"""From a messy LMS download to the filled sheet, through the real command and the sandbox."""

import json

from tests.downloads import CANVAS_CLASS, MOODLE_CLASS, messy_canvas, messy_moodle, write

# One exercise is enough to tell a right hand-in from a wrong one.
RIGHT = "def covariance(z):\n    return z.T @ z / len(z)\n"
WRONG = "def covariance(z):\n    return z.T @ z * 0 + 7\n"


def through_the_grader(run_grader, folder, download, sheet):
    """The filled sheet, what the export said, and the share of the points that `RIGHT` earns."""
    write(folder / "download.zip", download)
    (folder / "sheet.csv").write_bytes(sheet.encode())
    lines = run_grader("grade", "pca", "download.zip", "--json", cwd=folder).stdout.splitlines()
    said = run_grader("export", "pca", "--sheet", "sheet.csv", "--output", "filled.csv", cwd=folder).stdout
    share = max(json.loads(line)["score"] or 0 for line in lines) / 100
    assert share > 0
    return (folder / "filled.csv").read_bytes().decode(), said, share


def test_canvas(run_grader, tmp_path):
    def sheet(grades):
        head = "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),PCA (5501)\r\n    Points Possible,,,,,5,20\r\n"
        rows = (
            f'"{name}",{key},,,ML,3,{grades.get(work, "")}\r\n' for key, (name, work) in CANVAS_CLASS.items()
        )
        return head + "".join(rows) + '"Ås, Pia",48220,,,ML,,EX\r\n'

    download = messy_canvas(RIGHT, WRONG)
    filled, said, share = through_the_grader(run_grader, tmp_path, download, sheet({"wrong": 11}))
    assert filled == sheet({"right": f"{20 * share:g}", "wrong": 0})
    assert "Replaced: Hansen, Ola, 11 → 0" in said
    assert "(unreadable): Öztürk, Işıl; Berg, Per; Li, Ida" in said


def test_moodle_with_a_late_hand_in(run_grader, tmp_path):
    def sheet(grades):
        head = '\ufeffIdentifier,"Full name","Email address",Grade,"Maximum Grade","Last modified (submission)"\n'
        return head + "".join(
            f'"Participant {key}","{name}",{key}@example.edu,{grades.get(key, grades.get(work, ""))},50.00,'
            f'"{15 if key == "70125" else 14} September 2026, 9:00 PM"\n'
            for key, (name, work) in MOODLE_CLASS.items()
        )

    (tmp_path / "policy.toml").write_text('timezone = "UTC"\n[pca]\ndeadline = 2026-09-14\nlate.percent = 50')
    run_grader("policy", "policy.toml", cwd=tmp_path)
    filled, said, share = through_the_grader(run_grader, tmp_path, messy_moodle(RIGHT, WRONG), sheet({}))
    assert filled == sheet({"right": f"{50 * share:g}", "wrong": 0, "70125": f"{25 * share:g}"})
    assert "Işıl Öztürk, late by 21 h 1 min, −50%" in said
