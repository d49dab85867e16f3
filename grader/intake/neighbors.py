"""What a lone module may take from the folder around it, which may be a whole class's."""

import re
import site
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from importlib.machinery import PathFinder
from typing import NamedTuple

from grader.intake import limits, names, scan
from grader.intake.limits import Refused
from grader.intake.modules import Files, Module
from grader.intake.names import Wanted
from grader.intake.tree import Node
from grader.messages import message

# Students import these whether or not they are installed here.
_WELL_KNOWN = frozenset({
    "IPython", "PIL", "altair", "bokeh", "cv2", "google", "grader", "ipywidgets", "jax", "joblib", "keras",
    "matplotlib", "mpl_toolkits", "networkx", "nose", "numba", "numpy", "otter", "pandas", "plotly", "polars",
    "pylab", "pytest", "requests", "rich", "scipy", "seaborn", "skimage", "sklearn", "statsmodels", "sympy",
    "tabulate", "tensorflow", "torch", "torchvision", "tqdm", "umap", "xgboost", "yaml",
})  # fmt: skip


class _Import(NamedTuple):
    """What one imported name leads to."""

    files: dict[str, Node]
    modules: list[Module]
    fits: bool
    """It may have every name that the importer takes from it."""


class Neighbors:
    """Only modules that are imported, never data: a class's folder may hold the grade sheet."""

    def __init__(
        self, listing: Callable[[], list[Node]], wanted: Wanted, *, shared: bool | None = None
    ) -> None:
        """`shared` says whether classmates' files may lie here. By default they may, except beside `pca.py`."""
        self._listing, self._wanted, self.shared = listing, wanted, shared

    def needed_by(self, entry: Module) -> dict[str, Module]:
        """The modules that `entry` needs, by the paths that they must have beside it.

        Raises Refused if one of them could as well be a classmate's.
        """
        shared = not entry.is_named if self.shared is None else self.shared
        files = Files({}, self._wanted)
        for name, found in self._reached_from(entry, shared).items():
            if not shared or self._belongs_to(entry, name, found):
                files.entries |= found.files
        if not files.entries:
            return {}
        files.entries[entry.path] = Node(entry.name, entry.path)
        return files.imported_by(entry)

    @cached_property
    def _by_import_name(self) -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = {}
        with suppress(Refused):
            for node in self._listing():
                if node.is_folder or (names.is_code(node.name) and node.opener):
                    found.setdefault(names.stem(names.original(node.name)), []).append(node)
        return found

    def _reached_from(self, entry: Module, shared: bool) -> dict[str, _Import]:
        """By name, the files and folders here that it imports, directly or not. If `shared`, only helpers."""
        reached: dict[str, _Import] = {}
        waiting, tried = [entry], {self._wanted.module, names.stem(entry.name)}
        read = Files({}, self._wanted)
        while waiting:
            importer = waiting.pop()
            tops = (importer.names_beside | (set() if shared else self._folders(importer))) - tried
            tried |= tops
            for name in sorted(tops & self._by_import_name.keys()):
                offered = self._helper(name, importer) if shared else _modules_in(self._by_import_name[name])
                read.entries |= offered
                if modules := list(map(read.module, offered)):
                    reached[name] = _Import(
                        offered, modules, fits=not shared or _serves(name, modules, importer)
                    )
                    waiting += modules
        return reached

    def _folders(self, importer: Module) -> set[str]:
        named = importer.folders_named & self._by_import_name.keys()
        return {name for name in named if any(node.is_folder for node in self._by_import_name[name])}

    def _helper(self, name: str, importer: Module) -> dict[str, Node]:
        """The files of `name`, if they are plainly a helper that the importer needs, and hold no exercise."""
        if _is_library(name) or not self._wanted.given.isdisjoint({f"{name}.py", f"{name}/__init__.py"}):
            return {}
        try:
            offered = _modules_in(self._by_import_name[name])
            if f"{name}/__init__.py" not in offered:  # A classmate's folder?
                offered = {path: file for path, file in offered.items() if "/" not in path}
            modules = list(map(Files(offered, self._wanted).module, offered))
        except Refused:
            return {}
        bound = {name for module in modules for name in scan.bound_names(module.text)}
        if any(module.defined or module.problem for module in modules) or bound & self._wanted.functions:
            return {}
        return offered if bound & scan.words(importer.text) else {}

    def _belongs_to(self, entry: Module, name: str, helper: _Import) -> bool:
        """False if the helper fits a classmate's work better. Raises Refused if that cannot be told."""
        own = self._author(entry.name)
        others = {author: fits for author, fits in self._importers.get(name, {}).items() if author != own}
        if not helper.fits and any(others.values()):
            return False
        rivals = [author for author, fits in others.items() if fits == helper.fits]
        copies = [module for module in helper.modules if "/" not in module.path and not module.is_notebook]
        if different := next((one for one in copies if one.content != copies[0].content), None):
            raise Refused(
                message(
                    "Either {first} or {second} could be your helper. Hand in your files together, in a zip file.",
                    first=copies[0].path,
                    second=different.path,
                )
            )
        if len(rivals) >= max(len(copies), 1):  # With an equal copy for each of them, all have their own.
            raise Refused(
                message(
                    "Several hand-ins import {file}, and nothing says whose it is. "
                    "Hand in your files together, in a zip file.",
                    file=helper.modules[0].path,
                )
            )
        return True

    @cached_property
    def _importers(self) -> dict[str, dict[str, bool]]:
        """By a helper's name: the authors of the loose files that need it, and whether it fits their work."""
        imports: dict[str, dict[str, bool]] = {}
        for node in (node for same in self._by_import_name.values() for node in same if not node.is_folder):
            module = Module.read(node.name, node, self._wanted)
            if module.work or (self._wanted.has_unnamed_work and not module.is_tooling):
                with suppress(Refused):
                    reached = self._reached_from(module, shared=True)
                    imports[node.name] = {name: helper.fits for name, helper in reached.items()}
        helpers = {name for needed in imports.values() for name in needed}
        found: dict[str, dict[str, bool]] = {}
        for file, needed in imports.items():
            if names.stem(names.original(file)) not in helpers:
                for name, fits in needed.items():
                    authors, author = found.setdefault(name, {}), self._author(file)
                    authors[author] = fits or authors.get(author, False)
        return found

    def _author(self, file: str) -> str:
        """In a class, each name is a student. Elsewhere `ada.py` and `ada_old (2).py` are one person's drafts."""
        if self.shared:
            return names.stem(file)
        words = re.findall(r"[^\W\d_]+|\d{4,}", names.stem(file).lower())
        return " ".join(word for word in words if not names.is_generic(word, self._wanted))


def _serves(name: str, helper: list[Module], importer: Module) -> bool:
    """Whether the helper may have every name that the importer takes from it."""
    if any("*" in scan.bound_names(module.text) for module in helper):
        return True
    present = {word for module in helper for word in scan.words(f"{module.path} {module.text}")}
    return scan.taken_from(name, importer.text) <= present


def _is_library(name: str) -> bool:
    if name in sys.stdlib_module_names or name in _WELL_KNOWN:
        return True
    return PathFinder.find_spec(name, [*site.getsitepackages(), site.getusersitepackages()]) is not None


def _modules_in(nodes: list[Node]) -> dict[str, Node]:
    found = {}
    waiting = [(node.name, node) for node in nodes]
    for path, node in waiting:
        if node.is_folder and len(waiting) < limits.FILES and path.count("/") < limits.FOLDER_DEPTH:
            waiting += [
                (f"{path}/{child.name}", child) for child in node.children() if not names.is_junk(child)
            ]
        elif node.opener and names.is_code(path):
            found[path] = node
    return found
