"""Pays once, in the warm parent, for what every child would otherwise set up for itself."""

import ast
import contextlib
import importlib.util
import shutil
from functools import cache
from types import SimpleNamespace

import numpy as np

from grader.intake.scan import CELL_MARKER, is_stub
from grader.sandbox import libraries
from grader.sandbox.child import home_paths
from grader.sandbox.child.script import FLAGS
from grader.sandbox.child.statements import Unparsed, cells, steps
from grader.sandbox.kernel import seccomp
from grader.values import Probe, decode_shared, encode, encode_shared, to_plain

REHEARSALS = 12
"""Python specializes a function's code once it has run a few times, and a child would copy the page to do it."""
NOTEBOOK = f"""{CELL_MARKER}1
import math
def same(*values):
    'A docstring.'
    return values
def unwritten():
    raise NotImplementedError
"""


def warm_up() -> None:
    """Nothing here may use OpenMP, which does not survive a fork."""
    libraries.preload(libraries.ALWAYS)
    # A child may change no modes or dates, and `shutil.copy` should not fail on that.
    vars(shutil).update(dict.fromkeys(("copymode", "copystat"), lambda *_, **__: None))
    table = np.arange(12.0).reshape(4, 3) ** 2
    np.linalg.eigh(np.cov(table.T))
    np.linalg.svd(table)
    np.median(np.unique(table))
    np.random.seed(0)
    with contextlib.suppress(ImportError, RuntimeError):  # Confining reports it.
        seccomp.build_filter()
    for _ in range(REHEARSALS):
        _rehearse([table, [1, 2], (0.5, "text"), {"key": None}])


@cache
def warm_up_library(name: str) -> None:
    """Once it is loaded. scikit-learn looks through all installed packages at its first check of an input."""
    table = np.arange(12.0).reshape(4, 3)
    # A later version may have moved something, which must cost only the head start.
    with contextlib.suppress(Exception):
        for _ in range(REHEARSALS):
            if name == "sklearn":
                importlib.import_module("sklearn.utils").check_array(table)
            elif name == "pandas":
                frame = importlib.import_module("pandas").DataFrame(table)
                to_plain(
                    [(frame - frame.mean()) / frame.std(), frame.sum(axis=1).sort_values(), frame[0] > 1]
                )


def _rehearse(arguments: list[object]) -> None:
    """The parts of a child's work that leave nothing behind but compiled patterns and filled caches."""
    source, names = importlib.util.decode_source(NOTEBOOK.encode()), dict[str, object]()
    home_paths.may_have_any(source, "")
    for statement in steps(cells(source, "")[0].statements, "", "", is_main=True):
        assert not isinstance(statement, Unparsed)
        is_stub(ast.unparse(statement))
        exec(compile(ast.Module([statement], []), "", "exec", FLAGS), names)
    probe, arguments = decode_shared(encode_shared([Probe(call="same"), arguments]))
    encode(to_plain(probe.run(SimpleNamespace(**names), arguments, {})))
