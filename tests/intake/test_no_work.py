"""What holds no work has no source, and real work always has one."""

import pytest

from grader.course.loader import find_course
from grader.intake import scan
from grader.intake.collect import read_one, read_upload
from grader.kit.build import kit_files
from grader.marking.judge import wanted_for
from grader.messages import Translator
from tests.conftest import ROOT
from tests.downloads import notebook, write, zipped
from tests.intake.samples import PCA, RIGHT, STARTER, upload

OTHER = "".join(f"def {name}(x):\n    return x\n" for name in ("assign", "inertia", "lloyd", "center"))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (
            {"pca.py": "# To do\n'''Soon.'''\nimport numpy as np\nfrom os import (\n  path,\n)\n"},
            "Nothing is",
        ),
        ({"pca.py": STARTER.replace("\n", "\r\n").encode("utf-8-sig")}, "Nothing is written in pca.py"),
        ({"mine.ipynb": notebook("%matplotlib inline", STARTER, "")}, "Nothing is written in mine.ipynb"),
        ({"pca.py": "class center:\n    def fit(self):\n        pass\nproject = ...\n"}, "Nothing is"),
        ({"pca.py": "import helpers\n" + STARTER, "helpers.py": "# later"}, "Nothing is"),
        ({"kmeans.py": OTHER}, "another assignment"),
        ({"pca.py": OTHER + "def helper():\n    return 1\n"}, "another assignment"),
        ({"pca.ipynb": notebook(STARTER, OTHER)}, "another assignment"),
        ({"pca.py": STARTER, "kmeans.py": OTHER.replace("center", "seed")}, "another assignment"),
    ],
)
def test_no_work_has_a_cause_and_no_source(files, cause):
    hand_in = upload(files)
    assert hand_in.source is None and cause in str(hand_in.problem)


@pytest.mark.parametrize(
    "code",
    [
        "from numpy import cov as covariance",
        "from numpy import (\n    mean,\n    cov as covariance,\n)",
        "from mine import *",
        "import numpy; covariance = numpy.cov",
        "covariance: float = 0.25",
        "class covariance:\n    pass",
        "def covarience(x):\n    return x",
        "def covariance(x)\n    return x",
        "def covariance(x:\n    print(x)",
        "def covariance(x):\n    raise NotImplementedError\n    print(x)",
        "if True:\n    def covariance(x):\n        return x",
        "def assign(x):\n    return x\ndef my_own(x):\n    return x",
        OTHER + "def covarience(x):\n    return x",
        OTHER + "covariance = assign",
    ],
)
def test_work_in_any_form_is_graded(code):
    for text in (code, f"{code}\n{STARTER}", f"{STARTER}\n{code}"):
        assert upload({"pca.py": text}).source
    beside_starter = upload({"pca.py": STARTER, "pca.ipynb": notebook(STARTER, code)})
    assert beside_starter.source.entry == "pca.ipynb"


@pytest.mark.parametrize("assignment", ["pca", "clustering", "reduction"])
def test_the_real_kit_and_the_other_assignments_examples_hold_no_work(assignment, tmp_path):
    course = find_course()
    kit, wanted = kit_files(course, assignment, Translator()), wanted_for(course, assignment)
    alone = {name: kit[name] for name in (f"{assignment}.py", f"{assignment}.ipynb", "check.py")}
    for name, content in {**alone, "kit.zip": zipped(kit)}.items():
        assert read_upload(name, content, wanted, ()).problem, name
    assert read_one(write(tmp_path, kit), wanted, ()).source.entry == f"{assignment}.py"
    for example in (ROOT / "submissions").glob("*/ada/*.py"):
        hand_in = read_upload(f"{assignment}.py", example.read_bytes(), wanted, ())
        assert (hand_in.source is not None) == (example.stem == assignment), example


def test_a_stub_hides_no_work_above_it():
    assert scan.definitions(RIGHT + STARTER, PCA.functions) == scan.definitions(RIGHT, PCA.functions)
