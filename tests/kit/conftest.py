import importlib.metadata
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement


@pytest.fixture(scope="package")
def course(run_grader, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own") / "my course"
    run_grader("new", folder)
    return folder


@pytest.fixture(scope="package")
def public_folder():
    """Unlike pytest's own folders, one that another uid can enter."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name).resolve()


@pytest.fixture(scope="package")
def make_environment():
    """A virtual environment with just these requirements, taken from the running one without a download."""

    def make(folder, requirements, python=sys.executable):
        subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
        site = Path(sysconfig.get_path("purelib", "venv", {"base": folder, "platbase": folder}))
        for distribution in _needed(requirements.read_text().splitlines()):
            for file in distribution.files:
                if ".." not in file.parts and file.suffix != ".pyi" and file.locate().exists():
                    (site / file).parent.mkdir(parents=True, exist_ok=True)
                    try:
                        os.link(file.locate(), site / file)
                    except OSError:
                        shutil.copy2(file.locate(), site / file)
        return folder / ("Scripts" if os.name == "nt" else "bin") / "python"

    return make


def _needed(lines):
    found = {}
    for requirement in map(Requirement, lines):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            distribution = importlib.metadata.distribution(requirement.name)
            if distribution.name not in found:
                found[distribution.name] = distribution
                lines += distribution.requires or []
    return found.values()
