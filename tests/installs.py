"""The project as others get it, made offline: an installed wheel, and a copy of the checkout.

Both lie where any user can read them, on a Python that any user can run.
"""

import os
import shutil
import stat
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parent.parent
PACKAGES = ("grader", "reference", "exercises", "submissions")
BUILT_IN = "grader/builtin/"
PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
NOT_LINKED = shutil.ignore_patterns(*PACKAGES, "*lesson_grader*", "*.pth", "playwright*", "mypy*")


class Install(NamedTuple):
    python: Path
    packages: Path
    """The folder that holds `reference` and the others."""

    @property
    def libraries(self):
        return self.python.parent.parent / "lib" / PYTHON / "site-packages"


def is_public(path):
    return all(part.stat().st_mode & stat.S_IXOTH for part in (path.resolve(), *path.resolve().parents))


@contextmanager
def public_folder():
    """pytest's own temporary folders are closed to other users."""
    with tempfile.TemporaryDirectory(prefix="grader-test-") as name:
        Path(name).chmod(0o755)
        yield Path(name).resolve()


def link_libraries(target):
    """Hard links share their modes with the originals, so nothing may chmod or chown them."""

    def link(source, copy):
        try:
            os.link(source, copy)
        except OSError:
            shutil.copy2(source, copy)

    source = sysconfig.get_path("purelib")
    shutil.copytree(
        source,
        target,
        copy_function=link,
        dirs_exist_ok=True,
        ignore=lambda folder, names: NOT_LINKED(folder, names) if folder == source else {"tests"},
    )


def _environment(folder, packages=None):
    pythons = [Path(sys.executable), Path("/usr/bin", PYTHON), Path("/usr/local/bin", PYTHON)]
    base = next((python for python in pythons if python.exists() and is_public(python)), pythons[0])
    subprocess.run([base, "-m", "venv", "--without-pip", folder], check=True)
    install = Install(
        folder / "bin" / "python", packages or folder / "lib" / PYTHON / "site-packages" / BUILT_IN
    )
    link_libraries(install.libraries)
    return install


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    if os.name == "nt":
        pytest.skip("these environments are laid out as on POSIX")
    folder = tmp_path_factory.mktemp("wheel")
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(command, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def installed_wheel(wheel):
    with public_folder() as folder:
        install = _environment(folder)
        options = ["--isolated", "--disable-pip-version-check", "install", "--no-index", "--no-deps"]
        subprocess.run([install.python, "-m", "pip", *options, wheel], check=True, capture_output=True)
        yield install


@pytest.fixture(scope="session")
def copied_checkout(wheel):
    """As after `pip install -e .`, with the environment inside the checkout."""
    with public_folder() as folder:
        install = _environment(folder / ".venv", folder)
        with zipfile.ZipFile(wheel) as archive:
            for entry in archive.infolist():
                entry.filename = entry.filename.removeprefix(BUILT_IN)
                archive.extract(entry, install.libraries if ".dist-info/" in entry.filename else folder)
        (install.libraries / "lesson_grader.pth").write_text(str(folder), encoding="utf-8")
        yield install
