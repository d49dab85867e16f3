"""Puts values, places and faults into words for the student."""

import difflib
import re
from collections.abc import Collection

import numpy as np

from grader.intake.handin import Source
from grader.intake.scan import CELL_MARKER, is_cells
from grader.marking.result import Place
from grader.messages import Message, message
from grader.sandbox import limits
from grader.sandbox.judge.replies import Raised, Stopped
from grader.suite import Case, StoredExercise
from grader.values import Plain, Probe, printable, show, show_arguments


def show_call(exercise: StoredExercise, case: Case) -> str:
    """What a case runs, on one line."""
    probe, arguments = exercise.probe_for(case), show_arguments(case.arguments, case.keywords)
    if probe.statements is not None:
        return printable("; ".join(filter(None, map(str.strip, probe.statements.splitlines()))), 400)
    if probe.function:
        return f"{probe.function.name}({', '.join(filter(None, ['work', arguments]))})"
    return f"{probe.call}({arguments})"


def show_result(exercise: StoredExercise, value: Plain, digits: int = 6) -> str:
    if exercise.compare.parts() and type(value) in (list, tuple) and 1 < len(value) < 10:
        return f"({', '.join(show(_without_noise(part), digits) for part in value)})"
    return show(_without_noise(value), digits)


def example(exercise: StoredExercise, case: Case, got: Plain) -> list[Message]:
    """The case, with both results where they help. There is none where the answer is a variable."""
    call, compare = show_call(exercise, case), exercise.comparator_for(case)
    if call == exercise.name:
        return []
    if isinstance(got, Raised) or not compare.quotes_expected():
        return [message("Smallest example: {call}", call=call)]
    expected = compare.right_result(case.expected)
    digits = 6 if show_result(exercise, got) != show_result(exercise, expected) else 12
    said = message(
        "Smallest example: {call} gave {got}, expected {expected}",
        call=call,
        got=show_result(exercise, got, digits),
        expected=show_result(exercise, expected, digits),
    )
    return [said]


def step(probe: Probe, error: Raised) -> list[Message]:
    """The line of the probe at which the error came, if the probe has lines."""
    lines = (probe.source or "").splitlines()
    if not 0 < error.step <= len(lines):
        return []
    code = printable(lines[error.step - 1].strip())
    return [message("That was at this step of the test: `{code}`", code=code)]


def _without_noise(value: Plain) -> Plain:
    """1e-17 is zero to someone who checks by hand."""
    if isinstance(value, (float, np.ndarray)) and np.asarray(value).dtype.kind == "f":
        return np.where(np.abs(value) < 1e-13, 0.0, value)
    return value


class Places:
    """Lines of a hand-in, as its student would look for them."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def lines(self, file: str) -> list[str]:
        return re.split(
            r"\r\n|\r|\n", self._source.files.get(file, b"").decode("utf-8-sig", errors="replace")
        )

    def place(self, file: str, line: int) -> Place:
        """In a notebook, the line is counted within its cell."""
        lines = self.lines(file)
        if is_cells(f"{lines[0]}\n"):
            for number, text in reversed(list(enumerate(lines[:line], 1))):
                if cell := re.fullmatch(rf"{CELL_MARKER}([0-9]{{1,9}})", text):
                    return Place(file=printable(file), cell=int(cell[1]), line=line - number)
        return Place(file=printable(file), line=line)

    def name(self, file: str, line: int) -> Message:
        at = self.place(file, line)
        if at.cell is None:
            return message("{file}, line {line}", file=at.file, line=at.line)
        return message("{file}, cell {cell}, line {line}", file=at.file, cell=at.cell, line=at.line)

    def code(self, file: str, line: int) -> str:
        return printable("".join(self.lines(file)[line - 1 : line]).strip(), 100) if line else ""

    def raised(self, error: Raised) -> Message:
        what = f"{error.kind}: {error.text}" if error.text else error.kind
        if error.file not in self._source.files:
            return message("The call failed with {error}", error=what)
        place, code = self.name(error.file, error.line), self.code(error.file, error.line)
        return message("{error} (in {place}: `{code}`)", error=what, place=place, code=code)

    def skipped(self, file: str, line: int, reason: Message) -> Message:
        return message(
            "The statement at {place} was skipped. {reason}", place=self.name(file, line), reason=reason
        )


def stopped(stop: Stopped, seconds: float, memory: int) -> Message:
    match stop.reason:
        case "timeout" | "asleep":
            return message(
                "It ran out of time (limit: {seconds} s). Look for a loop that never ends.",
                seconds=float(seconds),
            )
        case "repeats":
            return message("A loop never ends: the values that could end it only repeat themselves.")
        case "no end":
            return message(
                "A loop never ends: it has no way out, or each round takes it further from its end."
            )
        case "hung again":
            return message("It was stopped in a loop that did not end in another exercise either.")
        case "memory":
            return message(
                "It ran out of memory (limit: {size} MiB). Look for a list or an array that keeps growing.",
                size=memory // limits.MIB,
            )
        case "disk":
            return message(
                "It wrote too much to disk (limit: {size} MiB in {files} files).",
                size=limits.SCRATCH_BYTES // limits.MIB,
                files=limits.SCRATCH_ENTRIES,
            )
        case "threads":
            return message("It started too many threads (limit: {threads}).", threads=limits.THREADS)
        case "crash":
            return message("It ended or crashed the Python process, as `os._exit` and `os.abort` do.")


def absent(name: str, others: Collection[str]) -> Message:
    spellings = {other.casefold(): other for other in others}
    if near := difflib.get_close_matches(name.casefold(), spellings, n=1, cutoff=0.7):
        return message(
            "There is no function `{name}`, but there is `{near}`. Rename it.",
            name=name,
            near=spellings[near[0]],
        )
    return message("There is no function `{name}` at the top level of the file.", name=name)
