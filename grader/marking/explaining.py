"""Tells the student what went wrong, on the smallest case that shows it."""

from typing import NamedTuple

from grader.marking import wording
from grader.marking.evidence import Evidence, is_finite
from grader.marking.result import Status
from grader.messages import Message, message
from grader.sandbox.judge.replies import Raised, Stopped
from grader.values import count


class Setting(NamedTuple):
    """What feedback needs to know of a run."""

    places: wording.Places
    time_limit: float | None
    memory: int


def explain(seen: Evidence, advice: Message | None, setting: Setting) -> tuple[Status, list[Message]]:
    """Reads the open cases only, so no hidden one can shape the status or the words."""
    exercise = seen.exercise
    if not seen.failed:
        return "wrong", [
            message(
                "Right on every case that can be shown, but not on the hidden ones, which have other sizes, "
                "values and options. Do not hard-code anything from the cases that you have seen."
            )
        ]
    stops = [i for i in seen.failed if isinstance(seen.answers[i], Stopped)]
    failed = seen.ordinary(seen.failed) or stops or seen.failed
    if advice:
        failed = [i for i in failed if is_finite(seen.answers[i])] or failed
    index = min(
        failed, key=lambda i: (exercise.cases[i].origin != "example", count(exercise.cases[i].arguments))
    )
    case, got = exercise.cases[index], seen.answers[index]

    feedback = [advice] if advice else []
    if isinstance(got, Stopped):
        statuses: dict[str, Status] = {"timeout": "timeout", "memory": "memory"}
        if case.edge:
            feedback.append(message("Ordinary inputs are right, but an edge case is not."))
        feedback.append(wording.stopped(got, setting.time_limit or exercise.time_limit, setting.memory))
        return statuses.get(got.reason, "error"), feedback
    if case.edge:
        feedback.append(
            message("Ordinary inputs are right. It fails on: {edge}.", edge=Message(id=case.edge))
        )
    if isinstance(got, Raised):
        feedback.append(setting.places.raised(got))
        if "Syntax" in got.kind or got.kind in ("IndentationError", "TabError"):
            return "error", feedback
    else:
        feedback.append(exercise.compare.explain(got, case.expected))
    return "error" if isinstance(got, Raised) else "wrong", [*feedback, wording.example(exercise, case, got)]
