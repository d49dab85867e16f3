"""The commands that read and change a gradebook, on made-up grades."""

import csv
import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from grader.cli import grader
from grader.cli.commands.check import _times_saved
from grader.gradebook.book import Gradebook
from grader.gradebook.scoring import scores
from tests.books import UNREADABLE, Given, grade, grade_all, hand_in, result


@pytest.fixture(autouse=True)
def gradebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GRADER_DB", raising=False)
    with Gradebook.open("gradebook.db", create=True) as book:
        grade(book, hand_in("Kari Nordmann", "A", at="2026-09-14 12:00"), result(0))
        grade(book, hand_in("Kari Nordmann", "B", at="2026-09-15 12:00"), result(0.5))
        grade(book, hand_in("ola\x1b[2J"), UNREADABLE)


def run(line, code=0):
    outcome = CliRunner().invoke(grader, shlex.split(line), catch_exceptions=False)
    assert outcome.exit_code == code, outcome.output
    return outcome


def karis_score():
    return json.loads(run("scores pca --json").stdout.splitlines()[0])["score"]


def test_scores_show_and_export_agree_under_a_policy():
    Path("p.toml").write_text(
        'timezone = "Europe/Oslo"\nout_of = 20\nlate.percent_per_day = 10\n[pca]\ndeadline = 2026-09-14'
    )
    assert 'deadline = "2026-09-14 23:59"' in run("policy p.toml").output
    listed = run("scores PCA", 0).output
    assert "Kari Nordmann   12.6   70  late by 12 h 1 min, −10%" in listed
    assert "ola\\x1b[2J" in listed
    shown = run("show 'kari nordmann' --lang en --source").output
    assert "pca: 12.6 / 20" in shown and "6 / 12" in shown and shown.endswith("pca.py\nB\n")
    assert json.loads(run("show 'Kari Nordmann' --json").stdout)["score"] == karis_score() == 12.6
    assert json.loads(run("show 'Kari Nordmann' pca --attempt 1 --json").stdout)["score"] == 40
    rows = csv.DictReader(run("export pca --format csv").stdout.splitlines())
    assert [(row["student"][:3], row["score"]) for row in rows] == [("Kar", "12.6"), ("ola", "")]

    run("extend pca 'Kari Nordmann' 15 September 2026 --reason ill")
    assert karis_score() == 14
    assert "needs a reason" in run("override pca 'Kari Nordmann' 17,5", 1).output
    run("override pca 'Kari Nordmann' 17,5 --reason 'oral exam'")
    assert karis_score() == 17.5
    assert [json.loads(line)["what"] for line in run("history pca --json").stdout.splitlines()][-2:] == [
        "Extension until 2026-09-15 23:59 CEST: ill",
        "Override of pca, 14 → 17.5 of 20: oral exam",
    ]


def test_the_printed_link_command_fills_the_row():
    sheet = 'Student,ID,SIS User ID,Section,PCA (5)\nPoints Possible,,,,10\n"Nordmann, Kari",7,,A,{}\n'
    Path("sheet.csv").write_text(sheet.format(""))
    said = run("export pca --sheet sheet.csv --output filled.csv").output
    assert Path("filled.csv").read_text() == sheet.format("")
    assert "Nordmann, Kari" in run("scores pca --missing").stdout
    advice = next(line for line in said.splitlines() if "same name" in line)
    run(advice.partition("#")[0].removeprefix("  grader "))
    assert run("export pca --sheet sheet.csv").stdout == sheet.format("7")
    assert "canvas:7  folder:Kari Nordmann" in run("roster").output


def test_a_roster_and_namesakes():
    Path("class.csv").write_text("Navn;E-post\nKari Nordmann;kari@example.edu\n")
    assert "--same-names" in run("roster class.csv").output
    run("link --same-names")
    assert "pca: 70 / 100" in run("show kari@example.edu").output


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("scores --db other.db", "There is no gradebook"),
        ("export pcb", "holds pca"),
        ("export pca --output gradebook.db", "the gradebook itself"),
        ("export pca --output absent/scores.csv", "cannot be written"),
        ("show kari", "Did you mean folder:Kari Nordmann"),
        ("scores --missing", "no roster"),
        ("extend pca 'Kari Nordmann' 01/02/2027", "which number is the month"),
    ],
)
def test_a_fault_is_named(line, cause):
    assert cause in run(line, 1).output
    assert [file.name for file in Path().iterdir()] == ["gradebook.db"]


@pytest.mark.parametrize("db", ["gradebook.db", "sqlite:///gradebook.db"])
def test_an_export_never_replaces_the_gradebook(db):
    assert "is the gradebook itself" in run(f"export pca --db {db} -o gradebook.db", 1).output
    assert karis_score() == 70


def test_the_roster_lists_a_group_apart_from_its_members():
    with Gradebook.open("gradebook.db") as book:
        grade(book, hand_in("Team 2"))
    run("student Ada --add --email ada@x.edu")
    run("link --group pca 'Team 2' Ada")
    students, groups = run("roster").stdout.split("\n\n")[:2]
    assert "Ada" in students and "Team 2" not in students and "Team 2  folder:Team 2" in groups
    records = map(json.loads, run("roster --json").stdout.splitlines())
    assert [one["name"] for one in records if one["is_group"]] == ["Team 2"]


@pytest.mark.parametrize("command", ["export", "report", "similar"])
def test_no_output_replaces_a_download(command):
    Path("download.zip").write_text("the only copy")
    assert "--force" in run(f"{command} pca -o download.zip", 1).output
    assert Path("download.zip").read_text() == "the only copy"


@pytest.mark.parametrize("command", ["export", "report", "similar"])
def test_no_output_replaces_a_sheet(command):
    Path("sheet.csv").write_text("Name,Email,pca\n")
    assert "--force" in run(f"{command} pca -o sheet.csv", 1).output
    assert Path("sheet.csv").read_text() == "Name,Email,pca\n"


@pytest.mark.parametrize("options", ["a.csv", "a.csv --decimal-comma", "a.xlsx", "a.csv --format json"])
def test_an_export_replaces_an_earlier_one(options):
    for _ in range(2):
        run(f"export pca -o {options}")


def test_a_refused_export_and_an_unknown_address_point_to_the_roster():
    with Gradebook.open("gradebook.db") as book, pytest.raises(ZeroDivisionError):
        grade_all(book, [hand_in("waits")], Given(lambda _: 1 / 0))
    Path("sheet.csv").write_text("Name,Email,pca\nIda,ida@x.edu,\n")
    assert "grader roster sheet.csv --assignment pca" in run("export pca --sheet sheet.csv", 1).output
    assert "grader roster SHEET" in run("extend pca ida@x.edu +1d", 1).output
    run("roster sheet.csv --assignment pca")
    Path("p.toml").write_text('timezone = "UTC"\n[pca]\ndeadline = 2026-09-14')
    run("policy p.toml")
    assert "+1d counts from the class's deadline" in run("extend pca ida@x.edu +1d").output


def test_files_whose_names_are_unsafe_are_all_saved_inside_the_folder():
    with Gradebook.open("gradebook.db") as book:
        grade(book, hand_in("eve", originals={"a?.py": b"1", "a*.py": b"2", "../b.py": b"3"}))
    run("show eve --save out")
    assert sorted(file.read_text() for file in Path("out").rglob("*.py")) == ["1", "2", "3"]


def test_filling_a_sheet_works_out_the_standings_once_before_it_and_once_after(monkeypatch):
    calls, work_out = [], scores.standings
    monkeypatch.setattr(scores, "standings", lambda *given: calls.append(1) or work_out(*given))
    with Gradebook.open("gradebook.db") as book:
        grade(book, hand_in("ada@x.edu"))
    Path("sheet.csv").write_text("Name,Email,pca\nAda,ada@x.edu,\n")
    for expected in (2, 1):  # The second time it tells nothing new.
        calls.clear()
        assert "ada@x.edu,100" in run("export pca --sheet sheet.csv --out-of 100").stdout
        assert len(calls) == expected


def test_watching_goes_on_beside_a_link_that_leads_nowhere():
    work = Path("pca.py")
    work.touch()
    Path(".#pca.py").symlink_to("kari@laptop.123")
    assert list(_times_saved(work)) == [work]


def test_feedback_again_replaces_only_the_pages_that_changed():
    def written():
        run("feedback pca")
        return {file.name: file.stat().st_ino for file in Path("pca-feedback").glob("*.html")}

    first = written()
    run("override pca 'Kari Nordmann' 99 --reason oral")
    assert [name for name, inode in written().items() if inode != first[name]] == ["Kari-Nordmann_pca.html"]
    assert ">99 <" in Path("pca-feedback/Kari-Nordmann_pca.html").read_text("utf-8")
