"""A deadline rush on the web service: every student hands in `pca` once, at a random moment, on loopback.

Times run from the moment when a student was due to hand in, and are as the students see them: they ask for
their feedback ten times a second at first, and less often later. Other options go to `grader serve`.
"""

import http.client
import json
import math
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

import click

from benchmarks.classes import example
from benchmarks.gradebooks import roster
from benchmarks.serving import serving
from grader.actions.rosters import import_roster
from grader.course.loader import find_course
from grader.gradebook.book import Gradebook
from grader.gradebook.storage import tokens
from grader.lms.sheets import read_sheet

ACKNOWLEDGED_SECONDS, GRADED_SECONDS = 0.3, 5.0
PATIENCE_SECONDS = 3600


class Outcome(NamedTuple):
    kind: str
    acknowledged: float
    graded: float
    score: float


def solutions():
    numpy, slow = example("pca", "ada"), example("pca", "deniz")
    loops = (f"def {name}(*_):\n    while True: pass\n" for name in find_course().outline.exercises["pca"])
    return {"numpy": numpy, "slow": slow, "endless": "".join(loops)}


def ask(port, token, path, body=None):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("POST" if body else "GET", path, body, {"Authorization": f"Bearer {token}"})
        answer = connection.getresponse()
        if answer.status >= 300:
            raise SystemExit(f"Refused with {answer.status}: {answer.read().decode()}")
        return json.load(answer)


def hand_in(port, token, kind, code, due):
    time.sleep(max(due - time.monotonic(), 0))
    receipt = ask(port, token, "/api/assignments/pca/uploads?name=pca.py", code.encode())
    acknowledged = time.monotonic() - due
    while receipt["state"] != "done":
        if (waited := time.monotonic() - due) > PATIENCE_SECONDS:
            raise SystemExit(f"Upload {receipt['id']} was never graded.")
        time.sleep(min(0.1 + waited / 4, 5))
        receipt = ask(port, token, f"/api/uploads/{receipt['id']}")
    return Outcome(kind, acknowledged, time.monotonic() - due, receipt["feedback"]["score"])


def percentile(values, share):
    return sorted(values)[math.ceil(share * len(values)) - 1]


def rush(size, seconds, slow, endless, options):
    rng, code = random.Random(size), solutions()
    kinds = ["slow"] * round(slow * size) + ["endless"] * round(endless * size)
    kinds += ["numpy"] * (size - len(kinds))
    with tempfile.TemporaryDirectory() as folder, Gradebook.open(f"{folder}/rush.db", create=True) as book:
        import_roster(book, read_sheet(roster(size).encode()), "roster.csv")
        issued = tokens.issue(book, book.students())
        with (
            serving(book.label, "--assignment", "pca", *options) as port,
            ThreadPoolExecutor(size) as students,
        ):
            start = time.monotonic() + 1
            futures = [
                students.submit(
                    hand_in,
                    port,
                    token,
                    kind,
                    f"{code[kind]}\nSTUDENT = {n}\n",
                    start + rng.uniform(0, seconds),
                )
                for n, (token, kind) in enumerate(zip(issued, kinds, strict=True))
            ]
            outcomes = [future.result() for future in futures]
        once = sum(len(row.attempts) == 1 and row.status == "graded" for row in book.standings("pca").rows)
    return outcomes, once


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.option("--size", default=300, show_default=True, help="Students in the class.")
@click.option("--seconds", default=30.0, show_default=True, help="Within which they all hand in.")
@click.option("--slow", default=0.0, help="The share that is slow plain Python.")
@click.option("--endless", default=0.0, help="The share in which every function loops.")
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def main(size, seconds, slow, endless, options):
    outcomes, once = rush(size, seconds, slow, endless, options)

    print("| Hand-ins | Count | Acknowledged, median | p95 | Graded, median | p95 | longest |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for kind in ("numpy", "slow", "endless"):
        if own := [one for one in outcomes if one.kind == kind]:
            cells = [f"{percentile([o.acknowledged for o in own], p) * 1000:.0f} ms" for p in (0.5, 0.95)]
            cells += [f"{percentile([o.graded for o in own], p):.2f} s" for p in (0.5, 0.95, 1)]
            print(f"| {kind} | {len(own)} | {' | '.join(cells)} |")
    wrong = sum(one.score != (0 if one.kind == "endless" else 100) for one in outcomes)
    print(f"\nGraded exactly once: {once} of {size}. Unexpected scores: {wrong}.")
    quick = [one.graded for one in outcomes if one.kind == "numpy"] or [0]
    in_time = percentile([one.acknowledged for one in outcomes], 0.95) < ACKNOWLEDGED_SECONDS
    in_time &= percentile(quick, 0.95) < GRADED_SECONDS
    print(
        f"Targets ({ACKNOWLEDGED_SECONDS} s, and {GRADED_SECONDS} s for NumPy): {'met' if in_time else 'missed'}"
    )
    raise SystemExit(wrong > 0 or once != size or not in_time)


if __name__ == "__main__":
    main()
