"""Runs on Gradescope: grades the one hand-in there, and writes `results.json`."""

import json
import sys
import time
from pathlib import Path
from typing import Any, BinaryIO

from grader.errors import GraderError
from grader.intake.collect import read_one
from grader.intake.names import Wanted
from grader.marking.judge import Judge
from grader.marking.result import Mark, Result, total
from grader.marking.weights import Weights
from grader.messages import Translator, message
from grader.model import Model
from grader.reports.terminal import still_to_mark
from grader.sandbox.judge.oversight import Budget, Oversight
from grader.sandbox.judge.pool import Sandbox
from grader.sandbox.limits import MIB
from grader.suite import Suite

SETTINGS_FILE, SUITE_FILE, DATA_FOLDER = "settings.json", "cases.suite", "data"
OWN_MEGABYTES = 400
"""For the judge, the warm parent with every promised library, and the child's copies of its pages."""
RESERVED_SECONDS = 90
"""For starting, and for the least time that each function gets."""
OVERTIME_SECONDS = 60
"""Of the reserve. Then nothing more is run, since at its own limit Gradescope gives 0 for everything."""


class AutograderSettings(Model):
    """What the zip holds beside the suite."""

    language: str
    wanted: Wanted
    """So that a hand-in is read just as `grader grade` reads it."""
    points: dict[str, float]
    """By the gradebook's policy. A dropped exercise is not here."""
    weights: Weights
    """Has the policy's own share for each kind of credit."""
    hold_hidden: bool
    megabytes: int
    minutes: float


def grade(root: Path, settings: AutograderSettings, budget: Budget) -> Result:
    """`root` is Gradescope's folder, with our zip in `source` and the hand-in in `submission`."""
    whole = Suite.from_bytes((root / "source" / SUITE_FILE).read_bytes())
    hand_in = read_one(root / "submission", settings.wanted, ())
    # A hand-in needs only Python. The metadata holds earlier results, and the build may have left the zip.
    closed_paths = [path for path in root.iterdir() if path.resolve() != Path(sys.prefix).resolve()]
    closed_paths += Path("/tmp").glob("autograder.zip")

    def open_data(assignment: str, path: str) -> BinaryIO:
        return (root / "source" / DATA_FOLDER / path).open("rb")

    with Sandbox(closed_paths, open_data, memory=(settings.megabytes - OWN_MEGABYTES) * MIB) as sandbox:
        result = Judge(whole.only(set(settings.points)), sandbox).grade(hand_in, Oversight(budget=budget))
    if any(mark.status == "timeout" and mark.name in budget.shortened for mark in result.marks):
        note = message("The run was near its overall time limit, so some functions got less time than usual.")
        return result.model_copy(update={"notes": (*result.notes, note)})
    return result


def results_json(result: Result, settings: AutograderSettings, translate: Translator) -> dict[str, Any]:
    """Holds only what the student may see."""

    def score(mark: Mark) -> float:
        points = settings.points[mark.name]
        return round(settings.weights.earned(mark.credit, mark.score, mark.max_score, points), 9)

    def test(number: int, mark: Mark) -> dict[str, Any]:
        return remark(number, mark) | {"status": "passed" if mark.status == "passed" else "failed"}

    def remark(number: int, mark: Mark) -> dict[str, Any]:
        """Gradescope shows a test with no score and no status as a remark."""
        return {
            "name": mark.name,
            "number": str(number),
            "output": "\n".join(map(translate, mark.feedback)),
            "output_format": "text",
            "visibility": "visible",
        }

    marks = [mark for mark in result.marks if mark.name in settings.points]
    tests = []
    for number, mark in enumerate(marks, 1):
        if mark.status == "unmarked":
            tests.append(remark(number, mark))
            continue
        graded = test(number, mark) | {
            "score": score(mark),
            "max_score": round(settings.points[mark.name], 9),
        }
        if settings.hold_hidden:
            name = translate(message("{name} (open cases)", name=mark.name))
            tests.append(test(number, mark.before_hidden or mark) | {"name": name})
            graded["visibility"] = "after_due_date"
        tests.append(graded)
    notes = list(map(translate, result.notes))
    if waiting := [settings.points[mark.name] for mark in marks if mark.status == "unmarked"]:
        notes.append(translate(still_to_mark(total(waiting))))
    if result.status == "unreadable":
        notes.append(translate(message("Nothing could be graded. Put this right and hand in again.")))
    if result.output:
        notes += [translate(message("The start of what your code printed:")), result.output]
    return {
        # Added before rounding, so that full marks in thirds are whole.
        "score": round(total(map(score, marks)), 6),
        "output": "\n".join(notes),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def main(root: Path) -> None:
    """After a fault of ours there is no `results.json`: Gradescope then reports a failed run, not a grade."""
    start, file = time.monotonic(), root / "results" / "results.json"
    file.unlink(missing_ok=True)
    file.parent.mkdir(exist_ok=True)
    settings = AutograderSettings.model_validate_json((root / "source" / SETTINGS_FILE).read_bytes())
    try:
        result = grade(root, settings, Budget(60 * settings.minutes - RESERVED_SECONDS, OVERTIME_SECONDS))
        if result.fault:
            raise GraderError(result.fault)
    except GraderError as fault:
        sys.exit(f"Not graded, through no fault of the student: {fault}")
    print(f"Confinement: {result.confinement}")
    results = results_json(result, settings, Translator(settings.language, root / "source" / "locale"))
    results["execution_time"] = round(time.monotonic() - start)
    file.write_text(json.dumps(results, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
