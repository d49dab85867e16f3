"""From one function's results to its mark: the credit rule, and the feedback that goes with it."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from grader.course.suite import Task
from grader.marking import wording
from grader.marking.diagnosis import Diagnosis, diagnose, inherited_from
from grader.marking.evidence import Answers, Evidence, is_finite
from grader.marking.figures import figure_of
from grader.marking.result import Credit, Mark, Status
from grader.messages import Message, message
from grader.sandbox.judge.replies import Raised, Stopped
from grader.values import Plain, as_numbers, count

EDGE_CREDIT = 0.75


class Setting(NamedTuple):
    """What feedback needs to know of a run."""

    places: wording.Places
    time_limit: float | None
    memory: int


def mark_task(task: Task, answers: Answers, earlier: Mapping[str, Mark], setting: Setting) -> Mark:
    with np.errstate(all="ignore"):
        evidence = Evidence.of(task, answers)
        if not evidence.failed:
            return make_mark(task, "passed", "full", 1)
        mark, seen = _mark(evidence, earlier, setting), evidence.open_part()
        if len(seen.answers) == len(answers):
            return mark
        practice = _mark(seen, {name: m.before_hidden or m for name, m in earlier.items()}, setting)
        return mark if practice == mark else mark.model_copy(update={"before_hidden": practice})


def make_mark(task: Task, status: Status, credit: Credit, share: float, *feedback: Message) -> Mark:
    score = task.points if share == 1 else round(task.points * share, 9)
    return Mark(
        name=task.name, status=status, score=score, max_score=task.points, credit=credit, feedback=feedback
    )


def _mark(evidence: Evidence, earlier: Mapping[str, Mark], setting: Setting) -> Mark:
    task, seen = evidence.task, evidence.open_part()
    if not evidence.failed:
        return make_mark(task, "passed", "full", 1)
    if upstream := inherited_from(evidence, earlier):
        note = message(
            "Right, but for the mistake in `{upstream}`, which costs points only there.", upstream=upstream
        )
        return make_mark(task, "passed", "full", 1, note)

    unfixed = [name for name in task.builds_on if name in earlier and earlier[name].status != "passed"]
    diagnosis = diagnose(evidence, upstream_is_right=not unfixed)
    credit, share = _credit(evidence, diagnosis)
    status, feedback = _describe(seen, diagnosis, setting)
    if unfixed and not (diagnosis and diagnosis.name):
        feedback.append(
            message("This builds on `{upstream}`, so fix that function first.", upstream=unfixed[0])
        )
    return make_mark(task, status, credit, share, *feedback).model_copy(
        update={
            "mistake": diagnosis and diagnosis.name,
            "figure": figure_of(seen),
            "answer_digest": _digest(seen),
        }
    )


def _credit(evidence: Evidence, diagnosis: Diagnosis | None) -> tuple[Credit, float]:
    if not evidence.ordinary(evidence.failed):
        return "edge", EDGE_CREDIT
    if diagnosis and diagnosis.credit:
        return "mistake", diagnosis.credit
    return "none", 0


def _describe(seen: Evidence, diagnosis: Diagnosis | None, setting: Setting) -> tuple[Status, list[Message]]:
    """Reads the open cases only, so no hidden one can shape the status or the words."""
    task = seen.task
    if not seen.failed:
        return "wrong", [
            message(
                "Right on every case that can be shown, but not on the hidden ones, which have other sizes, "
                "values and options. Do not hard-code anything from the cases that you have seen."
            )
        ]
    stops = [i for i in seen.failed if isinstance(seen.answers[i], Stopped)]
    failed = seen.ordinary(seen.failed) or stops or seen.failed
    if diagnosis:
        failed = [i for i in failed if is_finite(seen.answers[i])] or failed
    index = min(failed, key=lambda i: (task.cases[i].origin != "example", count(task.cases[i].arguments)))
    case, got = task.cases[index], seen.answers[index]

    feedback = [diagnosis.advice] if diagnosis else []
    if isinstance(got, Stopped):
        statuses: dict[str, Status] = {"timeout": "timeout", "memory": "memory"}
        if case.edge:
            feedback.append(message("Ordinary inputs are right, but an edge case is not."))
        feedback.append(wording.stopped(got, setting.time_limit or task.time_limit, setting.memory))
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
        feedback.append(task.compare.explain(got, case.expected))
    return "error" if isinstance(got, Raised) else "wrong", [*feedback, wording.example(task, case, got)]


def _digest(seen: Evidence) -> str | None:
    """Equal for equal wrong answers, whatever the container and the last digits."""
    wrong = [index for index in seen.failed if is_finite(seen.answers[index])]
    hashed = hashlib.sha256(repr(seen.failed).encode())

    def add(value: Plain) -> None:
        if (array := as_numbers(value)) is None:
            for part in value:
                add(part)
        else:
            hashed.update((array.round(9).astype(np.float32) + 0).tobytes())

    for index in wrong:
        add(seen.answers[index])
    return hashed.hexdigest()[:16] if wrong else None
