"""What a grade depends on besides the hand-in and the suite."""

import os
import platform
import re
import sys
from collections.abc import Iterable
from contextlib import suppress

from grader import __version__
from grader.model import Model

_DISTRIBUTIONS = {"sklearn": "scikit_learn", "skimage": "scikit_image", "PIL": "pillow", "yaml": "pyyaml"}


class Conditions(Model):
    time_limit: float | None = None
    """In place of every exercise's own."""
    engine: str
    python: str
    libraries: dict[str, str]
    """The version of each library that the course promises."""


def present_conditions(libraries: Iterable[str], time_limit: float | None) -> Conditions:
    """Those of this process."""
    installed = installed_versions()
    versions = {name: installed.get(_DISTRIBUTIONS.get(name, name.lower()), "unknown") for name in libraries}
    return Conditions(
        time_limit=time_limit, engine=__version__, python=platform.python_version(), libraries=versions
    )


def installed_versions() -> dict[str, str]:
    """By distribution. Folder names say it all, and `importlib.metadata` would parse each one's README."""
    versions: dict[str, str] = {}
    for folder in reversed(sys.path):
        with suppress(OSError):
            names = (re.fullmatch(r"(.+?)-(.+)\.dist-info", name) for name in os.listdir(folder))  # noqa: PTH208
            versions.update((found[1].lower(), found[2]) for found in names if found)
    return versions
