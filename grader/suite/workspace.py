"""What a hand-in finds around it when it runs: the course's data, its modules' names, and its allowances."""

from grader.model import Model


class DataFile(Model):
    """One of the course's files that hand-ins may read."""

    path: str
    """From the kit's folder and from a hand-in's working folder alike."""
    size: int
    sha256: str
    content: bytes | None = None
    """Only of a small file. A large one is fetched when grading starts, and must still have `sha256`."""


class Landmark(Model):
    """A code cell as it is handed out. By these the tests find their places in a student's notebook."""

    code: str
    label: str = ""
    """nbgrader's id of the cell, or otter's name of the question."""
    exercise: str = ""
    """The one whose tests run here."""
    is_test: bool = False
    """Whether its code is those tests, so that the student's copy is not run."""
    is_locked: bool = False
    """Whether this code runs in place of the student's copy."""


class NotebookPlan(Model):
    """One of the notebooks that an assignment hands out."""

    name: str
    cells: tuple[Landmark, ...]
    before_each_cell: str = ""
    """Sets the seeds of grading. No kit holds it."""
    tests_share_names: bool = False
    """Whether later cells see what a test assigns."""

    @property
    def labels(self) -> list[str]:
        return [cell.label for cell in self.cells if cell.label]


class Workspace(Model):
    data: tuple[DataFile, ...] = ()
    modules: dict[str, list[str]] = {}  # noqa: RUF012
    """If the assignment has several: the exercises in each, by its import name."""
    top_level_seconds: float = 0.0
    """For a statement outside any function, where that is more than the usual limit."""
    memory_mib: int = 0
    """Where that is more than the usual limit."""
    variables: tuple[str, ...] = ()
    """The names of the `Answer`s."""
    preloaded: tuple[str, ...] = ()
    """The promised libraries' modules that the cases themselves are made of."""
    importable: tuple[str, ...] | None = None
    """In a kit's check, the only libraries that may be imported. At grading, any that is installed may."""
    notebooks: tuple[NotebookPlan, ...] = ()
    """If the assignment is the instructor's own notebooks."""
    hidden_data: tuple[DataFile, ...] = ()
    """There only while a notebook's hidden tests run."""

    def open_part(self) -> "Workspace":
        """What a kit may hold."""
        notebooks = tuple(plan.model_copy(update={"before_each_cell": ""}) for plan in self.notebooks)
        return self.model_copy(update={"notebooks": notebooks, "hidden_data": ()})

    def with_hidden_data(self) -> "Workspace":
        return self.model_copy(update={"data": self.data + self.hidden_data})
