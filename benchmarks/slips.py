"""Makes one-token slips in the built-in course's right hand-ins, and counts how often the line is named.

The slips are made in the text, without the catalogue of edits that mends them: a token is dropped, or gives way to
another of its class from the same file. Only slips that still compile and that cost points are counted.
"""

import ast
import io
import keyword
import random
import tokenize
from collections import Counter
from itertools import pairwise

import click

from benchmarks.classes import example
from benchmarks.judging import grade_code, sandbox_for
from grader.course.loader import find_course
from grader.marking.judge import Judge

RIGHT = {
    "pca": ["ada", "bjorn", "cemre"],
    "clustering": ["ada", "bjorn", "chiara"],
    "reduction": ["ada", "bjorn"],
}
SIGNS = {
    "operator": ["+", "-", "*", "/", "//", "**", "@"],
    "comparison": ["<", "<=", ">", ">=", "==", "!="],
    "assignment": ["=", "+=", "-=", "*=", "/="],
    "keyword": ["and", "or"],
    "truth": ["True", "False"],
}
TIME_LIMIT = 2
choosing_assignments = click.option(
    "--assignment", "assignments", multiple=True, type=click.Choice(list(RIGHT)), default=list(RIGHT)
)


def classed(code):
    """Each token in the body of a function that may slip, with its class and the tokens that may replace it."""
    tokens = list(tokenize.generate_tokens(io.StringIO(code).readline))
    pairs = list(pairwise(tokens))
    attributes = sorted({token.string for before, token in pairs if before.string == "."})
    for function in (node for node in ast.parse(code).body if isinstance(node, ast.FunctionDef)):
        nodes = list(ast.walk(function))
        variables = {node.arg for node in nodes if isinstance(node, ast.arg)}
        variables |= {
            node.id
            for node in nodes
            if isinstance(getattr(node, "ctx", 0), ast.Store) and hasattr(node, "id")
        }
        for before, token in pairs:
            text = token.string
            if not function.body[0].lineno <= token.start[0] <= function.end_lineno:
                continue
            if kind := next((kind for kind, signs in SIGNS.items() if text in signs), None):
                yield token, kind, SIGNS[kind]
            elif token.type == tokenize.NUMBER:
                yield token, "number", ["0", "1", "2", "-1", f"{ast.literal_eval(text) + 1}"]
            elif before.string == "." and text == "T":
                yield token._replace(start=before.start), "dropped", [""]
            elif before.string == ".":
                yield token, "attribute", attributes
            elif text in variables and not keyword.iskeyword(text):
                yield token, "variable", sorted(variables)
            if text in ("not", "-", "~", "return", "abs"):
                yield (
                    token._replace(end=(token.end[0], token.end[1] + (text in ("not", "return")))),
                    "dropped",
                    [""],
                )


def slipped(code, rng):
    """Endless: the code with one slip, the slip's line and its class. Each class is as likely as another."""
    by_kind = {}
    for token, kind, others in classed(code):
        by_kind.setdefault(kind, []).append((token, others))
    while True:
        kind = rng.choice(sorted(by_kind))
        token, others = rng.choice(by_kind[kind])
        lines, line = code.split("\n"), token.start[0]
        lines[line - 1] = (
            lines[line - 1][: token.start[1]] + rng.choice(others) + lines[line - 1][token.end[1] :]
        )
        try:
            ast.parse(changed := "\n".join(lines))
        except SyntaxError:
            continue
        if changed != code:
            yield changed, line, kind


@click.command(help=__doc__)
@choosing_assignments
@click.option("--slips", default=60, show_default=True, help="For each assignment.")
@click.option("--seed", default=0, show_default=True)
@click.option("--misses", is_flag=True, help="Print each slip whose line is not named.")
def main(assignments, slips, seed, misses):
    course, rng = find_course(None), random.Random(seed)
    made, named, elsewhere = Counter(), Counter(), Counter()
    with sandbox_for(course) as sandbox:
        for assignment in assignments:
            judge = Judge(course.draw(assignment, 2), sandbox, TIME_LIMIT)
            sources, tried = [slipped(example(assignment, who), rng) for who in RIGHT[assignment]], set()
            while made[assignment] < slips:
                code, line, kind = next(rng.choice(sources))
                if code in tried:
                    continue
                tried.add(code)
                result = grade_code(judge, assignment, code)
                if result.score == result.max_score:
                    continue
                first = next((mark.place.line for mark in result.marks if mark.place), None)
                for row in (assignment, kind, "all"):
                    made[row] += 1
                    named[row] += first == line
                    elsewhere[row] += first not in (None, line)
                if misses and first != line:
                    print(
                        f"{assignment}.py:{line}, named {first}, {kind}: {code.splitlines()[line - 1].strip()}"
                    )
    print("| slips | made | that line named | another line named |\n|---|--:|--:|--:|")
    for row in sorted(made, key=lambda row: (row == "all", row not in RIGHT, row)):
        print(f"| {row} | {made[row]} | {named[row]} ({named[row] / made[row]:.0%}) | {elsewhere[row]} |")


if __name__ == "__main__":
    main()
