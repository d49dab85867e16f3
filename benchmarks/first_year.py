"""Grades real first-year programs with nothing declared but a reference and a plain source of cases.

    python -m benchmarks.first_year DATA [--questions 1 2 3] [--sample 100]

DATA is the unpacked `data.zip` of github.com/githubhuyang/refactory: 4,225 programs by 361 students of the National
University of Singapore, each labelled right or wrong by that course's tests (Hu, Ahmed, Mechtaev, Leong and
Roychoudhury, "Re-factoring based program repair applied to programming assignments", ASE 2019).
"""

import argparse
import inspect
import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from grader.course.loader import all_closed_paths, find_course
from grader.intake.handin import HandIn, Source
from grader.marking.judge import Judge
from grader.marking.result import Result
from grader.sandbox.judge.pool import Sandbox

COURSE = Path(__file__).with_name("first_year_course")
TIME_LIMIT = 0.5
"""Many of the programs never end, and the right ones take milliseconds."""


class Program(NamedTuple):
    name: str
    is_labelled_right: bool
    code: str


class Graded(NamedTuple):
    program: Program
    result: Result
    with_right_helpers: Result | None
    """For a program that loses points: its result once all functions but the last are the reference's."""

    @property
    def has_full_marks(self):
        return self.result.score == self.result.max_score


def programs(folder, label, sample):
    """Each starts with the lines that the course put before it."""
    given = folder / "code" / "global.py"
    start = given.read_text(encoding="utf-8") + "\n" if given.exists() else ""
    files = sorted((folder / "code" / label).glob("*.py"))
    if sample is not None and sample < len(files):
        files = sorted(random.Random(0).sample(files, sample))
    return [Program(f.stem, label == "correct", start + f.read_text(encoding="utf-8")) for f in files]


def grade_all(course, sandbox, question, seed, chosen):
    judge = Judge(course.draw(question, seed), sandbox, TIME_LIMIT)
    helpers = [inspect.getsource(one.reference) for one in course.assignment(question).exercises[:-1]]

    def grade(code):
        source = Source(entry=f"{question}.py", files={f"{question}.py": code.encode()})
        result = judge.grade(HandIn(students=(), origin="", source=source))
        assert result.status == "graded", result.fault
        return result

    for program in chosen:
        result = grade(program.code)
        has_wrong_helper = any(mark.status != "passed" for mark in result.marks[:-1])
        mended = grade("\n".join([program.code, *helpers])) if has_wrong_helper else None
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


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--questions", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument("--labels", nargs="+", choices=["wrong", "correct"], default=["wrong", "correct"])
    parser.add_argument("--sample", type=int, help="so many programs for each question and label")
    parser.add_argument("--seed", type=int, default=2, help="of the hidden cases")
    parser.add_argument("--records", type=Path, help="a file for each program's result, as lines of JSON")
    options = parser.parse_args()

    course, by_question = find_course(str(COURSE)), {}
    with Sandbox(all_closed_paths(course), course.open_data) as sandbox:
        for question in (f"question_{number}" for number in options.questions):
            folder = options.data / question
            chosen = [one for label in options.labels for one in programs(folder, label, options.sample)]
            by_question[question] = list(grade_all(course, sandbox, question, options.seed, chosen))
    print_table(by_question)
    if options.records:
        lines = (record(question, one) for question, graded in by_question.items() for one in graded)
        options.records.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
