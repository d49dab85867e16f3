"""A real scheduler and real worker processes, on loopback."""

import contextlib
import json
import os
import select
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from distributed import Client, Security

from tests import small_course
from tests.books import empty_postgres, postgres_server
from tests.downloads import write
from tests.servers import RIGHT, WRONG, Server

COURSE = """
from grader.course import Assignment, Course, Exercise

def total(x):
    return x.sum()

course = Course([Assignment("sums", "Sums", [Exercise(total, 10, "Add.", lambda rng: (rng.normal(size=5),))])])
"""
BODIES = [
    "return sum(x)",
    "return x.mean()",
    "return x[0]",
    "raise KeyError",
    "return open({course!r}).read()",
]


class Dask(contextlib.ExitStack):
    def __init__(self, folder, environment=None):
        super().__init__()
        self.folder, self.environment = folder, {**os.environ, **(environment or {})}
        self.file = folder / "scheduler.json"
        self.protocol = ["--protocol", "tls" if environment else "tcp"]

    def __enter__(self):
        super().__enter__()
        self._start("scheduler", "--port", "0")
        return self

    def _start(self, role, *arguments, **environment):
        local = [
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            *self.protocol,
        ]
        command = [sys.executable, "-m", "dask", role, *local, "--scheduler-file", self.file, *arguments]
        with (self.folder / "log").open("ab") as log:
            process = subprocess.Popen(command, env={**self.environment, **environment}, stderr=log)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def worker(self, course, **environment):
        options = ["--no-nanny", "--nthreads", "1", "--local-directory", self.folder]
        return self._start("worker", *options, GRADER_COURSE=str(course), **environment)

    def address_with(self, workers, security=None):
        with Client(scheduler_file=self.file, timeout=60, security=security) as client:
            deadline = time.monotonic() + 60
            while len(client.nthreads()) != workers:
                assert time.monotonic() < deadline, (self.folder / "log").read_text()
                time.sleep(0.1)
            return client.scheduler.address


@pytest.fixture
def course(tmp_path):
    return write(tmp_path / "course", {"course.py": COURSE})


@pytest.fixture
def hand_ins(tmp_path, course):
    folder = tmp_path / "class"
    folder.mkdir()
    for number in range(30):
        body = BODIES[number % len(BODIES)].format(course=str(course / "course.py"))
        (folder / f"student{number}.py").write_text(
            f"import time\ntime.sleep(0.05)\ndef total(x):\n    {body}\n"
        )
    return folder


def test_marks_are_those_of_a_local_run_even_if_a_worker_is_killed(tmp_path, course, hand_ins, run_grader):
    grade = ["grade", "sums", hand_ins, "--course", course, "--json"]
    local = run_grader(*grade, "--db", tmp_path / "local.db").stdout
    assert {json.loads(line)["score"] for line in local.splitlines()} == {0, 5, 10}
    assert "PermissionError" in local

    with Dask(tmp_path) as dask, postgres_server() as server:
        doomed, _ = dask.worker(course), dask.worker(course)
        where = ["--db", empty_postgres(server), "--scheduler", dask.address_with(2)]
        command = [sys.executable, "-m", "grader", *grade, *where]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as coordinator:
            early = [coordinator.stdout.readline() for _ in range(4)]
            doomed.kill()
            assert coordinator.poll() is None
            assert "".join(early) + coordinator.stdout.read() == local
        assert coordinator.returncode == 0

        dask.address_with(1)
        assert "moved: 0" in run_grader("regrade", "sums", "--course", course, *where).stdout
        assert "30 of 30 have a score" in run_grader("scores", *where[:2]).stdout


def test_a_worker_uses_its_own_copy_of_the_data_only_if_that_is_the_same(tmp_path, run_grader):
    reads = {"ada": small_course.module(top=small_course.READS_DATA)}
    grade = small_course.lay_out(tmp_path, reads, small_course.DATA_COURSE)
    small_course.write_data(tmp_path / "course")
    with Dask(tmp_path) as dask:
        dask.worker(shutil.copytree(tmp_path / "course", tmp_path / "theirs"))
        grade += ["--scheduler", dask.address_with(1)]
        result = json.loads(run_grader(*grade).stdout)
        assert (result["score"], result["notes"]) == (10, [])
        write(tmp_path, {"course/images/7": "changed"})
        assert "its course version is" in run_grader(*grade, expect=1).stderr


def test_a_worker_refuses_another_version_or_no_confinement(tmp_path, course, hand_ins, run_grader):
    with Dask(tmp_path) as dask:
        dask.worker(write(tmp_path / "edited", {"course.py": COURSE.replace("10", "20")}))
        dask.worker(course, GRADER_CONFINEMENT="none")
        where = ["--db", tmp_path / "book.db", "--scheduler", dask.address_with(2)]
        said = run_grader("grade", "sums", hand_ins, "--course", course, *where, expect=1).stderr
    assert "its course version is" in said
    assert "cannot confine" in said
    assert not (tmp_path / "book.db").exists()


def test_the_service_grades_on_a_cluster_and_exports_wait_for_its_queue(tmp_path, run_grader):
    course = write(tmp_path / "course", {"course.py": small_course.COURSE})
    with Dask(tmp_path) as dask:
        worker = dask.worker(course)
        with Server(tmp_path, "--scheduler", dask.address_with(1)) as server:
            student = server.student()
            assert [student.hand_in(code)["feedback"]["score"] for code in (WRONG, RIGHT)] == [5, 10]
            worker.kill()
            assert student.send_in(WRONG).status_code == 202
            assert "still to be graded" in run_grader("export", "sums", *server.places, expect=1).stderr
            assert server.stop() == 0
            assert ",10," in run_grader("export", "sums", "--incomplete", *server.places).stdout


def test_over_tls(tmp_path, course, hand_ins, run_grader):
    generated = Security.temporary()
    files = {"ca": generated.tls_ca_file, "cert": generated.tls_client_cert, "key": generated.tls_client_key}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    environment = {"DASK_DISTRIBUTED__COMM__TLS__CA_FILE": str(tmp_path / "ca")} | {
        f"DASK_DISTRIBUTED__COMM__TLS__{role}__{part.upper()}": str(tmp_path / part)
        for role in ("SCHEDULER", "WORKER", "CLIENT")
        for part in ("cert", "key")
    }
    with Dask(tmp_path, environment) as dask:
        dask.worker(course)
        grade = ["grade", "sums", hand_ins / "student0.py", "--course", course, "--db", tmp_path / "book.db"]
        grade += ["--json", "--scheduler", dask.address_with(1, generated)]
        assert json.loads(run_grader(*grade, env=dask.environment).stdout)["score"] == 10


@pytest.mark.parametrize("scheme", ["tcp://", "", "ws://"])
def test_off_loopback_needs_tls(course, hand_ins, run_grader, scheme):
    # 0.0.0.0 is no loopback address, yet would lead only to this listener.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"{scheme}0.0.0.0:{listener.getsockname()[1]}"
        done = run_grader("grade", "sums", hand_ins, "--course", course, "--scheduler", address, expect=1)
        assert select.select([listener], [], [], 0)[0] == []
    assert "must be a tls:// address" in done.stderr


def test_a_worker_runs_probes_and_checks(tmp_path, run_grader):
    kinds = Path(__file__).parents[1] / "course" / "kinds"
    with Dask(tmp_path) as dask:
        dask.worker(kinds)
        where = ["--course", kinds, "--db", tmp_path / "book.db", "--scheduler", dask.address_with(1)]
        graded = small_course.records(run_grader("grade", "kinds", kinds / "class", "--json", *where))
    assert graded["right"]["score"] == graded["right"]["max_score"]
    assert "f is not zero there." in small_course.feedback(graded["wrong"])
