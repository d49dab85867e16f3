"""The manual's links lead somewhere, its commands exist, and its week and worked examples come out as printed."""

import json
import re
import shlex
import shutil

import click
import pytest
from click.testing import CliRunner

from grader.cli import SECTIONS, grader
from grader.gradebook.scoring.standing import FLAG_TEXT
from tests.conftest import ROOT
from tests.downloads import write, zipped

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)

RIGHT = (ROOT / "submissions/pca/ada/pca.py").read_text("utf-8")
WRONG = RIGHT + "\n\ndef covariance(z):\n    return z.T @ z / (len(z) - 1)\n"
DOWNLOAD = {
    "Kari Nordmann_70111_assignsubmission_file/pca.py": WRONG,
    "Ola Berg_70112_assignsubmission_file/pca.py": RIGHT,
    "Defne Kaya_70113_assignsubmission_file/pca.py": RIGHT,
    "Astrid Moen_70114_assignsubmission_file/report.pdf": b"%PDF",
}
SHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)
Participant 70111,Kari Nordmann,kari@example.edu,{sent},,20.00,"Tuesday, 15 September 2026, 9:00 AM",-
Participant 70112,Ola Berg,ola@example.edu,{sent},,20.00,"Monday, 14 September 2026, 9:00 PM",-
Participant 70113,Defne Kaya,defne@example.edu,{sent},,20.00,"Monday, 14 September 2026, 9:00 PM",-
Participant 70114,Astrid Moen,astrid@example.edu,{sent},,20.00,"Monday, 14 September 2026, 9:00 PM",-
Participant 70115,Leyla Arslan,leyla@example.edu,No submission,,20.00,-,-
""".format(sent="Submitted for grading")


def text_of(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def links(page):
    text = re.sub(r"`[^`]*`", "", prose(page))
    found = re.findall(r"\]\(([^)\s]+)\)", text) + re.findall(r'<img src="([^"]+)"', text)
    for link in found:
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_resolves():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links(PAGES[0])}


def test_every_command_and_option_in_the_manual_exists():
    context, unknown = click.Context(grader), []
    for page in PAGES:
        for name, rest in re.findall(r"(?:^|`)grader ([a-z]+)([^`#\n]*)", page.read_text("utf-8"), re.M):
            if command := grader.get_command(context, name):
                options = {one for param in command.params for one in (*param.opts, *param.secondary_opts)}
                unknown += [(page.name, name, one) for one in {*re.findall(r"--[a-z-]+", rest)} - options]
            else:
                unknown.append((page.name, name))
    assert unknown == []


def test_help_lists_each_command_once_under_its_heading(run_grader):
    sections = re.findall(r"^(\w.*):\n((?:  .*\n)+)", run_grader("--help").stdout, re.M)
    listed = {title: tuple(re.findall(r"^  (\w+)", rows, re.M)) for title, rows in sections}
    assert listed == {"Options": (), **SECTIONS}
    names = [name for section in listed.values() for name in section]
    assert sorted(names) == grader.list_commands(click.Context(grader))


@pytest.fixture(scope="module")
def week(run_grader, tmp_path_factory):
    """Follows the numbered parts of the page. `filled.db` is the gradebook once the sheet is first filled."""
    folder, page, said = tmp_path_factory.mktemp("week"), text_of("instructors.md"), ""
    write(folder, {"download.zip": zipped(DOWNLOAD), "sheet.csv": SHEET})
    for language, block in BLOCK.findall(page[page.index("## 1.") :]):
        if language == "toml":
            (folder / "course.toml").write_text(block)
        for line in block.splitlines() if language == "sh" else []:
            done = run_grader(*shlex.split(line)[1:], cwd=folder)
            said += done.stdout + done.stderr
            if "--sheet" in line and not (folder / "filled.db").exists():
                shutil.copy(folder / "gradebook.db", folder / "filled.db")
    return folder, said


@pytest.fixture
def run(week, tmp_path, monkeypatch):
    """Runs a command on a copy of the week's gradebook, in this process since there are many."""
    shutil.copy(week[0] / "filled.db", tmp_path / "gradebook.db")
    monkeypatch.chdir(tmp_path)

    def run(line):
        done = CliRunner().invoke(grader, shlex.split(line)[1:], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    return run


def test_the_week_prints_what_the_page_shows(week):
    shown = [block for language, block in BLOCK.findall(text_of("instructors.md")) if language == "text"]
    assert shown
    for block in shown:
        assert block in week[1]


@pytest.mark.parametrize(
    ("rule", "score", "out_of"),
    re.findall(r"^\| `(.*?)` \|.*\| ([\d.]+) / (\d+) \|$", text_of("policy.md"), re.M),
)
def test_a_worked_example(run, tmp_path, rule, score, out_of):
    if rule.startswith("grader "):
        run(rule)
    else:
        (tmp_path / "rule.toml").write_text(f'timezone = "Europe/Oslo"\n[pca]\ndeadline = 2026-09-14\n{rule}')
        run("grader policy rule.toml --replace")
    kari = json.loads(run("grader show kari@example.edu pca --json"))
    assert (kari["score"], kari["max_score"]) == (float(score), float(out_of))


def test_the_page_for_scripts_names_every_field_of_the_gradebook(run):
    kari = json.loads(run("grader show kari@example.edu pca --json"))
    lines = [run(f"grader {name} --json").splitlines()[0] for name in ("scores", "roster", "history")]
    records = [kari, kari["exercises"][0], kari["conditions"], FLAG_TEXT, *map(json.loads, lines)]
    named = set(re.findall(r"`(\w+)`", text_of("scripts.md")))
    assert {field for record in records for field in record} - named == set()
