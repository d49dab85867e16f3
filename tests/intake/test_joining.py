"""A solution in several modules or a package, whether the assignment declares them or not."""

import json
import subprocess
import sys
import zipfile

import pytest

from tests.downloads import write
from tests.small_course import COURSE, lay_out, losses, records

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

FIRST, SECOND = "def first(x):\n    return x + 1\n", "def second(x):\n    return 2 * x\n"
RELATIVE = "from .tools import STEP\ndef first(x):\n    return x + STEP\n"
WRONG_FIRST = FIRST.replace("+ 1", "* x")
DECLARED = COURSE.replace("second)])", 'second)], modules={"sums.adding": ["first"], "twice": ["second"]})')
PACKAGE = {
    "sums/__init__.py": "",
    "sums/adding.py": RELATIVE,
    "sums/tools.py": "STEP = 1",
    "twice.py": SECOND,
}


def graded(run_grader, folder, course, students):
    arguments = lay_out(folder, {}, course)
    for student, files in students.items():
        write(folder / "class" / student, files)
    return records(run_grader(*arguments))


def test_modules_that_share_out_the_exercises_are_one_solution(run_grader, tmp_path):
    right = {
        "ada": {"a.py": FIRST, "b.py": SECOND},
        "ben": {"src/a.py": FIRST, "src/b.py": f"import a\n{SECOND}", "src/test_a.py": "def test(): 1 / 0"},
        "cem": {"sums/__init__.py": "", "sums/a.py": RELATIVE + SECOND, "sums/tools.py": "STEP = 1"},
        "dag": {"sums/__init__.py": f"from .a import first\n{SECOND}", "sums/a.py": FIRST},
        "eva": {"a (1).py": FIRST, "b-2.py": SECOND},
        "fay": PACKAGE,
    }
    others = {
        "broken": {"a.py": "def first(x):\n    return x +\n", "b.py": SECOND},
        "drafts": {"a.py": FIRST + SECOND, "b.py": WRONG_FIRST + SECOND},
    }
    results = graded(run_grader, tmp_path, COURSE, right | others)
    assert {name: (results[name]["score"], results[name]["notes"]) for name in right} == dict.fromkeys(
        right, (10, [])
    )
    assert losses(results["broken"]) == {"first": "error"}
    assert "a.py, line 2" in results["broken"]["exercises"][0]["feedback"]
    assert "could be your solution" in results["drafts"]["notes"][0]


def test_declared_modules_settle_which_definition_counts(run_grader, tmp_path):
    students = {
        "repeats": PACKAGE | {"twice.py": WRONG_FIRST + SECOND},
        "backup": PACKAGE | {"old/twice.py": SECOND.replace("2", "3")},
        "one file": {"sums.py": FIRST + SECOND},
        "flat": {"adding.py": FIRST, "twice.py": SECOND},
        "half": {"twice.py": SECOND},
    }
    results = graded(run_grader, tmp_path, DECLARED, students)
    assert {name: losses(result) for name, result in results.items() if losses(result)} == {
        "half": {"first": "missing"}
    }
    assert "old/twice.py was not" in results["backup"]["notes"][0]
    alone = run_grader("grade", "sums", "class/repeats", "--json", "--course", "course", cwd=tmp_path)
    assert list(records(alone)) == ["repeats"]


def test_a_kit_has_a_starter_for_each_module_and_hands_in_the_package(run_grader, tmp_path):
    arguments = lay_out(tmp_path, {}, DECLARED)
    run_grader("kit", "sums", "kit", "--course", "course", cwd=tmp_path)
    kit = tmp_path / "kit"
    assert ["def first" in (kit / name).read_text() for name in ("sums/adding.py", "twice.py")] == [
        True,
        False,
    ]

    def check():
        return subprocess.run(
            [sys.executable, kit / "check.py", "--json"], capture_output=True, text=True
        ).stdout

    assert check().count("is not written yet") == 2
    write(kit, PACKAGE)
    assert (json.loads(check())["score"], json.loads(check())["notes"]) == (10, [])

    with (kit / ".engine/grader/cli/commands/submit.py").open("a") as script:
        script.write(
            "command.callback = lambda files, **_: open('class/ada.zip', 'wb').write(_packed(files)[1])"
        )
    (tmp_path / "class").mkdir(exist_ok=True)
    subprocess.run([sys.executable, kit / "submit.py"], cwd=tmp_path, check=True)
    assert {*zipfile.ZipFile(tmp_path / "class/ada.zip").namelist()} == PACKAGE.keys()
    assert records(run_grader(*arguments))["ada"]["score"] == 10
