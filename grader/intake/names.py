"""What a file's name says about it."""

import keyword
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from grader.intake.tree import Node
from grader.intake.untouched import HandedOut
from grader.lms.canvas import COPY_SUFFIX
from grader.written import Slot

_CODE = re.compile(r"\.(?:py|ipynb)(?:\.(?:txt|py|ipynb|json))?$", re.IGNORECASE)
_OTHER_WORK = re.compile(r"\.(?:zip|pdf|docx?|odt|rtf|pages|rar|7z|tgz|tar(?:\.\w{2,3})?|pyc|r|m)$", re.I)
# What Canvas, browsers and file managers add to a name that is taken.
_COPY = re.compile(rf"(?:{COPY_SUFFIX}| ?\(\d{{1,3}}\)| \d| (?:- )?copy|-copy\d)$", re.IGNORECASE)
_JUNK = {"__macosx", "__pycache__", "venv", "site-packages", "node_modules", "thumbs.db", "desktop.ini"}
_GENERIC = frozenset({
    "src", "source", "code", "main", "my", "final", "solution", "solutions", "submission", "assignment",
    "homework", "hw", "lab", "project", "kit", "exercise", "exercises", "starter", "archive", "untitled",
    "løsning", "losning", "oblig", "innlevering", "çözüm", "cozum", "ödev", "odev",
    "draft", "old", "new", "backup", "copy", "v", "version", "first", "second", "part", "task", "try", "scratch",
    "demo", "one", "two", "other", "notebook",
})  # fmt: skip


@dataclass(frozen=True)
class Wanted:
    """An assignment's name and the names of its exercises, for telling which file fits."""

    module: str
    functions: frozenset[str]
    elsewhere: frozenset[str] = frozenset()
    """The exercises of the course's other assignments."""
    supplied: frozenset[str] = frozenset()
    """The functions that the starter comes with."""
    modules: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """If the assignment has several: each one's import name, with its exercises."""
    given: frozenset[str] = frozenset()
    """The paths of the course's own files in the kit. Grading has them, so they are no part of a hand-in."""
    written: tuple[Slot, ...] = field(default=(), kw_only=True)
    """The questions that a person marks. They are not among `functions`."""
    variables: frozenset[str] = frozenset()
    """The exercises that are answered by assigning to their name."""
    has_unnamed_work: bool = False
    """Some exercise is answered under no name of its own, so any module may hold work."""
    notebooks: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """If it is the instructor's own notebooks: each one's file name, with the labels of its cells."""
    handed_out: HandedOut = field(default_factory=HandedOut)

    @property
    def exercises(self) -> frozenset[str]:
        return self.functions.union(slot.name for slot in self.written)


def is_junk(entry: Node) -> bool:
    """Left by a tool: `.git`, `.venv`, a kit's `.engine`, `._pca.py` and the like."""
    name = entry.name.lower()
    return (name.startswith(".") and not name.startswith("../") and name != "..") or name in _JUNK


def is_environment(children: list[Node]) -> bool:
    """Whether these are the files of a virtual environment, whatever its folder is called."""
    return any(child.name in ("pyvenv.cfg", "conda-meta") for child in children)


def listed(paths: Iterable[str]) -> str:
    """The first few, for a message."""
    first = list(islice(paths, 6))
    return ", ".join([*first[:5], "…"] if len(first) > 5 else first)


def is_code(name: str) -> bool:
    return _CODE.search(name) is not None


def is_notebook(name: str) -> bool:
    return name.lower().endswith((".ipynb", ".ipynb.txt", ".ipynb.json"))


def is_data(name: str) -> bool:
    """Whether this is a table, a picture or a page, which is not worth searching for code."""
    return (
        re.search(r"(?i)\.(?:[ct]sv|xlsx?|np[yz]|png|jpe?g|svg|html?|md|tex|pdf|docx?|zip)$", name)
        is not None
    )


def is_work(name: str) -> bool:
    """Whether a student may have meant this as a hand-in, even if it cannot be graded."""
    return is_code(name) or _OTHER_WORK.search(name) is not None


def is_tooling(name: str) -> bool:
    return re.fullmatch(r"test_.*|.*_tests?|conftest|setup|__init__|__main__", stem(name).lower()) is not None


def stem(name: str) -> str:
    suffix = _CODE.search(name) or _OTHER_WORK.search(name)
    return name[: suffix.start()] if suffix else name


def original(name: str) -> str:
    """`helpers-1.py` and `helpers (2).py.txt` were `helpers.py`."""
    base, dot, suffix = name.partition(".")
    for _ in range(3):
        base = _COPY.sub("", base)
    return base + dot + re.sub(r"(?i)^py(?:\.txt|\.py)?$", "py", suffix)


def is_named(name: str, wanted: Wanted) -> bool:
    """Whether this is the assignment's module by its name."""
    return any(is_copy_of(name, other) for other in (wanted.module, *dict(wanted.notebooks)))


def is_copy_of(name: str, other: str) -> bool:
    """Whether this code file has the other's name, as an LMS or a browser may have changed it."""
    spellings = (python_name(stem(one)).lower() for one in (name, original(name)))
    return is_code(name) and python_name(stem(other)).lower() in spellings


def python_name(text: str) -> str:
    """With `_` for what a Python name cannot hold, and before a first digit."""
    name = re.sub(r"\W|^(?=\d)", "_", unicodedata.normalize("NFC", text))
    return f"{name}_" if keyword.iskeyword(name) else name


def assignment_meant(typed: str, known: Iterable[str]) -> str | None:
    """The one of this name in any case, also as its notebook's file or folder spells it."""
    spelled = {name.casefold(): name for name in known}
    as_file = python_name(typed.rstrip("/").removesuffix(".ipynb"))
    return spelled.get(typed.casefold()) or spelled.get(as_file.casefold())


def is_part(name: str, wanted: Wanted) -> bool:
    """Whether this is one of the assignment's several modules, or its package."""
    return any(dotted.partition(".")[0] == stem(original(name)) for dotted, _ in wanted.modules)


def is_given(path: str, given: frozenset[str]) -> bool:
    """Whether this is one of the course's files. Data in a folder is known also where the kit was zipped."""
    parts = path.split("/")
    return path in given or (
        not is_code(path) and any("/".join(parts[at:]) in given for at in range(1, len(parts) - 1))
    )


def is_generic(name: str, wanted: Wanted) -> bool:
    """Whether a name such as `src`, `pca-kit` or `Homework 3` is plainly no student's."""
    words = set(re.findall(r"[^\W\d_]+", name.lower()))
    return bool(words) and words <= _GENERIC | set(re.findall(r"[^\W\d_]+", wanted.module.lower()))
