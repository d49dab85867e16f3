"""Practice promises nothing that grading takes away."""

import ast
import json
import shutil
import subprocess
import sys

import pytest

from grader.marking.forecast import too_new_line
from grader.sandbox.child import home_paths
from tests.downloads import write
from tests.small_course import COURSE, lay_out, losses, module, records

BARS = """
from tqdm.auto import tqdm, trange
import tqdm.notebook as bars
assert list(tqdm([1, 2], desc="a")) == [1, 2] and len(trange(3)) == 3 and list(bars.tqdm(iter("a"))) == ["a"]
with tqdm(total=5, leave=False) as bar:
    bar.update(2)
    bar.set_postfix(loss=1)
assert bar.n == bar.format_dict["n"] == 2
from tqdm.contrib.concurrent import thread_map
from tqdm.contrib.itertools import product
assert thread_map(sum, product([1], [2, 3], desc="a"), max_workers=2) == [3, 4]
"""


@pytest.fixture(scope="module")
def kit(run_grader, tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("forecast"), {"course/course.py": COURSE})
    run_grader("kit", "sums", "kit", "--course", "course", cwd=folder)
    return folder / "kit"


def check(kit, code):
    write(kit, {"sums.py": code})
    return json.loads(
        subprocess.run([sys.executable, kit / "check.py", "--json"], capture_output=True).stdout
    )


def test_a_library_that_only_the_student_has_is_missing_in_practice_too(kit):
    write(kit, {"tools.py": "import threadpoolctl, json"})  # The first comes with scikit-learn.
    result = check(kit, module("sqlalchemy.text('')", top="import sqlalchemy, tools"))
    assert losses(result) == {"first": "error"}
    assert "`sqlalchemy` is neither among your files nor promised" in result["notes"][-1]
    assert not any("tools" in note.replace("sqlalchemy, tools", "") for note in result["notes"])


def test_a_progress_bar_costs_nothing_in_practice_or_at_grading(kit, run_grader, tmp_path):
    results = [check(kit, module(BARS))]
    if sys.platform == "linux":
        results += records(run_grader(*lay_out(tmp_path, {"ada": module(BARS)}))).values()
    assert all((result["score"], result["notes"]) == (10, []) for result in results)


def test_the_kit_names_the_grading_versions_and_those_that_differ(kit, tmp_path):
    assert "graded with Python {}.{}, numpy 2.".format(*sys.version_info) in (kit / "README.md").read_text()
    file = shutil.copytree(kit, tmp_path / "kit") / ".engine/course/grading.json"
    grading = json.loads(file.read_text())
    grading["conditions"]["python"] = "3.9.2"
    grading["conditions"]["libraries"] |= {"numpy": "1.26.4", "pandas": "1.0.0"}
    file.write_text(json.dumps(grading))
    syntax, versions = check(tmp_path / "kit", module("match 1:\n    case _: pass"))["notes"]
    assert syntax.startswith("Grading uses Python 3.9, which cannot read") and "sums.py" in syntax
    assert versions.startswith("Grading uses Python 3.9, numpy 1.26, and you have Python 3.")


@pytest.mark.skipif(sys.version_info < (3, 12), reason="only a newer Python can read these")
@pytest.mark.parametrize(
    ("code", "is_new"),
    [
        ('f"{row["a"]}"', True),
        ("f\"{'\\n'.join(rows)}\"", True),
        ('f"{f"{x}"}"', True),
        ('f"{x +\n1}"', True),
        ("def first[T](x: T): pass", True),
        ("type Row = list", True),
        ("f\"{row['a']:>{width}}\\n \\\" # {f'{x}'}\"", False),
        ('f"""{row["a"]} "quoted" {x +\n1}"""', False),
    ],
)
def test_syntax_that_python_3_11_cannot_read_is_found(code, is_new):
    assert bool(too_new_line(code, (3, 11))) == is_new
    assert too_new_line(code, (3, 12)) is None


def test_practice_does_not_read_a_file_that_grading_will_not_have(tmp_path, monkeypatch):
    # A drive letter is an ordinary folder's name on other systems.
    monkeypatch.chdir(tmp_path)
    path = str(tmp_path / "k.txt") if sys.platform == "win32" else "C:/k.txt"
    write(tmp_path, {"k.txt" if sys.platform == "win32" else path: "1"})
    code = ast.parse(f"open({path!r}).close()")
    exec(compile(code, "", "exec"))
    home_paths.redirect(code.body, f"{tmp_path}/scratch/")
    with pytest.raises(FileNotFoundError):
        exec(compile(code, "", "exec"))
