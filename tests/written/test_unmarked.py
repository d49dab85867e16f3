"""No command takes an unmarked answer for a zero, or a total without it for a final one."""

import csv
import json
import zipfile
from xml.etree import ElementTree

import pytest

from grader.kit.autograder import AutograderSettings, results_json
from grader.marking.result import Mark, Result
from grader.messages import Translator
from tests.written.essays import COURSE, DOUBLE, answered, code, notebook, write_class, write_course


@pytest.fixture(scope="module")
def graded(essay_course, run_grader, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unmarked")
    write_class(folder / "class", {"ada": answered("Units."), "ben": notebook(code(DOUBLE))})

    def run(*arguments, expect=0):
        return run_grader("--course", essay_course, *arguments, cwd=folder, expect=expect)

    return run, folder, run("grade", "essay", "class", "--json", "--junit", "junit.xml").stdout


def test_grade_gives_null_scores_and_skipped_tests(graded):
    _, folder, printed = graded
    ada, ben = map(json.loads, printed.splitlines())
    assert (ada["score"], ada["score_so_far"], ada["unmarked_points"], ada["max_score"]) == (None, 10, 6, 16)
    assert [(one["name"], one["status"], one["score"]) for one in ada["exercises"]] == [
        ("why_scale", "unmarked", None),
        ("double", "passed", 10),
        ("scree", "unmarked", None),
    ]
    assert "Your answer was found" in ada["exercises"][0]["feedback"]
    assert "No answer was found" in ben["exercises"][0]["feedback"]
    junit = ElementTree.parse(folder / "junit.xml").getroot()
    assert (junit.get("skipped"), junit.get("failures")) == ("4", "0")


def test_check_reaches_full_automatic_marks(graded):
    printed = graded[0]("check", "class/ada/essay.ipynb").stdout
    assert "10 / 10" in printed
    assert "still to be marked: 6." in printed
    assert " 0 / " not in printed


def test_exports_wait_and_an_override_settles_it(graded):
    run, folder, _ = graded
    assert "written answer is marked: 2" in run("export", "essay", "-o", "out.csv", expect=1).stderr
    run("override", "essay", "ada", "3", "--exercise", "why_scale", "--reason", "read")
    run("override", "essay", "ada", "2", "--exercise", "scree", "--reason", "seen")
    run("export", "essay", "-o", "out.csv", "--incomplete")
    ada, ben = csv.DictReader((folder / "out.csv").read_text("utf-8-sig").splitlines())
    assert [(one["score"], one["why_scale"], one["double"]) for one in (ada, ben)] == [
        ("15", "3", "10"),
        ("", "", "10"),
    ]
    run("report", "essay", "-o", "report.html")
    assert "not marked yet: 1." in (folder / "report.html").read_text()
    run("feedback", "essay", "-o", "feedback", "--incomplete")
    page = (folder / "feedback" / "ben_essay.html").read_text()
    assert "Your points so far: 10." in page
    assert "? / 4" in page


def test_gradescope_is_told_to_mark_it_by_hand(graded):
    run, folder, _ = graded
    printed = run("gradescope", "essay").stdout
    assert "give it 10 points" in printed
    assert "why_scale (4), scree (2)" in printed
    settings = AutograderSettings.model_validate_json(
        zipfile.ZipFile(folder / "essay-autograder.zip").read("settings.json")
    )
    mark = Mark(name="scree", status="unmarked", score=0, max_score=2, credit="none", written="0")
    result = Result(assignment="essay", status="graded", max_score=16, marks=(mark,))
    (test,) = results_json(result, settings, Translator())["tests"]
    assert not {"score", "max_score", "status"} & test.keys()


def test_a_regrade_finds_the_answer_to_a_question_that_was_declared_later(run_grader, tmp_path):
    def run(*arguments):
        return run_grader("--course", tmp_path / "course", *arguments, cwd=tmp_path).stdout

    (tmp_path / "course").mkdir()
    write_course(tmp_path / "course", COURSE.replace('Written("scree"', '# Written("scree"'))
    run("grade", "essay", write_class(tmp_path / "class", {"ada": answered("Units."), "ben": answered("")}))
    write_course(tmp_path / "course")
    run("regrade", "essay")
    assert (
        "Your answer was found"
        in json.loads(run("show", "ada", "essay", "--json"))["exercises"][2]["feedback"]
    )
