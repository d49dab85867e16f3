"""What a lone module may take from the folder around it, which may be a whole class's."""

import re
import site
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.machinery import PathFinder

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


@dataclass
class _Helper:
    """The files that one imported name leads to. Loose ones may be copies, as `utils.py` and `utils (1).py`."""

    files: dict[str, Node]
    modules: list[Module]

    @cached_property
    def distinct(self) -> list[Module]:
        return list({module.content: module for module in self.modules}.values())

    @cached_property
    def bound(self) -> set[str]:
        return {name for module in self.distinct for name in scan.bound_names(module.text)}

    @cached_property
    def words(self) -> set[str]:
        return scan.words(" ".join([*self.files, *(module.text for module in self.distinct)]))

    def fits(self, name: str, importer: Module) -> bool:
        """Whether it may have every name that the importer takes from it."""
        return "*" in self.bound or scan.taken_from(name, importer.text) <= self.words


class Neighbors:
    """Only modules that are imported, never data: a class's folder may hold the grade sheet."""

    def __init__(
        self, listing: Callable[[], list[Node]], wanted: Wanted, *, shared: bool | None = None
    ) -> None:
        """`shared` says whether classmates' files may lie here. By default they may, except beside `pca.py`."""
        self._listing, self._wanted, self.shared = listing, wanted, shared
        self._read: dict[str, _Helper] = {}

    def needed_by(self, entry: Module) -> dict[str, Module]:
        """The modules that `entry` needs, by the paths that they must have beside it.

        Raises Refused if one of them could as well be a classmate's.
        """
        shared = not entry.is_named if self.shared is None else self.shared
        files = Files({}, self._wanted)
        for name, fits in self._reached_from(entry, shared).items():
            if not shared or self._belongs_to(entry, name, fits):
                files.entries |= self._helper(name, shared).files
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

    def _reached_from(self, entry: Module, shared: bool) -> dict[str, bool]:
        """The names of the helpers here that it imports, directly or not, and whether each fits its importer."""
        reached: dict[str, bool] = {}
        waiting, tried = [entry], {self._wanted.module, names.stem(entry.name)}
        while waiting:
            importer = waiting.pop()
            tops = (importer.names_beside | (set() if shared else self._folders(importer))) - tried
            tried |= tops
            for name in sorted(tops & self._by_import_name.keys()):
                helper = self._helper(name, shared)
                if not shared or helper.bound & scan.words(importer.text):
                    reached[name] = helper.fits(name, importer)
                    waiting += helper.distinct
        return reached

    def _folders(self, importer: Module) -> set[str]:
        named = importer.folders_named & self._by_import_name.keys()
        return {name for name in named if any(node.is_folder for node in self._by_import_name[name])}

    def _helper(self, name: str, shared: bool) -> _Helper:
        if not shared:
            return self._with_modules(_modules_in(self._by_import_name[name]))
        if name not in self._read:
            self._read[name] = self._among_classmates(name) or _Helper({}, [])
        return self._read[name]

    def _with_modules(self, files: dict[str, Node]) -> _Helper:
        return _Helper(files, list(map(Files(files, self._wanted).module, files)))

    def _among_classmates(self, name: str) -> _Helper | None:
        """None if the name is a library's or the course's own, or leads to anything that may be a student's work."""
        if _is_library(name) or not self._wanted.given.isdisjoint({f"{name}.py", f"{name}/__init__.py"}):
            return None
        try:
            files = _modules_in(self._by_import_name[name])
            if f"{name}/__init__.py" not in files:  # A classmate's folder?
                files = {path: file for path, file in files.items() if "/" not in path}
            helper = self._with_modules(files)
        except Refused:
            return None
        is_work = any(module.defined or module.problem for module in helper.modules)
        return None if is_work or helper.bound & self._wanted.functions else helper

    def _belongs_to(self, entry: Module, name: str, fits: bool) -> bool:
        """False if the helper fits a classmate's work better. Raises Refused if that cannot be told."""
        helper, own = self._helper(name, shared=True), self._author(entry.name)
        fits_others = [its for author, its in self._importers.get(name, {}).items() if author != own]
        if not fits and any(fits_others):
            return False
        copies = [module for module in helper.modules if "/" not in module.path and not module.is_notebook]
        if different := next((one for one in copies if one.content != copies[0].content), None):
            raise Refused(
                message(
                    "Either {first} or {second} could be your helper. Hand in your files together, in a zip file.",
                    first=copies[0].path,
                    second=different.path,
                )
            )
        if fits_others.count(fits) >= max(
            len(copies), 1
        ):  # With an equal copy for each of them, all have their own.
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
                imports[node.name] = self._reached_from(module, shared=True)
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
