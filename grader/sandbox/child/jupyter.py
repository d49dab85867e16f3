"""What Jupyter gives a cell, without the cost of starting IPython."""

import builtins
import os
import sys
from collections.abc import Callable
from importlib import invalidate_caches
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from grader.intake import magics

Names = dict[str, Any]
PYLAB = "from pylab import *; import numpy, matplotlib, numpy as np, matplotlib.pyplot as plt"


def display(*values: object, **_: object) -> None:
    for value in values:
        print(value)


class Shell:
    """What `get_ipython()` returns. Intake, like Jupyter's export to `.py`, turns magics into calls of it."""

    def __init__(
        self, folder: str, run_file: Callable[[str, Names], None], leave_out: Callable[[str, FrameType], None]
    ) -> None:
        """`leave_out` hears of each command that is not carried out, and of the frame that gave it."""
        self._folder, self._run_file, self._leave_out = folder, run_file, leave_out

    def install(self) -> None:
        vars(builtins).update(display=display, get_ipython=lambda: self)

    def run_line_magic(self, magic: str, line: str) -> object:
        return self._line_magic(magic, line, sys._getframe(1))

    def magic(self, line: str) -> object:
        magic, _, arguments = line.lstrip("%").partition(" ")
        return self._line_magic(magic, arguments, sys._getframe(1))

    def system(self, command: str) -> list[str]:
        if not magics.is_harmless("system", command):
            self._leave_out(f"!{command}", sys._getframe(1))
        return []

    getoutput = system

    def run_cell_magic(self, magic: str, line: str, body: str) -> None:
        """Cells of ordinary code never come here: they are unwrapped, to run one statement at a time."""
        if magic in magics.FILE_CELLS:
            with Path(magics.file_of(line)).open(
                "a" if magics.appends(line) else "w", encoding="utf-8"
            ) as file:
                file.write(body)
            invalidate_caches()
        elif not magics.is_harmless(magic, body):
            self._leave_out(f"%%{magic}", sys._getframe(1))

    def _line_magic(self, magic: str, line: str, caller: FrameType) -> object:
        names = caller.f_globals
        if magic == "time":
            try:
                code = compile(line.strip(), "<timed>", "eval")
            except SyntaxError:
                code = compile(line.strip(), "<timed>", "exec")
            return eval(code, names, caller.f_locals)
        if magic in magics.RUNNING:
            self._run(line, names, shares_names=magic != "run" or "-i" in line.split())
        elif magic == "pylab":
            exec(PYLAB, names)
        elif magic == "aimport" and not line.startswith("-"):
            exec(f"import {line}" if line else "", names)
        elif magic in ("env", "set_env"):
            variable, _, value = line.replace("=", " ", 1).partition(" ")
            if value:
                os.environ[variable] = value.strip()
            return os.environ.get(variable)
        elif magic == "cd" and Path(folder := magics.file_of(line)).is_dir():
            os.chdir(folder)
        elif not magics.is_harmless(magic, line):
            self._leave_out(f"%{magic} {line}".strip(), caller)
        return None

    def _run(self, line: str, names: Names, shares_names: bool) -> None:
        """A script gets names of its own, which are copied back. A notebook shares the caller's."""
        path = magics.file_of(line)
        places = (self._folder + place for place in magics.places_of(path))
        file = next((place for place in places if Path(place).is_file()), None)
        if file is None:
            # `%%writefile pca.py` is run where it stands, so `%run pca.py` has nothing left to do.
            if vars(sys.modules.get(Path(path).stem, sys)) is names:
                return
            raise FileNotFoundError(f"{path} was not handed in")
        if shares_names or file.endswith(".ipynb"):
            self._run_file(file, names)
        else:
            own: Names = {
                "__name__": Path(file).stem if "-n" in line.split() else "__main__",
                "__file__": file,
            }
            self._run_file(file, own)
            names.update({name: value for name, value in own.items() if not name.startswith("__")})


def supply_notebook_importers(folder: str) -> None:
    """Stands in for the packages by which students import a notebook. Our own finder does their work."""
    for name in ("import_ipynb", "nbimporter", "ipynb", "ipynb.fs", "ipynb.fs.full", "ipynb.fs.defs"):
        module = sys.modules[name] = ModuleType(name)
        module.__path__ = [folder.rstrip(os.sep)]
        if "." in name:
            package, _, last = name.rpartition(".")
            setattr(sys.modules[package], last, module)
