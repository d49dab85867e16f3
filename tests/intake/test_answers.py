"""Variables and classes are work, just as functions are."""

import sys
from dataclasses import replace

import pytest

from grader.intake.collect import Wanted, collect, read_upload
from tests.downloads import notebook, write, zipped
from tests.small_course import losses, records

QUIZ = Wanted("quiz", frozenset({"p_value", "TooBig"}), variables=frozenset({"p_value"}))
STARTER = '# What is it?\np_value = ...\n\n\nclass TooBig(ValueError):\n    """Raise it."""\n'
COURSE = """\
from grader.course import Answer, Assignment, Course

course = Course([Assignment("quiz", "Quiz", [Answer("p_value", 2, "What is it?", expected=0.25)])])
"""


def test_a_starter_of_variables_and_classes_is_no_work():
    assert "Nothing is written" in str(read_upload("quiz.py", STARTER.encode(), QUIZ, ()).problem)


@pytest.mark.parametrize("answer", ["p_value = 'b'", "statistic, p_value = 1, 0.25", "p_value: float = 0.25"])
def test_the_file_with_the_answers_is_graded(answer):
    files = {"quiz.py": STARTER, "plots.py": "x = 1", "mine.ipynb": notebook(answer)}
    assert read_upload("work.zip", zipped(files), QUIZ, ()).source.entry == "mine.ipynb"


@pytest.mark.parametrize(
    ("wanted", "answer"), [(QUIZ, "p_value = x = 1"), (replace(QUIZ, has_unnamed_work=True), "x = 1")]
)
def test_a_classmates_answers_are_no_helper(tmp_path, wanted, answer):
    write(tmp_path, {"ada.py": answer, "bob.py": answer, "eve.py": "from ada import x\ny = x"})
    for paths in ([tmp_path], sorted(tmp_path.iterdir())):
        found = {one.names: list(one.source.files) for one in collect(paths, wanted) if one.source}
        assert found["ada"] == ["ada.py"] and found["eve"] == ["eve.py"]


@pytest.mark.skipif(sys.platform != "linux", reason="grading a class needs Linux")
def test_a_placeholder_replaces_no_answer(run_grader, tmp_path):
    guarded = "p_value = ...\nif __name__ == '__main__':\n    p_value = 0.25\n"
    files = {"above.py": "p_value = 0.25\np_value = ...", "guarded.py": guarded, "blank.py": "p_value = ..."}
    write(tmp_path, {"course/course.py": COURSE} | {f"class/{name}": text for name, text in files.items()})
    graded = records(run_grader("grade", "quiz", "class", "--course", "course", "--json", cwd=tmp_path))
    assert losses(graded["above"]) == losses(graded["guarded"]) == {}
    assert "Delete the empty one" in graded["above"]["notes"][0]
    assert graded["blank"]["status"] == "unreadable"
