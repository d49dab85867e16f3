"""Commands that are printed for the user to paste."""

import os
import shlex
import subprocess


def quoted(arguments: list[str]) -> str:
    """As this system's shell takes them."""
    return subprocess.list2cmdline(arguments) if os.name == "nt" else shlex.join(arguments)
