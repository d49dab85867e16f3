import ast
import difflib
from pathlib import Path

import pytest

from grader.edits import applied, edits_of, hunks, patched
from reference import clustering

SLIPS = [
    ("axis", "return x.mean()", "return x.mean(axis=0)"),
    ("axis", "return np.sum(x, axis=1)", "return np.sum(x, axis=0)"),
    ("ddof", "return x.std()", "return x.std(ddof=1)"),
    ("keepdims", "return x / x.sum(axis=1)", "return x / x.sum(axis=1, keepdims=True)"),
    ("product", "return x.T * y", "return x.T @ y"),
    ("transpose", "return x @ y", "return x @ y.T"),
    ("copy", "z = x\nz[0] = 1", "z = x.copy()\nz[0] = 1"),
    ("comparison", "return x < y", "return x <= y"),
    ("bound", "return x[:y]", "return x[:y + 1]"),
    ("brackets", "return x / y - 1", "return x / (y - 1)"),
    ("variable", "z = x + 1\nreturn x", "z = x + 1\nreturn z"),
    ("name", "z = true\nreturn true", "z = True\nreturn True"),
    ("missing-return", "z = x + y", "z = x + y\nreturn z"),
    ("empty-case", "return x[0]", "if len(x) == 0:\n    return 0\nreturn x[0]"),
    ("unused-value", "x - y", "x = x - y"),
    ("result-of-call", "x = x.append(y)", "x.append(y)"),
    ("indentation", "for i in x:\n    y += i\n    return y", "for i in x:\n    y += i\nreturn y"),
    (
        "indentation",
        "for i in x:\n    if i:\n        return 1\n    else:\n        return 0",
        "for i in x:\n    if i:\n        return 1\nreturn 0",
    ),
]


def lines_of(body):
    return ["def f(x, y):  # stays", *(f"    {line}" for line in body.split("\n"))]


@pytest.mark.parametrize(("slip", "wrong", "right"), SLIPS)
def test_a_slip_is_mended_by_an_edit_of_its_kind(slip, wrong, right):
    lines = lines_of(wrong)
    function = ast.parse("\n".join(lines)).body[0]
    edits = [edit for edit in edits_of(function, outer=["np"]) if edit.slip == slip]
    assert lines_of(right) in [patched(lines, hunks(lines, function, applied(function, e))) for e in edits]


def test_edits_compile_leave_the_original_and_are_written_back_as_small_changes():
    lines = Path(clustering.__file__).read_text().split("\n")
    functions = {node.name: node for node in ast.parse("\n".join(lines)).body if hasattr(node, "name")}
    function = functions["farthest_point_seeds"]
    own, before = slice(function.lineno - 1, None), ast.dump(function, include_attributes=True)
    edits = edits_of(function)
    assert len(edits) > 100
    for edit in edits:
        mutant = applied(function, edit)
        compile(ast.Module([mutant], []), "mutant", "exec")
        text = patched(lines[: function.end_lineno], hunks(lines, function, mutant))[own]
        assert ast.unparse(ast.parse("\n".join(text))) == ast.unparse(mutant) != ast.unparse(function)
        assert sum(line[0] == "-" for line in difflib.ndiff(lines[own][: len(text)], text)) <= 4
        assert function.lineno < edit.line <= function.end_lineno
    assert ast.dump(function, include_attributes=True) == before
