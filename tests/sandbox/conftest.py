"""The ways in which a grader is run: by whom, from where, and at which level."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.installs import Install, is_public, public_folder

NOBODY = 65534
WAYS = [f"{who}-{source}" for who in ("root", "user", "uid") for source in ("checkout", "wheel")]


class Way(NamedTuple):
    install: Install
    level: str
    user: int | None
    """Whom to become, if not the user who runs the tests."""
    home: Path

    def own(self, folder):
        for path in (folder, *folder.rglob("*")) if self.user else ():
            os.chown(path, self.user, self.user)

    def options(self, **variables):
        """For `subprocess`."""
        environment = {"HOME": str(self.home), "GRADER_CONFINEMENT": self.level, "LANGUAGE": "en"}
        identity = {"user": self.user, "group": self.user, "extra_groups": []} if self.user else {}
        return {"env": environment | variables, "cwd": self.home, "encoding": "utf-8", **identity}

    def run(self, *arguments, expect=0, pass_fds=(), **variables):
        command = [self.install.python, *arguments]
        done = subprocess.run(command, capture_output=True, pass_fds=pass_fds, **self.options(**variables))
        assert done.returncode == expect, done.stdout + done.stderr
        return done


@pytest.fixture(scope="module", params=WAYS)
def way(request):
    if sys.platform != "linux":
        pytest.skip("confinement needs Linux")
    from grader.sandbox.kernel.landlock import abi

    who, source = request.param.split("-")
    if who != "user" and os.geteuid():
        pytest.skip("the tests are not run by root")
    if who != "uid" and not abi():
        pytest.skip("this kernel has no Landlock")
    install = request.getfixturevalue("installed_wheel" if source == "wheel" else "copied_checkout")
    user = NOBODY if who == "user" and not os.geteuid() else None
    if (user or who == "uid") and not (is_public(install.python) and is_public(install.packages)):
        pytest.skip("there is no Python of this version, in a temporary folder, that other users can run")
    with public_folder() as home, ExitStack() as stack:
        # The uid level closes the course's folders.
        for name in ("reference", "exercises", "submissions"):
            stack.callback((install.packages / name).chmod, 0o755)
        found = Way(install, "uid" if who == "uid" else "landlock", user, home)
        found.own(home)
        yield found
