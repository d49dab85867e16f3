"""Makes one-token slips in functions that others call, and counts how often only their own exercise pays.

    python -m benchmarks.paid_once [--slips 30] [--seed 0]

The slips are those of `benchmarks/slips.py`, in the built-in course's right hand-ins. One is counted if it is no
declared mistake, costs its own exercise points, and spoils the results of another.
"""

import argparse
import ast
import itertools
import random
from collections import Counter

from benchmarks.slips import RIGHT, SUBMISSIONS, slipped
from grader.course.loader import all_closed_paths, find_course
from grader.intake.handin import HandIn, Source
from grader.marking.judge import Judge
from grader.sandbox.judge.pool import Sandbox

TIME_LIMIT = 2
SLOW = {"tsne_embedding"}


def in_called_functions(code, called, rng):
    """Endless: the code with a slip in one of the `called` functions, that function's name, and the line."""
    functions = [node for node in ast.parse(code).body if getattr(node, "name", "") in called]
    for changed, line, _ in slipped(code, rng):
        for function in functions:
            if function.lineno <= line <= function.end_lineno:
                yield changed, function.name, changed.splitlines()[line - 1].strip()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--slips", type=int, default=30, help="for each assignment")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--assignments", nargs="+", default=list(RIGHT))
    parser.add_argument(
        "--misses", action="store_true", help="print each slip that another exercise pays for"
    )
    options = parser.parse_args()

    course, rng = find_course(None), random.Random(options.seed)
    made, paid_once = Counter(), Counter()
    with Sandbox(all_closed_paths(course), course.open_data) as sandbox:
        for assignment in options.assignments:
            suite, file = course.draw(assignment, 2), f"{assignment}.py"
            suite = suite.only(suite.points.keys() - SLOW).model_copy(update={"line_hints": False})
            judge, called = (
                Judge(suite, sandbox, TIME_LIMIT),
                {n for e in suite.exercises for n in e.builds_on},
            )
            declared = {(e.name, one.name) for e in suite.exercises for one in e.mistakes if not one.upstream}
            codes = {
                who: (SUBMISSIONS / assignment / who / file).read_text("utf-8") for who in RIGHT[assignment]
            }
            sources = {who: in_called_functions(code, called, rng) for who, code in codes.items()}
            tried = set()
            for who in itertools.cycle(sources):
                code, name, line = next(sources[who])
                if made[assignment] == options.slips:
                    break
                if code in tried:
                    continue
                tried.add(code)
                source = Source(entry=file, files={file: code.encode()})
                result = judge.grade(HandIn(students=(), origin="", source=source))
                assert result.status == "graded", result.fault
                marks = {mark.name: mark for mark in result.marks}
                own = marks.pop(name)
                is_felt = any(mark.feedback for mark in marks.values())
                if own.status == "passed" or (name, own.mistake) in declared or not is_felt:
                    continue
                paying = [mark.name for mark in marks.values() if mark.status != "passed"]
                for row in (assignment, "all"):
                    made[row] += 1
                    paid_once[row] += not paying
                if options.misses and paying:
                    print(f"{who}: {name}: {line}: also {', '.join(paying)}", flush=True)
    print("| slips | made | cost only their own exercise |\n|---|--:|--:|")
    for row in [*options.assignments, "all"]:
        print(f"| {row} | {made[row]} | {paid_once[row]} ({paid_once[row] / made[row]:.0%}) |")


if __name__ == "__main__":
    main()
