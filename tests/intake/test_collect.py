"""Whose each path is."""

import pytest

from grader.errors import GraderError
from grader.intake.collect import Wanted, collect, read_one
from grader.intake.guess import guess_assignment
from tests.downloads import decomposed, notebook, write, zipped
from tests.intake.samples import PCA, RIGHT, STARTER, WRONG, verdicts


@pytest.mark.parametrize("suffix", ["", ".zip"])
@pytest.mark.parametrize(
    "files",
    [
        {"pca.py": RIGHT, "helpers.py": "", "old/x.py": ""},
        {"pca-kit/pca.py": STARTER, "pca-kit/pca.ipynb": notebook(RIGHT), "pca-kit/.engine/a.py": WRONG},
        {
            "løsning.py": "import helpers\n" + RIGHT,
            "helpers.py": "K = 1",
            "report.pdf": "",
            "test_pca.py": "x",
        },
        {".git/HEAD": "", "mypackage/pca.py": RIGHT, "tests/test_pca.py": "", "README.md": ""},
    ],
)
def test_one_hand_in_takes_its_folders_or_zips_name(tmp_path, suffix, files):
    assert verdicts(write(tmp_path / f"ada{suffix}", files)) == [("ada", "right")]


@pytest.mark.parametrize(("name", "inside"), [("class", ""), ("class.zip", ""), ("class.zip", "week 1/")])
def test_a_class_has_a_file_or_folder_for_each_student(tmp_path, name, inside):
    files = {
        "ada.py": RIGHT,
        "ada.pdf": "",
        "bob/.git/objects/1": "",
        "bob/src/pca.py": WRONG,
        "bob/README.md": "",
        "cy.pdf": "",
        decomposed("İpek Ødegård.zip"): zipped({"pca.py": RIGHT}),
        "roster.csv": "",
    }
    path = write(tmp_path / name, {inside + file: text for file, text in files.items()})
    assert verdicts(path) == [
        ("ada", "right"),
        ("bob", "wrong"),
        ("cy", "unreadable"),
        ("İpek Ødegård", "right"),
    ]
    batch = collect([path], PCA)
    list(batch)
    unused = {unused.path.removeprefix(inside) for unused in batch.unused}
    assert unused == {"ada.pdf", "bob/.git/", "bob/README.md", "cy.pdf", "roster.csv"}


@pytest.mark.parametrize("name", ["class", "class.zip"])
def test_a_class_of_one(tmp_path, name):
    assert verdicts(write(tmp_path / name, {"ada/pca.py": RIGHT})) == [("ada", "right")]


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (["ada/pca.py", "bob/PCA (1).py", "x/cy.py"], ["ada", "bob", "cy"]),
        (["ada/src/pca.py", "bob/src/pca.py"], ["ada/src", "bob/src"]),
        (["ada/answers.py", "bob/answers.py"], ["ada/answers", "bob/answers"]),
        (["x/pca_1001.py", "x/pca_1002.py"], ["pca_1001", "pca_1002"]),
        (["monday/ada/pca.py", "friday/ada/pca.py"], ["ada", "ada"]),
    ],
)
def test_lone_modules(tmp_path, files, students):
    write(tmp_path, dict.fromkeys(files, RIGHT))
    assert [name for name, _ in verdicts(*(tmp_path / file for file in files))] == students


def test_zips_of_folders_of_one_name_stay_apart(tmp_path):
    zips = [write(tmp_path / f"{name}.zip", {"stuff/pca.py": RIGHT}) for name in ("ada", "bob")]
    assert verdicts(*zips) == [("ada", "right"), ("bob", "right")]


def test_a_given_student_takes_one_hand_in_but_not_a_class(tmp_path):
    write(tmp_path, {"ada/answers.py": RIGHT, "bob/pca.py": WRONG})
    assert verdicts(tmp_path / "ada", student=decomposed("Åse")) == [("Åse", "right")]
    with pytest.raises(GraderError, match="several students"):
        collect([tmp_path], PCA, "Åse")


def test_a_missing_path_is_an_error(tmp_path):
    with pytest.raises(GraderError, match="nowhere"):
        collect([tmp_path / "nowhere"], PCA)


def test_hand_ins_are_read_only_when_their_turn_comes(tmp_path):
    batch = iter(collect([write(tmp_path, {"ada/pca.py": RIGHT, "bob/pca.py": RIGHT})], PCA))
    next(batch)
    write(tmp_path, {"bob/pca.py": WRONG})
    assert next(batch).source.files == {"pca.py": WRONG.encode()}


def test_a_lone_module_brings_what_it_imports(tmp_path):
    needed = {"pca.py": "import helpers\n", "helpers.py": "from lib import impl\n", "lib/impl.py": RIGHT}
    write(tmp_path, needed | {"other.py": WRONG})
    assert set(read_one(tmp_path / "pca.py", PCA, ()).source.files) == set(needed)


def test_a_classmates_work_and_the_grade_sheet_never_come_along(tmp_path):
    thief = "import helpers, ada\nfrom bob import extra\nopen('grades.csv'); open('ada.py'); helpers.K\n"
    others = {"ada.py": RIGHT, "bob/pca.ipynb": notebook(RIGHT), "bob/extra.py": "K = 1", "grades.csv": ""}
    write(tmp_path, others | {"eve.py": thief, "helpers.py": "import ada\nK = ada.center"})
    *_, eve = hand_ins = list(collect([tmp_path], PCA))
    assert [hand_in.students[0].name for hand_in in hand_ins] == ["ada", "bob", "eve"]
    assert set(eve.source.files) == {"eve.py", "helpers.py"}
    assert read_one(tmp_path / "eve.py", PCA, ()).source == eve.source


def test_the_assignment_is_told_by_name_or_functions(tmp_path):
    kmeans = Wanted("kmeans", frozenset({"center", "assign"}))
    files = {"KMeans (1).py": RIGHT, "a.py": RIGHT, "b.ipynb": notebook(RIGHT), "kit/kmeans.py": ""}
    write(tmp_path, files | {"both.py": "def center(x): return x", "none.py": "x = 1", "bad.py": b"\0"})

    def guess(name):
        return guess_assignment(tmp_path / name, [PCA, kmeans])

    assert [guess(name) for name in ("KMeans (1).py", "a.py", "b.ipynb", "kit")] == [kmeans, PCA, PCA, kmeans]
    for name, error in {"both.py": "pca, kmeans", "none.py": "--assignment", "bad.py": "UTF-8"}.items():
        with pytest.raises(GraderError, match=error):
            guess(name)
