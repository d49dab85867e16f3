"""A notebook, a folder of notebooks, or nbgrader's `source` as a course. Only the assignment in use is run."""

import contextlib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from grader.course.handle import Outline
from grader.course.source_courses import SourceCourse, store
from grader.course.sources import digest
from grader.errors import CourseError, GraderError
from grader.intake.names import assignment_meant, python_name
from grader.suite import Suite

if TYPE_CHECKING:
    from grader.course.declarations import Assignment, Course
    from grader.course.notebooks.assignment import NotebookAssignment
    from grader.course.notebooks.trial import Trial

SOURCE = "source"
FAULTS_LISTED = 5


def notebooks_in(path: Path) -> dict[str, list[Path]]:
    """The notebooks at this path, by the name of the assignment that they would be."""
    if path.is_file():
        return {python_name(path.stem): [path]} if path.suffix.lower() == ".ipynb" else {}
    if (path / SOURCE).is_dir():
        path /= SOURCE
    if SOURCE not in (path.name, path.parent.name):
        return {python_name(file.stem): [file] for file in _notebooks(path)}
    folders = sorted(path.glob("[!.]*")) if path.name == SOURCE else [path]
    return {python_name(folder.name): files for folder in folders if (files := _notebooks(folder))}


def _notebooks(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.ipynb"))


class NotebookCourse(SourceCourse):
    def __init__(self, path: Path, notebooks: dict[str, list[Path]]) -> None:
        super().__init__("", path)
        self.folder = path if path.is_dir() else path.parent
        self._notebooks = notebooks
        self._read: dict[str, NotebookAssignment] = {}
        self._trials: dict[str, Trial] = {}
        self._declared: dict[str, Assignment] = {}
        self._refusals: dict[str, CourseError] = {}

    @cached_property
    def outline(self) -> Outline:
        """An assignment that cannot be read is left out, and says why when it is asked for."""
        for name in self._notebooks:
            try:
                self.read(name)
            except CourseError as refusal:
                self._refusals[name] = refusal
        if not self._read:
            raise next(iter(self._refusals.values()))
        read = self._read
        secrets = {file for one in read.values() for file in one.secrets}
        public = {
            file
            for one in read.values()
            for file in (*(other.path for other in one.others), *map(one.folder.joinpath, one.files))
        }
        sources = sorted(secrets | public)
        return Outline(
            version=digest(sources),
            exercises={name: one.exercise_names for name, one in read.items()},
            answers={name: {q.name: False for q in one.questions if q.tests} for name, one in read.items()},
            written={name: list(one.slots.values()) for name, one in read.items()},
            files={name: one.files for name, one in read.items()},
            notebooks={name: {plan.name: plan.labels for plan in one.plans} for name, one in read.items()},
            handed_out={name: one.handed_out for name, one in read.items()},
            out_of={name: one.out_of for name, one in read.items() if one.out_of},
            sources=sources,
            public=sorted(public - secrets),
        )

    @property
    def closed_paths(self) -> list[Path]:
        notebooks = [file for files in self._notebooks.values() for file in files]
        checkpoints = {file.parent / ".ipynb_checkpoints" for file in notebooks}
        return sorted({*notebooks, *super().closed_paths, *filter(Path.exists, [*checkpoints, self._cache])})

    @property
    def notebook_secrets(self) -> list[Path]:
        return [source for source in self.outline.sources if source not in self.outline.public]

    def require(self, assignment: str) -> str:
        """One that cannot be read says why."""
        if name := assignment_meant(assignment, self._notebooks):
            self.read(name)
            return name
        known = ", ".join(self.outline.exercises)
        raise GraderError(
            f"There is no assignment {assignment!r}. The course has: {known}. Each is named after its notebook, "
            "or its folder in `source`. If you have renamed one since grading, give it its old name again."
        )

    def read(self, name: str) -> "NotebookAssignment":
        """The assignment's notebooks, of which nothing has run."""
        from grader.course.notebooks.assignment import NotebookAssignment, plain_notebook, read_master

        if name not in self._read:
            files = self._notebooks[name]
            masters = {file: read_master(file) for file in files}
            if not any(masters.values()):
                raise CourseError(
                    f"{files[0]} has neither otter's `# BEGIN QUESTION` cells nor nbgrader's graded cells. "
                    "Give the instructor's own notebook, with its solutions and tests."
                )
            others = [plain_notebook(file) for file, master in masters.items() if master is None]
            in_source = files[0].parent.parent.name == SOURCE
            self._read[name] = NotebookAssignment(
                name, list(filter(None, masters.values())), others, in_source
            )
        return self._read[name]

    def trial(self, name: str) -> "Trial":
        """What the solution's run has shown. It runs again only after a change that could make it show otherwise."""
        if name not in self._trials:
            self._trials[name] = self._stored_or_new_trial(self.read(name))
        return self._trials[name]

    def _stored_or_new_trial(self, read: "NotebookAssignment") -> "Trial":
        from grader.course.data import workspace_of
        from grader.course.notebooks.trial import Trial, try_solution
        from grader.course.notebooks.trial_key import cell_numbers, trial_key

        key, numbers = trial_key(read), cell_numbers(read)
        file = self._cache / f"{key}.trial"
        with contextlib.suppress(OSError, ValueError):
            stored = Trial.model_validate_json(file.read_bytes())
            if not stored.faults or stored.cell_numbers == numbers:
                return stored
        workspace = workspace_of(read.declaration(None))
        trial = try_solution(
            read.masters, read.solved, read.name, read.libraries, workspace, self.closed_paths
        )
        if any(fault.costs_points for fault in trial.faults):
            if all(master.has_only_stubs for master in read.masters):
                raise read.masters[0].error(
                    None,
                    "this is the students' version, with no solutions. Give your own, from nbgrader's `source`",
                )
        elif trial_key(read) == key:  # The data may have been saved anew during the run.
            store(file, trial.model_copy(update={"cell_numbers": numbers}).model_dump_json().encode())
        return trial

    def assignment(self, name: str) -> "Assignment":
        """Raises CourseError if the solution loses points, since a right hand-in would too."""
        name = self.require(name)
        if name not in self._declared:
            trial = self.trial(name)
            if faults := [f"\n  {one.place}: {one.text}" for one in trial.faults if one.costs_points]:
                raise CourseError(
                    f"The solution of {name} fails its own tests here, so right hand-ins would too. Correct the "
                    f"test or the solution, run the notebook, and save it.{''.join(faults[:FAULTS_LISTED])}"
                )
            self._declared[name] = self.read(name).declaration(trial)
        return self._declared[name]

    def load(self) -> "Course":
        from grader.course.declarations import Course

        return Course(list(map(self.assignment, self.outline.exercises)), self.libraries)

    @property
    def lessons(self) -> None:
        return None

    @property
    def libraries(self) -> list[str]:
        return list(
            {library: None for name in self.outline.exercises for library in self.read(name).libraries}
        )

    def practice(self, assignment: str) -> Suite:
        from grader.course.building import build_practice

        declared = self.assignment(assignment)
        return build_practice(declared, self.outline.version, self.read(declared.name).libraries)

    def open_data(self, assignment: str, path: str) -> BinaryIO:
        read = self.read(self.require(assignment))
        if path not in read.files:
            raise FileNotFoundError(path)
        return (read.folder / path).open("rb")
