"""Times a `pca` hand-in with an endless loop in one function, in the time of a right one.

Each is graded by `grader grade` on one job, with the default limits. The command's start-up is taken off.
"""

import tempfile
from pathlib import Path
from statistics import median

import click

from benchmarks.classes import (
    Student,
    callers,
    example,
    passed_by_student,
    renamed_cells,
    require_expected,
    write_class,
)
from benchmarks.timing import GRADER, compile_project, timed
from grader.course.loader import find_course

LOOPS = {
    "idle": "while True: pass",
    "plain": "count = 0\n    while True:\n        count += 1",
    "numpy": "vector = np.ones(19)\n    while True:\n        vector = vector / np.linalg.norm(vector)",
    "overshooting": "i = 0\n    while i != 5:\n        i += 2",
    # Nothing shows that this one will not end, so it gets the whole time limit.
    "wandering": "x = 0.0\n    while x * x != 2:\n        x += 0.1",
}
RIGHT_HAND_INS = 30


class Grading:
    """Grades hand-ins that it has not seen, into one gradebook."""

    def __init__(self, scratch):
        self.scratch, self.made = scratch, 0
        self.exercises = find_course().outline.exercises["pca"]

    def right(self):
        self.made += 1
        return Student(f"s{self.made:04}", renamed_cells(example("pca", "ada"), self.made))

    def endless(self, function, loop):
        student, start = self.right(), f"def {function}("
        cells = [
            cell.replace(":\n", f":\n    {LOOPS[loop]}\n", 1) if cell.startswith(start) else cell
            for cell in student.cells
        ]
        return Student(student.name, cells, frozenset([function]), callers(student.code, function))

    def seconds(self, students):
        folder = write_class(self.scratch / f"class{self.made}", "pca", students)
        run = timed(GRADER, "grade", "pca", folder, "--jobs", 1, "--json", cwd=self.scratch)
        require_expected("lesson-grader", students, passed_by_student(run.printed), self.exercises)
        return run.seconds


@click.command(help=__doc__)
@click.option("--loop", "loops", multiple=True, type=click.Choice(list(LOOPS)), default=list(LOOPS))
@click.option("--function", "functions", multiple=True, help="The default is each in turn.")
def main(loops, functions):
    compile_project()
    with tempfile.TemporaryDirectory() as scratch:
        grading = Grading(Path(scratch))
        if unknown := set(functions) - set(grading.exercises):
            raise click.BadParameter(f"pca has no {min(unknown)}.", param_hint="--function")
        grading.seconds([grading.right()])  # Draws the hidden cases.
        one = median(grading.seconds([grading.right()]) for _ in range(3))
        more = grading.seconds([grading.right() for _ in range(1 + RIGHT_HAND_INS)])
        right = (more - one) / RIGHT_HAND_INS
        command = one - right
        click.echo(f"A right hand-in takes {right * 1000:.0f} ms, and the command itself {command:.2f} s.")
        for loop in loops:
            ratios = []
            for function in functions or grading.exercises:
                seconds = grading.seconds([grading.endless(function, loop)]) - command
                ratios.append(seconds / right)
                click.echo(f"  {loop} loop in {function:24}{seconds:7.2f} s {ratios[-1]:6.0f}")
            click.echo(f"{loop}: worst {max(ratios):.0f}, median {median(ratios):.0f} right hand-ins")


if __name__ == "__main__":
    main()
