"""Which of an attempt's modules is the one to grade."""

import posixpath
from collections.abc import Collection
from itertools import islice

from grader.intake import names
from grader.intake.assigned import choose_notebooks, module_in_place_of
from grader.intake.joining import join
from grader.intake.limits import Refused
from grader.intake.modules import Files, Module, holds_work, not_graded, rivals
from grader.messages import Message, message


def choose(files: Files) -> tuple[Module, list[Message]]:
    """The module, and notes on the others that could have been meant."""
    notebooks, notes = choose_notebooks(files) if files.wanted.notebooks else ({}, [])
    if len(notebooks) == 1 and (module := module_in_place_of(files, *notebooks.values())):
        return module, notes + not_graded(
            (one for one in notebooks.values() if not one.is_blank), module.path
        )
    if notebooks:
        return next(iter(notebooks.values())), notes
    modules = [files.module(path) for path in files.entries if names.is_code(path)]
    modules = [module for module in modules if not module.is_tooling]
    if all(module.problem or module.is_blank for module in modules):
        modules += _misnamed(files)
    if joined := join(files, modules):
        return joined, _left_out(modules, files.imported_by(joined).values())
    if len(modules) == 1:
        return modules[0], []
    modules.sort(key=lambda m: (not m.is_named, m.path.count("/"), m.is_notebook, len(m.name)))
    broken = [module for module in modules if module.problem]
    work = _work_by_module(files, modules)
    if not work:
        return _without_work(files, modules), []
    # A scratch file with an exercise or two is no rival to a solution.
    most = max(map(len, work.values()))
    best, *contenders = (module for module, done in work.items() if 2 * len(done) >= most)
    if broken and broken[0].is_named and not best.is_named:
        return broken[0], []
    for other in contenders:
        is_export = other.is_notebook != best.is_notebook and work[other] == work[best]
        gives_way = _outranks(best, other) and len(work[best]) >= len(work[other])
        if not (is_export or gives_way or _is_copy(other, best)):
            raise rivals(best, other)
    others = [module for module in work if module is not best] + [m for m in broken if m.is_named]
    return best, not_graded(others, best.path)


def _without_work(files: Files, modules: list[Module]) -> Module:
    """The one to grade where none has a written exercise. `modules` are in the order of preference."""
    # The work may be in the file that cannot be read, so the starter beside it earns no zero.
    if broken := next((module for module in modules if module.problem), None):
        return broken
    fitting = [m for m in modules if m.is_named] or [m for m in modules if m.defined or m.answers]
    if not fitting:
        raise Refused(_nothing_fits(files))
    # Work by assignments or under misspelt names goes before an untouched starter.
    # Another assignment's is refused as that, which says more than that the starter is untouched.
    others = [module for module in modules if module.is_for_another_assignment or not module.is_unrelated]
    touched = [module for module in (*fitting, *others) if not module.is_blank]
    return min(touched, key=_seems_a_starter, default=fitting[0])


def _seems_a_starter(module: Module) -> bool:
    """Whether it is the instructor's own, with no more than a name filled in or the like."""
    return bool(module.wanted.handed_out.starters and module.defined) and not module.adds_an_answer


def _is_copy(other: Module, best: Module) -> bool:
    """Whether it has the same name and code, and no written answer that differs."""
    is_same = other.content == best.content and names.original(other.name) == names.original(best.name)
    return is_same and all(best.answers.get(name, parts) == parts for name, parts in other.answers.items())


def _left_out(modules: list[Module], used: Collection[Module]) -> list[Message]:
    graded = names.listed(module.path for module in used if module.work)
    return not_graded((module for module in modules if module.work and module not in used), graded)


def _misnamed(files: Files) -> list[Module]:
    """The work in files such as `pca.txt`, `pca.json` or `pca`."""
    paths = islice(
        (path for path in files.entries if not names.is_code(path) and files.entries[path].opener), 20
    )
    return [files.module(path) for path in paths if holds_work(files.entries[path], files.wanted)]


def _work_by_module(files: Files, modules: list[Module]) -> dict[Module, dict[str, str]]:
    """The modules that hold work. A helper is no rival of its importer, but a solution is of its demo."""
    work: dict[Module, dict[str, str]] = {}
    helpers: set[Module] = set()
    for module in modules:
        is_starter = module.defined and not module.work
        if module in helpers or is_starter or not (module.work or module.is_named):
            continue
        own = [
            helper
            for helper in files.imported_by(module).values()
            if not helper.is_named and (module.is_named or len(helper.work) < len(module.work))
        ]
        helpers.update(own)
        work[module] = {name: code for part in (*own, module) for name, code in part.work.items()}
    return {module: done for module, done in work.items() if done and module not in helpers}


def _outranks(best: Module, rival: Module) -> bool:
    """`pca.py` goes before `draft.py` and `old/pca.py`, but not before `pca (1).py` or another archive's."""
    home = posixpath.dirname(best.path)
    below = rival.path.removeprefix(f"{home}/") if home else rival.path
    nested = (not home or below != rival.path) and "/" in below and ".zip/" not in below.lower()
    return best.is_named and (nested or not rival.is_named)


def _nothing_fits(files: Files) -> Message:
    module = f"{files.wanted.module}.py"
    if fault := next((entry.fault for entry in files.entries.values() if entry.fault), None):
        return fault
    if not files.entries:
        return message("The hand-in is empty. Hand in {module} or a notebook.", module=module)
    return message(
        "No solution was found in {files}. Hand in {module} or a notebook, alone or in a zip file.",
        files=names.listed(files.entries),
        module=module,
    )
