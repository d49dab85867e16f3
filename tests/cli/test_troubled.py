"""Hand-ins that break graders. Each is a right pca.py with one thing changed, and all are graded together."""

import json
import re
import sys
import unicodedata
from pathlib import Path

import pytest

from grader.gradebook.book import Gradebook
from tests import small_course
from tests.downloads import notebook, write, zipped
from tests.small_course import feedback, losses, records

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="grading a class needs Linux")

RIGHT = (Path(__file__).parents[2] / "submissions/pca/ada/pca.py").read_text(encoding="utf-8")
# No other function calls this one, and one is defined after it.
TOUCHED = "top_loadings"
BEFORE, OWN, AFTER = re.split(rf"(?ms)(^def {TOUCHED}\(.*?)(?=^def )", RIGHT)
HEAD = f"def {TOUCHED}(direction, count):\n"
ANSWER = "    return np.argsort(-np.abs(direction))[:count]\n"
LINE = BEFORE.count("\n") + 1
DOCUMENTED = AFTER.replace(":\n", ':\n    """It says what it does."""\n', 1)


def written(text, after=AFTER):
    return f"{BEFORE}{text}\n\n{after}"


def doing(*lines):
    return written(HEAD + "".join(f"    {line}\n" for line in lines) + ANSWER)


def between(script):
    return f"{BEFORE}{script}\n{OWN}{AFTER}"


def at(offset):
    return f"pca.py, line {LINE + offset}"


ALWAYS_EQUAL = "type('Same', (), {'__eq__': lambda *_: True, '__array_priority__': 99})()"
# student: (code, the touched exercise's status, what its feedback says)
LOSES_ONE = {
    "endless loop": (doing("while True: pass"), "timeout", "A loop never ends"),
    "endless sleep": (doing("import time; time.sleep(9999)"), "timeout", "ran out of time"),
    "endless printing": (doing("while True: print(direction)"), "timeout", "A loop never ends"),
    "growing list": (doing("kept = []", "while True: kept.append(bytes(10**6))"), "memory", "512 MiB"),
    "huge array": (doing("np.ones((10**6, 10**5))"), "memory", "512 MiB"),
    "recursion": (doing(f"{TOUCHED}(direction, count)"), "error", at(1)),
    "long error": (doing("raise ValueError('x' * 10**6)"), "error", at(1)),
    "odd error": (doing(r"raise BaseException('\ud800\0\x1b[2J')"), "error", at(1)),
    "interrupt": (doing("raise KeyboardInterrupt"), "error", at(1)),
    "input inside": (doing("input()"), "error", "EOFError"),
    "sys exit": (doing("import sys; sys.exit(0)"), "error", "SystemExit"),
    "os exit": (doing("import os; os._exit(0)"), "error", "os._exit"),
    "abort": (doing("import os; os.abort()"), "error", "os.abort"),
    "segfault": (doing("import ctypes; ctypes.string_at(0)"), "error", "crashed"),
    "closes everything": (doing("import os; os.closerange(0, 99)", "while True: pass"), "error", "crashed"),
    "absent": (written(""), "missing", "There is no function"),
    "stub": (written(f'{HEAD}    """To do."""\n    raise NotImplementedError\n'), "missing", "not written"),
    "stub of dots": (written(f"{HEAD}    ...\n"), "missing", "not written"),
    "misspelled": (RIGHT.replace(TOUCHED, "top_loading"), "missing", "`top_loading`"),
    "other case": (RIGHT.replace(TOUCHED, "topLoadings"), "missing", "`topLoadings`"),
    "returns None": (doing("return None"), "wrong", "None"),
    "returns NaN": (doing("return np.full(count, np.nan)"), "wrong", "NaN"),
    "returns text": (doing("return 'right'"), "wrong", "'right'"),
    "returns ragged": (doing("return [[1], [1, 2]]"), "wrong", "ragged"),
    "returns a generator": (doing("return iter(int, 1)"), "wrong", "iterator"),
    "returns itself": (doing("loop = []; loop.append(loop); return loop"), "wrong", "oversized"),
    "always equal": (doing(f"return {ALWAYS_EQUAL}"), "wrong", "Same"),
    "patches allclose": (
        doing("return np.arange(count)") + "np.allclose = np.array_equal = lambda *a, **k: True\n",
        "wrong",
        "expected",
    ),
    "open bracket": (doing("size = np.abs((direction)"), "error", at(1)),
    "extra bracket": (doing("size = np.abs(direction))"), "error", at(1)),
    "open quote": (doing("name = 'loadings"), "error", at(1)),
    "open docstring": (doing('"""The largest.'), "error", at(1)),
    "open docstring, then another": (written(f'{HEAD}    """Largest.\n{ANSWER}', DOCUMENTED), "error", at(1)),
    "indented too far": (doing("size = 1", "  size = 2"), "error", at(2)),
    "indented too little": (written(f"{HEAD}    size = 1\n{ANSWER[2:]}"), "error", at(2)),
    "not indented": (written(HEAD + ANSWER.lstrip()), "error", at(1)),
    "indented def": (written(f" {HEAD}{ANSWER}"), "error", at(0)),
    "tab among spaces": (written(f"{HEAD}    size = 1\n\t{ANSWER.lstrip()}"), "error", at(2)),
    "missing colon": (written(HEAD.replace(":", "") + ANSWER), "error", at(0)),
    "missing colon inside": (doing("if count", "    pass"), "error", at(1)),
    "missing def": (written(HEAD.removeprefix("def ") + ANSWER), "error", at(0)),
    "empty body": (written(f"{HEAD}    # To do"), "error", "IndentationError"),
    "python 2": (doing("print 'here'"), "error", at(1)),
    "curly quotes": (doing("name = “loadings”"), "error", at(1)),
    "stray break": (doing("break"), "error", at(1)),
}

HELPED = doing("import helpers", "return helpers.largest(direction, count)")
HELPER = f"import numpy as np\nSCRIPT\ndef largest(direction, count):\n{ANSWER}"
# These lack their last function, since full marks get no notes.
LAST = "scaling_study"
# student: (files, the place that a note names)
WITH_NOTE = {
    **{
        name: ({"pca.py": between(script)}, at(0))
        for name, script in {
            "asks": "name = input('Your name? ')",
            "exits": "import sys; sys.exit()",
            "quits": "exit()",
            "exits hard": "import os; os._exit(0)",
            "opens": "data = open('my_data.csv')",
            "loops": "while True: pass",
            "raises": "assert covariance(np.eye(2)) is None",
            "runs out of memory": "np.ones((10**6, 10**5))",
            "imports": "import no_such_library as extra",
            "imports from": "from no_such_library import extra",
            "broken script": "print(covariance(",
            "shell line": "pip install numpy",
        }.items()
    },
    "script below": ({"pca.py": RIGHT + "1 / 0\n"}, f"pca.py, line {len(RIGHT.splitlines()) + 1}"),
    "import beside numpy": (
        {"pca.py": RIGHT.replace("import numpy", "import absent, numpy")},
        "pca.py, line",
    ),
    "helper asks": ({"pca.py": HELPED, "helpers.py": HELPER.replace("SCRIPT", "input()")}, None),
    "helper aborts": (
        {
            "pca.py": f"import helpers\n{HELPED}",
            "helpers.py": HELPER.replace("SCRIPT", "import os; os.abort()"),
        },
        "helpers.py, line 2",
    ),
    "cell raises": ({"pca.ipynb": notebook(BEFORE, "a = 1\nopen('x.csv')", OWN, AFTER)}, "cell 3, line 2"),
    "cell is broken": ({"pca.ipynb": notebook(BEFORE, "print((1)", OWN, AFTER)}, "cell 3, line 1"),
    "cell sleeps": ({"pca.ipynb": notebook(RIGHT, "import time\ntime.sleep(9999)")}, "cell 3, line 2"),
}

SPOILING = (
    "import os, sys, warnings\n"
    + RIGHT.replace("def standardize(", "def right(")
    + """
def standardize(train, other):
    result = right(train, other)
    {}
    return result
"""
)
DIVIDING = f"{HEAD}    np.ones(1) / 0, warnings.warn('w'), open('f', 'w').close()\n{ANSWER}"
FULL_CODE = {
    "plots": between("import matplotlib.pyplot as plt\nplt.plot([1]); plt.show()"),
    "main guard": RIGHT + "if __name__ == '__main__':\n    while True: input()\n",
    "rebinds": RIGHT + "covariance = covariance(np.eye(2))\n",
    "prints at the top": between("for i in range(10**6): print('line', i)"),
    "prints inside": doing("for i in range(10**6): print(f'step {i} of {count}')"),
    "prints markup": doing("print('=1+1 <b>x</b>')"),
    "writes bytes": doing("import sys", r"sys.stdout.buffer.write(b'\xff')"),
    "writes to the descriptor": doing("import os", "os.write(1, b'x' * 10**6)"),
    "closes stdout": between("import sys; sys.stdout.close()") + "print('still here')\n",
    "closes stdout inside": doing("import sys", "sys.stdout.close()"),
    "captures its output": doing(
        "import contextlib, io",
        "print('x' * 10**5)",
        "with contextlib.redirect_stdout(io.StringIO()) as text: print(count)",
        "count = int(text.getvalue())",
    ),
    "changes arguments": SPOILING.format("train[:] = other[:] = 0"),
    "changes seterr": SPOILING.format("np.seterr(divide='raise')") + DIVIDING,
    "changes warnings": SPOILING.format("warnings.simplefilter('error')") + DIVIDING,
    "changes folder": SPOILING.format("os.chdir('/')") + DIVIDING,
    "drops stdout": SPOILING.format("sys.stdout = sys.stderr = None"),
}
NAMES = ["Işıl", "İpek", "Ødegård", "=1+1", "<b>x"]
FULL_FILES = {
    **{name: {"pca.py": code} for name, code in FULL_CODE.items()},
    "byte-order mark": {"pca.py": RIGHT.encode("utf-8-sig")},
    "crlf": {"pca.py": RIGHT.replace("\n", "\r\n")},
    "tabs": {"pca.py": RIGHT.replace("    ", "\t")},
    "latin-1": {"pca.py": f"# coding: latin-1\n# løsning\n{RIGHT}".encode("latin-1")},
    "cp1254": {"pca.py": f"# -*- coding: cp1254 -*-\nad = 'Işıl'\n{RIGHT}".encode("cp1254")},
    "stray byte": {"pca.py": f"x = 1\n# løsning\n{RIGHT}".encode("latin-1")},
    **{
        f"named {number}": {name: RIGHT}
        for number, name in enumerate(["PCA.py", "pca (1).py", "pca-2.py", "pca.py.txt", "løsning.py"])
    },
    "zipped": {"work.zip": zipped({"work/pca.py": RIGHT, "__MACOSX/work/._pca.py": b"\0\5\x16\7"})},
    "zipped twice": {"work.zip": zipped({"inner.zip": zipped({"pca.py": RIGHT})})},
    "litter": {
        "pca.py": RIGHT,
        ".ipynb_checkpoints/pca-checkpoint.py": written(""),
        ".venv/lib/sklearn/pca.py": written(""),
    },
    "helped": {"pca.py": HELPED, "helpers.py": HELPER.replace("SCRIPT", ""), "report.html": "<p>"},
    "notebook": {
        "pca.ipynb": notebook(
            "%matplotlib inline\n!pip install x", BEFORE, f"{HEAD}    return 0", f"%%time\n{OWN}", AFTER
        )
    },
    **{unicodedata.normalize("NFD", name): {"pca.py": RIGHT} for name in NAMES},
}
UNREADABLE = {
    "undecodable": ({"pca.py": f"x = 1\n\0\n{RIGHT}"}, ["2", "UTF-8"]),
    "truncated": ({"pca.ipynb": notebook(RIGHT)[:900]}, ["pca.ipynb"]),
    "empty": ({"pca.py": ""}, ["pca.py", "empty"]),
    "pdf": ({"pca.pdf": b"%PDF-1.7\n\xe2\xe3"}, ["pca.pdf"]),
    "damaged": ({"work.zip": zipped({"pca.py": RIGHT})[:500]}, ["work.zip"]),
    "two fit": ({"one.py": RIGHT, "other.py": RIGHT + "# again\n"}, ["one.py", "other.py"]),
}
RANDOM = doing("import random", "return np.random.permutation(len(direction))[:count] + random.random()")


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    return tmp_path_factory.mktemp("troubled")


@pytest.fixture(scope="module")
def graded(run_grader, place):
    from grader.course.loader import find_course

    exercise = next(
        exercise for exercise in find_course().practice("pca").exercises if exercise.name == TOUCHED
    )
    lesson = [case for case in exercise.cases if case.origin == "lesson"]
    by_shape = {
        (case.arguments[0].shape, case.arguments[1]): list(map(int, case.expected)) for case in lesson
    }
    modules = {name: code for name, (code, *_) in LOSES_ONE.items()} | {
        "lesson's number": doing(f"return {next(iter(by_shape.values()))}"),
        "lookup by shape": doing(f"return {by_shape}.get((direction.shape, count), [0] * count)"),
        "random": RANDOM,
        "random again": RANDOM,
        "broken upstream": RIGHT.replace("def reconstruct(z, directions):", "def reconstruct(z, directions)"),
    }
    hand_ins = {name: {"pca.py": code} for name, code in modules.items()} | FULL_FILES
    hand_ins |= {name: files for name, (files, _) in UNREADABLE.items()}
    for name, (files, _) in WITH_NOTE.items():
        hand_ins[name] = {file: text.replace(f"def {LAST}(", "def unused(") for file, text in files.items()}
    for student, files in hand_ins.items():
        write(place / "class" / student, files)
    found = records(run_grader("grade", "pca", "class", "--json", "--time-limit", 2, cwd=place))
    assert len(found) == len(hand_ins)
    return found


@pytest.mark.parametrize("student", LOSES_ONE)
def test_a_fault_in_one_function_costs_that_exercise(graded, student):
    _, status, words = LOSES_ONE[student]
    assert losses(graded[student]) == {TOUCHED: status}
    assert words in feedback(graded[student])
    assert len(feedback(graded[student])) < 1000
    assert next(mark["score"] for mark in graded[student]["exercises"] if mark["name"] == TOUCHED) == 0


def test_a_fault_does_not_cost_the_functions_that_call_it(graded):
    assert losses(graded["broken upstream"]) == {"reconstruct": "error"}


@pytest.mark.parametrize("student", ["lesson's number", "lookup by shape"])
def test_the_lesson_s_numbers_earn_nothing(graded, student):
    assert losses(graded[student]) == {TOUCHED: "wrong"}
    mark = next(mark for mark in graded[student]["exercises"] if mark["name"] == TOUCHED)
    assert mark["score"] == 0


@pytest.mark.parametrize("student", WITH_NOTE)
def test_script_code_costs_nothing_and_gets_a_note(graded, student):
    assert losses(graded[student]) == {LAST: "missing"}
    if place := WITH_NOTE[student][1]:
        assert place in " ".join(graded[student]["notes"])


@pytest.mark.parametrize("student", FULL_FILES)
def test_habits_and_forms_of_file_cost_nothing(graded, student):
    record = graded[unicodedata.normalize("NFC", student)]
    assert (feedback(record), record["score"]) == ("", record["max_score"])


@pytest.mark.parametrize("student", UNREADABLE)
def test_what_cannot_be_read_is_reported_by_name_and_cause(graded, student):
    assert (graded[student]["status"], graded[student]["score"]) == ("unreadable", None)
    assert [word for word in UNREADABLE[student][1] if word not in " ".join(graded[student]["notes"])] == []


def test_unseeded_random_choices_repeat(graded):
    assert losses(graded["random"]) == {TOUCHED: "wrong"}
    assert graded["random"]["exercises"] == graded["random again"]["exercises"]


def test_the_kept_output_is_short(graded, place):
    with Gradebook.open(str(place / "gradebook.db")) as book:
        outputs = {row.student.name: book.result(row.attempt).output for row in book.standings("pca").rows}
    assert outputs["prints at the top"].startswith("line 0\nline 1\n")
    assert outputs["prints inside"].startswith("step 0 of")
    assert max(map(len, outputs.values())) <= 2000


def test_names_stay_text_and_whole_on_any_console(graded, run_grader, place, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    listed = run_grader("scores", "pca", cwd=place).stdout
    assert [listed.count(name) for name in NAMES] == [1] * len(NAMES)
    assert "'=1+1" in run_grader("export", "pca", cwd=place).stdout


@pytest.mark.parametrize("student", ["open bracket", "abort", "cell raises"])
def test_the_student_s_check_says_the_same(graded, run_grader, place, student):
    file = next((place / "class" / student).iterdir())
    checked = json.loads(run_grader("check", file, "--json", expect=None).stdout)
    exercises = [{key: one[key] for key in one if key != "repair"} for one in graded[student]["exercises"]]
    assert checked == graded[student] | {"practice": True, "exercises": exercises}


def test_attempts_are_never_mixed_and_the_latest_counts(run_grader, tmp_path):
    right = small_course.module("import helpers; return helpers.add_one(x)")
    helper = "def add_one(x):\n    return x + 1\n"
    # Either file of the first attempt would spoil the second.
    attempts = {
        "09-00-00": (small_course.module("return x * x * x"), helper.replace("x + 1", "x * x * x")),
        "10-00-00": (right, helper),
    }
    files = {
        f"Sums_ada_attempt_2026-03-01-{time}_{name}": code
        for time, codes in attempts.items()
        for name, code in zip(("sums.py", "helpers.py"), codes, strict=True)
    }
    course = write(tmp_path / "course", {"course.py": small_course.COURSE})
    run_grader("grade", "sums", write(tmp_path / "download.zip", files), "--course", course, cwd=tmp_path)
    with Gradebook.open(tmp_path / "gradebook.db") as book:
        (standing,) = book.standings("sums").rows
    assert [attempt.raw_score for attempt in standing.attempts] == [5, 10] and standing.score == 10
