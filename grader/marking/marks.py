"""From one exercise's results to its mark: score, then diagnose, then explain."""

import hashlib
from collections.abc import Mapping

import numpy as np

from grader.marking.diagnosis import diagnose, inherited_from
from grader.marking.evidence import Answers, Evidence, is_finite
from grader.marking.explaining import Setting, explain
from grader.marking.figures import figure_of
from grader.marking.result import Credit, Mark, Status
from grader.marking.scoring import credit_for
from grader.messages import Message, message
from grader.suite import StoredExercise
from grader.values import Plain, as_numbers


def mark_exercise(
    exercise: StoredExercise, answers: Answers, earlier: Mapping[str, Mark], setting: Setting
) -> Mark:
    with np.errstate(all="ignore"):
        evidence = Evidence.of(exercise, answers)
        if not evidence.failed:
            return make_mark(exercise, "passed", "full", 1)
        mark, seen = _mark(evidence, earlier, setting), evidence.open_part()
        if len(seen.answers) == len(answers):
            return mark
        practice = _mark(seen, {name: m.before_hidden or m for name, m in earlier.items()}, setting)
        return mark if practice == mark else mark.model_copy(update={"before_hidden": practice})


def make_mark(
    exercise: StoredExercise, status: Status, credit: Credit, share: float, *feedback: Message
) -> Mark:
    score = exercise.points if share == 1 else round(exercise.points * share, 9)
    return Mark(
        name=exercise.name,
        status=status,
        score=score,
        max_score=exercise.points,
        credit=credit,
        feedback=feedback,
    )


def _mark(evidence: Evidence, earlier: Mapping[str, Mark], setting: Setting) -> Mark:
    exercise, seen = evidence.exercise, evidence.open_part()
    if not evidence.failed:
        return make_mark(exercise, "passed", "full", 1)
    if upstream := inherited_from(evidence, earlier):
        note = message(
            "Right, but for the mistake in `{upstream}`, which costs points only there.", upstream=upstream
        )
        return make_mark(exercise, "passed", "full", 1, note)

    unfixed = [name for name in exercise.builds_on if name in earlier and earlier[name].status != "passed"]
    diagnosis = diagnose(evidence, upstream_is_right=not unfixed)
    credit, share = credit_for(evidence, diagnosis.credit if diagnosis else None)
    status, feedback = explain(seen, diagnosis.advice if diagnosis else None, setting)
    if unfixed and not (diagnosis and diagnosis.name):
        feedback.append(
            message("This builds on `{upstream}`, so fix that function first.", upstream=unfixed[0])
        )
    return make_mark(exercise, status, credit, share, *feedback).model_copy(
        update={
            "mistake": diagnosis and diagnosis.name,
            "figure": figure_of(seen),
            "answer_digest": _digest(seen),
        }
    )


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
