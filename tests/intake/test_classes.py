"""No slip in the paths, and no classmate's file, gives a student another's grade."""

import zipfile
from dataclasses import replace
from datetime import datetime

import pytest

from grader.errors import GraderError
from grader.intake import limits
from grader.intake.collect import collect, read_one, read_upload
from tests.downloads import notebook, write, zipped
from tests.intake.samples import PCA, RIGHT, WRONG, verdicts


def moodle(*students):
    return {f"{name}_{key}_assignsubmission_file/pca.py": RIGHT for name, key in students}


@pytest.mark.parametrize("file", ["ada/pca.py", "ada.py", "ada.pdf"])
def test_two_sections_with_one_name_are_refused(tmp_path, file):
    first = write(tmp_path / "secA", {file: RIGHT, "bob.py": RIGHT})
    second = write(tmp_path / "secB", {file: WRONG, "cy.py": RIGHT})
    for paths in ([first, second], [tmp_path]):
        with pytest.raises(GraderError, match=r'secA and .*secB both hold a hand-in named "ada".*rename one'):
            collect(paths, PCA)
    write(second, {file: RIGHT})
    assert {name for name, _ in verdicts(first, second)} == {"ada", "bob", "cy"}


def test_attempts_of_a_named_student_or_an_lms_id_are_not_refused(tmp_path):
    write(tmp_path, {"monday/ada/pca.py": WRONG, "friday/ada/pca.py": RIGHT})
    paths = [tmp_path / day / "ada" for day in ("monday", "friday")]
    assert verdicts(*paths, student="Ada") == [("Ada", "wrong"), ("Ada", "right")]
    with pytest.raises(GraderError, match="two commands"):
        collect(paths, PCA)
    file = "Ada_1_assignsubmission_file/pca.py"
    downloads = write(tmp_path / "a.zip", {file: WRONG}), write(tmp_path / "b.zip", {file: RIGHT})
    assert verdicts(*downloads) == [("Ada", "wrong"), ("Ada", "right")]


@pytest.mark.parametrize("suffix", ["", ".zip"])
@pytest.mark.parametrize(
    "files",
    [
        {"mon/ada/pca.py": RIGHT, "mon/bob/pca.py": RIGHT, "tue/cy.py": RIGHT, "tue/dag.py": RIGHT},
        {"secA/ada/pca.py": RIGHT, "secB/bob.py": RIGHT, "secB/cy.py": RIGHT, "secB/dag.py": RIGHT},
        {"a.zip": zipped(moodle(("ada", 1))), "b.zip": zipped(moodle(("bob", 2), ("cy", 3), ("dag", 4)))},
        {f"fall/mine/{name}/pca.py": RIGHT for name in ("ada", "bob", "cy", "dag")},
    ],
)
def test_a_folder_too_high_is_read_as_its_classes(tmp_path, files, suffix):
    found = verdicts(write(tmp_path / f"term{suffix}", files | {"notes.txt": ""}))
    assert found == [(name, "right") for name in ("ada", "bob", "cy", "dag")]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (["a/ada/pca.py", "a/bob/pca.py", "cy/pca.py"], r"a holds a class of its own \(ada, bob\)"),
        (["a.py", "b.py", "c.py", "late/d.py", "late/e.py", "late/f.py"], "late holds a class"),
        (["ada.py", "bob/pca.py", "pca.py"], "pca.py with no student's name"),
    ],
)
def test_what_is_neither_a_class_nor_classes_is_refused(tmp_path, files, cause):
    with pytest.raises(GraderError, match=cause):
        collect([write(tmp_path, dict.fromkeys(files, RIGHT))], PCA)


def test_a_students_drafts_are_no_class(tmp_path):
    files = {"ada/pca_v1.py": WRONG, "ada/final.py": RIGHT, "bob/old/pca.py": WRONG, "bob/new/pca.py": RIGHT}
    assert [name for name, _ in verdicts(write(tmp_path, files))] == ["ada", "bob"]


@pytest.mark.parametrize(
    "file", ["math.py", "numpy.py", "math (1).py", "seaborn.py", "click.py", "numpy/__init__.py", "utils.py"]
)
def test_a_classmates_loose_file_changes_nobodys_source(tmp_path, file):
    code = "import math, numpy, seaborn, click, utils\nmath.sqrt, seaborn.sqrt\n" + RIGHT
    own = "SOMETHING_ELSE = 1" if file == "utils.py" else "def sqrt(x):\n    return 0\n"
    write(tmp_path / "class", {"ada.py": code, "bob.ipynb": notebook(code), file: own})
    write(tmp_path / "glob", {"ada.py": code, "pca.py": code, file: own})
    for paths in ([tmp_path / "class"], sorted((tmp_path / "glob").iterdir())):
        sources = [one.source for one in collect(paths, PCA) if one.names in ("ada", "bob", "glob")]
        assert [len(source.files) for source in sources] == [1, 1]


def test_two_students_helpers_of_one_name_are_not_guessed(tmp_path):
    code = "from helpers import K\n" + RIGHT
    files = {"ada.py": code, "bob.py": code, "cy.py": RIGHT, "helpers.py": "K = 1", "helpers (1).py": "K = 2"}
    assert verdicts(write(tmp_path, files)) == [("ada", "unreadable"), ("bob", "unreadable"), ("cy", "right")]


@pytest.mark.parametrize(
    "use",
    ["from utils import K, mine", "import utils\nutils.K, utils.mine", "import utils as u\nu.mine(u.K)"],
)
def test_a_forgotten_helper_is_not_replaced_by_a_classmate_s(tmp_path, use):
    def given(files):
        batch = collect([write(tmp_path, files)], PCA)
        return ["utils.py" in hand_in.source.files for hand_in in batch], batch.unused_lines()

    owner = "from utils import K\n" + RIGHT
    # Nobody else claims it, so it is Ada's own, with a slip.
    assert given({"ada.py": f"{use}\n{RIGHT}", "bob.py": RIGHT, "utils.py": "K = 1"}) == ([True, False], [])
    assert given({"bob.py": owner}) == ([False, True], [])


@pytest.mark.parametrize(
    ("ada", "bob"),
    [
        ("from utils import K", "from utils import K"),
        ("import utils\nutils.K, utils.mine", "import utils\nutils.K, utils.yours"),
        ("from utils import K", "from tools import L"),
    ],
)
def test_a_helper_that_fits_two_students_goes_to_neither(tmp_path, ada, bob):
    students = {"ada.py": f"{ada}\n{RIGHT}", "bob.ipynb": notebook(f"{bob}\n{RIGHT}"), "cy.py": RIGHT}
    tools = {"tools.py": "from utils import K\nL = K"} if "tools" in bob else {}
    write(tmp_path, students | tools | {"utils.py": "K = 1"})
    expected = [("ada", "unreadable"), ("bob", "unreadable"), ("cy", "right")]
    assert verdicts(tmp_path) == verdicts(*(tmp_path / name for name in students)) == expected
    assert verdicts(tmp_path / "ada.py") == expected[:1]
    batch = collect([tmp_path], PCA)
    assert str(next(iter(batch)).problem).startswith("Several hand-ins import utils.py")
    assert any(line.startswith("Not used: utils.py: nothing says whose") for line in batch.unused_lines())


def test_a_helper_is_no_classmates_if_each_has_a_copy_or_the_course_gives_it(tmp_path):
    code = "from utils import K\n" + RIGHT
    write(tmp_path, {"ada.py": code, "ada_old2.py": code, "utils.py": "K = 1"})
    assert set(read_one(tmp_path / "ada.py", PCA, ()).source.files) == {"ada.py", "utils.py"}
    (tmp_path / "ada_old2.py").rename(tmp_path / "bob.py")
    given = replace(PCA, given=frozenset({"utils.py"}))
    assert [list(one.source.files) for one in collect([tmp_path], given)] == [["ada.py"], ["bob.py"]]
    write(tmp_path, {"utils (1).py": "K = 1"})
    assert verdicts(tmp_path) == [("ada", "right"), ("bob", "right")]


def test_hand_ins_are_kept_as_they_came(tmp_path):
    ada = {"pca.ipynb": notebook(RIGHT, output="7").encode(), "docs/report.pdf": b"%PDF"}
    junk = {"ada/.git/HEAD": "", "ada/env/pyvenv.cfg": "", "ada/__pycache__/x.pyc": ""}
    loose = {
        "bob.zip": zipped({"pca.py": RIGHT}),
        "cy.pdf": b"%PDF",
        "dag.ipynb": b"{",
        "eve.py": b"import bob",
    }
    files = {f"ada/{name}": content for name, content in ada.items()} | junk | loose
    for path in (write(tmp_path / "class", files), write(tmp_path / "class.zip", files)):
        kept = [hand_in.originals for hand_in in collect([path], PCA)]
        assert kept == [ada, *({name: content} for name, content in loose.items())]
    assert not read_one(tmp_path / "class/ada", PCA, ()).originals
    assert not read_upload("pca.py", RIGHT.encode(), PCA, ()).originals


def test_what_is_too_large_to_keep_is_named_and_costs_nothing(tmp_path):
    write(tmp_path, {"ada/pca.py": RIGHT})
    with (tmp_path / "ada/film.mp4").open("wb") as film:
        film.truncate(limits.ORIGINAL_BYTES)
    [hand_in] = collect([tmp_path], PCA)
    assert hand_in.source and list(hand_in.originals) == ["pca.py"]
    assert "No copy of film.mp4 was kept" in str(hand_in.notes[0])


@pytest.mark.parametrize(("year", "fetched"), [(2026, datetime(2026, 9, 16, 8, 30)), (1980, None)])
def test_a_download_is_dated_by_its_newest_member(tmp_path, year, fetched):
    files = moodle(("ada", 1), ("bob", 2))
    dated = {zipfile.ZipInfo(name, (year, 9, 15 + at, 8, 30, 0)): RIGHT for at, name in enumerate(files)}
    (tmp_path / "download.zip").write_bytes(zipped(dated))
    hand_ins = list(collect([tmp_path / "download.zip"], PCA))
    assert [(one.fetched_at, one.submitted_at) for one in hand_ins] == [(fetched, None)] * 2
    plain = write(tmp_path / "folder", files), write(tmp_path / "class.zip", {"a.py": RIGHT, "b.py": RIGHT})
    assert {one.fetched_at for one in collect(plain, PCA)} == {None}


def test_unused_files_take_one_line_unless_they_may_be_work(tmp_path):
    repository = dict.fromkeys([".git/HEAD", ".gitignore", "README.md", "LICENSE", "plot.png"], "")
    files = {
        f"{name}/{file}": text
        for name in "abcdefgh"
        for file, text in (repository | {"pca.py": RIGHT}).items()
    }
    batch = collect([write(tmp_path, files | {"a/final.ipynb": "{", "b/plots.py": "x = 1"})], PCA)
    list(batch)
    damaged, rest = batch.unused_lines()
    assert damaged.startswith("Not used: a/final.ipynb: The notebook final.ipynb is damaged")
    assert ": b/plots.py, " in rest and rest.endswith("(25 files)")
