"""Tells the student what went wrong, on the smallest case that shows it."""

from typing import NamedTuple

from grader.marking import wording
from grader.marking.detectors import is_near_miss
from grader.marking.evidence import Evidence, is_value
from grader.marking.placed import explain_test, praise_for
from grader.marking.result import Status
from grader.messages import Message, message
from grader.sandbox.judge.replies import Raised, Stopped
from grader.values import Opaque, Plain, Thrown


class Setting(NamedTuple):
    """What feedback needs to know of a run."""

    places: wording.Places
    time_limit: float | None
    memory: int


def explain_pass(evidence: Evidence) -> list[Message]:
    """Passing says little where the answer is in hidden cases that have not been run."""
    if evidence.exercise.is_withheld and len(evidence.open_part().answers) == len(evidence.answers):
        if evidence.exercise.is_placed and evidence.has_open_tests():
            return [message("No open test fails. Hidden tests remain, and they run only when it is graded.")]
        return [message("Whether this answer is right is checked only when it is graded.")]
    return praise_for(evidence.exercise) if evidence.exercise.is_placed else []


def explain(seen: Evidence, advice: Message | None, setting: Setting) -> tuple[Status, list[Message]]:
    """Reads the open cases only, so no hidden one can shape the status or the words."""
    exercise = seen.exercise
    if exercise.is_placed:
        return explain_test(seen, setting.places, setting.time_limit or exercise.time_limit, setting.memory)
    feedback = [advice] if advice and advice.id else []
    if not seen.failed and not exercise.is_withheld:
        rare = message(
            "Right on every case that can be shown, but not on all the hidden ones. "
            "Think of inputs that are rare, such as ties, repeats and the smallest sizes."
        )
        return "wrong", feedback or [rare]
    quotable = [i for i in seen.failed if not (exercise.cases[i].is_secret and is_value(seen.answers[i]))]
    if not quotable:
        return "wrong", [message("The answer is not right."), *feedback]
    if unanswered := _unanswered(seen):
        return "missing", [unanswered]
    stops = [i for i in seen.failed if isinstance(seen.answers[i], Stopped)]
    failed = seen.ordinary(quotable) or stops or quotable
    if advice:
        failed = [i for i in failed if seen.is_telling(i)] or failed
    index = min(failed, key=lambda i: (exercise.cases[i].origin != "example", exercise.cases[i].input_size))
    case, got = exercise.cases[index], seen.answers[index]

    if isinstance(got, Stopped):
        if case.edge:
            feedback.append(message("Ordinary inputs are right, but an edge case is not."))
        feedback.append(wording.stopped(got, setting.time_limit or exercise.time_limit, setting.memory))
        return got.status, feedback
    # A near miss is off everywhere, and an edge case is only where that shows.
    if case.edge and not is_near_miss(seen):
        feedback.append(
            message("Ordinary inputs are right. It fails on: {edge}.", edge=Message(id=case.edge))
        )
    if isinstance(got, Raised):
        feedback.append(setting.places.raised(got))
        if "Syntax" in got.kind or got.kind in ("IndentationError", "TabError"):
            return "error", feedback
        feedback += wording.step(exercise.probe_for(case), got)
    if isinstance(case.expected, Thrown):
        feedback.append(message("Here it must raise {exception}.", exception=case.expected.kind))
    elif not isinstance(got, Raised):
        feedback.append(exercise.comparator_for(case).explain(got, case.expected))
    return "error" if isinstance(got, Raised) else "wrong", [*feedback, *wording.example(exercise, case, got)]


def _unanswered(seen: Evidence) -> Message | None:
    """For a variable or a class that is absent, or is still as the starter has it."""
    exercise, answers = seen.exercise, list(seen.answers.values())
    name, errors = exercise.name, [got for got in answers if isinstance(got, Raised)]
    if exercise.probe_for(exercise.cases[0]).statements == name:
        if errors and errors[0].kind == "NameError":
            return message("There is no variable `{name}` at the top level of the file.", name=name)
        is_blank = answers[0] is None or _is_ellipsis(answers[0])
    elif not exercise.needs_definition:
        is_blank = all(_shows_a_stub(got, name) for got in answers)
    else:
        stubs = [error for error in errors if error.kind == "NotImplementedError" and error.function == name]
        is_blank = len(stubs) == len(answers) and not exercise.probe.call
    return message("`{name}` is not written yet.", name=name) if is_blank else None


def _is_ellipsis(got: Plain) -> bool:
    return isinstance(got, Opaque) and got.description == "ellipsis"


def _shows_a_stub(got: Plain, name: str) -> bool:
    """Whether a probe found `...`, or no variable of this name."""
    if isinstance(got, Raised):
        return not got.file and ("'ellipsis'" in got.text or got.text == f"name '{name}' is not defined")
    return _is_ellipsis(got)
