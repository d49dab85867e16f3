"""What tests of every package share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.installs import copied_checkout, installed_wheel, wheel  # noqa: F401

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _plain_environment():
    """Tests read English, and use the gradebook, course and confinement that they name."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LANGUAGE", "en")
        for name in ("GRADER_DB", "GRADER_COURSE", "GRADER_CONFINEMENT"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def run_grader(tmp_path_factory):
    """Runs the real command. `expect` is its exit code, or None for any."""
    elsewhere = tmp_path_factory.mktemp("cwd")

    def run(*arguments, expect=0, cwd=elsewhere, **options):
        command = [sys.executable, "-m", "grader", *map(str, arguments)]
        done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", **options)
        assert expect in (None, done.returncode), done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def postgres():
    """The URL of one server for all tests. `empty_postgres` gives each a schema of its own."""
    from tests.books import postgres_server

    with postgres_server() as url:
        yield url


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Many tests wait for a server, a browser or a time limit, so one worker more keeps the cores busy."""
    return min(os.cpu_count() or 1, 8) + 1
