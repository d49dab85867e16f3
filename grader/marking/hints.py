"""The line to look at. It is sought once the scores are settled, and changes none.

A new child that gets only the open cases proposes repairs. Their places are fixed before any hidden case is
used, and all that the hidden cases then do is to confirm one, by the ordinary grading of the mended source.
"""

import difflib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from grader.edits import Hunk, patched
from grader.intake import scan
from grader.intake.handin import Source
from grader.marking import slips
from grader.marking.behaviors import of_repair
from grader.marking.evidence import Answers, Evidence, is_right
from grader.marking.result import Mark
from grader.marking.wording import Places
from grader.messages import Message, message
from grader.sandbox import limits
from grader.sandbox.judge.replies import Findings, Raised, Repair, Stopped
from grader.sandbox.judge.requests import Inquiry, Request
from grader.sandbox.judge.session import Session
from grader.sandbox.orders import Examination
from grader.suite import StoredExercise, Suite
from grader.values import Labelled, Plain, Sparse, Tensor, encode_shared

_ABSENCES = ("FileNotFoundError", "ModuleNotFoundError", "ImportError", "PermissionError", "URLError")
"""The code lacks a file, a library or the network. An edit that does without it would blame a sound line."""
FEW_CASES = 8
"""With fewer open cases than this, several edits could fit them by chance, so only one is tried."""


class Mended(NamedTuple):
    """A hand-in with a repair in it."""

    files: dict[str, bytes]
    """Those that have changed."""
    moved: Callable[[str, int], int]
    """From a file and a line to that line's new number."""


Grading = Callable[[StoredExercise, Mended], Answers]
"""Runs all of an exercise's cases."""


class Hints:
    """One for a suite."""

    def __init__(self, suite: Suite, seconds: Mapping[str, float]) -> None:
        self._suite, self._seconds = suite, seconds
        self._open: dict[str, tuple[bytes, list[int], bool]] = {}

    def wanted(self, marks: Mapping[str, Mark], answered: Collection[str]) -> list[StoredExercise]:
        """Those of the `answered` exercises that are worth a closer look."""
        return [
            one
            for one in self._suite.exercises
            if one.name in answered and _is_worth_a_look(one, marks[one.name])
        ]

    def examine(
        self, wanted: Sequence[StoredExercise], answers: Mapping[str, Answers], session: Session
    ) -> list[tuple[StoredExercise, Findings]]:
        """What a child that gets no hidden case says of them. Nothing that is run after this may set a score."""
        if not wanted or not session.begin_afterwork():
            return []
        return [(one, found) for one in wanted if (found := self._examine(one, answers[one.name], session))]

    def _examine(self, exercise: StoredExercise, answers: Answers, session: Session) -> Findings | None:
        seen = {i: got for i, got in answers.items() if exercise.cases[i].origin != "hidden"}
        with np.errstate(all="ignore"):
            failed = Evidence.of(exercise, seen).failed
        stops = {got for got in seen.values() if isinstance(got, Stopped)}
        # The search counts steps and processor time, so it could only wait for code that sleeps.
        if not failed or any(stop.status == "error" or stop.reason == "asleep" for stop in stops):
            return None
        payload, by_size, has_arrays = self._open_cases(exercise)
        most_edits = (limits.EDITS if len(by_size) >= FEW_CASES else 1) if self._suite.line_hints else 0
        if any(isinstance(got, Raised) and got.kind in _ABSENCES for got in map(seen.get, failed)):
            most_edits = 0
        examination = Examination(
            exercise=exercise.name,
            calls=payload,
            by_size=by_size,
            failed=failed,
            was_stopped=bool(stops),
            has_arrays=has_arrays,
            is_placed=exercise.is_placed,
            most_edits=most_edits,
        )
        rooms = [exercise.cases[i].room for i in range(len(by_size))]

        def judge(index: int, got: Plain) -> bool:
            try:
                with np.errstate(all="ignore"):
                    return is_right(exercise, exercise.cases[index], got)
            except Exception:  # The course's check cannot cope with a result that no student gave.
                return False

        findings = session.inquire(Inquiry(examination, rooms, judge), self._seconds[exercise.name])
        if findings and (exercise.probe.statements is not None or any(case.probe for case in exercise.cases)):
            return findings._replace(depends_on_earlier=False)  # Such cases may build on each other.
        return findings

    def _open_cases(self, exercise: StoredExercise) -> tuple[bytes, list[int], bool]:
        """As the child gets them, their indexes from the smallest, and whether any holds an array."""
        if exercise.name not in self._open:
            cases = [case for case in exercise.cases if case.origin != "hidden"]
            calls = [Request(c.arguments, c.keywords, c.room, exercise.probe_for(c)) for c in cases]
            sizes = [case.input_size for case in cases]
            # An edge case, or one of a single number, is passed by too many wrong edits to come first.
            by_size = sorted(range(len(cases)), key=lambda i: (cases[i].edge is not None, sizes[i]))
            kinds = {type(value) for case in cases for value in (*case.arguments, *case.keywords.values())}
            has_arrays = not kinds.isdisjoint({np.ndarray, Labelled, Sparse, Tensor})
            self._open[exercise.name] = encode_shared(calls), by_size, has_arrays
        return self._open[exercise.name]


def told(
    marks: Mapping[str, Mark],
    found: Iterable[tuple[StoredExercise, Findings]],
    source: Source,
    grade: Grading,
) -> Iterator[tuple[str, Mark]]:
    """The marks that have findings, each with the first of its repairs that `grade` proves."""
    for exercise, findings in found:
        proved = (one for one in findings.repairs if _is_proved(one, exercise, source, grade))
        mark, repair = marks[exercise.name], next(proved, None)
        hinted = _with_findings(mark, findings, repair, source)
        if repair and exercise.is_withheld:
            # Its hidden tests ask what the open ones do not, so even their confirmation is held back with them.
            practice = _with_findings(mark.before_hidden or mark, findings, None, source)
            hinted = hinted.model_copy(
                update={"before_hidden": practice.model_copy(update={"behaviors": ()})}
            )
        yield exercise.name, hinted


def tests_own_code(exercise: StoredExercise, source: Source) -> bool:
    """Whether a notebook's open test names a function or a class of the hand-in. Most only read variables."""
    tests = (exercise.probe_for(case).statements or "" for case in exercise.cases if case.origin != "hidden")
    named = scan.words(" ".join(tests))
    return any(scan.definitions(code.decode(errors="replace"), named) for code in source.code.values())


def _is_worth_a_look(exercise: StoredExercise, mark: Mark) -> bool:
    """Never where the answer is secret: the child is told which of its guesses are right."""
    is_secret = (exercise.is_withheld and not exercise.is_placed) or any(
        case.is_secret for case in exercise.cases
    )
    return mark.status not in ("passed", "missing", "unmarked") and not is_secret


def _mended_files(repair: Repair, source: Source) -> Iterator[tuple[str, list[str], list[Hunk]]]:
    for file in dict.fromkeys(change.file for change in repair.changes):
        own = [Hunk(*change[1:]) for change in repair.changes if change.file == file]
        yield file, Places(source).lines(file), own


def _is_proved(repair: Repair, exercise: StoredExercise, source: Source, grade: Grading) -> bool:
    places = Places(source)
    if not {one.file for one in repair.slips} | {one.file for one in repair.changes} <= source.files.keys():
        return False
    if not all(0 < slip.line <= len(places.lines(slip.file)) for slip in repair.slips):
        return False
    changes = list(_mended_files(repair, source))
    files = {file: "\n".join(patched(lines, own)).encode() for file, lines, own in changes}

    def moved(file: str, line: int) -> int:
        above = (hunk for name, _, own in changes if name == file for hunk in own if hunk.end < line)
        return line + sum(len(hunk.new) - (hunk.end - hunk.start) for hunk in above)

    answers = grade(exercise, Mended(files, moved))
    try:
        with np.errstate(all="ignore"):
            return len(answers) == len(exercise.cases) and not Evidence.of(exercise, answers).failed
    except Exception:  # As above: the student's own results have been judged, and the score must stand.
        return False


def _diff(repair: Repair, source: Source) -> str:
    return "".join(
        f"{line}\n"
        for file, lines, own in _mended_files(repair, source)
        for line in difflib.unified_diff(
            _without_last_break(lines),
            _without_last_break(patched(lines, own)),
            f"a/{file}",
            f"b/{file}",
            lineterm="",
        )
    )


def _without_last_break(lines: list[str]) -> list[str]:
    return lines[:-1] if lines[-1:] == [""] else lines


def _with_findings(mark: Mark, findings: Findings, repair: Repair | None, source: Source) -> Mark:
    places = Places(source)
    before: list[Message] = []
    after: list[Message] = []
    if findings.depends_on_earlier:
        before.append(
            message(
                "The result depends on earlier calls: the same input gives the right result in the first call, "
                "and a wrong one after others. Look for a global variable or a default argument that the "
                "function changes."
            )
        )
    if (loop := findings.loop) and loop.file in source.files and mark.status in ("timeout", "memory"):
        place, code = places.name(*loop), places.code(*loop)
        after.append(
            message("It was still going round the loop at {place}: `{code}`", place=place, code=code)
        )
    update: dict[str, object] = {}
    if repair:
        after += slips.advice(repair.slips, places)
        update["place"] = places.place(*repair.slips[0][:2])

    def extended(one: Mark) -> Mark:
        return one.model_copy(update={**update, "feedback": (*before, *one.feedback, *after)})

    practice = mark.before_hidden and extended(mark.before_hidden)
    diff = _diff(repair, source) if repair else None
    shared = [of_repair(diff)] if diff and mark.behaviors and not mark.mistake else []
    kept = {"before_hidden": practice, "repair": diff, "behaviors": (*mark.behaviors, *shared)}
    return extended(mark).model_copy(update=kept)
