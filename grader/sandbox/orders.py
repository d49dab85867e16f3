"""The longer messages from the judge to a child. They travel as lists, and both sides know the fields from here."""

from typing import NamedTuple


class Load(NamedTuple):
    """The first message: the hand-in to import."""

    module: str
    exercises: list[str]
    variables: list[str]
    """The exercises that are answered by a value, even where a function first had that name."""
    entry: str
    files: dict[str, bytes]
    skipped: list[tuple[str, int, int]]
    """The file, line and column of each statement that an earlier child had to be stopped in."""
    is_lean: bool
    """Whether to run only the top-level code that the exercises need."""
    placed_tests: bytes
    """A notebook's plans and tests, or nothing."""


class Examination(NamedTuple):
    """Asks for a closer look at one wrong exercise. Cases are given by their indexes among the open ones."""

    exercise: str
    calls: bytes
    by_size: list[int]
    """All the cases, from the smallest."""
    failed: list[int]
    was_stopped: bool
    """If so, some of `failed` may be right."""
    has_arrays: bool
    is_placed: bool
    most_edits: int
    """With none, no repair is sought."""
