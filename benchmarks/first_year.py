"""Grades real first-year programs with nothing declared but a reference and a plain source of cases."""

import inspect
import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.judging import grade_code, sandbox_for
from benchmarks.refactory import COURSE, CREDIT, LABELS, QUESTIONS, Program, choosing_programs, programs
from grader.course.loader import find_course
from grader.marking.judge import Judge
from grader.marking.result import Result

TIME_LIMIT = 0.5
"""Many of the programs never end, and the right ones take milliseconds."""


class Graded(NamedTuple):
    program: Program
    result: Result
    with_right_helpers: Result | None
    """For a program that loses points: its result once all functions but the last are the reference's."""

    @property
    def has_full_marks(self):
        return self.result.score == self.result.max_score


def grade_all(course, sandbox, question, seed, chosen):
    judge = Judge(course.draw(question, seed), sandbox, TIME_LIMIT)
    helpers = [inspect.getsource(one.reference) for one in course.assignment(question).exercises[:-1]]

    for program in chosen:
        result = grade_code(judge, question, program.code)
        has_wrong_helper = any(mark.status != "passed" for mark in result.marks[:-1])
        mended = (
            grade_code(judge, question, "\n".join([program.code, *helpers])) if has_wrong_helper else None
        )
        yield Graded(program, result, mended)


def fails_only_hidden(one):
    return all((mark.before_hidden or mark).status == "passed" for mark in one.result.marks)


def is_let_down_by_helper(one):
    """Its last function is right, and calls a wrong one."""
    if not one.with_right_helpers or one.with_right_helpers.marks[-1].status != "passed":
        return False
    last = one.result.marks[-1]
    return last.status != "passed" or bool(last.feedback)


def is_told_the_line(one):
    return any(mark.place for mark in one.result.marks)


def is_told_more(one):
    """The line to look at, a named mistake, the loop that does not end, or that earlier calls matter."""
    said = [line.id for mark in one.result.marks for line in mark.feedback]
    has_cause = any(text.startswith(("It was still going round", "The result depends on")) for text in said)
    return is_told_the_line(one) or has_cause or any(mark.mistake for mark in one.result.marks)


class Row(NamedTuple):
    title: str
    among: Callable[[Graded], bool]
    counts: Callable[[Graded], bool]


ROWS = [
    Row(
        "labelled wrong, and get full marks",
        lambda one: not one.program.is_labelled_right,
        lambda one: one.has_full_marks,
    ),
    Row(
        "labelled wrong, and told more than an example or an exception",
        lambda one: not one.program.is_labelled_right,
        is_told_more,
    ),
    Row("labelled wrong, and told the line", lambda one: not one.program.is_labelled_right, is_told_the_line),
    Row(
        "let down by a wrong helper, and pay only there",
        is_let_down_by_helper,
        lambda one: one.result.marks[-1].status == "passed",
    ),
    Row("lose points, but on hidden cases only", lambda one: not one.has_full_marks, fails_only_hidden),
    Row(
        "labelled right, and lose points",
        lambda one: one.program.is_labelled_right,
        lambda one: not one.has_full_marks,
    ),
]


def print_table(by_question):
    columns = {**by_question, "all": [one for graded in by_question.values() for one in graded]}
    print("| programs that are |", " | ".join(columns), "|")
    print("|---|" + "--:|" * len(columns))
    for row in ROWS:
        groups = [list(filter(row.among, graded)) for graded in columns.values()]
        cells = [f"{sum(map(row.counts, group))} of {len(group)}" if group else "" for group in groups]
        print(f"| {row.title} |", " | ".join(cells), "|")


def record(question, one):
    rows = {row.title: row.counts(one) for row in ROWS if row.among(one)}
    return json.dumps({"question": question, "rows": rows, **one.result.as_json(one.program.name, str)})


@click.command(help=f"{__doc__}\n\n{CREDIT}")
@choosing_programs(QUESTIONS, LABELS)
@click.option("--seed", default=2, show_default=True, help="Of the hidden cases.")
@click.option(
    "--records", type=click.Path(path_type=Path), help="A file for each program's result, as lines of JSON."
)
def main(data, questions, labels, sample, seed, records):
    course, by_question = find_course(str(COURSE)), {}
    with sandbox_for(course) as sandbox:
        for question in (f"question_{number}" for number in questions):
            chosen = programs(data / question, labels, sample)
            by_question[question] = list(grade_all(course, sandbox, question, seed, chosen))
    print_table(by_question)
    if records:
        lines = (record(question, one) for question, graded in by_question.items() for one in graded)
        records.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
