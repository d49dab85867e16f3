"""Points paths that were written for the student's own machine at the same files here."""

# ruff: noqa: PTH110, PTH112, PTH113
# Any string may come here, and pathlib raises where a name is too long or may not be looked at.

import ast
import os
import re
from collections.abc import Iterable

_HOME = r"[A-Za-z]:[\\/]|~/|/(?:Users|home|content|kaggle)/"
_WINDOWS_FOLDER = r"(?:\.\\++)?([\w-][\w. -]{0,100}+)\\|\.\\"


def may_have_any(source: str, folder: str) -> bool:
    """A quick look, which spares most hand-ins the walk through their code."""
    starts = re.finditer(rf"""["'](?:{_HOME}|{_WINDOWS_FOLDER})""", source)
    return any(not start[1] or os.path.isdir(folder + start[1]) for start in starts)


def redirect(statements: Iterable[ast.stmt], folder: str) -> None:
    """Changes such strings in place. `folder` is the working folder, with its last separator."""
    for statement in statements:
        for node in ast.walk(statement):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) < 500:
                node.value = _path_here(node.value, folder)


def _path_here(text: str, folder: str) -> str:
    """A string that names no file or folder of the hand-in or the course stays as it is."""
    parts = re.split(r"[\\/]++", text)
    if re.match(_HOME, text):
        # The longest ending goes first, so that `data/x.csv` is not taken for `x.csv`.
        for start in range(1, len(parts)):
            if _is_inside(parts[start:], folder):
                return folder + "/".join(parts[start:])
        # Grading will not see a file elsewhere on the student's disk, so practice must not either.
        return folder + parts[-1] if os.path.isfile(text) else text
    if re.match(_WINDOWS_FOLDER, text) and _is_inside(parts[1:] if parts[0] == "." else parts, folder):
        return "/".join(parts)
    return text


def _is_inside(parts: list[str], folder: str) -> bool:
    is_plain = bool(parts[0]) and {".", ".."}.isdisjoint(parts)
    return is_plain and os.path.exists(folder + "/".join(parts))
