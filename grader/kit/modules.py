"""The starters of an assignment that has several modules, or a package."""

import ast
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import PurePosixPath

from grader.kit.parts import Files


def split_starter(starter: str, modules: Mapping[str, Sequence[str]]) -> Files:
    """Each module gets its own exercises' stubs, and all else that the one-module starter holds."""
    lines, statements = starter.splitlines(keepends=True), ast.parse(starter).body
    # Comments and blank lines go with the statement below them.
    ends = [0, *(statement.end_lineno or 0 for statement in statements)]
    pieces = ["".join(lines[start:end]) for start, end in pairwise(ends)]
    packages = {folder for dotted in modules for folder in _path(dotted).parents[:-1]}
    files: Files = {f"{package}/__init__.py": b"" for package in sorted(packages)}
    for dotted in modules:
        elsewhere = {name for other, names in modules.items() if other != dotted for name in names}
        kept = (piece for piece, one in zip(pieces, statements, strict=True) if _name(one) not in elsewhere)
        path = _path(dotted)
        files[f"{path}/__init__.py" if path in packages else f"{path}.py"] = "".join(kept).encode()
    return files


def _path(dotted: str) -> PurePosixPath:
    return PurePosixPath(*dotted.split("."))


def _name(statement: ast.stmt) -> str | None:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Assign(targets=[ast.Name(id=name)]):
            return name
    return None
