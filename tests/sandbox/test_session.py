"""What one part of a hand-in leaves behind costs no other part."""

import sys

import pytest

from tests.downloads import write, zipped
from tests.small_course import feedback, lay_out, losses, module, records, unfinished

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="grading a class needs Linux")

FILL = "[open(name, 'wb').truncate(30 << 20) for name in {!r}]"
# name: (what `first` leaves, what `second` needs)
LEFT_AND_NEEDED = {
    "memory": ("kept[:] = kept or [np.empty(400 << 20, 'u1')]", "np.empty(200 << 20, 'u1')"),
    "files": (FILL.format("ab"), FILL.format("c")),
    "a timer": ("signal.setitimer(signal.ITIMER_REAL, 0.1)", "time.sleep(0.02)"),
    "a thread": ("threading.Timer(0.1, os.abort).start()", "time.sleep(0.02)"),
}
TOP = "import signal, threading\nkept = []"


@pytest.fixture(scope="module")
def graded(run_grader, tmp_path_factory):
    folder = tmp_path_factory.mktemp("leftovers")
    modules = {
        name: module(left, TOP).replace("return 2 * x", f"{needed}; return 2 * x")
        for name, (left, needed) in LEFT_AND_NEEDED.items()
    }
    modules["script fills the disk"] = unfinished(module(top=FILL.format("abc")))
    modules["script crashes often"] = unfinished(module("x = x * ONE", top="os._exit(0)\n" * 30 + "ONE = 1"))
    modules["copy"] = modules["same copy"] = module("raise ValueError(os.urandom(8).hex())")
    modules["other copy"] = modules["copy"] + "\n"
    files = {"sums.py": module(top="'x.csv'"), **{f"{number}/x.csv": "" for number in range(1100)}}
    write(folder / "class/too many files", {"work.zip": zipped(files)})
    return records(run_grader(*lay_out(folder, modules)))


@pytest.mark.parametrize("left", LEFT_AND_NEEDED)
def test_the_next_function_does_not_pay(graded, left):
    assert "second" not in losses(graded[left]), feedback(graded[left])


@pytest.mark.parametrize("student", ["script fills the disk", "script crashes often"])
def test_stopped_script_code_is_skipped_and_constants_are_kept(graded, student):
    assert losses(graded[student]) == {"second": "missing"}
    assert "sums.py, line 3 was skipped" in graded[student]["notes"][0]


def test_only_work_that_is_the_same_to_the_byte_shares_a_run(graded):
    assert feedback(graded["copy"]) == feedback(graded["same copy"]) != feedback(graded["other copy"])


def test_files_past_the_scratch_limit_are_not_our_fault(graded):
    assert graded["too many files"]["score"] == 0
