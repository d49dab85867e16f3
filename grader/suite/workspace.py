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


class Workspace(Model):
    data: tuple[DataFile, ...] = ()
    modules: dict[str, list[str]] = {}  # noqa: RUF012
    """If the assignment has several: the exercises in each, by its import name."""
    top_level_seconds: float = 0.0
    """For a statement outside any function, where that is more than the usual limit."""
    memory_mib: int = 0
    """Where that is more than the usual limit."""
    preloaded: tuple[str, ...] = ()
    """The promised libraries' modules that the cases themselves are made of."""
    importable: tuple[str, ...] | None = None
    """In a kit's check, the only libraries that may be imported. At grading, any that is installed may."""
