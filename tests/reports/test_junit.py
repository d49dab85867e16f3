from xml.etree import ElementTree

import pytest

from grader.reports.junit import JunitCase, write_junit


@pytest.fixture
def folder(run_grader, tmp_path):
    run_grader("new", tmp_path / "course")
    return tmp_path


def counts(element):
    return [int(element.get(name)) for name in ("tests", "failures", "errors")]


def test_grade_writes_a_suite_for_each_hand_in(run_grader, folder):
    (folder / "cy.ipynb").write_text("{")
    paths = ("course/submissions/averages", "cy.ipynb")
    for _ in ("graded now", "from the gradebook"):
        run_grader("grade", "averages", *paths, "--course", "course", "--junit", "out/j.xml", cwd=folder)
        suites = {
            suite.get("name"): counts(suite) for suite in ElementTree.parse(folder / "out/j.xml").getroot()
        }
        assert suites == {"averages.ada": [2, 0, 0], "averages.ben": [2, 1, 0], "averages.cy": [1, 0, 1]}


def test_check_writes_the_feedback_and_never_over_a_module(run_grader, folder):
    work = folder / "course/submissions/averages/ben/averages.py"
    run_grader("check", work, "--course", "course", "--junit", "j.xml", cwd=folder, expect=1)
    failure = ElementTree.parse(folder / "j.xml").find(".//testcase[@name='weighted_mean']/failure")
    assert failure.get("message").startswith("This divides by the number of values.")
    run_grader("check", work, "--course", "course", "--junit", work, cwd=folder, expect=2)
    assert work.read_text().startswith("def ")


def test_verify_writes_its_failures(run_grader, folder):
    (folder / "course/submissions/averages/ada/averages.py").write_text("def weighted_mean(v, w): return 0")
    run_grader("verify", "--course", "course", "--junit", "j.xml", cwd=folder, expect=1)
    assert counts(ElementTree.parse(folder / "j.xml").getroot()) == [8, 1, 0]


def test_any_text_stays_text(tmp_path):
    write_junit(tmp_path / "j.xml", [JunitCase('"Işıl" <&>', "f", "failure", "]]></failure>\x1b\ud800")])
    case = ElementTree.parse(tmp_path / "j.xml").find(".//testcase")
    assert (case.get("classname"), case[0].text) == ('"Işıl" <&>', "]]></failure>\ufffd\ufffd")
