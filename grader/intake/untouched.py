"""Whether a starter is surely without work, however it was run, saved or exported since it was handed out.

Anything doubtful is graded. `marking/baseline.py` then tells by the results whether it does more than the starter.
"""

import hashlib
import keyword
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from grader.intake import scan
from grader.model import Model
from grader.written import cell_key

STUB = re.compile(r"^[ \t]*+(?:raise NotImplementedError|\.\.\.$)|= ?\.\.\.$", re.MULTILINE)
"""A place for an answer, as otter and nbgrader leave it."""
# Each tool has its own stubs, and adds its own lines to check and export the notebook.
_NO_WORK = re.compile(
    r"\s*+(?:|pass|raise NotImplementedError\b.*+|(?:[^=]++= *+|return )?\.\.\.)"
    r"|import (?:otter|sys)|from selfcheck import grader|sys\.path\.append\(.*-kit.\)"
    r"|grader *+= *+otter\.Notebook\(.*+|grader\.(?:check|check_all|export|to_pdf)\(.*+"
    r"|get_ipython\(\)\.system\(.unzip .*+"
)
_FIRST_WORD = re.compile(r"(?:^|[;:])[ \t]*+(?:del |for )?(\w++)", re.MULTILINE)


class StarterCell(NamedTuple):
    """A cell's code, or a whole module's."""

    handed_out: str
    solved: str


class HandedOut(Model):
    """What tells an assignment's untouched notebooks and modules from work."""

    starters: tuple[tuple[str, ...], ...] = ()
    """The `statement_keys` of each notebook and module, as students get it."""
    texts: tuple[str, ...] = ()
    """The `cell_key` of each text cell."""
    asked: tuple[str, ...] = ()
    """The names that answers set or change, and the modules that they or the tests import."""
    student_files: tuple[str, ...] = ()
    """What students write beside the notebook."""

    def has_code(self, text: str) -> bool:
        """Whether this module, or this notebook's code, has just the statements of one of the starters."""
        return any(
            all(ours == theirs for ours, theirs in zip_longest(keys, map(_key, _all_statements(text))))
            for keys in self.starters
        )

    def has_text(self, source: str) -> bool:
        """Whether this text cell is empty, or was handed out."""
        return not source.strip() or cell_key(source) in self.texts

    def is_answered_in(self, text: str, exercises: Collection[str]) -> bool:
        """Whether a statement that no starter has sets an exercise or an `asked` name, as `import *` may.

        This is a guess. It only serves to choose among a hand-in's files.
        """
        given, asked = {key for keys in self.starters for key in keys}, {"*", *self.asked, *exercises}
        return any(_key(one) not in given and _names_set_by(one) & asked for one in _all_statements(text))


def keys_of(cells: Iterable[StarterCell]) -> tuple[str, ...]:
    """The `statement_keys` of these cells as they are handed out."""
    return tuple(key for cell in cells for key in statement_keys(cell.handed_out))


def names_asked(cells: Iterable[StarterCell]) -> set[str]:
    """What is set by the statements in which these cells differ from their solutions."""
    differing = (
        statement
        for cell in cells
        for statement in set(_statements(cell.handed_out)) ^ set(_statements(cell.solved))
    )
    return {name for statement in differing for name in _names_set_by(statement)}


def _names_set_by(statement: str) -> set[str]:
    """What it defines, imports, assigns to, or may change in place."""
    code = scan.bare(statement)
    if code.startswith(("import ", "from ")):
        found = scan.words(code) | scan.bound_names(code)
    elif code.startswith(("def ", "class ", "async def ")):
        found = {_beginning(code).split()[-1]}
    else:
        found = {*_FIRST_WORD.findall(code), *scan.bound_names(code)}
    return {name for name in found if not keyword.iskeyword(name)}


def statement_keys(text: str) -> tuple[str, ...]:
    """One for each top-level statement, but for comments and stubs."""
    return tuple(map(_key, _all_statements(text)))


def _all_statements(text: str) -> Iterator[str]:
    """Cell by cell, so that most hand-ins are not read past their first answer."""
    for cell in re.split(rf"(?m)^(?={scan.CELL_MARKER})", text):
        yield from _statements(cell)


def _statements(code: str) -> list[str]:
    """Without comments and stubs. A function that has nothing else is left out whole."""
    lines = (line.rstrip() for line in scan.without_comments(code).splitlines())
    kept = "\n".join(line for line in lines if not _NO_WORK.fullmatch(line))
    return [one for one in re.split(r"\n(?=[^\s)\]}])", kept) if one and not _is_stub(one)]


def _is_stub(statement: str) -> bool:
    return (
        statement.startswith("def ") and statement.endswith((":", '"""', "'''")) and scan.is_stub(statement)
    )


def _key(statement: str) -> str:
    return hashlib.sha256(statement.encode(errors="replace")).hexdigest()[:12]


def _beginning(statement: str) -> str:
    return re.split(r"[=(:\n]", statement[:100], maxsplit=1)[0].strip()
