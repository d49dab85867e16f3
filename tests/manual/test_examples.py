"""Every command in the manual runs, and every worked example comes out as its page says."""

import csv
import functools
import json
import re
import shutil
import sys

import click
import pytest

from grader.actions import hand_marking
from grader.gradebook.book import Gradebook
from grader.gradebook.scoring.hand_marks import HandMark
from grader.gradebook.scoring.standing import FLAG_TEXT
from tests.conftest import ROOT
from tests.downloads import write
from tests.manual import scenes
from tests.manual.following import follow
from tests.manual.not_run import TIMED, checked_instead, parse_grader
from tests.manual.pages import MANUAL, commands, points, rows, text_of
from tests.manual.terminal import Terminal
from tests.notebooks import samples
from tests.written import essays

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="grading a class needs Linux")


@pytest.fixture(scope="module")
def after(tmp_path_factory):
    """Follows a page, once, and gives a terminal on a copy of the folder that it leaves."""
    first_parts, _, later_parts = text_of("instructors.md").partition("\n## 4.")
    with Terminal(tmp_path_factory.mktemp("week")) as week:
        scenes.week(week)
        follow(first_parts, week)

    @functools.cache
    def followed(page):
        with Terminal(tmp_path_factory.mktemp(page)) as terminal:
            if page in scenes.IN_THE_GRADED_WEEK:
                shutil.copytree(week.folder, terminal.folder, dirs_exist_ok=True)
            elif page in scenes.SCENES:
                scenes.SCENES[page](terminal)
            follow(later_parts if page == "instructors.md" else text_of(page), terminal)
        return terminal

    return lambda page: followed(page).copy()


@pytest.fixture
def terminal(tmp_path):
    with Terminal(tmp_path) as terminal:
        yield terminal


def records(terminal, line):
    return [json.loads(one) for one in terminal.run(f"{line} --json").splitlines() if one.startswith("{")]


def scores(terminal, assignment):
    return {one["student"]: points_of(one) for one in records(terminal, f"grader scores {assignment}")}


def points_of(record):
    return record["score"], record["max_score"]


def marks(result):
    return {one["name"]: points_of(one) for one in result["exercises"]}


@pytest.mark.parametrize("page", [page for page in MANUAL if page != TIMED])
def test_a_reader_can_follow(after, page):
    after(page)


def test_the_commands_that_the_benchmarks_time_are_real(terminal):
    for line in commands(TIMED):
        if line.startswith("grader "):
            parse_grader(terminal.words(line)[1:])
        elif line != "pytest":
            assert checked_instead(terminal, line), line


@pytest.mark.parametrize(
    "example",
    [
        "```sh\ngrader frobnicate\n```",
        "Run `grader new course --every-sort`.",
        "```sh\ngrader --version\n```\n```text\nversion 99\n```",
        "```python\nx = 1\n```",
        "```toml\n# unused.toml\nout_of = 20\n```",
        "```\ngrader new course\n```",
        "`python -m benchmarks.kills --kolls 3`",
    ],
)
def test_an_example_that_does_not_work_is_noticed(terminal, example):
    with pytest.raises((AssertionError, click.UsageError)):
        follow(example, terminal)


def test_how_points_are_given(terminal):
    shutil.copytree(ROOT / "tests/manual/stats", terminal.folder / "stats")
    work, shown = {}, {}
    right = (terminal.folder / "stats/course.py").read_text("utf-8")
    right = right[right.index("def mean") : right.index("def numbers")]
    for whose, code, _, earned in rows("marking.md", "Points"):
        student, exercise = re.fullmatch(r"(\w+)'s `(\w+)`", whose).groups()
        heading = f"def {exercise}(x):\n    " if f"def {exercise}(" in right else ""
        file = f"{student}/stats.py"
        work[file] = work.get(file, right) + heading + code.strip("`") + "\n"
        shown[student, exercise] = points(earned)
    write(terminal.folder / "class", work)
    graded = {
        one["student"]: marks(one) for one in records(terminal, "grader grade stats class --course stats")
    }
    assert {(student, exercise): graded[student][exercise] for student, exercise in shown} == shown


def test_all_or_nothing_in_a_notebook(terminal):
    table = rows("otter-and-nbgrader.md", "Her points")
    questions = [scenes.swing_question(f"q{number}", row[0].strip("`")) for number, row in enumerate(table)]
    samples.write(terminal.folder / "hw.ipynb", [cell for question in questions for cell in question])
    samples.write(terminal.folder / "kari/hw.ipynb", [samples.code(scenes.KARIS_SWING)])
    (kari,) = records(terminal, "grader grade hw kari --course hw.ipynb")
    assert list(marks(kari).values()) == [points(row[-1]) for row in table]


@pytest.mark.parametrize(("rule", "score"), [(row[0], row[-1]) for row in rows("policy.md", "Her score")])
def test_the_policy_and_its_exceptions(after, rule, score):
    terminal, rule = after("policy.md"), rule.strip("`")
    if rule.startswith("grader "):
        terminal.run(rule)
    else:
        write(terminal.folder, {"rule.toml": scenes.DEADLINE + rule})
        terminal.run("grader policy rule.toml --replace")
    assert scores(terminal, "pca")["Kari Nordmann"] == points(score)


def test_rulings(after):
    for command, _, score in rows("mistakes.md", "Defne's score"):
        terminal = after("mistakes.md")
        terminal.run(command.strip("`"))
        assert scores(terminal, "averages")["Defne"] == points(score)


def test_groups(after):
    shown = {member: points(score) for member, score in rows("gradebook.md", "Score")}
    assert shown.items() <= scores(after("gradebook.md"), "pca").items()


def test_which_attempt_counts(after):
    terminal, table = after("policy.md"), rows("policy.md", "The best")
    work = {"100": ("pca.py", scenes.RIGHT), "96": ("pca.py", scenes.WRONG), "only a PDF": ("a.pdf", "%PDF")}
    for number, (attempts, _, _) in enumerate(table):
        for hour, attempt in enumerate(attempts.split(", then "), 10):
            name, content = work[re.sub(" (on time|late)", "", attempt)]
            time = f"2026-09-{15 if attempt.endswith('late') else 14}-{hour}-00-00"
            write(terminal.folder / "blackboard", {f"PCA_ola{number}_attempt_{time}_{name}": content})
    terminal.run("grader grade pca blackboard")
    for column, counts in [(1, "latest"), (2, "best")]:
        write(terminal.folder, {"rule.toml": f'attempt = "{counts}"'})
        terminal.run("grader policy rule.toml")
        found = scores(terminal, "pca")
        shown = [float(row[column].partition(",")[0]) for row in table]
        assert [found[f"ola{number}"][0] for number in range(len(table))] == shown


def test_scaling_on_export(after):
    terminal = after("sheets.md")
    for out_of, cell in rows("sheets.md", "Her cell"):
        write(terminal.folder, {"sheet.csv": scenes.SHEET.replace("20.00", out_of)})
        terminal.run("grader export pca --sheet sheet.csv --output filled.csv")
        kari = next(csv.DictReader((terminal.folder / "filled.csv").read_text("utf-8").splitlines()))
        assert kari["Grade"] == cell


def test_marks_by_hand(terminal):
    table = rows("marking-by-hand.md", "The mark")
    ticks = [dict(re.findall(r"(\w[\w ]*) \((.\d)\)", row[0].replace("−", "-"))) for row in table]
    rubric = {item: int(worth) for ticked in ticks for item, worth in ticked.items()}
    scenes.essay_download(terminal)
    write(terminal.folder, {"course/course.py": re.sub(r'\{"names.*?}', repr(rubric), essays.COURSE)})
    terminal.run("grader grade essay download.zip")
    for ticked, (_, extra, shown) in zip(ticks, table, strict=True):
        with Gradebook.open(str(terminal.folder / "gradebook.db")) as book:
            (kari,) = book.standings("essay").rows
            answer = next(one.written for one in book.result(kari.attempt).marks if one.name == "why_scale")
            items = [
                one.id for one in book.marking("essay").questions["why_scale"].rubric if one.text in ticked
            ]
            mark = HandMark(items, adjustment=float(extra))
            hand_marking.mark(book, "essay", "why_scale", answer, mark, who="Ayşe", insist=True)
        (result,) = records(terminal, "grader show 'Kari Nordmann' essay")
        assert marks(result)["why_scale"] == points(shown)


def test_the_page_for_scripts_names_every_field_of_the_gradebook(after):
    terminal = after("policy.md")
    (kari,) = records(terminal, "grader show kari@example.edu pca")
    others = [records(terminal, f"grader {name}")[0] for name in ("scores", "roster", "history")]
    found = [kari, kari["exercises"][0], kari["conditions"], FLAG_TEXT, *others]
    assert {field for record in found for field in record} - set(
        re.findall(r"`(\w+)`", text_of("scripts.md"))
    ) == set()
