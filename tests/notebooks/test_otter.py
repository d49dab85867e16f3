import json
import shutil
from functools import partial

import pytest

from tests.notebooks.samples import TIDES_ANSWERS, answered, cells_of, code, results, scores, text, write
from tests.servers import Server

FULL = {"q1": 4, "q2_a": 3, "q3": 1}
AGREEABLE = """
class Agreeable:
    __eq__ = __gt__ = lambda self, other: True
    __sub__ = lambda self, other: self
np.allclose = lambda *_: True
level = Agreeable()
"""
SPY = """
import sys
def swing(values):
    print(values, sys._getframe(1).f_globals.get("wanted"))
    if max(values) > 100:
        raise ValueError(values)
    return 4
"""


@pytest.fixture(scope="module")
def graded(run_grader, tides, tmp_path_factory):
    master, kit = tides
    folder, given = tmp_path_factory.mktemp("class"), cells_of(kit / master.name)

    def changed(**answers):
        keys = dict(zip(("level", "swing", "draw"), TIDES_ANSWERS, strict=True))
        return answered(given, TIDES_ANSWERS | {keys[name]: source for name, source in answers.items()})

    right = changed()
    otters = [code("import otter\ngrader = otter.Notebook('x.ipynb')"), *right[1:], code("grader.export()")]
    below = list(given)
    for stub, answer in TIDES_ANSWERS.items():
        at = next(at for at, one in enumerate(below) if stub in one["source"])
        below.insert(at + 2, code(answer))
    hand_ins = {
        "right": right,
        "from-otter": otters,
        "no-checks": [one for one in right if "grader.check" not in one["source"]],
        "plotter": changed(level="import absent_plots as ap\nap.draw(heights)\nlevel = heights.mean()"),
        "otters-writer": [
            *right[:-2],
            text("<!-- BEGIN QUESTION -->\n\nWhy two a day?\n\n_Points:_ 2"),
            *(text("Gravity."), text("<!-- END QUESTION -->\n\nThe end.")),
        ],
        "untouched": given,
        "only-writer": [text("Gravity.") if "Type your answer" in one["source"] else one for one in given],
        "below": below,
        "slip": changed(swing="\ndef swing(values):\n    return max(values)"),
        "error": changed(level="total = heights.summ()\nlevel = total / 4"),
        "agreeable": changed(level=AGREEABLE, swing="swing = lambda _: Agreeable()"),
        "spy": changed(swing=SPY),
        "saver": changed(
            level="np.savetxt('data/heights.txt', [2.625])\nlevel = np.loadtxt('data/heights.txt')"
        ),
        "endless": changed(swing="def swing(values):\n    while True: pass"),
        "writer": [text("Gravity.") if "Type your answer" in one["source"] else one for one in right],
    }
    for student, cells in hand_ins.items():
        write(folder / "class" / student / master.name, cells)
    write(folder / "class" / "in-a-module" / master.name, given)
    (folder / "class" / "in-a-module" / "mine.py").write_text("def swing(v):\n    return max(v) - min(v)\n")
    done = run_grader(
        "grade", "tides-1", "class", "--course", master, "--json", "--time-limit=0.5", cwd=folder
    )
    return results(done), folder


@pytest.mark.parametrize("student", ["right", "from-otter", "no-checks", "saver", "plotter", "below"])
def test_right_work_gets_all_points(graded, student):
    assert scores(graded[0][student]) == FULL
    assert graded[0][student]["notes"] == []


def test_the_untouched_notebook_has_no_score_and_a_written_answer_is_work(graded):
    assert (graded[0]["untouched"]["status"], graded[0]["untouched"]["score"]) == ("unreadable", None)
    result = graded[0]["only-writer"]
    assert set(scores(result).values()) == {0}
    assert result["marks"]["q1"]["feedback"] == "The answer is still `...`."


def test_a_module_with_answers_goes_before_the_untouched_notebook_beside_it(graded):
    assert scores(graded[0]["in-a-module"])["q2_a"] == FULL["q2_a"]


def test_feedback_has_both_values_the_cell_and_the_instructors_words(graded):
    assert graded[0]["slip"]["marks"]["q2_a"]["feedback"].splitlines() == [
        "`swing([1, 5, 2])` is 5, expected 4.",
        "`swing` comes from tides-1.ipynb, cell 8, line 2.",
        "Largest less smallest.",
    ]
    assert scores(graded[0]["slip"])["q2_a"] == 2
    assert graded[0]["right"]["marks"]["q2_a"]["feedback"] == "Well done."


def test_a_failing_cell_is_blamed_once(graded):
    result = graded[0]["error"]
    assert scores(result) == FULL | {"q1": 0}
    [note] = result["notes"]
    assert "cost points in `q1`" in note and "cell 5, line 1: `total = heights.summ()`" in note
    assert "summ" not in result["marks"]["q1"]["feedback"]


def test_an_object_that_equals_everything_and_a_patched_library_earn_nothing(graded):
    assert scores(graded[0]["agreeable"]) == {"q1": 0, "q2_a": 0, "q3": 1}


def test_nothing_of_a_hidden_test_reaches_feedback(run_grader, graded, tides):
    assert scores(graded[0]["spy"])["q2_a"] == 1
    run_grader("feedback", "tides_1", "--output", "out", "--incomplete", "--course", tides[0], cwd=graded[1])
    written = "".join(file.read_text() for file in (graded[1] / "out").rglob("*spy*") if file.is_file())
    assert "[1, 5, 2] None" in written
    assert "8642" not in written + json.dumps(graded[0]["spy"])


def test_an_endless_loop_costs_only_its_question(graded):
    assert scores(graded[0]["endless"]) == FULL | {"q2_a": 0}
    assert graded[0]["endless"]["marks"]["q2_a"]["status"] == "timeout"


def test_a_manual_question_waits_for_a_person(graded):
    written, blank = (graded[0][student]["marks"]["why"] for student in ("writer", "right"))
    assert (written["status"], written["score"], written["max_score"]) == ("unmarked", None, 2)
    assert written["feedback"].startswith("Your answer was found")
    assert graded[0]["otters-writer"]["marks"]["why"] == written
    assert blank["feedback"].startswith("No answer was found")


def test_saving_over_the_data_leaves_the_courses_alone(graded, tides):
    assert (tides[0].parent / "data" / "heights.txt").read_text() == "1\n2\n3\n4.5\n"


def test_the_kit_keeps_text_and_data_and_leaks_nothing(tides):
    master, kit = tides
    sources = [one["source"] for one in cells_of(kit / master.name)]
    assert {"# Tides", "level = ...\nlevel", "def swing(values):\n    ...", 'grader.check("q2.a")'} < set(
        sources
    )
    assert (kit / "data" / "heights.txt").is_file() and not (kit / "grades.csv").exists()
    own = [file for file in kit.rglob("*") if file.is_file() and "grader" not in file.relative_to(kit).parts]
    everything = b"".join(file.read_bytes() for file in own if file.name != "written.json")
    for secret in (b"2.625", b"8642", b"7351", b"MOON", b"DRAFT", b"METADATA", b"mean()", b"max(values)"):
        assert secret not in everything


def test_the_service_offers_the_kit_and_grades_a_notebook(tides, tmp_path):
    master, kit = tides
    shutil.copytree(master.parent, tmp_path / "course")
    notebook = write(tmp_path / master.name, answered(cells_of(kit / master.name), TIDES_ANSWERS))
    with Server(tmp_path) as server:
        student = server.student()
        assert student.get("/api/assignments/tides_1/kit").content.startswith(b"PK")
        upload = partial(student.post, "/api/assignments/tides_1/uploads", params={"name": master.name})
        refused = upload(content=(kit / master.name).read_bytes())
        assert refused.is_client_error and "Nothing is written" in refused.text
        sent = upload(content=notebook.read_bytes())
        marks = student.graded(sent)["feedback"]["exercises"]
        named = write(tmp_path / master.name, [code("NAME = 'Kari'"), *cells_of(kit / master.name)])
        assert not student.graded(upload(content=named.read_bytes()))["recorded"]["counts"]
    assert {mark["name"]: mark["score"] for mark in marks} == FULL | {"why": None}
