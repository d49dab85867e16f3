import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.downloads import write

RELEASED = Path(__file__).parents[1] / "released" / "least-squares"

SCALING = """
from pathlib import Path
import numpy as np
from grader.course import *
{}

def scale(x):
    return x * {}

course = Course([Assignment("scaling", "", [Exercise(scale, 1, "", lambda rng: (rng.random(),))])])
"""


def test_the_course_of_the_released_manual(run_grader, tmp_path):
    course = ["--course", RELEASED]
    run_grader("verify", *course)
    run_grader("kit", "regression", "regression-kit", *course, cwd=tmp_path)
    graded = run_grader(
        "grade", "regression", RELEASED / "submissions/regression", "--json", *course, cwd=tmp_path
    )
    scores = {line["student"]: line["score"] for line in map(json.loads, graded.stdout.splitlines())}
    assert scores == {"ada": 10, "ben": 6.5}
    assert (tmp_path / "regression-kit/data/example.csv").read_text().startswith("x,y\n0.0,1.0\n")


def test_a_new_course_is_never_overwritten(run_grader, course):
    assert "nothing was written" in run_grader("new", course, expect=1).stderr


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("/ weights.sum()", "/ weight.sum()", r"exercise weighted_mean: NameError.*course\.py, line \d+"),
        ("/ len(values),", "/ size,", "exercise weighted_mean: NameError"),
        ("lambda values, weights: values @ weights", "lambda values: values", "weighted_mean.*must take"),
        ("/ len(values),", "/ weights.sum(),", "weighted_mean.*catches the mistake divides-by-the-count"),
        ("cases=sample", "cases=[by_hand]", "exercise weighted_mean: cases takes functions"),
        ("return values @ weights / weights.sum()", "pass", "exercise weighted_mean.*returns None"),
        ("[averages]", "[averages, averages]", "a name of its own"),
        ("points=4,", "", r"line \d+: TypeError.*points"),
    ],
)
def test_an_error_names_the_file_and_the_exercise(run_grader, course, tmp_path, old, new, said):
    write(tmp_path, {"course.py": (course / "course.py").read_text().replace(old, new)})
    error = run_grader("kit", "averages", tmp_path / "kit", "--course", tmp_path, expect=1).stderr
    assert error.startswith(f"Error: {tmp_path / 'course.py'}")
    assert re.search(said, error)


@pytest.mark.parametrize(
    ("setup", "factor", "file", "text"),
    [
        ("", "", "course/course.py", SCALING.format("", "{}")),
        ("from lib.factors import F", "F", "course/lib/factors.py", "F = {}"),
        ("", "np.loadtxt(Path(__file__).parent / 'data/f.txt')", "course/data/f.txt", "{}"),
        ("", "np.loadtxt(Path(__file__).parent.with_name('f.txt'))", "f.txt", "{}"),
    ],
    ids=["itself", "module", "data", "elsewhere"],
)
def test_an_edit_is_never_served_from_the_cache(run_grader, tmp_path, setup, factor, file, text):
    write(
        tmp_path,
        {"course/course.py": SCALING.format(setup, factor), "scaling.py": "def scale(x): return 2 * x"},
    )
    for value, code in ((2, 0), (3, 1)):
        write(tmp_path, {file: text.format(value)})
        os.utime(tmp_path / file, (1e9, 1e9))
        run_grader("check", "scaling.py", "--course", "course", cwd=tmp_path, expect=code)


def test_an_unedited_course_is_not_run_again(run_grader, tmp_path):
    setup = "print('running'); F = np.loadtxt(Path(__file__).parent / 'data/f.txt')"
    write(
        tmp_path,
        {
            "c/course.py": SCALING.format(setup, "F"),
            "c/data/f.txt": "2",
            "scaling.py": "scale = lambda x: 2*x",
        },
    )
    runs = [run_grader("check", "scaling.py", "--course", "c", cwd=tmp_path).stderr for _ in range(2)]
    assert ["running" in output for output in runs] == [True, False]


def test_a_strategy_can_reject_inputs():
    import numpy as np
    from hypothesis import strategies as st

    from grader.course import Assignment, Exercise, require
    from grader.course.building import add_hidden, build_practice

    def inverse(x):
        return 1 / x

    @st.composite
    def odd(draw):
        number = draw(st.integers(-500, 500))
        require(number % 2)
        return (number,)

    assignment = Assignment("inverses", "", [Exercise(inverse, 1, "", odd(), draws=50)])
    [exercise] = add_hidden(build_practice(assignment, "", []), assignment, 7).exercises
    hidden = np.array([case.arguments for case in exercise.cases if case.origin == "hidden"])
    assert (hidden % 2).all()
    assert len(np.unique(hidden)) > 25


def prying(*files):
    return f"""
def scale(x):
    for file in {list(map(str, files))}:
        try:
            return len(open(file).read())
        except PermissionError:
            pass
    return 2 * x
"""


@pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
def test_a_hand_in_cannot_read_a_course_folder(run_grader, tmp_path):
    work = prying(tmp_path / "course/course.py")
    write(tmp_path, {"course/course.py": SCALING.format("", 2), "ada/scaling.py": work})
    graded = run_grader("grade", "scaling", "ada", "--json", "--course", "course", cwd=tmp_path)
    assert json.loads(graded.stdout)["score"] == 1


@pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
def test_an_installed_course_is_the_default_and_cannot_be_read(tmp_path):
    import sysconfig

    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    [site] = tmp_path.glob("venv/lib/*/site-packages")
    modules = {"mine/__init__.py": SCALING.format("from answers import F", "F"), "answers.py": "F = 2"}
    metadata = {
        "METADATA": "Metadata-Version: 2.1\nName: mine\nVersion: 1\n",
        "entry_points.txt": "[lesson_grader.courses]\nmine = mine\n",
        "RECORD": "".join(f"{name},,\n" for name in modules),
    }
    write(site, modules | {f"mine-1.dist-info/{name}": text for name, text in metadata.items()})
    write(
        site,
        {"outer.pth": f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})", "public.txt": "?"},
    )
    write(tmp_path, {"ada/scaling.py": prying(*(site / name for name in modules))})
    write(tmp_path, {"control/scaling.py": prying(site / "public.txt")})
    command = [tmp_path / "venv/bin/python", "-m", "grader", "grade", "scaling", "ada", "control", "--json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert [json.loads(line)["score"] for line in done.stdout.splitlines()] == [1, 0], done.stderr
