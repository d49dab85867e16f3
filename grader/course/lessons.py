"""What a course declares about the lessons that it teaches from.

A *key* names one of the course's computed numbers. `key[3]` or `key[0][1]` picks from an array.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Numbers = Mapping[str, Any]


@dataclass(frozen=True)
class Figure:
    """A number exactly as a lesson prints it. Its last digit sets the precision that it is held to."""

    place: str
    printed: str
    key: str | None  # None for a label or an illustration, which nothing computes.
    decimal_mark: str = "."  # The other of "." and "," groups thousands.
    upper_bound: bool = False


@dataclass(frozen=True)
class Erratum:
    """A figure that a lesson gets wrong. `printed` and `right` are in the lesson's notation."""

    key: str
    printed: str
    right: str
    reason: str


@dataclass(frozen=True)
class Claim:
    """Something that a lesson says in words. `holds` gets the values of `keys`, by position.

    For a claim known to be wrong, `erratum` says what is right. It is a format string over the same values.
    """

    place: str
    statement: str
    keys: Sequence[str]
    holds: Callable[..., Any]
    erratum: str | None = None


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Lesson:
    name: str
    # Every number in the prose and tables, repeats included, in reading order.
    figures: Sequence[Figure] = ()
    # What the lesson's code prints, where the text does not show it.
    unshown_output: Sequence[Figure] = ()
    claims: Sequence[Claim] = ()
    errata: Sequence[Erratum] = ()
    # The numbers that its code may hold, separated by spaces.
    code_numbers: str = ""
    # Finds paragraphs of code that are neither fenced nor valid Python.
    code_pattern: str | None = None
    tables: Callable[[Numbers], Iterable[Table]] | None = None
    # File name without suffix -> a function that draws on Matplotlib axes.
    plots: Mapping[str, Callable[["Axes", Numbers], None]] = field(default_factory=dict)


@dataclass(frozen=True)
class Lessons:
    golden_file: Path
    # Returns every number or array of the lessons by key.
    compute: Callable[[], Numbers]
    lessons: Sequence[Lesson] = ()
    # Lowest and highest value for keys that do not come out the same on every machine.
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)


def passage(place: str, *figures: tuple[str, str | None], decimal_mark: str = ".") -> list[Figure]:
    """The figures of one paragraph, each as `(printed, key)`."""
    return [Figure(place, printed, key, decimal_mark) for printed, key in figures]


def grid(place: str, keys: Sequence[str], rows: str, decimal_mark: str = ".") -> list[Figure]:
    """The figures of a table, a row on each line. A row's first cell fills the `{}` in each column's key.

    That cell is a figure too if it is a number.
    """
    figures = []
    for line in rows.strip().splitlines():
        label, *cells = line.split()
        pairs = [(cell, key.format(label)) for cell, key in zip(cells, keys, strict=True)]
        labels = [(label, None)] if label[0].isdigit() else []
        figures += passage(f"{place}, row {label}", *labels, *pairs, decimal_mark=decimal_mark)
    return figures
