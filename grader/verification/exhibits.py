"""A lesson's tables and plots, as `grader lesson` shows them."""

from collections.abc import Iterator
from pathlib import Path

from grader.course.lessons import Lesson, Lessons, Numbers, Table
from grader.errors import GraderError


def find_lesson(lessons: Lessons, name: str) -> Lesson:
    for lesson in lessons.lessons:
        if lesson.name.casefold() == name.casefold():
            return lesson
    names = ", ".join(lesson.name for lesson in lessons.lessons) or "none"
    raise GraderError(f"There is no lesson {name!r}. The course's lessons are: {names}.")


def table_text(table: Table) -> str:
    rows = [table.header, *table.rows]
    first, *widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join([label.ljust(first), *map(str.rjust, cells, widths)]) for label, *cells in rows]
    return "\n  ".join([table.title, *lines])


def save_plots(lesson: Lesson, numbers: Numbers, folder: Path) -> Iterator[Path]:
    # A bare Figure needs no display, and leaves pyplot's global state alone.
    from matplotlib.figure import Figure

    folder.mkdir(parents=True, exist_ok=True)
    for name, draw in lesson.plots.items():
        figure = Figure(figsize=(7, 4.5), layout="constrained")
        draw(figure.add_subplot(), numbers)
        file = folder / f"{lesson.name}-{name}.png"
        figure.savefig(file, dpi=150)
        yield file
