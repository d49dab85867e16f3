"""An instructor's notebook in terms of neither tool: what both readers make of it."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.errors import CourseError
from grader.intake.limits import Refused
from grader.intake.names import Wanted, python_name
from grader.intake.notebook import CodeCell, from_cells
from grader.intake.scan import bound_names

_IMPORTS_OURS = re.compile(r"^from grader\.course\b", re.MULTILINE)
_CALLS_EXERCISE = re.compile(r"^(?:\w+ *= *)?Exercise\(", re.MULTILINE)


class Unreadable(Exception):
    """The text completes a sentence that names the notebook and the cell."""


@dataclass(eq=False)
class Cell:
    number: int
    """In the instructor's notebook, counted from 1."""
    kind: str
    solved: str
    """As the instructor's solution runs it."""
    handed_out: str | None
    """None if students do not get it."""
    label: str = ""
    question: "Question | None" = None
    """The one whose tests run here."""
    is_test: bool = False
    is_locked: bool = False
    has_solution: bool = False
    """Whether students get a place for their own code or text instead of some of it."""
    metadata: dict[str, Any] = field(default_factory=dict)
    """What students may have of it."""
    attachments: dict[str, Any] = field(default_factory=dict)


@dataclass
class SourceTest:
    """A test as the instructor wrote it."""

    cell: int
    code: str
    weight: float = 1
    hidden: bool = False
    repeats_open: bool = False
    advice: str = ""
    praise: str = ""
    saved_print: str = ""
    saved_value: str = ""
    """How otter's master shows the value of its last expression."""
    may_give_credit: bool = False
    """Whether a number as its last value is the points that it gives."""


@dataclass
class Question:
    label: str
    cell: int
    points: float
    task: str = ""
    tests: list[SourceTest] = field(default_factory=list)
    """With none, a person marks it."""
    prompt: Cell | None = None
    """The last cell that asks it."""
    answer: list[Cell] = field(default_factory=list)
    """The cells to write in, where a person marks it. After a task's cell, students add their own."""
    all_or_nothing: bool = False
    name: str = ""

    def __post_init__(self) -> None:
        self.name = python_name(self.label)


@dataclass
class Master:
    path: Path
    metadata: dict[str, Any]
    cells: list[Cell] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    declarations: list[Cell] = field(default_factory=list)
    """The cells with an `Exercise(...)`. Neither students nor the solution's run see them."""
    tests_share_names: bool = False
    before_each_cell: str = ""
    files: list[str] = field(default_factory=list)
    hidden_files: list[str] = field(default_factory=list)
    student_files: list[str] = field(default_factory=list)
    """What students write beside the notebook. The instructor's copies are part of the solution."""
    settings_files: list[Path] = field(default_factory=list)
    points_possible: float | None = None
    """What otter scales the total of the tests to."""
    has_only_stubs: bool = False
    """Whether it looks like the version that nbgrader hands out."""

    def error(self, cell: int | None, problem: object) -> CourseError:
        return CourseError(f"{self.path}{f', cell {cell}' if cell else ''}: {problem}.")

    @contextmanager
    def reading(self, cell: int) -> Iterator[None]:
        """Names the cell in a refusal."""
        try:
            yield
        except (Unreadable, Refused) as refusal:
            raise self.error(cell, str(getattr(refusal, "cause", refusal)).rstrip(".")) from None
        except SyntaxError as error:
            raise self.error(cell, f"SyntaxError: {error.msg} (line {error.lineno})") from None

    def add(self, cell: Cell) -> None:
        """Keeps a declaration apart from the other cells."""
        if cell.kind != "code" or not self._declares(cell):
            self.cells.append(cell)
        elif "SOLUTION" in cell.solved or cell.label:
            raise Unreadable(
                "give Exercise(...) and its imports a plain cell of their own, which is not handed out"
            )
        else:
            self.declarations.append(cell)

    def _declares(self, cell: Cell) -> bool:
        """A notebook may also have an `Exercise` of its own, as one about workouts would."""
        if _IMPORTS_OURS.search(cell.solved):
            return True
        if not _CALLS_EXERCISE.search(cell.solved):
            return False
        return not any(
            "Exercise" in bound_names(one.solved) for one in (*self.cells, cell) if one.kind == "code"
        )


def open_notebook(path: Path) -> Any:
    """The document in nbformat 4. Raises CourseError unless it is a Python notebook."""
    import nbformat

    try:
        with warnings.catch_warnings(action="ignore"):
            read = nbformat.reader.reads(path.read_text(encoding="utf-8-sig"))  # type: ignore[no-untyped-call]
            document = nbformat.convert(read, 4)  # type: ignore[no-untyped-call]
            for cell in document.cells:
                cell.source = re.sub(r"\r\n?", "\n", cell.source)
    except OSError as error:
        raise CourseError(f"{path}: {error.strerror}.") from None
    except Exception:  # nbformat lets whatever a malformed document causes pass through.
        raise CourseError(f"{path} is damaged, or is no notebook. Save it again from Jupyter.") from None
    return document


def require_python(master: Master, document: Any) -> None:
    kernel, info = (document.metadata.get(key) or {} for key in ("kernelspec", "language_info"))
    language = str(kernel.get("language") or info.get("name") or "python")
    if not language.lower().startswith("python"):
        first = next((n for n, cell in enumerate(document.cells, 1) if cell.cell_type == "code"), None)
        raise master.error(first, f"this notebook is in {language}, and only Python can be graded")


def as_python(code: str) -> str:
    """A cell with its magics rewritten, as a student's is."""
    return from_cells("it", [CodeCell(0, code)], Wanted("", frozenset())).code.partition("\n")[2]


def kept_metadata(cell: Any) -> dict[str, Any]:
    """Only what says how a cell is shown or edited. Tools keep earlier text and results in the rest."""
    return {key: cell.metadata[key] for key in ("editable", "deletable", "slideshow") if key in cell.metadata}
