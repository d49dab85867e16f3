"""The exercises of a notebook course, whose tests run between the student's cells.

The notebook runs once with the open tests, which is all that feedback draws on. If there are hidden tests, it runs
again in a new child with those too, and nothing is kept of that run but their results.
"""

import re

from grader.marking import wording
from grader.marking.evidence import Answers, Evidence
from grader.marking.result import Status
from grader.messages import Message, message
from grader.sandbox.judge.placed import PlacedTest, PlacedTests
from grader.sandbox.judge.replies import Raised, Stopped
from grader.sandbox.judge.session import Session
from grader.suite import StoredExercise, Suite
from grader.suite.comparators import Expectations
from grader.values import Opaque, Plain, printable, show
from grader.values.cell_tests import SEE, unwrapped

_BLANK = Opaque("ellipsis")
_MOST_VALUES = 4


class Run:
    """One of the two runs: which tests it has, and what they gave."""

    def __init__(self, suite: Suite, hidden: bool, seconds: dict[str, float]) -> None:
        self._hidden = hidden
        placed = [one for one in suite.exercises if one.is_placed]
        while hidden and placed and placed[-1].cases[-1].origin != "hidden":
            placed.pop()  # So that this run ends with the last hidden test.
        self._chosen = {one.name: (one, _indexes(one, hidden)) for one in placed}
        tests = {
            name: [
                PlacedTest(str(one.probe_for(one.cases[i]).statements), one.cases[i].room) for i in indexes
            ]
            for name, (one, indexes) in self._chosen.items()
        }
        self.tests = PlacedTests(suite.workspace.notebooks, tests, seconds)
        self.exercises = list(tests)

    def answers(self, session: Session) -> dict[str, Answers]:
        """Of the exercises that the open run has reached. A hidden test that is not reached has failed."""
        found = {}
        for name, (exercise, indexes) in self._chosen.items():
            if self._hidden or name in session.tested:
                outcome = session.tested.get(name, Stopped("crash"))
                results = [outcome] * len(indexes) if isinstance(outcome, Stopped) else outcome
                found[name] = {
                    index: got
                    for index, got in zip(indexes, results, strict=True)
                    if (exercise.cases[index].origin == "hidden") == self._hidden
                }
        return found


def _indexes(exercise: StoredExercise, hidden: bool) -> list[int]:
    """The open tests run among the hidden ones too, for what they do to the student's names."""
    origins = {"hidden"} if hidden else {"practice"}
    if hidden and not any(case.repeats_open for case in exercise.cases):
        origins.add("practice")
    return [index for index, case in enumerate(exercise.cases) if case.origin in origins]


def praise_for(exercise: StoredExercise) -> list[Message]:
    """What the instructor has its open tests say when they pass."""
    tests = (case.compare for case in exercise.cases if case.origin != "hidden")
    return [Message(id=test.praise) for test in tests if isinstance(test, Expectations) and test.praise]


def explain_test(
    seen: Evidence, places: wording.Places, seconds: float, memory: int
) -> tuple[Status, list[Message]]:
    """The first open test that failed, and of those one that is worth points."""
    exercise = seen.exercise
    if not seen.failed and not seen.has_open_tests():
        return "wrong", [message("The answer is not right.")]
    if not seen.failed:
        return "wrong", [message("It passes the tests that can be shown, but not the hidden ones.")]
    index = next((i for i in seen.failed if exercise.cases[i].weight), seen.failed[0])
    case, got = exercise.cases[index], seen.answers[index]
    compare, lines = exercise.comparator_for(case), str(exercise.probe_for(case).statements).splitlines()
    assert isinstance(compare, Expectations)
    if isinstance(got, Stopped):
        return got.status, [wording.stopped(got, seconds, memory)]
    if isinstance(got, Raised):
        status, feedback = _raised(got, _code_at(lines, got.step), places)
    else:
        status, feedback = _failed(compare, got, lines, places)
    if status != "missing" and compare.advice:
        feedback.append(Message(id=compare.advice))
    return status, feedback


def _code_at(lines: list[str], number: int) -> str:
    line = "".join(lines[number - 1 : number]).strip()
    return printable(line.removeprefix(f"{SEE}(")[:-1] if line.startswith(SEE) else line)


def _raised(error: Raised, code: str, places: wording.Places) -> tuple[Status, list[Message]]:
    if error.kind == "NotImplementedError" and error.function:
        return "missing", [message("`{name}` is not written yet.", name=error.function)]
    if not error.file and (name := re.fullmatch(r"name '(\w+)' is not defined", error.text)):
        return "missing", [message("`{name}` has no value where this question is tested.", name=name[1])]
    if not error.file and "'ellipsis'" in error.text:
        return "missing", [message("The answer is still `...`.")]
    step = [message("That was at this step of the test: `{code}`", code=code)] if code else []
    return "error", [places.raised(error), *step]


def _failed(
    compare: Expectations, got: Plain, lines: list[str], places: wording.Places
) -> tuple[Status, list[Message]]:
    """All of `got` comes from the child, so it may have any form."""
    fields = got if isinstance(got, dict) else {}
    match compare.first_failed(got), fields.get("failed"):
        case (check, values), _:
            code, advice, feedback = " ".join(check.observed), check.advice, [compare.explain(got, None)]
            # The explanation shows the first value, unless the check is a hashed one, which has no text.
            feedback += _values_of(
                list(zip(check.observed, map(unwrapped, values), strict=False))[bool(check.text) :]
            )
        case None, [int(line), str(advice), dict(sides)]:
            code, values = _code_at(lines, line), list(sides.values())
            feedback = [message("This step of the test fails: `{code}`", code=code)]
            feedback += _values_of(list(sides.items()))
        case _ if share := compare.share(got):
            most = compare.credit_out_of
            return "wrong", [
                message("The test gives it {score} of {most} points.", score=share * most, most=most)
            ]
        case _:
            return "wrong", [message("The result is not right.")]
    if any(isinstance(value, Opaque) and value == _BLANK for value in values):
        return "missing", [message("The answer is still `...`.")]
    if advice.strip() and advice.strip() not in code:
        feedback.append(Message(id=printable(" ".join(advice.split()), 500)))
    return "wrong", feedback + _origin(code, fields.get("places"), places)


def _values_of(seen: list[tuple[Plain, Plain]]) -> list[Message]:
    """A line for each of the first few parts of a check, with the value that it had."""
    return [
        message("`{code}` is {got}.", code=printable(str(code)), got=show(value, 12))
        for code, value in seen[:_MOST_VALUES]
    ]


def _origin(code: str, known: Plain, places: wording.Places) -> list[Message]:
    """Where the student last set the first of their names that the failed step reads."""
    for name in re.findall(r"(?<![\w.'\"])\w+", code) if isinstance(known, dict) else ():
        match known.get(name):
            case [str(file), int(line)] if 0 < line < 10**7:
                return [message("`{name}` comes from {place}.", name=name, place=places.name(file, line))]
    return []
