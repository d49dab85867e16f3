"""Which assignment a file or folder is for."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from grader.errors import GraderError
from grader.intake import names, tree
from grader.intake.limits import Refused
from grader.intake.modules import Files
from grader.intake.names import Wanted
from grader.intake.parcel import list_files
from grader.messages import Translator, message


def guess_assignment(path: Path, candidates: Sequence[Wanted], translate: Translator | None = None) -> Wanted:
    """Tells it by the name, or else by the exercises that the code defines. A tie is an error."""
    node = tree.from_path(path)
    try:
        fits = [wanted for wanted in candidates if names.is_named(node.name, wanted)]
        fits = fits or _by_content(node, candidates) or _by_words(node.name, candidates)
        if len(fits) == 1:
            return fits[0]
        choices = ", ".join(wanted.module for wanted in fits or candidates)
        cause = message("Say which assignment this is, with --assignment: {names}.", names=choices)
    except Refused as refusal:
        cause = refusal.cause
    raise GraderError((translate or Translator())(cause))


def _by_content(node: tree.Node, candidates: Sequence[Wanted]) -> list[Wanted]:
    with ExitStack() as stack:
        any_exercise = Wanted(
            "",
            frozenset(name for wanted in candidates for name in wanted.functions),
            variables=frozenset(name for wanted in candidates for name in wanted.variables),
        )
        files = Files(list_files([node], stack, []), any_exercise)
        modules = [files.module(path) for path in files.entries if names.is_code(path)]
    if by_name := [wanted for wanted in candidates if any(names.is_named(m.name, wanted) for m in modules)]:
        return by_name
    defined = {name for module in modules for name in module.defined}
    if not defined and (problem := next((module.problem for module in modules if module.problem), None)):
        raise Refused(problem)
    most = max((len(wanted.functions & defined) for wanted in candidates), default=0)
    fits = [wanted for wanted in candidates if most and len(wanted.functions & defined) == most]
    return _by_words(node.name, fits) or fits


def _by_words(name: str, candidates: Sequence[Wanted]) -> list[Wanted]:
    """As in `kari_pca_final.py`."""
    words = re.findall(r"[^\W_]+", name.casefold())
    return [wanted for wanted in candidates if wanted.module.casefold() in words]
