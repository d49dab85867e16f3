import ast
import inspect
import io
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pytest

import exercises
import reference
from grader.course import Assignment, Exercise
from grader.course.building import build_practice
from grader.course.loader import find_course
from grader.errors import CourseError, GraderError
from grader.kit.build import kit_files, kit_zip
from grader.kit.folder import write_kit
from grader.kit.starter import Starter
from grader.marking.weights import Weights
from grader.messages import Translator
from grader.suite import Suite
from tests.written.essays import write_course

ASSIGNMENTS = ["pca", "clustering", "reduction"]


@pytest.fixture(scope="module")
def handed_out(run_grader, course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("handed-out") / "kit"
    run_grader("kit", "averages", folder, "--course", course)
    return folder


@pytest.fixture(scope="module")
def python(make_environment, handed_out, tmp_path_factory):
    python = make_environment(tmp_path_factory.mktemp("student") / "venv", handed_out / "requirements.txt")
    assert subprocess.run([python, "-I", "-c", "import grader"], capture_output=True).returncode
    return python


@pytest.fixture
def kit(handed_out, tmp_path):
    return Path(shutil.copytree(handed_out, tmp_path / "Ödev 1"))


def run(kit, *command):
    return subprocess.run(command, cwd=kit, capture_output=True, encoding="utf-8")


def work_of(course, student):
    return (course / "submissions" / "averages" / student / "averages.py").read_text()


def test_check_needs_only_the_requirements(kit, python, course):
    untouched = run(kit, python, "check.py")
    assert (untouched.returncode, untouched.stdout.count("is not written yet")) == (1, 2)
    (kit / "averages.py").write_text(work_of(course, "ada"))
    (kit / "random.py").write_text("raise SystemExit('a scratch file')")
    done = run(kit.parent, python, kit / "check.py")
    assert (done.returncode, done.stderr) == (0, "")
    assert "10 / 10" in done.stdout
    assert "python check.py [OPTIONS] [FILE]" in run(kit, python, "check.py", "--help").stdout


def test_pytest_gives_the_feedback_of_the_real_grading(kit, python, course, run_grader, tmp_path):
    (kit / "averages.py").write_text(work_of(course, "ben"))
    with (kit / "check.py").open("r+") as script:
        counted = "open('runs', 'a').write('x')\n" + script.read()
        script.seek(0)
        script.write(counted)
    done = run(kit, python, "-m", "pytest", "-v")
    graded = run_grader(
        "grade", "averages", course / "submissions/averages/ben", "--json", "--course", course, cwd=tmp_path
    )
    assert json.loads(graded.stdout)["exercises"][0]["feedback"] in done.stdout
    assert "test_exercise[weighted_mean] FAILED" in done.stdout
    assert "test_exercise[weighted_variance] PASSED" in done.stdout
    assert "pytest.fail" not in done.stdout
    assert (kit / "runs").read_text() == "x"


def test_work_in_the_notebook_is_found(kit, python, course):
    notebook = nbformat.read(kit / "averages.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell("%matplotlib inline\n" + work_of(course, "ada")))
    nbformat.write(notebook, kit / "averages.ipynb")
    result = json.loads(run(kit, python, "check.py", "--json").stdout)
    assert (result["score"], result["notes"]) == (10, [])


def test_the_kit_uses_its_own_engine_where_lesson_grader_is_installed(kit):
    engine = kit / ".engine" / "grader"
    with (engine / "__init__.py").open("a") as file:
        file.write("print('the copy')\n")
    # An installed course could not be loaded without this.
    shutil.rmtree(engine / "course" / "declarations")
    done = run(kit, sys.executable, "check.py", "-e", "weighted_mean")
    assert done.stdout.startswith("the copy")
    assert "0 / 4" in done.stdout


def test_submit_takes_the_work_that_check_marks(kit, python):
    assert "No function is written yet" in run(kit, python, "submit.py").stderr
    (kit / "work").mkdir()
    (kit / "work" / "averages.py").write_text(
        "import tools\ndef weighted_mean(v, w):\n    return tools.mean(v, w)"
    )
    (kit / "work" / "tools.py").write_text("def mean(v, w):\n    return v @ w / w.sum()")
    (kit / ".engine" / "grader" / "cli" / "commands" / "submit.py").open("a").write(
        "command.callback = lambda files, **_: print(*(f.parent.name + '/' + f.name for f in files))\n"
    )
    assert run(kit, python, "submit.py").stdout == "work/averages.py work/tools.py\n"


def test_a_missing_library_or_engine_is_explained(kit, python):
    assert "-m pip install -r" in run(kit, python, "-S", "check.py").stderr
    shutil.rmtree(kit / ".engine")
    done = run(kit, python, "-m", "pytest")
    assert "2 failed" in done.stdout
    assert "The hidden folder .engine is missing" in done.stdout


def test_an_update_keeps_edited_files(kit, course, run_grader, tmp_path):
    edited = Path(shutil.copytree(course, tmp_path / "edited"))
    (edited / "course.py").write_text((course / "course.py").read_text().replace("points=4", "points=7"))
    (kit / "averages.py").write_text("# mine")
    done = run_grader("kit", "averages", kit, "--course", edited)
    assert done.stderr.count("had been edited") == 1
    assert "averages.py" in done.stderr
    assert (kit / "averages.py").read_text() == "# mine"
    assert "Points: 7" in (kit / "README.md").read_text()
    assert "replaced" in run_grader("kit", "averages", kit, "--course", edited, "--force").stderr
    assert "def weighted_mean" in (kit / "averages.py").read_text()


def test_a_kit_needs_a_folder_of_its_own(kit, course):
    files = kit_files(find_course(), "pca", Translator())
    with pytest.raises(GraderError, match="holds the kit for averages"):
        write_kit(files, kit)
    with pytest.raises(GraderError, match="holds a course"):
        write_kit(files, course)


def test_a_kit_speaks_its_language_and_holds_only_its_own_translations(course, run_grader, python, tmp_path):
    translated = Path(shutil.copytree(course, tmp_path / "course"))
    (translated / "locale").mkdir()
    texts = {
        "Weighted averages": "Vektede gjennomsnitt",
        "This divides by the number of values. What should the weights add up to?": "Se på vektene.",
        "Next week's exam": "Hemmelig",
    }
    entries = (f'msgid "{english}"\nmsgstr "{norwegian}"\n' for english, norwegian in texts.items())
    (translated / "locale" / "nb.po").write_text("\n".join(entries), encoding="utf-8")
    kit = tmp_path / "kit"
    run_grader("kit", "averages", kit, "--course", translated, "--lang", "nb")
    assert (kit / "README.md").read_text("utf-8").startswith("# Vektede gjennomsnitt")
    assert b"Hemmelig" not in (kit / ".engine" / "course" / "locale" / "nb.po").read_bytes()
    (kit / "averages.py").write_text(work_of(course, "ben"))
    assert "Se på vektene." in run(kit, python, "check.py").stdout
    assert "What should the weights" in run(kit, python, "check.py", "--lang", "en").stdout


def _logic(source):
    """The longer statements and expressions that compute something, whatever their layout."""
    nodes = (
        node for node in ast.walk(ast.parse(source)) if isinstance(node, (ast.Return, ast.Assign, ast.Lambda))
    )
    return {text for text in map(ast.unparse, nodes) if len(text) > 50}


@pytest.fixture(scope="module")
def course_logic():
    files = [
        file for package in (reference, exercises) for file in Path(package.__file__).parent.rglob("*.py")
    ]
    return set().union(*(_logic(file.read_bytes()) for file in files))


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_kit_holds_no_answer_code_hidden_case_or_path(name, course_logic):
    course = find_course()
    with zipfile.ZipFile(io.BytesIO(kit_zip(course, name, Translator()))) as archive:
        files = {path.removeprefix(f"{name}-kit/"): archive.read(path) for path in archive.namelist()}
    notebook = nbformat.reads(files[f"{name}.ipynb"].decode(), 4)
    nbformat.validate(notebook)

    assignment = course.assignment(name)
    code = [content for path, content in files.items() if path.endswith(".py")]
    code += [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    supplied = set().union(*(_logic(inspect.getsource(function)) for function in assignment.supplied))
    assert len(course_logic) > 100
    assert set().union(*map(_logic, code)) & course_logic == supplied
    kinds = {".py", ".ipynb", ".md", ".txt", ".csv", ".json", ".po", ".suite"}
    assert {Path(path).suffix for path in files} <= kinds
    assert not any(str(course.folder.parent).encode() in content for content in files.values())

    stored = Suite.from_bytes(files[f".engine/course/{name}.suite"])
    assert {case.origin for exercise in stored.exercises for case in exercise.cases} <= {
        "example",
        "lesson",
        "practice",
    }
    assert all(
        len(mistake.results) == len(exercise.cases)
        for exercise in stored.exercises
        for mistake in exercise.mistakes
    )
    found = {"practice": set(), "hidden": set()}
    for case in (
        case for exercise in course.draw(name, 5).exercises for case in exercise.cases if case.origin in found
    ):
        # Small inputs can be drawn twice by chance.
        arrays = (a for a in case.arguments if isinstance(a, np.ndarray) and len(np.unique(a)) > 20)
        found[case.origin] |= {array.tobytes() in files[f".engine/course/{name}.suite"] for array in arrays}
    assert found == {"practice": {True}, "hidden": {False}}


def halved(x: np.ndarray, private: int = 2) -> np.ndarray:
    return x / private


def uses_the_answer(x):
    return halved(x)


def uses_a_module(x):
    return json.dumps(x)


def starter_with(**fields):
    exercise = Exercise(halved, 1, 'Halve """x""", as in \\frac{x}{2} or "x/2"', lambda rng: (rng.random(3),))
    assignment = Assignment("halves", "Halves", [exercise], **fields)
    return Starter(assignment, build_practice(assignment, "", []), Translator()).module(), exercise


def test_the_starter_runs_and_keeps_the_task_as_written():
    module, exercise = starter_with(supplied=[uses_a_module])
    names = {}
    exec(module, names)
    assert names["uses_a_module"]([1]) == "[1]"
    assert str(inspect.signature(names["halved"])) == "(x)"
    assert names["halved"].__doc__.strip() == exercise.task


@pytest.mark.parametrize("supplied", [halved, uses_the_answer])
def test_a_supplied_function_cannot_be_or_need_an_answer(supplied):
    with pytest.raises(CourseError, match=r"test_build\.py.*halved"):
        starter_with(supplied=[supplied])


def test_the_handout_has_the_policys_points_for_every_kind_of_question(tmp_path):
    course = find_course(str(write_course(tmp_path)))
    files = kit_files(course, "essay", Translator(), Weights(drop=("scree",), out_of=28))
    for name in ("README.md", "essay.ipynb"):
        assert re.findall(r"Points: (\d+)", files[name].decode()) == ["8", "20", "0"]
    assert "Points in all: 28." in files["README.md"].decode()
    assert Suite.from_bytes(files[".engine/course/essay.suite"]).points["why_scale"] == 8
