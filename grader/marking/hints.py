"""The line to look at. It is sought once the scores are settled, and changes none.

A new child that gets only the open cases proposes repairs. Their places are fixed before any hidden case is
used, and all that the hidden cases then do is to confirm one, by the ordinary grading of the mended source.
"""

import difflib
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from grader.edits import Hunk, patched
from grader.intake.handin import Source
from grader.marking import slips
from grader.marking.behaviors import of_repair
from grader.marking.evidence import Answers, Evidence, is_right
from grader.marking.result import Mark
from grader.marking.wording import Places
from grader.messages import Message, message
from grader.sandbox.judge.replies import Findings, Repair, Stopped
from grader.sandbox.judge.session import Inquiry, Request, Session
from grader.suite import StoredExercise, Suite
from grader.values import Labelled, Plain, Sparse, Tensor, encode_shared

Grading = Callable[[StoredExercise], Answers]
"""Runs all of an exercise's cases, in the session as it stands."""


class Hints:
    """One for a suite."""

    def __init__(self, suite: Suite, seconds: Mapping[str, float]) -> None:
        self._suite, self._seconds = suite, seconds
        self._open: dict[str, tuple[bytes, list[int], bool]] = {}

    def added_to(
        self, marks: Mapping[str, Mark], answers: Mapping[str, Answers], session: Session, grade: Grading
    ) -> dict[str, Mark]:
        """The marks, with what a closer look has found out about the wrong ones."""
        source, marks = session.source, dict(marks)
        wrong = [
            one
            for one in self._suite.exercises
            if one.name in answers and _is_worth_a_look(one, marks[one.name])
        ]
        if not wrong or not session.begin_afterwork():
            return marks
        found = [(one, self._examine(one, answers[one.name], session)) for one in wrong]
        for exercise, findings in found:
            if findings:
                proved = (
                    one for one in findings.repairs if _is_proved(one, exercise, source, session, grade)
                )
                marks[exercise.name] = _with_findings(
                    marks[exercise.name], findings, next(proved, None), source
                )
        return marks

    def _examine(self, exercise: StoredExercise, answers: Answers, session: Session) -> Findings | None:
        seen = {i: got for i, got in answers.items() if exercise.cases[i].origin != "hidden"}
        with np.errstate(all="ignore"):
            failed = Evidence.of(exercise, seen).failed
        stops = {got.reason for got in seen.values() if isinstance(got, Stopped)}
        if not failed or stops - {"timeout", "memory"}:
            return None
        payload, by_size, has_arrays = self._open_cases(exercise)
        request = [exercise.name, payload, by_size, failed, bool(stops), has_arrays, self._suite.line_hints]
        rooms = [exercise.cases[i].room for i in range(len(by_size))]

        def judge(index: int, got: Plain) -> bool:
            try:
                with np.errstate(all="ignore"):
                    return is_right(exercise, exercise.cases[index], got)
            except Exception:  # The course's check cannot cope with a result that no student gave.
                return False

        findings = session.inquire(Inquiry(request, rooms, judge), self._seconds[exercise.name])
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


def _is_worth_a_look(exercise: StoredExercise, mark: Mark) -> bool:
    """Never where the answer is secret: the child is told which of its guesses are right."""
    is_secret = exercise.is_withheld or any(case.is_secret for case in exercise.cases)
    return mark.status not in ("passed", "missing") and mark.mistake != "hard-coded" and not is_secret


def _mended_files(repair: Repair, source: Source) -> Iterator[tuple[str, list[str], list[Hunk]]]:
    for file in dict.fromkeys(change.file for change in repair.changes):
        own = [Hunk(*change[1:]) for change in repair.changes if change.file == file]
        yield file, Places(source).lines(file), own


def _is_proved(
    repair: Repair, exercise: StoredExercise, source: Source, session: Session, grade: Grading
) -> bool:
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

    session.restart(files, moved)
    answers = grade(exercise)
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

    def told(one: Mark) -> Mark:
        return one.model_copy(update={**update, "feedback": (*before, *one.feedback, *after)})

    practice = mark.before_hidden and told(mark.before_hidden)
    diff = _diff(repair, source) if repair else None
    shared = [of_repair(diff)] if diff and mark.behaviors and not mark.mistake else []
    kept = {"before_hidden": practice, "repair": diff, "behaviors": (*mark.behaviors, *shared)}
    return told(mark).model_copy(update=kept)
