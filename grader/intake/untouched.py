"""Whether a starter is still without work, however it was run, saved or exported since it was handed out.

Work is a statement that the starter lacks, or has in another place. The given code is the exception: it may be from
before the instructor edited it, or have the student's name filled in. A changed statement there, or one more
import, assignment or definition, is work only if it sets a name that an answer sets.
"""

import hashlib
import keyword
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple, Self

from grader.intake import scan
from grader.model import Model

STUB = re.compile(r"^[ \t]*+(?:raise NotImplementedError|\.\.\.$)|= ?\.\.\.$", re.MULTILINE)
"""A place for an answer, as otter and nbgrader leave it."""
# Each tool has its own stubs, and adds its own lines to check and export the notebook.
_NO_WORK = re.compile(
    r"\s*+(?:|pass|raise NotImplementedError\b.*+|(?:[^=]++= *+|return )?\.\.\.)"
    r"|import (?:otter|sys)|from selfcheck import grader|sys\.path\.append\(.*-kit.\)"
    r"|grader *+= *+otter\.Notebook\(.*+|grader\.(?:check|check_all|export|to_pdf)\(.*+"
    r"|get_ipython\(\)\.system\(.unzip .*+"
)
_ASSIGNS_TEXT = re.compile(r"\w++ *+= *+")
"""Matches code without its strings."""
_FIRST_WORD = re.compile(r"(?:^|[;:])[ \t]*+(?:del |for )?(\w++)", re.MULTILINE)


class StarterCell(NamedTuple):
    """A cell's code, or a whole module's."""

    handed_out: str
    solved: str


class _Statement(NamedTuple):
    key: str
    code: str


class Starter(Model):
    """One notebook or module, as students get it."""

    keys: tuple[str, ...]
    """Its `statement_keys`."""
    given: dict[str, str] = {}  # noqa: RUF012
    """By key: how each statement begins that is no answer and sets no answer's name, as `NAME` or `def load`."""
    outside_answers: tuple[str, ...] = ()
    """The keys of the statements in cells that ask for nothing."""
    stubs: int = 0
    """How many places it has for answers."""

    @classmethod
    def of(cls, cells: Iterable[StarterCell], asked: Collection[str]) -> Self:
        keys, given, outside_answers, stubs = list[str](), list[str](), list[str](), 0
        is_above_questions = True
        for shown, solved in cells:
            own = _statements(shown)
            keys += map(_key, own)
            blanks = _stub_lines(shown)
            is_above_questions &= shown == solved
            if is_above_questions or (shown == solved and not blanks):
                given += own + blanks  # Up there, `NAME = ...` is no question.
                outside_answers += map(_key, own + blanks)
            elif blanks:  # A question with no stub asks for a change to any of its lines.
                solved_statements = _statements(solved)
                given += [statement for statement in own if statement in solved_statements]
                stubs += len(blanks)
        return cls(
            keys=tuple(keys),
            given={_key(one): _beginning(one) for one in given if not _sets_any(one, asked)},
            outside_answers=tuple(outside_answers),
            stubs=stubs,
        )

    @classmethod
    def open_ended(cls, cells: Iterable[StarterCell], asked: Collection[str]) -> Self:
        """One in which any code may be there to be changed. Only texts, such as `NAME = ""`, are given."""
        code = "\n".join(cell.handed_out for cell in cells)
        texts = (one for one in _statements(code) if _ASSIGNS_TEXT.fullmatch(scan.bare(one)))
        given = {_key(one): _beginning(one) for one in texts if not _sets_any(one, asked)}
        return cls(keys=statement_keys(code), given=given)

    def covers(self, text: str, cells: list[list[_Statement]]) -> bool:
        """Whether this text has no work in it. `cells` has its statements, and no new one sets an answer's name."""
        present = {one.key for cell in cells for one in cell}
        missing = {beginning: key for key, beginning in self.given.items() if key not in present}
        has_all_stubs = sum(_key(line) not in self.given for line in _stub_lines(text)) >= self.stubs
        unseen, rest = Counter(self.keys), iter(self.keys)
        for cell in cells:
            originals = [key if key in self.keys else missing.get(_beginning(code)) for key, code in cell]
            is_given_cell = has_all_stubs and scan.is_cells(text) and self._asks_nothing(originals)
            for (key, code), original in zip(cell, originals, strict=True):
                if key in self.given:  # It may have moved, but one more copy of it is the student's.
                    unseen[key] -= 1
                    if unseen[key] < 0:
                        return False
                    continue
                is_edited = original in self.given and (has_all_stubs or original in self.outside_answers)
                # Other statements, such as one that draws a plot, may be an answer wherever they are.
                was_removed = is_given_cell and (code.startswith("import ") or scan.bound_names(code))
                if key not in self.keys and (is_edited or was_removed):
                    continue
                if key not in rest:  # Each `in` goes on from the last match, so the order must agree too.
                    return False
        return True

    def _asks_nothing(self, keys: list[str | None]) -> bool:
        """Of a cell that has these of the starter's statements. One that has none is the student's own."""
        return any(keys) and all(key in self.outside_answers for key in keys if key)


class HandedOut(Model):
    """What tells an assignment's untouched notebooks and modules from work."""

    starters: tuple[Starter, ...] = ()
    asked: tuple[str, ...] = ()
    """The names that answers set or change, and the modules that they or the tests import."""
    locked: tuple[str, ...] = ()
    """The labels of the cells that grading takes from the instructor's copy."""
    student_files: tuple[str, ...] = ()
    """What students write beside the notebook."""

    def has(self, text: str) -> bool:
        """Whether this module, or this notebook's code, is one of the starters with no work added."""
        if not self.starters:
            return False
        cells = []
        for cell in _cells(text, self.locked):
            cells.append([_Statement(_key(one), one) for one in _statements(cell)])
            new = (code for key, code in cells[-1] if not any(key in one.keys for one in self.starters))
            if any(_sets_any(code, self.asked) for code in new):
                return False  # Most hand-ins are not read past their first answer.
        return any(starter.covers(text, cells) for starter in self.starters)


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
    return tuple(_key(statement) for cell in _cells(text) for statement in _statements(cell))


def _cells(text: str, without: Collection[str] = ()) -> Iterator[str]:
    """But for those with these labels."""
    cells = re.split(rf"(?m)^(?={scan.CELL_MARKER})", text)
    return (cell for cell in cells if cell.rpartition(scan.LABEL_MARKER)[2].strip() not in without)


def _statements(code: str) -> list[str]:
    """Without comments and stubs. A function that has nothing else is left out whole."""
    lines = (line.rstrip() for line in scan.without_comments(code).splitlines())
    kept = "\n".join(line for line in lines if not _NO_WORK.fullmatch(line))
    return [one for one in re.split(r"\n(?=[^\s)\]}])", kept) if one and not _is_stub(one)]


def _stub_lines(code: str) -> list[str]:
    return list(filter(STUB.search, code.splitlines()))


def _is_stub(statement: str) -> bool:
    return (
        statement.startswith("def ") and statement.endswith((":", '"""', "'''")) and scan.is_stub(statement)
    )


def _key(statement: str) -> str:
    return hashlib.sha256(statement.encode(errors="replace")).hexdigest()[:12]


def _beginning(statement: str) -> str:
    return re.split(r"[=(:\n]", statement[:100], maxsplit=1)[0].strip()


def _sets_any(statement: str, names: Collection[str]) -> bool:
    """`from … import *` may set any."""
    return any(name == "*" or name in names for name in _names_set_by(statement))
