"""A solution that is spread over several modules or a package, and the one module that brings it together."""

import keyword
import posixpath
from collections import Counter
from collections.abc import Collection
from pathlib import PurePosixPath

from grader.intake import names, scan
from grader.intake.modules import Files, Module

# No student can import a module of this name, so none of theirs has it.
JOINED_NAME = "all-modules.py"
_START = """\
# Written by the grader, to bring the hand-in's modules together.
import sys

sys.modules.pop({assignment!r}, None)  # That name is for the hand-in's own module or package.
"""


def join(files: Files, modules: list[Module]) -> Module | None:
    """A module that imports each exercise from the one that defines it. None if one module is the solution."""
    home, parts = _declared(files, modules) or ("", {})
    done = {name for part in parts.values() for name in part.work}
    if not parts or any(module.work.keys() - done for module in modules):
        # A module was renamed, or taken out of its package.
        home, parts = _found(files, modules) or (home, parts)
    words = {word for dotted in parts for word in dotted.split(".")}
    if not parts or not all(word.isidentifier() and not keyword.iskeyword(word) for word in words):
        return None
    wanted = files.wanted
    owners = {name: dotted for dotted, part in parts.items() for name in part.defined}
    owners |= {name: dotted for dotted, part in parts.items() for name in part.work}
    for dotted, exercises in wanted.modules:
        owners |= {name: dotted for name in exercises if dotted in parts and name in parts[dotted].work}
    lines = [f"from {dotted} import *\n" for dotted in parts]
    lines += [f"from {dotted} import {name}\n" for name, dotted in sorted(owners.items())]
    text = _START.format(assignment=wanted.module) + "".join(lines)
    joined = Module(posixpath.join(home, JOINED_NAME), wanted, text.encode(), text, is_joined=True)
    # An import may lead to another file of the same name, or to none.
    return joined if {*parts.values()} <= {*files.imported_by(joined).values()} else None


def are_parts(modules: Collection[Module]) -> bool:
    """Whether these share out the exercises among them, where drafts or classmates would repeat some."""
    counts = Counter(name for module in modules for name in module.defined)
    return len(modules) > 1 and set(counts.values()) == {1}


def _declared(files: Files, modules: list[Module]) -> tuple[str, dict[str, Module]] | None:
    """The folder that holds the assignment's own modules, and those by their import names."""
    homes: dict[str, dict[str, Module]] = {}
    for dotted, _ in files.wanted.modules:
        for module in modules:
            folder, name = posixpath.split(module.path)
            place = f"/{posixpath.join(folder, names.original(name))}"
            for ending in (f"/{dotted.replace('.', '/')}{file}" for file in (".py", "/__init__.py")):
                if place.endswith(ending):
                    parts = homes.setdefault(place.removesuffix(ending).lstrip("/"), {})
                    if parts.setdefault(dotted, module) is not module:
                        return None  # Two copies, of which either could be meant.

    def work_in(home: str) -> set[str]:
        return {name for part in homes[home].values() for name in part.work}

    # Deeper folders hold older versions, but one beside it, or with more work, could as well be meant.
    ranked = sorted(homes, key=lambda home: (not work_in(home), len(home)))
    if not ranked:
        return None
    home, done = ranked[0], work_in(ranked[0])
    for other in filter(work_in, ranked[1:]):
        if not PurePosixPath(other).is_relative_to(home) or len(work_in(other)) > len(done):
            return None
    if any(len(module.work) > len(done) for module in modules):
        return None  # The work was done elsewhere, as in the starter notebook.
    return home, homes[home]


def _found(files: Files, modules: list[Module]) -> tuple[str, dict[str, Module]] | None:
    """As `_declared`, by which modules define the exercises."""
    parts = [module for module in modules if module.defined]
    if any(module.is_named for module in modules) or not parts or any(part.is_notebook for part in parts):
        return None
    in_package = any(_is_in_package(part) for part in parts)
    if not are_parts(parts) and not (in_package and len(parts) == 1):
        return None
    everything = {name for part in parts for name in part.defined}
    binds = (scan.bound_names(part.text) for part in parts)
    if not in_package and any("*" in bound or bound >= everything for bound in binds):
        return None
    home = posixpath.commonpath([posixpath.dirname(part.path) for part in parts])
    if in_package:
        if not home and not any("/" in part.path for part in parts):
            return None
        if posixpath.basename(home).isidentifier():
            home = posixpath.dirname(home)
        while posixpath.basename(home).isidentifier() and f"{home}/__init__.py" in files.entries:
            home = posixpath.dirname(home)
    return home, {_import_name(part, home): part for part in parts}


def _is_in_package(module: Module) -> bool:
    folder = posixpath.basename(posixpath.dirname(module.path))
    is_own = any(name.startswith((".", f"{folder}.")) for name in module.imports)
    return bool(folder) and (is_own or module.name == "__init__.py")


def _import_name(module: Module, home: str) -> str:
    folders = PurePosixPath(module.path).relative_to(home).parts[:-1]
    return ".".join([*folders, names.stem(names.original(module.name))]).removesuffix(".__init__")
