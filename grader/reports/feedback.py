"""What one student may see of their standing. Reasons for overrides and extensions are the instructor's own."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from grader.gradebook.book import Gradebook
from grader.gradebook.scoring.standing import WHOLE, Standing, Standings
from grader.gradebook.storage.tables import chunks
from grader.marking.result import Mark, Result, total
from grader.messages import Message, Translator, message
from grader.reports.terminal import has_all_points, still_to_mark


@dataclass(frozen=True)
class Feedback:
    """What the `result` macro shows."""

    name: str
    assignment: str
    score: float | None
    max_score: float
    marks: Sequence[Mark] = ()
    facts: Sequence[Message] = ()
    """When it was handed in, and why the score is not the sum of the marks."""
    notes: Sequence[Message] = ()
    output: str = ""
    so_far: float | None = None
    """The score without the answers that are not marked yet."""


def all_feedback(book: Gradebook, table: Standings, rows: Sequence[Standing]) -> Iterator[Feedback]:
    """A page for each of these rows of the table."""
    return (_feedback(table, standing, result) for standing, result in with_results(book, rows))


def with_results(book: Gradebook, rows: Sequence[Standing]) -> Iterator[tuple[Standing, Result | None]]:
    """The raw result of each one's counting attempt, read a few at a time."""
    for some in chunks(rows, 100):
        ids = [one.attempt.grade.result_id if one.attempt and one.attempt.grade else None for one in some]
        results = book.results(filter(None, ids))
        yield from zip(some, (results.get(result_id or 0) for result_id in ids), strict=True)


def stored_marks(book: Gradebook, wanted: Sequence[tuple[Standing, str]]) -> Iterator[Mark]:
    """For each graded student and exercise, the raw mark with its feedback and figure."""
    results = with_results(book, [standing for standing, _ in wanted])
    for (_, exercise), (_, result) in zip(wanted, results, strict=True):
        assert result
        yield next(mark for mark in result.marks if mark.name == exercise)


def group_feedback(book: Gradebook, table: Standings, members: Sequence[Standing], name: str) -> Feedback:
    """One page for all who share an attempt, without what was decided for only some of them."""
    first = members[0]
    overrides = {
        exercise: one
        for exercise, one in first.overrides.items()
        if all(exercise in m.overrides and m.overrides[exercise].score == one.score for m in members)
    }
    shared = replace(first, attempts=[], overrides=overrides, held_back=any(m.held_back for m in members))
    alike = all(
        (m.scores, m.score, m.deadline) == (first.scores, first.score, first.deadline) for m in members
    )
    if alike:
        return replace(next(all_feedback(book, table, [shared])), name=name)
    page = next(all_feedback(book, table, [_without_own_adjustments(table, shared, members)]))
    caveat = message(
        "These are the group's marks. Late penalties and each member's own adjustments are not shown."
    )
    return replace(page, name=name, facts=[*page.facts, caveat])


def _without_own_adjustments(table: Standings, shared: Standing, members: Sequence[Standing]) -> Standing:
    """The group's automatic scores, but for the exercises that all members have one override of."""
    overrides = {exercise: one for exercise, one in shared.overrides.items() if exercise != WHOLE}
    # While one member may not see what the hidden cases give, the page that they all get must not show it.
    source = next((member for member in members if member.held_back), members[0])
    waiting = {name for member in members for name, mark in member.marks.items() if mark.status == "unmarked"}
    unmarked = {name: points for name, points in table.points.items() if name in waiting - overrides.keys()}
    scores = {
        exercise: score if exercise in overrides else _automatic(table, source, exercise)
        for exercise, score in source.scores.items()
        if exercise not in unmarked
    }
    return replace(
        shared,
        overrides=overrides,
        scores=scores,
        unmarked=unmarked,
        score=total(scores.values()) if scores and not unmarked else None,
        deadline=None,
        late_by=None,
        penalty_percent=0,
        flags=[],
    )


def _automatic(table: Standings, standing: Standing, exercise: str) -> float:
    mark = standing.marks[exercise]
    return table.policy.earned(mark.credit, mark.score, mark.max_score, table.points[exercise])


def _feedback(table: Standings, standing: Standing, result: Result | None) -> Feedback:
    page = Feedback(
        standing.student.name,
        table.assignment,
        standing.score,
        table.max_score,
        facts=[*facts(table, standing)],
        so_far=standing.score_so_far,
    )
    if result is None:
        note = message("Not graded yet.") if standing.attempt else message("Nothing has been handed in.")
        return replace(page, notes=[note])
    by_hand = message("Your instructor has set these points.")
    marks = [
        mark.model_copy(update={"feedback": (by_hand, *mark.feedback)})
        if mark.name in standing.overrides
        else mark
        for mark in table.adjusted(standing, result).marks
    ]
    return replace(page, marks=marks, notes=result.notes, output=result.output)


def facts(table: Standings, standing: Standing) -> Iterator[Message]:
    """When it was handed in, and why the score is not the sum of the marks."""
    attempt, show_time = standing.attempt, table.policy.show_time
    if attempt and attempt.group:
        yield message("Group hand-in: {group}.", group=attempt.group)
    if attempt and attempt.submitted_at:
        yield message("Handed in: {time}.", time=show_time(attempt.submitted_at))
    if attempt and len(standing.attempts) > 1:
        position = standing.attempts.index(attempt) + 1
        yield message(
            "Attempt {position} of {count} counts.", position=position, count=len(standing.attempts)
        )
    if "later_like_starter" in standing.flags:
        yield message("The last attempt does not count, since it earns no more than the untouched starter.")
    if standing.deadline and "extension" in standing.flags:
        yield message("The deadline is extended to {time}.", time=show_time(standing.deadline))
    if standing.deadline and standing.late_by:
        hours, minutes = divmod(math.ceil(standing.late_by / timedelta(minutes=1)), 60)
        span: dict[str, int | str] = {
            "hours": hours % 24,
            "minutes": minutes,
            "time": show_time(standing.deadline),
        }
        if days := hours // 24:
            yield message(
                "It came {days} d {hours} h {minutes} min after the deadline, which was {time}.",
                days=days,
                **span,
            )
        else:
            yield message("It came {hours} h {minutes} min after the deadline, which was {time}.", **span)
    if standing.penalty_percent and standing.score is not None:
        yield message(
            "The late penalty takes {percent}% off the exercises' total of {points}.",
            percent=float(standing.penalty_percent),
            points=round(total(standing.scores.values()), 2),
        )
    if table.policy.drop:
        yield message(
            "Your instructor has dropped these exercises, so they do not count: {names}.",
            names=", ".join(f"`{name}`" for name in table.policy.drop),
        )
    if WHOLE in standing.overrides:
        yield message("Your instructor has set the final score.")
    if standing.unmarked and standing.score is None:
        yield message("Your points so far: {points}.", points=round(standing.score_so_far or 0.0, 2))
        yield still_to_mark(total(standing.unmarked.values()))
    if standing.held_back:
        yield message(
            "This score is provisional. It comes from the open cases, and hidden cases may lower it."
        )


def as_text(page: Feedback, translate: Translator) -> str:
    """For the body of an email."""

    def out_of(score: float, most: float) -> str:
        return translate.out_of(round(score, 2), round(most, 2))

    score = translate(message("No score")) if page.score is None else out_of(page.score, page.max_score)
    lines = [f"{page.assignment}: {score}", *map(translate, [*page.facts, *page.notes]), ""]
    for mark in page.marks:
        if mark.status == "unmarked":
            lines.append(f"… {mark.name}: " + translate(message("Not marked yet")))
        else:
            sign = "✓" if has_all_points(mark) else "✗"
            lines.append(f"{sign} {mark.name}: {out_of(mark.score, mark.max_score)}")
        lines += [f"    {translate(line)}" for line in mark.feedback]
    return "\n".join(lines).strip()
