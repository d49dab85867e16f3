"""Times each command on small and large inputs, and prints a table."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np

from benchmarks.classes import SUBMISSIONS, sources, write_class
from benchmarks.rush import serving
from benchmarks.timing import GRADER, compile_project, median_of, timed
from grader.course.loader import find_course
from grader.gradebook.book import Gradebook
from grader.gradebook.storage import tokens
from grader.suite import Suite
from grader.values import fresh


def row(what, seconds, remark=""):
    print(f"| {what} | {seconds:.3g} s | {remark} |", flush=True)


def grade(path, db, jobs=2):
    return timed(GRADER, "grade", "pca", path, "--db", db, "--jobs", jobs)


def start_up(scratch):
    row("`--help`", median_of(9, GRADER, "--help"))
    for assignment in find_course().outline.exercises:
        file, cache = SUBMISSIONS / assignment / "ada" / f"{assignment}.py", str(scratch / "cache")
        first = timed(GRADER, "check", file, XDG_CACHE_HOME=cache).seconds
        later = median_of(5, GRADER, "check", file, XDG_CACHE_HOME=cache)
        row(f"`check`, {assignment}", later, f"{first:.2g} s the first time, which builds the cases")
    row("`kit pca`", timed(GRADER, "kit", "pca", scratch / "kit").seconds)
    shutil.copy(SUBMISSIONS / "pca" / "ada" / "pca.py", scratch / "kit")
    row("the kit's `pytest`", median_of(3, sys.executable, "-m", "pytest", "-q", cwd=scratch / "kit"))
    row("`golden --check`", median_of(3, GRADER, "golden", "--check"))
    row("`verify`", timed(GRADER, "verify").seconds)


def own_cost(scratch):
    """From the slope between two class sizes on one job, less the time of the same calls made directly."""
    small, large = (write_class(scratch / f"slope{size}", "pca", "numpy", size) for size in (20, 220))
    db = scratch / "slope.db"
    grade(SUBMISSIONS / "pca" / "ada", db)
    each = (grade(large, db, 1).seconds - grade(small, db, 1).seconds) / 200

    with Gradebook.open(db) as book:
        suite = Suite.from_bytes(book.pinned("pca").blob)
    start = time.perf_counter()
    for _, code in sources("pca", "numpy", 50):
        exec(code, names := {})
        for exercise in suite.exercises:
            for case in exercise.cases:
                try:
                    with np.errstate(all="ignore"):
                        names[exercise.name](*fresh(case.arguments))
                except Exception:
                    continue
    direct = (time.perf_counter() - start) / 50
    row(
        "our cost for one hand-in",
        each - direct,
        f"{each * 1000:.0f} ms in all, {direct * 1000:.0f} ms its own",
    )


def classes(scratch):
    for size in (30, 300, 1000, 3000):
        folder, db = write_class(scratch / f"class{size}", "pca", "numpy", size), scratch / f"{size}.db"
        run = grade(folder, db)
        row(f"`grade`, {size} modules", run.seconds, f"peak {run.megabytes:.0f} MB")
        row("the same again", grade(folder, db).seconds)
        if size <= 300:
            notebooks = write_class(scratch / f"notebooks{size}", "pca", "numpy", size, notebooks=True)
            row(f"`grade`, {size} notebooks", grade(notebooks, scratch / f"notebooks{size}.db").seconds)
            archive = shutil.make_archive(str(folder), "zip", folder)
            row(f"`grade`, {size} in a zip", grade(archive, scratch / f"zip{size}.db").seconds)
        if size in (30, 3000):
            for command in ("scores", "export", "report", "feedback"):
                row(f"`{command}`, {size}", timed(GRADER, command, "pca", "--db", db, cwd=scratch).seconds)
            row(f"the class page, {size}", class_page(db))
        if size in (30, 1000):
            row(f"`similar`, {size}", timed(GRADER, "similar", "pca", "--db", db, cwd=scratch).seconds)


def class_page(db):
    with Gradebook.open(db) as book:
        [token] = tokens.issue(book, ["instructor"])
    with (
        serving(str(db), []) as port,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as browser,
    ):
        browser.post("/sign-in", data={"link": token})
        return browser.get("/class/assignments/pca").raise_for_status().elapsed.total_seconds()


def main():
    compile_project()
    parts = {part.__name__: part for part in (start_up, own_cost, classes)}
    print("| What | Time | |\n|---|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))


if __name__ == "__main__":
    main()
