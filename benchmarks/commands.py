"""Times each command on small and large inputs, and prints a table."""

import csv
import json
import shutil
import sys

import openpyxl

from benchmarks import quiz
from benchmarks.classes import Student, example, renamed_class, write_class
from benchmarks.contest import own_seconds, pinned_suite
from benchmarks.gradebooks import examples, persons, roster, store, student_with_attempts, term_gradebook
from benchmarks.notebook_course import write_notebooks
from benchmarks.systems import SYSTEMS, write_download, write_sheet
from benchmarks.timing import GRADER, JOBS, ROOT, SUBMISSIONS, median_of, print_row, table_of, timed
from grader.course.loader import BUILT_IN, find_course
from grader.gradebook.book import Gradebook
from grader.intake.collect import collect
from grader.marking.judge import wanted_for

LARGEST_IN_OTHER_FORMS = 300
"""Notebooks and zips are graded only in classes up to this size: they cost the same for each hand-in."""


def commands_in(folder, about, **environment):
    """A function that runs `grader` in a new folder, prints its row, and returns all that it said."""
    folder.mkdir()

    def grader(title, *arguments):
        run = timed(GRADER, *arguments, cwd=folder, **environment)
        print_row(f"{title}, {about}", run.seconds, f"peak {run.megabytes:.0f} MB")
        return run.printed + run.remarks

    return grader


def start_up(scratch, _):
    """What a student runs, and the checks of the built-in course."""
    print_row("`--help`", median_of(9, GRADER, "--help"))
    print_row("`doctor`", timed(GRADER, "doctor").seconds)
    for assignment in find_course().outline.exercises:
        file, cache = SUBMISSIONS / assignment / "ada" / f"{assignment}.py", str(scratch / "cache")
        first = timed(GRADER, "check", file, XDG_CACHE_HOME=cache).seconds
        later = median_of(5, GRADER, "check", file, XDG_CACHE_HOME=cache)
        print_row(f"`check`, {assignment}", later, f"{first:.2g} s the first time, which builds the cases")
    print_row("`kit pca`", timed(GRADER, "kit", "pca", "kit", cwd=scratch, XDG_CACHE_HOME=cache).seconds)
    shutil.copy(SUBMISSIONS / "pca" / "ada" / "pca.py", scratch / "kit")
    print_row("the kit's `check.py`", median_of(3, sys.executable, "check.py", cwd=scratch / "kit"))
    print_row("the kit's `pytest`", median_of(3, sys.executable, "-m", "pytest", "-q", cwd=scratch / "kit"))
    print_row("`golden --check`", median_of(3, GRADER, "golden", "--check"))
    print_row("`verify`", timed(GRADER, "verify").seconds)


def authoring(scratch, _):
    """`verify`, `kit` and `gradescope` on courses of one's own, from an empty cache."""
    print_row("`new`", timed(GRADER, "new", scratch / "new").seconds)
    courses = [
        ("a new course", "averages", scratch / "new"),
        ("the tutorial's course", "methods", ROOT / "examples" / "methods"),
        ("a notebook", "moments", write_notebooks(scratch)[0]),
    ]
    for number, (title, assignment, course) in enumerate(courses):
        cache = str(scratch / f"cache{number}")
        grader = commands_in(
            scratch / f"work{number}", title, GRADER_COURSE=str(course), XDG_CACHE_HOME=cache
        )
        grader("the first `kit`", "kit", assignment, "kit.zip")
        grader("`verify`", "verify")
        grader("`gradescope`", "gradescope", assignment)


def own_cost(scratch, _):
    """Our time for one right hand-in, beyond that of its own code.

    It is the slope between two class sizes on one job, less the time of the same calls made directly.
    """
    right = [one for one in renamed_class("pca", "numpy", 250) if not one.must_fail]
    tiny = [Student(f"s{n}", [quiz.HAND_IN.format(sign="-", number=n)]) for n in range(1000)]
    for assignment, course, students in (
        ("pca", BUILT_IN, right),
        (quiz.ASSIGNMENT, quiz.write_course(scratch / "course"), tiny),
    ):
        db, seconds = scratch / f"{assignment}.db", []
        for part in (students[:1], students[1:11], students[11:]):  # The first draws the hidden cases.
            folder = write_class(scratch / f"{assignment}{len(part)}", assignment, part)
            options = ["--course", course, "--db", db, "--jobs", 1]
            seconds.append(timed(GRADER, "grade", assignment, folder, *options).seconds)
        each = (seconds[2] - seconds[1]) / (len(students[11:]) - 10)
        own = own_seconds(students[:50], pinned_suite(db, assignment))
        print_row(f"our cost for a right `{assignment}`", each - own, f"and {own * 1000:.1f} ms of its own")


def grading(scratch, sizes):
    """`grade` and `similar` on NumPy `pca`. This takes minutes for thousands."""
    # This builds the open cases, which `start_up` times.
    timed(GRADER, "check", SUBMISSIONS / "pca" / "ada" / "pca.py")
    for size in sizes:
        grader, here = commands_in(scratch / f"{size}", size), scratch / f"{size}"
        students = list(renamed_class("pca", "numpy", size))
        modules = write_class(here / "modules", "pca", students)
        grader("`grade`, modules", "grade", "pca", modules, "--jobs", JOBS)
        grader("`grade` again", "grade", "pca", modules, "--jobs", JOBS)
        grader("`similar`", "similar", "pca")
        if size <= LARGEST_IN_OTHER_FORMS:
            notebooks = write_class(
                here / "notebooks", "pca", [one._replace(uses_notebook=True) for one in students]
            )
            grader("`grade`, notebooks", "grade", "pca", notebooks, "--jobs", JOBS, "--db", "notebooks.db")
            archive = shutil.make_archive(str(modules), "zip", modules)
            grader("`grade`, a zip", "grade", "pca", archive, "--jobs", JOBS, "--db", "zip.db")


def gradebook(scratch, sizes):
    """Each command that reads or changes a term's gradebook."""
    for size in sizes:
        grader, here = commands_in(scratch / f"{size}", size), scratch / f"{size}"
        with Gradebook.open(term_gradebook(here / "gradebook.db", size)) as book:
            student = student_with_attempts(book).email
        _reading(grader, student)
        _deciding(grader, student, here)
        _enrolling(grader, student, here, size)


def _reading(grader, student):
    grader("`scores` of three assignments", "scores")
    for command in ("scores", "export", "report", "feedback", "mistakes", "gradescope"):
        grader(f"`{command}`", command, "pca")
    grader("`export` as xlsx", "export", "pca", "--output", "scores.xlsx")
    grader("`similar`, where all are copies of a few", "similar", "pca")
    grader("`show`", "show", student, "pca", "--source")
    grader("`roster`, listing", "roster")
    grader("`link`, listing", "link")


def _deciding(grader, student, here):
    (here / "policy.toml").write_text("[pca]\npoints.covariance = 12\nlate.percent_per_day = 20\n")
    grader("`policy --preview`", "policy", "policy.toml", "--preview")
    grader("`policy`", "policy", "policy.toml")
    grader("`undo` of the policy", "undo")
    grader("`extend`", "extend", "pca", student, "+2d", "--reason", "ill")
    grader("`override`", "override", "pca", student, 77, "--reason", "a typo")
    grader("`attempt`", "attempt", "pca", student, 1, "--reason", "an old file")
    groups = timed(GRADER, "mistakes", "pca", "--json", cwd=here).printed.splitlines()
    first, second = (json.loads(line)["group"] for line in groups[:2])
    grader("`name`", "name", "pca", first, "a named slip", "--share", 50, "--force")
    grader("`accept`", "accept", "pca", second, "--force")
    grader("`history`", "history")
    grader("`history --student`", "history", "--student", student)
    steps = map(json.loads, timed(GRADER, "history", "pca", "--json", cwd=here).printed.splitlines())
    download = max(one["step"] for one in steps if one["what"].startswith("Graded"))
    grader("`undo` of a download", "undo", download)
    grader("`undo` of that undo", "undo")


def _enrolling(grader, student, here, size):
    (here / "roster.csv").write_text(roster(size + 5), encoding="utf-8")
    grader("`roster`, with five more", "roster", "roster.csv")
    grader("`undo` of the roster", "undo")
    grader("`student --extra-time`", "student", student, "--extra-time", "2d")
    grader("`student --add`", "student", "Ida Li", "--add", "--email", "ida@example.edu")
    grader("`link`", "link", "ida@example.edu", student, "--force")
    grader("`token --student`", "token", student, "--student")


def lms(scratch, sizes):
    """Each LMS's download and sheet, in and out, where the hand-ins have their grades already."""
    empty, graded = examples(("pca",))
    for size in sizes:
        for name, system in SYSTEMS.items():
            here = scratch / f"{name}{size}"
            grader = commands_in(here, f"{name}, {size}")
            download = write_download(here / "download.zip", name, persons(size), example("pca", "ada"))
            (here / "gradebook.db").write_bytes(empty)
            with Gradebook.open(here / "gradebook.db") as book:
                store(book, "pca", list(collect([download], wanted_for(find_course(), "pca"))), graded["pca"])
            printed = grader("`grade` again", "grade", "pca", download)
            assert f"{size} had been graded before" in printed, printed[-500:]
            if system.row:
                _sheets(grader, write_sheet(here / "sheet.csv", name, persons(size)), size)
            if name == "Moodle":
                grader("`feedback`, with its zip", "feedback", "pca")


def _sheets(grader, sheet, size):
    grader("`roster` into a new gradebook", "roster", sheet, "--db", "new.db", "--assignment", "pca")
    workbook = openpyxl.Workbook()
    for cells in csv.reader(sheet.read_text(encoding="utf-8").splitlines()):
        workbook.active.append(cells)
    workbook.save(sheet.with_suffix(".xlsx"))
    for title, file in (("the first time", sheet), ("again", sheet), ("as xlsx", sheet.with_suffix(".xlsx"))):
        output = f"filled{file.suffix}"
        printed = grader(f"`export --sheet`, {title}", "export", "pca", "--sheet", file, "--output", output)
        assert f"Wrote {size} grades" in printed, printed[:500]


def regrading(scratch, sizes):
    """`grade`, `marking` and `regrade`, on a tiny function and a written answer."""
    course = quiz.write_course(scratch / "course")
    for size in sizes:
        grader = commands_in(scratch / f"{size}", f"a quiz, {size}", GRADER_COURSE=str(course))
        download = quiz.write_download(scratch / f"{size}.zip", size)
        grader("`grade`", "grade", quiz.ASSIGNMENT, download, "--jobs", JOBS)
        grader("`marking`", "marking", quiz.ASSIGNMENT)
        grader("`regrade`", "regrade", quiz.ASSIGNMENT, "--jobs", JOBS)


main = table_of([start_up, authoring, gradebook, lms, regrading, own_cost, grading], __doc__)

if __name__ == "__main__":
    main()
