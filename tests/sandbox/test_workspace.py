"""The course's data and the assignment's allowances, wherever a hand-in is graded."""

import json
import os
import re
import subprocess
import sys

import pytest

from grader.course import Assignment, Exercise
from grader.course.data import HELD_BYTES, workspace_of
from grader.errors import CourseError
from tests.downloads import write
from tests.installs import public_folder
from tests.servers import Server
from tests.small_course import (
    DATA_COURSE,
    READS_DATA,
    feedback,
    lay_out,
    losses,
    module,
    records,
    unfinished,
    write_data,
)

STAGED = "os.path.dirname(os.path.realpath('large.bin'))"
REFUSED = {
    "write": "open('large.bin', 'r+b')",
    "write a table": "open('data/t.csv', 'a')",
    "truncate": "os.open('large.bin', os.O_RDONLY | os.O_TRUNC)",
    "chmod": "os.chmod('large.bin', 0o666)",
    "remove": "os.remove(os.path.realpath('large.bin'))",
    "move": "os.rename(os.path.realpath('large.bin'), 'mine')",
    "add": f"open({STAGED} + '/new', 'w')",
    "look around": f"os.listdir({STAGED} + '/..')",
    "undeclared": "open('data/answers.csv')",
    "undeclared beside the copy": f"open({STAGED} + '/data/answers.csv')",
    "checkpoint": "open('images/.checkpoint')",
    "original": "open(COURSE + '/large.bin')",
}


@pytest.mark.parametrize("way", ["user-checkout", "root-wheel", "uid-wheel"], indirect=True)
def test_data_is_shared_and_read_only_and_opens_nothing_else(way):
    with public_folder() as here:
        top = f"COURSE = {str(here / 'course')!r}\n{READS_DATA}"
        modules = {name: module(action, top) for name, action in REFUSED.items()}
        modules["a vandal"] = module(top="os.remove('large.bin'); open('large.bin', 'w')")
        modules["with its own copy"] = module(top=READS_DATA)
        saves = (
            "open('data/mine.csv', 'w'); open('mine.csv', 'w'); raise KeyError(os.stat('large.bin').st_ino)"
        )
        modules |= {
            f"saves {number}": unfinished(module(top=f"{READS_DATA}\n{saves}")) for number in range(4)
        }
        arguments = lay_out(here, modules, DATA_COURSE)
        write_data(here / "course")
        write(here, {"class/with its own copy/data/t.csv": "v\n9\n", "tmp/kept": ""})
        way.own(here)
        graded = records(way.run("-m", "grader", *arguments, "--jobs", "2", TMPDIR=str(here / "tmp")))
        assert [file.name for file in (here / "tmp").iterdir()] == ["kept"]
    lost = {name: losses(record) for name, record in graded.items() if losses(record)}
    assert lost == {name: {"first": "error"} for name in REFUSED} | {
        f"saves {n}": {"second": "missing"} for n in range(4)
    }
    assert [name for name in REFUSED if "sums.py, line" not in feedback(graded[name])] == []
    notes = {name: record["notes"] for name, record in graded.items() if record["notes"]}
    assert notes.keys() == {f"saves {number}" for number in range(4)}
    assert len({re.search(r"KeyError: (\d+)", note)[1] for [note] in notes.values()}) == 1, "it was copied"


@pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
def test_a_gradebook_never_marks_by_changed_data(run_grader, tmp_path):
    arguments = lay_out(tmp_path, {"ada": module(top=READS_DATA)}, DATA_COURSE)
    write_data(tmp_path / "course")
    run_grader(*arguments)
    write(tmp_path, {"class/ben/sums.py": module(top=READS_DATA + "# Ben")})
    (tmp_path / "course/large.bin").write_bytes(b"y" * (HELD_BYTES + 1))
    refused = run_grader(*arguments, expect=1)
    assert records(refused)["ben"]["score"] is None
    assert "large.bin is missing, or has changed" in refused.stderr
    places = arguments[-4:]
    assert "large.bin has changed" in run_grader("gradescope", "sums", *places, expect=1).stderr
    run_grader("regrade", "sums", *places)
    assert "AssertionError" in records(run_grader(*arguments))["ben"]["notes"][0]


@pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
def test_the_service_gives_each_assignment_its_own_data_alone(tmp_path):
    other = 'Assignment("exam", "", [Exercise(first, 5, "", numbers)], files=["data/answers.csv"])'
    write_data(
        write(tmp_path / "course", {"course.py": DATA_COURSE.replace("Course([", f"Course([{other}, ")})
    )
    with Server(tmp_path, "--jobs", "1") as server:
        student = server.student()
        exam = module("raise KeyError(os.path.realpath('data/answers.csv'))", "open('data/answers.csv')")
        sent = student.post("/api/assignments/exam/uploads?name=exam.py", content=exam)
        place = re.search(r"KeyError: '(\S+)'", feedback(student.graded(sent)["feedback"]))[1]
        result = student.hand_in(module(f"open({place!r})", READS_DATA))["feedback"]
        assert os.path.exists(place)  # noqa: PTH110
    assert (losses(result), result["notes"]) == ({"first": "error"}, [])
    assert "PermissionError" in feedback(result)


@pytest.mark.parametrize("level", ["landlock", "none"])
def test_a_kit_has_the_data_and_checks_as_grading_does(run_grader, tmp_path, level):
    write(tmp_path, {"course/course.py": DATA_COURSE})
    write_data(tmp_path / "course")
    run_grader("kit", "sums", "kit", "--course", "course", cwd=tmp_path)
    kit = tmp_path / "kit"
    assert not [*kit.rglob("answers.csv"), *kit.rglob(".checkpoint")]
    assert "`data/`, `images/`, `large.bin`" in (kit / "README.md").read_text()
    write(kit, {"sums.py": module(top=READS_DATA), "data/t.csv": "edited"})
    command = [sys.executable, kit / "check.py", "--json"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"GRADER_CONFINEMENT": level})
    assert (json.loads(done.stdout)["score"], json.loads(done.stdout)["notes"]) == (10, [])


@pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
def test_an_assignment_may_allow_more_time_and_memory(run_grader, tmp_path):
    course = DATA_COURSE.replace(
        'files=["large.bin", "images"]', "top_level_time_limit=3.9, memory_limit=900"
    )
    modules = {
        "trains": module(
            "assert trained is None and len(held)",
            "trained = time.sleep(3.3)\nheld = np.empty(800 << 20, 'u1')",
        ),
        "too slow": unfinished(module(top="time.sleep(9)")),
        "too large": module("np.empty(1000 << 20, 'u1')"),
    }
    graded = records(run_grader(*lay_out(tmp_path, modules, course), "--jobs", 3))
    assert (losses(graded["trains"]), graded["trains"]["notes"]) == ({}, [])
    assert "3.9 s" in graded["too slow"]["notes"][0]
    assert "900 MiB" in feedback(graded["too large"])
    places = ["--course", "course"]
    assert "at least 1300 MB" in run_grader("gradescope", "sums", *places, cwd=tmp_path, expect=1).stderr


def double(x):
    return 2 * x


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (["."], "holds the answers"),
        ({"helpers.py": __file__}, "helpers.py holds the answers"),
        (["linked"], "linked/notes.txt holds the answers"),
        (["../t.csv"], "outside the kit"),
        (["absent.csv"], "absent.csv does not exist"),
        ({"t": "t.csv", "t/inner": "t.csv"}, "t would be both a file and a folder"),
    ],
)
def test_files_that_cannot_be_given_are_refused(tmp_path, files, said):
    write(tmp_path, {"course.py": "", "t.csv": "1", "linked/other": ""})
    (tmp_path / "linked/notes.txt").symlink_to(tmp_path / "course.py")
    exercises = [Exercise(double, 1, "", lambda rng: (rng.random(),))]
    with pytest.raises(CourseError, match=said):
        workspace_of(Assignment("hw", "", exercises, file=str(tmp_path / "course.py"), files=files))
