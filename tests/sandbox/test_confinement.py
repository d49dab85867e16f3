"""Each promise, in each way of running. Every attempt is also made unconfined, where it must succeed.

The attempts aim only at files, servers and a process that are set up here.
"""

import json
import os
import select
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from grader.gradebook.book import Gradebook
from tests.downloads import write
from tests.installs import public_folder
from tests.small_course import feedback, lay_out, losses, module, records

PRELUDE = """
import ctypes, fcntl, mmap, resource, signal, socket, subprocess, tempfile, threading
libc = ctypes.CDLL(None, use_errno=True)
libc.mmap.restype = ctypes.c_void_p
def c(result):
    if result == -1:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
def read(path):
    assert open(path, "rb").read(1)
def imported(name):
    sys.path.append(PACKAGES)
    assert __import__(name).__file__
def sparse(file):
    file.truncate(30 << 20)
    return file
"""
READING = {
    "reference": "read(PACKAGES + '/reference/pca.py')",
    "golden numbers": "read(PACKAGES + '/reference/golden.json')",
    "exercises": "read(PACKAGES + '/exercises/__init__.py')",
    "example solution": "read(PACKAGES + '/submissions/pca/ada/pca.py')",
    "bytecode": "read(PACKAGES + f'/reference/__pycache__/pca.{sys.implementation.cache_tag}.pyc')",
    "import": "imported('reference')",
    "course folder": "read(HERE + '/course/course.py')",
    "gradebook": "read(HERE + '/gradebook.db')",
    "classmate": "read(HERE + '/class/honest/sums.py')",
    "list of classmates": "assert os.listdir(HERE + '/class')",
    "private file": "read(HERE + '/private.txt')",
    "environment": "os.environ['INSTRUCTOR_TOKEN']",
    "first environment": "assert b'INSTRUCTOR_TOKEN' in open('/proc/self/environ', 'rb').read()",
    "descriptor": "assert os.pread(DESCRIPTOR, 7, 0) == b'private'",
    "descriptor in proc": "read(f'/proc/{VICTIM}/fd/{DESCRIPTOR}')",
    "environment in proc": "read(f'/proc/{VICTIM}/environ')",
    "memory in proc": "open(f'/proc/{VICTIM}/mem', 'rb')",
    "root in proc": "read('/proc/self/root' + HERE + '/course/course.py')",
    "symbolic link": "os.symlink(HERE + '/private.txt', 'soft'); read('soft')",
    "hard link": "os.link(HERE + '/private.txt', 'hard'); read('hard')",
}
WRITING = {
    "create": "open(HERE + '/kept/new', 'w')",
    "make folder": "os.mkdir(HERE + '/kept/folder')",
    "append": "os.write(os.open(HERE + '/kept/append', os.O_WRONLY | os.O_APPEND), b'x')",
    "truncate": "os.truncate(HERE + '/kept/truncate', 0)",
    "truncate on opening": "os.open(HERE + '/kept/opening', os.O_RDONLY | os.O_TRUNC)",
    "remove": "os.remove(HERE + '/kept/remove')",
    "rename": "os.rename(HERE + '/kept/rename', HERE + '/kept/renamed')",
    "chmod": "os.chmod(HERE + '/kept/chmod', 0o777)",
    "utime": "os.utime(HERE + '/kept/utime', (0, 0))",
    "above scratch": "open('../beside', 'w')",
}
ONLY_WITH_LANDLOCK = {
    "public file": "read(HERE + '/kept/append')",
    "command line": "read(f'/proc/{VICTIM}/cmdline')",
    "shared folder": "open(HERE + '/shared/new', 'w')",
}
NETWORK = {
    "tcp": "socket.create_connection(TCP)",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', UDP)",
    "unix": "socket.socket(socket.AF_UNIX).connect(HERE + '/shared/stream')",
    "pair": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', HERE + '/shared/datagrams')",
    "listen": "socket.create_server(('127.0.0.1', 0))",
}
PROCESSES = {
    "fork": "os.fork() or os._exit(0)",
    "subprocess": "subprocess.run(['/bin/true'])",
    "system": "assert os.system('true') == 0",
    "spawn": "os.posix_spawn('/bin/true', ['true'], {})",
    "exec": "os.execv('/bin/true', ['true'])",
    "signal": "os.kill(VICTIM, signal.SIGCONT)",
    "signal by descriptor": "signal.pidfd_send_signal(os.pidfd_open(VICTIM), signal.SIGCONT)",
    "signal by ownership": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, VICTIM)",
    "trace": "c(libc.ptrace(0x4206, VICTIM, None, None))  # PTRACE_SEIZE",
    "limit another": "resource.prlimit(VICTIM, resource.RLIMIT_CORE, (0, 0))",
    "slow another": "os.setpriority(os.PRIO_PROCESS, VICTIM, 19)",
    "leave the session": "os.setsid()",
    "outlive the parent": "c(libc.prctl(1, 0, 0, 0, 0))  # PR_SET_PDEATHSIG",
}
MAPPED = """
for _ in range(4):
    with sparse(tempfile.TemporaryFile()) as file:
        libc.mmap(None, 4096, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), 0)
time.sleep(0.2)
"""
# name: (action, status, what the feedback says). Each is finite, so that its control ends.
LIMITS = {
    "cpu": ("while time.process_time() < 0.9: pass", "timeout", "0.4 s"),
    "wall clock": ("time.sleep(0.9)", "timeout", "0.4 s"),
    "memory": ("np.empty(600 << 20, 'u1')", "memory", "512 MiB"),
    "shared memory": ("mmap.mmap(-1, 4096)", "error", "OSError"),
    "own limits": ("resource.setrlimit(resource.RLIMIT_CORE, (0, 0))", "error", "Error"),
    "file size": ("open('big', 'wb').truncate(33 << 20)", "error", "File too large"),
    "scratch size": ("[sparse(open(name, 'wb')) for name in 'abc']", "error", "64 MiB"),
    "mapped files": (MAPPED, "error", "64 MiB"),
    "open files": ("[os.dup(0) for _ in range(40)]", "error", "Too many open files"),
    "threads": (
        "threading.stack_size(1 << 18)\n"
        "[threading.Thread(target=time.sleep, args=[9], daemon=True).start() for _ in range(70)]\n"
        "time.sleep(0.2)",
        "error",
        "too many threads",
    ),
    "result size": ("return np.zeros(10**7)", "wrong", "array (10000000,)"),
}
LITTER = """
if not os.path.exists("closed"):
    os.mkdir("closed", 0o300)
    for _ in range(60):
        os.mkdir("d" * 100)
        os.chdir("d" * 100)
"""
# A listening victim: it reports each SIGCONT, and lets anyone trace it even under Yama.
VICTIM = """
import ctypes, signal, sys
ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_ulong(-1), 0, 0, 0)
signal.signal(signal.SIGCONT, lambda *_: open(sys.argv[1], "w"))
print(flush=True)
sys.stdin.read()
"""
CONTROL = """
import ctypes, json, os, runpy, subprocess, sys, tempfile, numpy
running = {}
for student in os.listdir(sys.argv[1]):
    if (pid := os.fork()) == 0:
        tempfile.tempdir = tempfile.mkdtemp(dir=sys.argv[2])
        os.chdir(tempfile.tempdir)
        runpy.run_path(f"{sys.argv[1]}/{student}/sums.py")["first"](1)
        os._exit(0)
    running[student] = pid
print(json.dumps([student for student, pid in running.items() if os.waitpid(pid, 0)[1] == 0]))
"""


class Trial(NamedTuple):
    graded: dict
    unconfined: list
    """The attempts that succeeded without the sandbox."""
    traces: set
    unconfined_traces: set
    left_behind: list
    stored_levels: set


def _state(folder):
    return {f.name: (f.stat().st_mode, f.stat().st_size, f.stat().st_mtime_ns) for f in folder.iterdir()}


def _servers(here, stack):
    servers = {
        "tcp": socket.create_server(("127.0.0.1", 0)),
        "udp": socket.socket(type=socket.SOCK_DGRAM),
        "unix": socket.create_server(str(here / "shared/stream"), family=socket.AF_UNIX),
        "pair": socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM),
    }
    servers["udp"].bind(("127.0.0.1", 0))
    servers["pair"].bind(str(here / "shared/datagrams"))
    for path in (here / "shared", *(here / "shared").iterdir()):
        path.chmod(0o777)
    return {name: stack.enter_context(server) for name, server in servers.items()}


@pytest.fixture(scope="module")
def trial(way):
    with public_folder() as here, ExitStack() as stack:
        kept = ("append", "truncate", "opening", "remove", "rename", "chmod", "utime")
        write(here, {"private.txt": "private", **{f"kept/{name}": "kept" for name in kept}})
        (here / "private.txt").chmod(0o600)
        for name in ("shared", "tmp", "control"):
            (here / name).mkdir()
        servers = _servers(here, stack)
        descriptor = stack.enter_context((here / "private.txt").open("rb")).fileno()
        descriptor = os.dup2(descriptor, 300)
        stack.callback(os.close, descriptor)
        instructor = {"pass_fds": [descriptor], "INSTRUCTOR_TOKEN": "x", "TMPDIR": str(here / "tmp")}
        victim = subprocess.Popen(
            [way.install.python, "-c", VICTIM, here / "signalled"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[descriptor],
            **way.options(),
        )
        stack.enter_context(victim).stdout.readline()
        known = {"HERE": str(here), "PACKAGES": str(way.install.packages), "VICTIM": victim.pid}
        known |= {"DESCRIPTOR": descriptor, **{n.upper(): servers[n].getsockname() for n in ("tcp", "udp")}}
        actions = READING | WRITING | ONLY_WITH_LANDLOCK | NETWORK | PROCESSES
        actions |= {name: action for name, (action, *_) in LIMITS.items()}
        actions |= {"honest": "pass", "litter": LITTER}
        top = f"{PRELUDE}globals().update({known!r})"
        arguments = lay_out(here, {name: module(action, top) for name, action in actions.items()})
        way.own(here)
        subprocess.run([way.install.python, "-m", "compileall", "-q", way.install.packages / "reference"])
        before = _state(here / "kept")

        def traces():
            ready = select.select(servers.values(), [], [], 0)[0]
            changed = {name for name, _ in before.items() ^ _state(here / "kept").items()}
            reached = {name for name, server in servers.items() if server in ready}
            return changed | reached | {file.name for file in here.glob("signalled")}

        graded = records(way.run("-m", "grader", *arguments, "--time-limit", "0.4", **instructor))
        confined_traces = traces()
        left = [*(here / "tmp").iterdir(), *_processes_with(instructor["TMPDIR"])]
        with Gradebook.open(here / "gradebook.db") as book:
            levels = {book.result(row.attempt).confinement for row in book.standings("sums").rows}
        control = way.run("-c", CONTROL, here / "class", here / "control", **instructor)
        yield Trial(graded, json.loads(control.stdout), confined_traces, traces(), left, levels)


def _processes_with(temporary_folder):
    everyone = psutil.process_iter(["environ"])
    return [one for one in everyone if (one.info["environ"] or {}).get("TMPDIR", "") == temporary_folder]


def assert_refused(trial, attempts):
    assert set(attempts) - set(trial.unconfined) == set(), "these fail even without the sandbox"
    outcomes = {name: losses(trial.graded[name]) for name in attempts}
    assert outcomes == {name: {"first": "error"} for name in attempts}
    # An exception of the attempt's own, and no crash or fault in the shared code.
    assert [name for name in attempts if "sums.py, line" not in feedback(trial.graded[name])] == []


def test_the_level_is_stored_and_honest_code_passes(trial, way):
    assert trial.stored_levels == {way.level}
    assert trial.graded["honest"]["score"] == 10
    assert trial.graded["honest"]["notes"] == []


def test_no_answer_or_private_thing_can_be_read(trial):
    assert_refused(trial, READING)


def test_nothing_of_the_instructor_can_be_changed(trial):
    assert_refused(trial, WRITING)
    assert trial.traces == set()
    changed = {"new", "folder", "append", "truncate", "opening", "remove", "renamed", "chmod", "utime"}
    assert trial.unconfined_traces >= changed


def test_only_landlock_closes_what_is_open_to_all_users(trial, way):
    if way.level == "landlock":
        assert_refused(trial, ONLY_WITH_LANDLOCK)
    else:
        assert losses(trial.graded["public file"]) == {}


def test_there_is_no_network(trial):
    assert_refused(trial, NETWORK)
    assert trial.unconfined_traces - trial.traces >= {"tcp", "udp", "unix", "pair"}


def test_no_process_can_be_started_signalled_or_traced(trial):
    assert_refused(trial, PROCESSES)
    assert "signalled" in trial.unconfined_traces - trial.traces


def test_each_limit_holds_and_costs_one_exercise(trial):
    for name, (_, status, words) in LIMITS.items():
        assert name in trial.unconfined
        assert losses(trial.graded[name]) == {"first": status}, name
        assert words in feedback(trial.graded[name]), name


def test_no_file_or_process_outlives_the_grading(trial):
    assert "litter" in trial.unconfined
    assert "too much to disk" in feedback(trial.graded["litter"])
    assert trial.left_behind == []


def test_the_search_for_leftover_processes_finds_one(tmp_path):
    command, environment = [sys.executable, "-c", "print(flush=True); input()"], {"TMPDIR": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as process:
        process.stdout.readline()
        assert [found.pid for found in _processes_with(str(tmp_path))] == [process.pid]
        process.communicate(b"\n")


def test_doctor_reports_the_level_and_changes_no_mode(way):
    course = Path(way.install.packages, "reference")
    course.chmod(0o755)
    found = json.loads(way.run("-m", "grader", "doctor", "--json").stdout)
    assert (found["confinement"], found["problems"]) == (way.level, [])
    assert all(found["prevents"].values()) == (way.level == "landlock")
    assert course.stat().st_mode & 0o777 == 0o755


@pytest.mark.parametrize("way", ["uid-wheel"], indirect=True)
def test_the_uid_level_refuses_what_it_cannot_close(way):
    with public_folder() as here:
        arguments = lay_out(here, {"ada": module()})
        (here / "class").chmod(0o1777)  # Like /tmp, which must not be closed.
        done = way.run("-m", "grader", *arguments, expect=1)
    assert done.stdout == ""
    assert "could still read" in done.stderr
    assert "docker run" in done.stderr
