"""A notebook runs as in Jupyter, and a script as from its own folder. All are graded in one command."""

import re
import sys

import pytest

from tests.conftest import ROOT
from tests.downloads import notebook, write
from tests.small_course import records

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="grading a class needs Linux")

OWN = "def covariance(z):\n    return z.T @ z / len(z)\n"
HELPED = "def covariance(z):\n    return gram(z) / len(z)\n"
GRAM = "def gram(z):\n    return z.T @ z\n"
STUB = 'def covariance(z):\n    """To do."""\n    raise NotImplementedError\n'
GUARD = 'if __name__ == "__main__":\n'
DATA = {"my/k.txt": "1", "k.txt": "2"}
WHOLE = (ROOT / "submissions/pca/ada/pca.py").read_text(encoding="utf-8")


def cells(*code, **others):
    return {"pca.ipynb": notebook(*code), **others}


def indented(code):
    return "".join(f"    {line}\n" for line in code.splitlines())


def from_colab(cell):
    lines = ["Commented out IPython magic to ensure Python compatibility.", *cell.splitlines()]
    return "".join(f"# {line}\n" for line in lines) + "\n"


def doing(line):
    return OWN.replace(":\n", f":\n    {line}\n")


RIGHT = {
    "display": cells(doing("display(z, raw=False)")),
    "display in a helper": cells("from h import *", **{"h.py": doing("display(z)")}),
    "main guard": cells(GUARD + indented(f"open('absent')\n{OWN}")),
    "pickles its own class": cells("import pickle\nclass A: pass", doing("pickle.dumps(A())")),
    "await": cells("async def one():\n    return 1", "n = await one()", doing("n")),
    "shell in a function": cells(doing("!touch x")),
    "quote left open": cells('note = """', doing('"""Covariance."""')),
    "broken second try": cells(OWN, "def covariance(z)\n    return 0"),
    "pylab": cells("%pylab inline", "def covariance(z):\n    return dot(z.T, z) / np.shape(z)[0]"),
    "env": cells("%env K=1", "import os", doing("os.environ['K']")),
    "writes data": cells("%%writefile k.txt\n1", "K = int(open('k.txt').read())", doing("K")),
    "writes a package": cells(f"%%writefile lib/h.py\n{GRAM}", "from lib.h import gram", HELPED),
    "writes and runs": cells(f"%%writefile h.py\n{GRAM}", "%run h.py", HELPED),
    "writes and runs itself": cells(f"%%writefile pca.py\n{OWN}", "%run pca.py"),
    **{
        f"runs {number}": cells(line, HELPED, **{file: notebook(GRAM) if "ipynb" in file else GRAM})
        for number, (line, file) in enumerate(
            [
                ("%run helpers.ipynb", "helpers.ipynb"),
                ('%run "./my helpers.ipynb"', "my helpers.ipynb"),
                ("%run -i lib\\helpers.py", "lib/helpers.py"),
                ("%run helpers", "helpers.py"),
                ("run helpers.py", "helpers.py"),
                ("%run /content/drive/MyDrive/helpers.ipynb", "helpers.ipynb"),
                ("%load helpers.py", "helpers.py"),
                ("exec(open('helpers.py').read())", "helpers.py"),
                ("import runpy\ngram = runpy.run_path('lib/h.py')['gram']", "lib/h.py"),
                ("import sys\nsys.path.append('lib')\nfrom helpers import gram", "lib/helpers.py"),
                ("%cd lib\nfrom helpers import gram", "lib/helpers.py"),
                ("import import_ipynb\nfrom helpers import gram", "helpers.ipynb"),
                ("from ipynb.fs.full.helpers import gram", "helpers.ipynb"),
                ("import importlib, h\nimportlib.reload(h)\ngram = h.gram", "h.py"),
            ]
        )
    },
    "runs a script's guard": cells("%run h.py", HELPED, **{"h.py": GUARD + indented(GRAM)}),
    "runs its work": cells("%run work.ipynb", **{"work.ipynb": notebook(OWN)}),
    "runs in a circle": cells("%run a.py", HELPED, **{"a.py": f"%run a.py\n{GRAM}"}),
    "helpers above": {
        "notebooks/pca.ipynb": notebook("import sys\nsys.path.append('../src')\nfrom h import gram", HELPED),
        "src/h.py": GRAM,
    },
    "export": {
        "pca.py": "get_ipython().run_line_magic('matplotlib', 'inline')\n"
        "get_ipython().system('pip install numpy')\n"
        "get_ipython().run_line_magic('run', 'h.ipynb')\n"
        "get_ipython().run_line_magic('time', 'K = 1')\n"
        f"get_ipython().run_cell_magic('time', '', {'1 / 0' + chr(10) + HELPED.replace('/', '* K /')!r})\n",
        "h.ipynb": notebook(GRAM),
    },
    "old export": {
        "pca.py": f"from IPython import get_ipython\nget_ipython().magic(u'run h.py')\n{HELPED}",
        "h.py": GRAM,
    },
    "Colab's export": {"pca.py": from_colab(f"%%time\n\n# Mine.\n{OWN}") + "# 1 / 0\n"},
    "Colab's export writes": {
        "pca.py": (from_colab(f"%%writefile h.py\n{GRAM}") + "from h import *\n" + HELPED).replace(
            "\n", "\r\n"
        )
    },
    "Colab's export runs": {
        "pca.py": from_colab("%run h.py") + HELPED + "\n# %run old.py\n",
        "h.py": GRAM,
        "old.py": "gram = None",
    },
    "raw magics": {"pca.py": "%matplotlib inline\nlist.append([], 1)\n" + doing("!echo here")},
    **{
        f"path {number}": cells("import numpy as np", doing(f"assert np.loadtxt({path}) == 1"), **DATA)
        for number, path in enumerate(
            [
                r"'my\\k.txt'",
                r"r'.\my\k.txt'",
                r"'my\\' + 'k.txt'",
                r"r'C:\Users\Ayşe\Ödev 1\my\k.txt'",
                "'/Users/kari/Desktop/my/k.txt'",
                "'/content/drive/MyDrive/my/' + 'k.txt'",
            ]
        )
    },
    "path in another case": cells(doing("open('K.TXT')"), **DATA),
    "no path": cells(doing(r"assert [len(r'my\d+'), len('/home/ada/x.txt')] == [5, 15], 'k.txt'"), **DATA),
    "breakpoint": {"pca.py": doing("breakpoint()")},
    "script's guard": {
        "pca.py": doing("np.zeros(K)")
        + GUARD
        + indented("import numpy as np\nbase = 1\nwhile True: pass\nK = base + 1\nanswer = input()")
    },
    "all under a script's guard": {"pca.py": GUARD + indented(OWN)},
    "relative import": {"src/pca.py": f"from .h import gram\nfrom . import h\n{HELPED}", "src/h.py": GRAM},
    "stray bytes": {"pca.py": ("# çözüm\n" + doing("1  # ışık")).encode("cp1254")},
    "stray byte in a notebook": {"pca.ipynb": notebook("# X", OWN).encode().replace(b"X", b"\xf8")},
}
ABOVE_A_STUB = {
    "in a cell": cells(OWN, STUB),
    "in a module": {"pca.py": OWN + STUB + STUB.replace("raise NotImplementedError", "pass")},
    "assigned": {"pca.py": "covariance = lambda z: z.T @ z / len(z)\n" + STUB},
    "imported": {"pca.py": "from mine import *\nreconstruct = lambda z: z\n" + STUB, "mine.py": OWN},
    "stub imported": {"pca.py": OWN + "from starter import *\n", "starter.py": STUB},
    "stub of a helper": cells(GRAM, HELPED, "def gram(z):\n    ..."),
    "on full marks": {"pca.py": WHOLE + STUB},
}
FLOOD = ["df = open('train.csv')", "x = df.head()", *(f"x[{n}]" for n in range(12))]
NOTED = {
    "flood": cells(
        *FLOOD, *(f"int('{c}')" for c in "abcdefghijkl"), "import absent", "K = absent.K", doing("K")
    ),
    "quiet": cells(*FLOOD, "!wget x", WHOLE),
    "left out": cells("%matplotlib inline\n!pip install x\n!wget x", "%%bash\nunzip x", "%store -r K", OWN),
    "not handed in": cells("%run helpers.ipynb", "gram(1)", HELPED),
    "calls a stub": cells(STUB, "c = covariance(1)", "c.shape"),
    "star above a stub": {"pca.py": "from statistics import *\n" + STUB},
    "error above a stub": cells("def covariance(z)\n    return 0", STUB),
    "broken class": cells("class Scale:\n    k = <your code>", "s = Scale()", *["print 1"] * 3, doing("s")),
    "idle import": {"pca.py": "import absent, unneeded\n" + OWN},
    "import within": {"pca.py": doing("import absent")},
    "decorator": {"pca.py": "from compiler import jit\n@jit\n" + OWN},
    "misnamed": {"pca.py": notebook("x = 1", "\n1 / 0", OWN)},
}


@pytest.fixture(scope="module")
def run(run_grader, tmp_path_factory):
    place = tmp_path_factory.mktemp("as-at-home")
    for student, files in (RIGHT | ABOVE_A_STUB | NOTED).items():
        write(place / "class" / student, files)
    return run_grader("grade", "pca", "class", "--json", cwd=place)


@pytest.fixture(scope="module")
def graded(run):
    return records(run)


def status(record):
    return next((mark["status"] for mark in record["exercises"] if mark["name"] == "covariance"), record)


@pytest.mark.parametrize("student", RIGHT)
def test_what_works_at_home_gets_its_points(graded, student):
    assert status(graded[student]) == "passed", graded[student]["notes"]


@pytest.mark.parametrize(
    "student", ["script's guard", "writes and runs itself", "old export", "Colab's export", "raw magics"]
)
def test_what_works_needs_no_note(graded, student):
    assert graded[student]["notes"] == []


@pytest.mark.parametrize("student", ABOVE_A_STUB)
def test_a_stub_replaces_no_work(graded, student):
    assert status(graded[student]) == "passed"
    assert "Delete the empty one" in graded[student]["notes"][0]


def test_only_the_student_s_own_work_goes_before_a_stub(graded):
    assert status(graded["star above a stub"]) == "missing"
    assert status(graded["error above a stub"]) == "error"


def test_the_cause_of_lost_points_leads_and_the_rest_is_folded(graded):
    first, second, *others, last = graded["flood"]["notes"]
    assert (
        first.startswith("This may be what cost points in `covariance`.")
        and "No module named 'absent'" in first
    )
    assert "train.csv" in second and second.endswith("same reason: 13.")
    assert len(others) == 2 and last.endswith("skipped: 10.")


def test_what_follows_from_a_syntax_error_is_folded_too(graded):
    broken, printing = graded["broken class"]["notes"]
    assert "cost points in `covariance`" in broken and broken.endswith("same reason: 1.")
    assert "`print 1`" in printing and printing.endswith("same reason: 2.")


def test_full_marks_get_no_notes(graded):
    assert (graded["quiet"]["score"], graded["quiet"]["notes"]) == (100, [])


def test_what_is_left_out_is_named(graded):
    commands = [note.split("`")[1] for note in graded["left out"]["notes"]]
    assert commands == ["!wget x", "%%bash", "%store -r K"]
    [note] = graded["not handed in"]["notes"]
    assert note.startswith("This may be what cost") and "helpers.ipynb was not handed in" in note


def test_what_follows_from_an_unwritten_exercise_is_no_news(graded):
    assert graded["calls a stub"]["notes"] == []


def test_a_notebook_under_another_ending_keeps_its_cells(graded):
    assert "pca.py, cell 3, line 2" in graded["misnamed"]["notes"][0]


def test_the_instructor_hears_only_of_imports_that_cost_points(run, graded):
    counts = re.findall(r"`(\w+)` is not installed.*? (\d+) students? lost points", run.stderr)
    assert counts == [("absent", "2"), ("compiler", "1")]
    assert graded["decorator"]["notes"][0].startswith("This may be what cost points in `covariance`.")
