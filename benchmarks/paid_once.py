"""Makes one-token slips in functions that others call, and counts how often only their own exercise pays.

The slips are those of `benchmarks/slips.py`, in the built-in course's right hand-ins. One is counted if it is no
declared mistake, costs its own exercise points, and spoils the results of another.
"""

import ast
import itertools
import random
from collections import Counter

import click

from benchmarks.classes import example
from benchmarks.judging import grade_code, sandbox_for
from benchmarks.slips import RIGHT, TIME_LIMIT, choosing_assignments, slipped
from grader.course.loader import find_course
from grader.marking.judge import Judge

SLOW = {"tsne_embedding"}


def in_called_functions(code, called, rng):
    """Endless: the code with a slip in one of the `called` functions, that function's name, and the line."""
    functions = [node for node in ast.parse(code).body if getattr(node, "name", "") in called]
    for changed, line, _ in slipped(code, rng):
        for function in functions:
            if function.lineno <= line <= function.end_lineno:
                yield changed, function.name, changed.splitlines()[line - 1].strip()


@click.command(help=__doc__)
@choosing_assignments
@click.option("--slips", default=30, show_default=True, help="For each assignment.")
@click.option("--seed", default=0, show_default=True)
@click.option("--misses", is_flag=True, help="Print each slip that another exercise pays for.")
def main(assignments, slips, seed, misses):
    course, rng = find_course(None), random.Random(seed)
    made, paid_once = Counter(), Counter()
    with sandbox_for(course) as sandbox:
        for assignment in assignments:
            suite = course.draw(assignment, 2)
            suite = suite.only(suite.points.keys() - SLOW).model_copy(update={"line_hints": False})
            judge = Judge(suite, sandbox, TIME_LIMIT)
            called = {name for exercise in suite.exercises for name in exercise.builds_on}
            declared = {(e.name, one.name) for e in suite.exercises for one in e.mistakes if not one.upstream}
            sources = {
                who: in_called_functions(example(assignment, who), called, rng) for who in RIGHT[assignment]
            }
            tried = set()
            for who in itertools.cycle(sources):
                code, name, line = next(sources[who])
                if made[assignment] == slips:
                    break
                if code in tried:
                    continue
                tried.add(code)
                marks = {mark.name: mark for mark in grade_code(judge, assignment, code).marks}
                own = marks.pop(name)
                is_felt = any(mark.feedback for mark in marks.values())
                if own.status == "passed" or (name, own.mistake) in declared or not is_felt:
                    continue
                paying = [mark.name for mark in marks.values() if mark.status != "passed"]
                for row in (assignment, "all"):
                    made[row] += 1
                    paid_once[row] += not paying
                if misses and paying:
                    print(f"{who}: {name}: {line}: also {', '.join(paying)}", flush=True)
    print("| slips | made | cost only their own exercise |\n|---|--:|--:|")
    for row in [*assignments, "all"]:
        print(f"| {row} | {made[row]} | {paid_once[row]} ({paid_once[row] / made[row]:.0%}) |")


if __name__ == "__main__":
    main()
