"""What the gradebook meets: kills, a second grader, a full disk and a changed course."""

import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import psutil
import pytest

from tests.downloads import write
from tests.small_course import COURSE, lay_out, module, records

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="grading a class needs Linux")

SCORES = {f"s{number:02}": 5 if number % 3 else 10 for number in range(60)}
CLASS = {name: module("pass" if score == 10 else "x = -x") for name, score in SCORES.items()}
LOOPING = module("open('started', 'w')\nwhile True: pass")


@contextmanager
def started(folder, arguments, **variables):
    """The command in a process group of its own, as in a terminal, with its own temporary folder."""
    (folder / "tmp").mkdir(exist_ok=True)
    process = subprocess.Popen(
        [sys.executable, "-m", "grader", *map(str, arguments)],
        env=os.environ | {"TMPDIR": str(folder / "tmp"), **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
        # A shell's background jobs ignore Ctrl-C, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def looping_family(folder, process):
    wait_until(lambda: any("started" in files for _, _, files in os.walk(folder / "tmp")))
    return psutil.Process(process.pid).children(recursive=True)


def stored(folder):
    """(student, score, sum of the marks) for each grade."""
    query = """SELECT name, score, (SELECT sum(json_extract(value, '$[2]')) FROM json_each(numbers, '$.marks'))
        FROM grades JOIN results ON results.id = result_id JOIN arrivals USING (hand_in_id) ORDER BY name"""
    with closing(sqlite3.connect(folder / "gradebook.db")) as book:
        assert book.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return book.execute(query).fetchall()


WHOLE = [(name, score, score) for name, score in SCORES.items()]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, 9], ids=["ctrl-c", "term", "kill"])
def test_a_signal_leaves_no_process_no_folder_and_no_zero(tmp_path, number):
    with started(tmp_path, lay_out(tmp_path, {"ada": LOOPING, "bo": LOOPING, "cem": LOOPING})) as process:
        family = looping_family(tmp_path, process)
        os.killpg(process.pid, number)
        errors = process.communicate()[1]
    assert process.returncode != 0
    assert "Traceback" not in errors
    assert len(family) >= 2
    wait_until(lambda: all(map(has_ended, family)) and not any((tmp_path / "tmp").iterdir()))
    assert stored(tmp_path) == []


@pytest.mark.parametrize("number", [signal.SIGINT, 9], ids=["ctrl-c", "kill"])
def test_a_spawned_child_ends_with_its_grader(tmp_path, number):
    write(tmp_path, {"course/course.py": COURSE, "sums.py": LOOPING})
    arguments = ["check", "--own", tmp_path / "sums.py", "--course", tmp_path / "course"]
    with started(tmp_path, arguments, GRADER_CONFINEMENT="none") as process:
        (child,) = looping_family(tmp_path, process)
        process.send_signal(number)
        process.wait()
    wait_until(lambda: has_ended(child) and not any((tmp_path / "tmp").iterdir()))


@pytest.mark.parametrize("victim", ["parent", "child"])
def test_a_sandbox_killed_from_outside_is_no_zero(tmp_path, victim):
    with started(tmp_path, lay_out(tmp_path, {"ada": LOOPING})) as process:
        family = dict(zip(("parent", "child"), looping_family(tmp_path, process), strict=True))
        family[victim].kill()
        record = json.loads(process.communicate()[0])
    assert (process.returncode, record["status"], record["score"]) == (1, "grader_error", None)
    wait_until(lambda: all(map(has_ended, family.values())))
    assert list((tmp_path / "tmp").iterdir()) == []


def test_kills_in_mid_batch_lose_and_double_nothing(run_grader, tmp_path):
    arguments, rng, kept = lay_out(tmp_path, CLASS), random.Random(0), []
    for _ in range(3):
        with started(tmp_path, arguments) as process:
            for _ in range(min(len(kept) + rng.randint(1, 5), len(CLASS))):
                last = json.loads(process.stdout.readline())["student"]
            time.sleep(rng.uniform(0, 0.01))
        before, kept = kept, stored(tmp_path)
        assert {*before, (last, SCORES[last], SCORES[last])} <= set(kept) <= set(WHOLE)
    assert f"\n{len(CLASS) - len(kept)} graded." in run_grader(*arguments).stderr
    assert stored(tmp_path) == WHOLE


def test_two_graders_share_a_new_gradebook(tmp_path):
    arguments = lay_out(tmp_path, CLASS)
    with started(tmp_path, arguments) as one, started(tmp_path, arguments) as other:
        for process in (one, other):
            printed, errors = process.communicate()
            assert process.returncode == 0, errors
            assert {r["student"]: r["score"] for r in map(json.loads, printed.splitlines())} == SCORES
    assert stored(tmp_path) == WHOLE


def test_a_gradebook_that_cannot_grow_is_a_clear_error(run_grader, tmp_path):
    import resource

    arguments = lay_out(tmp_path, CLASS)
    done = run_grader(
        *arguments, expect=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (700_000,) * 2)
    )
    assert "gradebook.db cannot be used" in done.stderr
    assert "Traceback" not in done.stderr
    assert set() < set(stored(tmp_path)) < set(WHOLE)
    run_grader(*arguments)
    assert stored(tmp_path) == WHOLE


def test_a_full_scratch_disk_is_our_fault_unless_the_hand_in_filled_it(tmp_path):
    """Each disk is a tmpfs in a mount namespace that ends with its command."""
    if subprocess.run("unshare --mount mount -t tmpfs none .", shell=True, cwd=tmp_path).returncode:
        pytest.skip("this user cannot mount a small disk")
    modules = {
        "needs room": module("open('table', 'wb').write(bytes(2 << 20))"),
        "wastes room": module("open('waste', 'wb').write(bytes(10 << 20)); raise OSError(28, 'full')"),
    }
    command = [sys.executable, "-m", "grader", *lay_out(tmp_path, modules), "--jobs", "1"]
    (tmp_path / "tmp").mkdir()

    def grade(size):
        script = f'mount -t tmpfs -o size={size} none "$TMPDIR" && exec "$@"'
        environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
        wrapped = ["unshare", "--mount", "sh", "-c", script, "sh", *command]
        done = subprocess.run(wrapped, env=environment, capture_output=True, encoding="utf-8")
        return {name: record["score"] for name, record in records(done).items()}, done.stderr

    scores, errors = grade("1m")
    assert scores == {"needs room": None, "wastes room": None}
    assert "disk is full" in errors
    assert grade("70m")[0] == {"needs room": 10, "wastes room": 5}


def test_ten_tenths_are_exactly_one(run_grader, tmp_path):
    functions = "".join(f"def f{number}(x):\n    return -x\n" for number in range(10))
    exercises = "[Exercise(globals()[f'f{n}'], 0.1, '', numbers) for n in range(10)]"
    course = f"{COURSE}{functions}course = Course([Assignment('sums', 'Sums', {exercises})])\n"
    record = records(run_grader(*lay_out(tmp_path, {"ada": functions}, course)))["ada"]
    assert record["score"] == record["max_score"] == 1


def test_only_a_regrade_takes_on_a_changed_course_and_overrides_stand(run_grader, tmp_path):
    def run(*arguments):
        return run_grader(*arguments, "--course", "course", cwd=tmp_path)

    def standings():
        return {name: one["score"] for name, one in records(run("scores", "--json")).items()}

    old, new = module(), module("x = x + 1")
    lay_out(tmp_path, {"ada": old, "bo": old})
    run("grade", "sums", "class")
    run("override", "sums", "bo", "9", "--reason", "oral exam")

    lay_out(tmp_path, {"cem": new}, COURSE.replace("x + 1", "x + 2"))
    remarks = run("grade", "sums", "class").stderr
    assert "1 graded. 2 had been graded before." in remarks
    assert "The course has changed" in remarks
    before = standings()
    assert (before["ada"], before["bo"]) == (10, 9)
    assert before["cem"] < 10

    assert "Scores that would move: 2." in run("regrade", "sums", "--preview").stdout
    assert standings() == before
    assert "the override stands" in run("regrade", "sums").stdout
    after = records(run("scores", "--json"))
    assert (after["ada"]["score"], after["bo"]["score"], after["cem"]["score"]) == (before["cem"], 9, 10)
    assert any("override" in flag for flag in set(after["bo"]["flags"]) - {"overridden"})
