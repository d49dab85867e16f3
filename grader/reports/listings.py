"""The gradebook as lines of plain text, for instructors."""

import math
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from statistics import fmean, median

from grader.gradebook.scoring.standing import FLAG_TEXT, ROUTINE_FLAGS, Standing, Standings
from grader.gradebook.storage.history import HistoryLine
from grader.intake.handin import HandIn
from grader.reports.terminal import escaped


def number(score: float | None) -> str:
    """With at most two decimals, or a dash for no score."""
    return "-" if score is None else f"{round(score, 2):.10g}"


def _width(text: str) -> int:
    return len(text) + (0 if text.isascii() else sum(unicodedata.east_asian_width(c) in "WF" for c in text))


def columns(rows: Iterable[Sequence[str]], numeric: Sequence[int] = ()) -> Iterator[str]:
    """Lines with the cells lined up. `numeric` has the positions of the columns that align right."""
    cells = [[escaped(cell) for cell in row] for row in rows]
    widths = [min(48, max(map(_width, column))) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
        padded = (gap + row[n] if n in numeric else row[n] + gap for n, gap in enumerate(gaps))
        yield "  ".join(padded).rstrip()


def duration(span: timedelta) -> str:
    """Such as "1 d 3 h 5 min", rounded up to the minute."""
    hours, minutes = divmod(math.ceil(span / timedelta(minutes=1)), 60)
    parts = ((hours // 24, "d"), (hours % 24, "h"), (minutes, "min"))
    return " ".join(f"{count} {unit}" for count, unit in parts if count)


def remarks(standing: Standing, routine: bool = True) -> str:
    """Without `routine`, only what calls for a look."""
    said = [] if standing.status == "graded" else [standing.status.replace("_", " ")]
    if routine and standing.attempt and standing.attempt.group:
        is_uploader = standing.attempt.reference in standing.student.references
        said.append("handed in for the group" if is_uploader else f"with {standing.attempt.group}")
    for flag in standing.flags:
        if not routine and flag in ROUTINE_FLAGS and flag != "unmarked":
            continue
        if flag == "late" and standing.late_by:
            penalty = f", −{standing.penalty_percent:g}%" if standing.penalty_percent else ""
            said.append(f"late by {duration(standing.late_by)}{penalty}")
        elif flag == "unmarked":
            said.append(f"not marked yet: {', '.join(standing.unmarked)}")
        else:
            said.append(FLAG_TEXT[flag])
    return "; ".join(said)


def _so_far(table: Standings, standing: Standing) -> str:
    """While a written answer waits, the other points are all that there is to see."""
    if standing.score is not None or not standing.unmarked or not standing.scores:
        return ""
    most = math.fsum(table.points[name] for name in standing.scores)
    return f"{number(math.fsum(standing.scores.values()))} of {number(most)} for the rest"


def score_lines(table: Standings, rows: Sequence[Standing]) -> Iterator[str]:
    """A table of these rows, and a last line about the whole class."""
    names = table.names
    yield f"{table.assignment}, out of {number(table.max_score)}"
    listed = [
        (
            names[one.student.id],
            number(one.score),
            number(one.raw_score),
            "; ".join(filter(None, [remarks(one), _so_far(table, one)])),
        )
        for one in rows
    ]
    yield from columns([("Student", "Score", "Raw", ""), *listed], numeric=(1, 2))
    scores = [one.score for one in table.rows if one.score is not None]
    missing = sum(not one.attempt for one in table.rows)
    middle = f", mean {number(fmean(scores))}, median {number(median(scores))}" if scores else ""
    absent = f" Not handed in: {missing}." if missing else ""
    yield f"{len(scores)} of {len(table.rows)} have a score{middle}.{absent}"


def standing_lines(table: Standings, standing: Standing) -> Iterator[str]:
    """What the feedback alone does not say: the final score, the attempts and the overrides."""
    student, show_time = standing.student, table.policy.show_time
    yield f"{student.name} ({student.key})"
    score = "no score" if standing.score is None else f"{number(standing.score)} / {number(table.max_score)}"
    yield f"{table.assignment}: {score}  {remarks(standing)}".rstrip()
    if standing.deadline:
        yield f"Deadline: {show_time(standing.deadline)}"
    for exercise, one in standing.overrides.items():
        yield (
            f"Override of {exercise or 'the score'}: {number(one.score)} / {number(one.max_score)}, "
            f"when the raw mark was {number(one.automatic)}. {one.reason}"
        )
    for exercise, one in standing.idle_overrides.items():
        why = (
            "the policy drops it."
            if exercise in table.policy.drop
            else "the course no longer has it. If you renamed it, set the override again under the new name."
        )
        yield f"The override of {exercise}, {number(one.score)} / {number(one.max_score)}, does not apply: {why}"
    yield from columns(
        (
            f"Attempt {position}",
            f"raw {number(attempt.raw_score)}" if attempt.status == "graded" else attempt.status,
            show_time(attempt.submitted_at) if attempt.submitted_at else "",
            attempt.origin,
            "← counts" if attempt is standing.attempt else attempt.left_out or "",
        )
        for position, attempt in enumerate(standing.attempts, 1)
    )


def history_lines(lines: Iterable[HistoryLine]) -> Iterator[str]:
    """A table of steps, with their times in the local zone."""
    return columns(
        (
            (
                str(one.step or ""),
                f"{one.at.astimezone():%Y-%m-%d %H:%M %Z}",
                one.who,
                one.assignment or "",
                one.student or "",
                f"(undone) {one.what}" if one.undone else one.what,
            )
            for one in lines
        ),
        numeric=(0,),
    )


def source_lines(hand_in: HandIn) -> Iterator[str]:
    """The code that was graded, file by file."""
    for name, content in hand_in.source.files.items() if hand_in.source else ():
        yield f"──── {name}"
        yield from content.decode(errors="replace").expandtabs(4).splitlines()
