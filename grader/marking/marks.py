"""From one exercise's results to its mark: score, then diagnose, then explain."""

from collections.abc import Mapping

import numpy as np

from grader.marking.behaviors import behaviors_of, digest
from grader.marking.diagnosis import diagnose, inherited_from
from grader.marking.evidence import Answers, Evidence
from grader.marking.explaining import Setting, explain, explain_pass
from grader.marking.figures import figure_of
from grader.marking.result import Credit, Mark, Status
from grader.marking.scoring import PartialCredit, score
from grader.messages import Message, message
from grader.suite import StoredExercise


def mark_exercise(
    exercise: StoredExercise, answers: Answers, earlier: Mapping[str, Mark], setting: Setting
) -> Mark:
    with np.errstate(all="ignore"):
        evidence = Evidence.of(exercise, answers)
        if not evidence.failed and not exercise.is_withheld:
            return make_mark(exercise, "passed", "full", 1, *explain_pass(evidence))
        mark, seen = _mark(evidence, earlier, setting), evidence.open_part()
        kept: dict[str, object] = {}
        if mark.status not in ("passed", "missing"):
            kept["behaviors"] = behaviors_of(evidence, is_explained=bool(mark.mistake))
        if len(seen.answers) == len(answers):
            return mark.model_copy(update=kept)
        practice = _mark(seen, {name: m.before_hidden or m for name, m in earlier.items()}, setting)
        return mark.model_copy(update=kept | {"before_hidden": None if practice == mark else practice})


def make_mark(
    exercise: StoredExercise, status: Status, credit: Credit, share: float, *feedback: Message
) -> Mark:
    earned = exercise.points if share == 1 else round(exercise.points * share, 9)
    return Mark(
        name=exercise.name,
        status=status,
        score=earned,
        max_score=exercise.points,
        credit=credit,
        feedback=feedback,
    )


def _mark(evidence: Evidence, earlier: Mapping[str, Mark], setting: Setting) -> Mark:
    exercise, seen = evidence.exercise, evidence.open_part()
    if not evidence.failed:
        # Until hidden results are released, a graded notebook shows the points of its open tests, if it has any.
        has_hidden = any(case.origin == "hidden" for case in exercise.cases)
        is_held_back = exercise.is_placed and has_hidden and seen.has_open_tests()
        if exercise.is_withheld and not is_held_back and len(seen.answers) == len(evidence.answers):
            return make_mark(exercise, "unmarked", "none", 0, *explain_pass(evidence))
        return make_mark(exercise, "passed", "full", 1, *explain_pass(evidence))
    if upstream := inherited_from(evidence, earlier):
        note = message(
            "Right, but for the mistake in `{upstream}`, which costs points only there.", upstream=upstream
        )
        return make_mark(exercise, "passed", "full", 1, note)

    unfixed = [
        name
        for name in exercise.builds_on
        if name in earlier and earlier[name].status not in ("passed", "unmarked")
    ]
    diagnosis = diagnose(evidence, upstream_is_right=not unfixed)
    credit, share = score(
        evidence, PartialCredit(diagnosis.credit, diagnosis.on_edges) if diagnosis else PartialCredit()
    )
    if credit == "full":
        return make_mark(exercise, "passed", "full", 1)  # What fails is worth nothing.
    status, feedback = explain(seen, diagnosis.advice if diagnosis else None, setting)
    return make_mark(exercise, status, credit, share, *feedback).model_copy(
        update={
            "mistake": diagnosis and diagnosis.name,
            "figure": figure_of(seen),
            "answer_digest": _digest(seen),
        }
    )


def _digest(seen: Evidence) -> str | None:
    """Equal for equal wrong answers, whatever the container and the last digits."""
    wrong = [index for index in seen.failed if seen.is_telling(index) and not seen.exercise.is_placed]
    return digest(seen, wrong) if wrong else None
