"""Which of an attempt's notebooks are the ones that a notebook course handed out."""

import posixpath
import re

from grader.intake import names, scan
from grader.intake.limits import Refused
from grader.intake.modules import Files, Module, not_graded, rivals
from grader.intake.untouched import STUB
from grader.messages import Message, message

_MOST_MODULES = 20


def choose_notebooks(files: Files) -> tuple[dict[str, Module], list[Message]]:
    """The student's copy of each, by the name that it was handed out under, and notes on other copies."""
    wanted = dict(files.wanted.notebooks)
    notebooks = [files.module(path) for path in files.entries if names.is_notebook(path)]
    chosen, notes = {}, []
    for name, labels in wanted.items():
        copies = [one for one in notebooks if names.is_copy_of(one.name, name)]
        renamed = [one for one in notebooks if not any(names.is_copy_of(one.name, other) for other in wanted)]
        if len(wanted) > 1 or len(renamed) + len(copies) > 1:
            renamed = [one for one in renamed if _is_most_like(one, name, wanted) and (labels or not copies)]
        if candidates := copies + renamed:
            best, *others = _ranked(candidates, name)
            if not copies and _is_foreign(best, labels):
                raise Refused(
                    message("This is a notebook for another assignment. Hand in {files}.", files=name)
                )
            chosen[name] = best
            notes += not_graded(others, best.path)
    return chosen, notes


def modules_with(files: Files, notebook: Module) -> dict[str, Module]:
    """The modules in its folder, by file name. A test may import one that the notebook itself does not."""
    home = posixpath.dirname(notebook.path)
    paths = [path for path in files.entries if path.endswith(".py") and posixpath.dirname(path) == home]
    modules = map(files.module, paths[:_MOST_MODULES])
    return {one.name: one for one in modules if not (one is notebook or one.problem or one.is_tooling)}


def module_in_place_of(files: Files, notebook: Module) -> Module | None:
    """The module that has the answers, where the notebook beside it has none and does not use it."""
    if notebook.problem or notebook.adds_an_answer or len(files.wanted.notebooks) > 1:
        return None
    used = {
        *files.wanted.handed_out.student_files,
        *(one.name for one in files.imported_by(notebook).values()),
    }
    modules = (one for name, one in modules_with(files, notebook).items() if name not in used)
    answering = [one for one in modules if one.names_answered and not one.is_blank]
    return max(answering, key=lambda one: len(one.names_answered), default=None)


def _labels_in(notebook: Module) -> set[str]:
    marked = re.findall(rf"(?m)^{scan.LABEL_MARKER}(.+)", notebook.text)
    return {*marked, *re.findall(r"""grader\.check\(["'](.{1,200}?)["']""", notebook.text)}


def _is_foreign(notebook: Module, labels: tuple[str, ...]) -> bool:
    """Whether it has labelled cells or checks, and next to none of them are this assignment's."""
    found = _labels_in(notebook)
    return (
        len(found) > 1 and bool(labels) and 4 * len(found.intersection(labels)) < min(len(found), len(labels))
    )


def _is_most_like(notebook: Module, name: str, wanted: dict[str, tuple[str, ...]]) -> bool:
    """By its name as part of the file's, or by the labels of its cells and checks."""
    if names.stem(name).casefold() in notebook.name.casefold():
        return True
    found = _labels_in(notebook)
    shared = {other: len(found.intersection(labels)) for other, labels in wanted.items()}
    return shared[name] > max((count for other, count in shared.items() if other != name), default=0)


def _ranked(candidates: list[Module], name: str) -> list[Module]:
    """The one with the fewest questions left open, and then the one with the very name, nearest the top."""

    def rank(one: Module) -> tuple[bool, bool, int, bool, bool, int]:
        left_open = len(STUB.findall(one.text))
        return (
            bool(one.problem),
            not one.adds_an_answer,
            left_open,
            one.is_blank,
            one.name != name,
            one.path.count("/"),
        )

    best, *others = sorted(candidates, key=rank)
    if damaged := next((one for one in others if one.problem and one.name == name), None):
        return [damaged]  # The work may be in it, so the starter beside it earns no zero.
    if rival := next((one for one in others if rank(one) == rank(best) and one.text != best.text), None):
        raise rivals(best, rival)
    return [best, *others]
