"""Which of an attempt's modules is the one to grade."""

import posixpath
from collections.abc import Collection
from itertools import islice

from grader.intake import names
from grader.intake.assigned import choose_notebooks
from grader.intake.joining import join
from grader.intake.limits import Refused
from grader.intake.modules import Files, Module, holds_work
from grader.messages import Message, message


def choose(files: Files) -> tuple[Module, list[Message]]:
    """The module, and notes on the others that could have been meant."""
    if files.wanted.notebooks and (found := choose_notebooks(files))[0]:
        return next(iter(found[0].values())), found[1]
    modules = [files.module(path) for path in files.entries if names.is_code(path)]
    modules = [module for module in modules if not module.is_tooling]
    if all(module.problem or module.is_blank for module in modules):
        modules += _misnamed(files)
    if joined := join(files, modules):
        return joined, _left_out(modules, files.imported_by(joined).values())
    if len(modules) < 2:
        if modules:
            return modules[0], []
        raise Refused(_nothing_fits(files))
    modules.sort(key=lambda m: (not m.is_named, m.path.count("/"), m.is_notebook, len(m.name)))
    broken = [module for module in modules if module.problem]
    work = _work_by_module(files, modules)
    if not work:
        # The work may be in the file that cannot be read, so the starter beside it earns no zero.
        if broken:
            return broken[0], []
        if fitting := [m for m in modules if m.is_named] or [m for m in modules if m.defined or m.answers]:
            # Work by assignments or under misspelt names goes before an untouched starter.
            return next((m for m in (*fitting, *modules) if not m.is_blank), fitting[0]), []
        raise Refused(_nothing_fits(files))
    # A scratch file with an exercise or two is no rival to a solution.
    most = max(map(len, work.values()))
    best, *rivals = (module for module, done in work.items() if 2 * len(done) >= most)
    if broken and broken[0].is_named and not best.is_named:
        return broken[0], []
    for rival in rivals:
        is_export = rival.is_notebook != best.is_notebook and work[rival] == work[best]
        is_copy = rival.content == best.content and names.original(rival.name) == names.original(best.name)
        is_copy &= all(best.answers.get(name, parts) == parts for name, parts in rival.answers.items())
        if not (is_export or is_copy or (_outranks(best, rival) and len(work[best]) >= len(work[rival]))):
            raise Refused(
                message(
                    "Both {first} and {second} could be your solution. Hand in only one of them.",
                    first=best.path,
                    second=rival.path,
                )
            )
    others = [module for module in work if module is not best] + [m for m in broken if m.is_named]
    return best, [
        message("{file} was graded, and {other} was not.", file=best.path, other=other.path)
        for other in others[:5]
    ]


def _left_out(modules: list[Module], used: Collection[Module]) -> list[Message]:
    graded = names.listed(module.path for module in used if module.work)
    others = [module for module in modules if module.work and module not in used]
    return [
        message("{file} was graded, and {other} was not.", file=graded, other=one.path) for one in others[:5]
    ]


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
