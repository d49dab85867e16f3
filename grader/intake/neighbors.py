"""What a lone module may take from the folder around it, which may be a whole class's."""

import site
import sys
from collections.abc import Callable
from contextlib import suppress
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


class Neighbors:
    """Only modules that are imported, never data: a class's folder may hold the grade sheet."""

    def __init__(
        self, listing: Callable[[], list[Node]], wanted: Wanted, *, shared: bool | None = None
    ) -> None:
        """`shared` says whether classmates' files may lie here. By default they may, except beside `pca.py`."""
        self._listing, self._wanted, self.shared = listing, wanted, shared
        self._is_claimed: dict[str, bool] = {}

    @cached_property
    def _by_import_name(self) -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = {}
        with suppress(Refused):
            for node in self._listing():
                if node.is_folder or (names.is_code(node.name) and node.opener):
                    found.setdefault(names.stem(names.original(node.name)), []).append(node)
        return found

    def __call__(self, entry: Module) -> dict[str, Module]:
        """The modules that `entry` needs, by the paths that they must have beside it."""
        shared = not entry.is_named if self.shared is None else self.shared
        files = Files({}, self._wanted)
        waiting, tried = [entry], {self._wanted.module, names.stem(entry.name)}
        while waiting:
            importer = waiting.pop()
            tops = (importer.names_beside | (set() if shared else self._folders(importer))) - tried
            tried |= tops
            for top in sorted(tops & self._by_import_name.keys()):
                nodes = self._by_import_name[top]
                offered = self._helper(top, nodes, importer) if shared else _modules_in(nodes)
                files.entries |= offered
                waiting += [files.module(path) for path in offered]
        if not files.entries:
            return {}
        files.entries[entry.path] = Node(entry.name, entry.path)
        return files.imported_by(entry)

    def _folders(self, importer: Module) -> set[str]:
        named = importer.folders_named & self._by_import_name.keys()
        return {name for name in named if any(node.is_folder for node in self._by_import_name[name])}

    def _helper(self, name: str, nodes: list[Node], importer: Module) -> dict[str, Node]:
        """The files of `name`, if they are plainly a helper that the importer needs and no classmate's work."""
        if _is_library(name):
            return {}
        try:
            offered = _modules_in(nodes)
            if f"{name}/__init__.py" not in offered:  # A classmate's folder?
                offered = {path: file for path, file in offered.items() if "/" not in path}
            modules = list(map(Files(offered, self._wanted).module, offered))
        except Refused:
            return {}
        used = scan.words(importer.text)
        bound = {name for module in modules for name in scan.bound_names(module.text)}
        if any(module.defined or module.problem for module in modules) or bound & self._wanted.functions:
            return {}
        if not used & bound:
            return {}
        if not _serves(name, modules, importer) and self._serves_another(name, modules):
            return {}
        loose = [module for module in modules if "/" not in module.path and not module.is_notebook]
        if rival := next((one for one in loose if one.content != loose[0].content), None):
            raise Refused(
                message(
                    "Either {first} or {second} could be your helper. Hand in your files together, in a zip file.",
                    first=loose[0].path,
                    second=rival.path,
                )
            )
        return offered

    def _serves_another(self, name: str, helper: list[Module]) -> bool:
        """Whether some loose file imports this helper and finds all that it asks for, and so may own it."""
        if name not in self._is_claimed:
            nodes = (node for same in self._by_import_name.values() for node in same if not node.is_folder)
            modules = (Module.read(node.name, node, self._wanted) for node in nodes)
            self._is_claimed[name] = any(
                module.work and name in module.names_beside and _serves(name, helper, module)
                for module in modules
            )
        return self._is_claimed[name]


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
