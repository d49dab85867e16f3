"""A reader's terminal: a folder and an environment, in which commands run as they are typed."""

import itertools
import multiprocessing
import os
import pkgutil
import re
import shlex
import shutil
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from string import Template

import grader

# Starting Python would be most of a command's cost. So each is forked from a process that has the engine imported.
PROCESSES = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
_PACKAGES = ("actions", "cli/commands", "course", "kit", "reports", "service", "verification", "workers")
PROCESSES.set_forkserver_preload(
    [
        "pytest",
        "uvicorn",
        "sqlalchemy.dialects.sqlite",
        *(
            f"grader.{package.replace('/', '.')}.{module.name}"
            for package in _PACKAGES
            for module in pkgutil.iter_modules([str(Path(grader.__file__).parent / package)])
            if module.name != "cluster"
        ),
    ]
)

READY = {
    r"grader serve(?! --help)": "Serving ",
    r"python check.py --watch": "Practice score",
    r"dask scheduler": "Scheduler at",
    r"dask worker": "Registered to",
}
"""Commands that go on until they are stopped, and what each prints once it works."""
_logs = itertools.count()


def _become(words, folder, environment, log):
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    with open(log, "ab") as file:  # noqa: PTH123
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    if words[0] != "grader":
        os.execvp(words[0], words)
    from grader.cli import main

    sys.argv = words
    sys.path += filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    sys.stdout.reconfigure(line_buffering=True)
    main()


def _stop(process):
    if process.is_alive():
        os.killpg(process.pid, signal.SIGTERM)
    process.join()


class Terminal(ExitStack):
    """On leaving it, the commands that still run are stopped."""

    def __init__(self, place, environment=None):
        super().__init__()
        self.place, self.folder = place, place / "folder"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.environment = environment or {
            **os.environ,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "XDG_CONFIG_HOME": str(place / "config"),
        }
        self.addresses = {}
        """The manual's example addresses, each with that of a server or a folder of the test's."""

    def copy(self):
        """A terminal on a copy of the folder, for a command that is not meant to affect the next."""
        place = self.place / f"copy-{next(_logs)}"
        shutil.copytree(self.folder, place / "folder")
        aside = Terminal(place, dict(self.environment))
        aside.addresses = self.addresses
        return aside

    def words(self, line):
        for example, real in self.addresses.items():
            line = line.replace(example, real)
        words = shlex.split(line, comments=True)
        assert not re.search(r"(postgresql://|^curl ).*example\.edu", line), (
            f"no test server stands for {line}"
        )
        return [Template(word).substitute(self.environment) for word in words if word != "&"]

    def run(self, line, exit_codes=(0,)):
        """What the command printed, on both streams."""
        from tests.servers import eventually  # Not at the top, where each command would import it too.

        words = self.words(line)
        if words[0] == "export":
            self.environment |= dict(word.split("=", 1) for word in words[1:])
            return ""
        ready = next((said for command, said in READY.items() if re.match(command, line)), None)
        if ready and words[0] == "grader":
            words += ["--port", "0"]
        log = self.place / f"{next(_logs)}.log"
        log.touch()
        process = PROCESSES.Process(target=_become, args=(words, self.folder, self.environment, log))
        process.start()
        self.callback(_stop, process)
        if ready:
            eventually(lambda: ready in log.read_text("utf-8", "replace") or not process.is_alive())
            exit_codes = (None,)
        else:
            process.join(300)
        printed = log.read_text("utf-8")
        assert process.exitcode in exit_codes and "Traceback" not in printed, f"{line}\n{printed}"
        return printed
