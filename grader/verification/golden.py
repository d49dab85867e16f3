"""The golden file: a course's numbers as last agreed on, and whether its reference still gives them."""

import json
import re
import traceback
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, TypeAdapter, ValidationError

from grader.course.lessons import Lessons, Numbers
from grader.errors import CourseError
from grader.files import write_whole
from grader.model import Model
from grader.verification.check import CheckResult, DeclaredOutcome

SECTION = "golden file"

# Room for another processor's rounding, and far below any digit that a lesson prints.
RELATIVE_TOLERANCE = 1e-9
ABSOLUTE_TOLERANCE = 1e-12


def _plain(value: Any) -> Any:
    """A number or a rectangular array of numbers, as JSON holds it."""
    array = np.asarray(value)
    if array.dtype.kind not in "iuf":
        raise ValueError(f"{value!r} is not a number or an array of numbers")
    if not np.isfinite(array).all():
        raise ValueError("it is not finite")
    return array.tolist()


class Entry(Model):
    origin: Literal["published", "derived"]
    value: Annotated[Any, AfterValidator(_plain)] = None
    range: tuple[float, float] | None = None


def compute_numbers(lessons: Lessons) -> Numbers:
    """Runs the reference. The values are Python numbers and NumPy arrays."""
    try:
        computed = lessons.compute()
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        raise CourseError(
            f"The reference fails in {frame.filename}, line {frame.lineno}: {error!r}"
        ) from error
    if unknown := lessons.ranges.keys() - computed.keys():
        raise CourseError(f"A range is declared for {min(unknown)}, which the reference does not compute.")
    numbers = {}
    for key, value in computed.items():
        try:
            plain = _plain(value)
        except ValueError as error:
            raise CourseError(f"The reference gives a bad value for {key}: {error}.") from error
        numbers[key] = np.array(plain) if isinstance(plain, list) else plain
    return numbers


def look_up(numbers: Numbers, key: str) -> Any:
    """The value of `key`, which may end in indexes such as `[3]`. Raises LookupError if there is none."""
    value = numbers[_base(key)]
    indexes = tuple(map(int, re.findall(r"\[(\d+)\]", key)))
    return np.asarray(value)[indexes] if indexes else value


def write_golden(lessons: Lessons, numbers: Numbers) -> list[str]:
    """Brings the file up to date, and returns the keys that changed."""
    try:
        stored = _read(lessons)
    except CourseError:
        stored = {}
    entries = _entries(lessons, numbers)
    for key, entry in entries.items():
        if entry.range and (problem := _difference(entry, entry, numbers[key])):
            raise CourseError(f"{key}: {problem}. Mend the reference or the declared range.")
    changed = [
        key for key in entries | stored if _difference(stored.get(key), entries.get(key), numbers.get(key))
    ]
    # An entry that still agrees keeps its digits, so that another machine's rounding makes no diff.
    kept = {key: entry if key in changed else stored[key] for key, entry in entries.items()}
    lines = [f"  {json.dumps(key)}: {json.dumps(kept[key].model_dump(exclude_none=True))}" for key in kept]
    write_whole(lessons.golden_file, ("{\n" + ",\n".join(lines) + "\n}\n").encode())
    return changed


def golden_checks(lessons: Lessons, numbers: Numbers) -> Iterator[CheckResult]:
    try:
        stored = _read(lessons)
    except CourseError as error:
        yield CheckResult(
            section=SECTION, name=lessons.golden_file.name, outcome="failure", detail=str(error)
        )
        return
    entries = _entries(lessons, numbers)
    for key in entries | stored:
        problem = _difference(stored.get(key), entries.get(key), numbers.get(key))
        outcome: DeclaredOutcome = "failure" if problem else "ok"
        yield CheckResult(section=SECTION, name=key, outcome=outcome, detail=problem or stored[key].origin)


def _base(key: str) -> str:
    return re.sub(r"(\[\d+\])+$", "", key)


def _entries(lessons: Lessons, numbers: Numbers) -> dict[str, Entry]:
    """What the file should hold. A number is published if one of a lesson's figures stands for it."""
    figures = [figure for lesson in lessons.lessons for figure in (*lesson.figures, *lesson.unshown_output)]
    published = {_base(figure.key) for figure in figures if figure.key}
    entries = {}
    for key, value in numbers.items():
        held = {"range": lessons.ranges[key]} if key in lessons.ranges else {"value": value}
        entries[key] = Entry.model_validate(
            {"origin": "published" if key in published else "derived", **held}
        )
    return entries


def _read(lessons: Lessons) -> dict[str, Entry]:
    file = lessons.golden_file
    try:
        return TypeAdapter(dict[str, Entry]).validate_json(file.read_bytes())
    except FileNotFoundError as error:
        raise CourseError(f"{file} does not exist. `grader golden` writes it.") from error
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"]), first["msg"]])
        raise CourseError(f"{file} is damaged ({cause}). `grader golden` writes it anew.") from error


def _difference(stored: Entry | None, wanted: Entry | None, computed: Any) -> str | None:
    if stored is None:
        return "the reference computes it, but the file lacks it"
    if wanted is None:
        return "the file has it, but the reference does not compute it"
    if stored.origin != wanted.origin:
        return f"marked {stored.origin}, but it is {wanted.origin}"
    if stored.range != wanted.range:
        return f"the stored range is {stored.range}, but the course declares {wanted.range}"
    if stored.range:
        low, high = stored.range
        inside = np.all((low <= computed) & (computed <= high))
        return None if inside else f"computed {computed}, outside {low} to {high}"
    return "the file gives it no value" if stored.value is None else _value_difference(stored.value, computed)


def _value_difference(stored: Any, computed: Any) -> str | None:
    stored, computed = np.asarray(stored), np.asarray(computed)
    if stored.shape != computed.shape:
        return f"stored with shape {stored.shape}, computed with shape {computed.shape}"
    wrong = ~np.isclose(computed, stored, rtol=RELATIVE_TOLERANCE, atol=ABSOLUTE_TOLERANCE)
    if not wrong.any():
        return None
    index = np.unravel_index(wrong.argmax(), wrong.shape)
    where = f" at {list(map(int, index))} ({wrong.sum()} of {wrong.size} differ)" if index else ""
    return f"stored {stored[index]}, computed {computed[index]}{where}"
