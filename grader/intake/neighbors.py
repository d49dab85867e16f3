"""What a lone module may take from the folder around it, which may be a whole class's."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from grader.intake import limits, names
from grader.intake.limits import Refused
from grader.intake.modules import Files, Module
from grader.intake.names import Wanted
from grader.intake.tree import Node


class Neighbors:
    """Only modules that are imported, never data: a class's folder may hold the grade sheet."""

    def __init__(self, listing: Callable[[], list[Node]], wanted: Wanted) -> None:
        self._listing, self._wanted = listing, wanted

    @cached_property
    def _by_import_name(self) -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = {}
        with suppress(Refused):
            for entry in self._listing():
                if entry.is_folder or (names.is_code(entry.name) and entry.opener):
                    found.setdefault(names.stem(names.original(entry.name)), []).append(entry)
        return found

    def __call__(self, entry: Module) -> dict[str, Module]:
        files = Files({}, self._wanted)
        waiting, tried = [entry], {self._wanted.module, names.stem(entry.name)}
        while waiting:
            tops = {name.lstrip(".").partition(".")[0] for name in waiting.pop().imports} - tried
            tried |= tops
            for top in sorted(tops & self._by_import_name.keys()):
                offered = _modules_in(self._by_import_name[top])
                if not entry.is_named and f"{top}/__init__.py" not in offered:  # A classmate's folder?
                    offered = {path: file for path, file in offered.items() if "/" not in path}
                files.entries |= offered
                modules = [files.module(path) for path in offered]
                # Beside `ada.py`, whatever defines an exercise or may do so is taken for a classmate's.
                if not entry.is_named and any(module.defined or module.problem for module in modules):
                    for path in offered:
                        del files.entries[path]
                else:
                    waiting += modules
        if not files.entries:
            return {}
        files.entries[entry.path] = Node(entry.name, entry.path)
        return files.imported_by(entry)


def _modules_in(entries: list[Node]) -> dict[str, Node]:
    found = {}
    waiting = [(entry.name, entry) for entry in entries]
    for path, entry in waiting:
        if entry.is_folder and len(waiting) < limits.FILES and path.count("/") < limits.FOLDER_DEPTH:
            waiting += [
                (f"{path}/{child.name}", child) for child in entry.children() if not names.is_junk(child)
            ]
        elif entry.opener and names.is_code(path) and not names.is_notebook(path):
            found[path] = entry
    return found
