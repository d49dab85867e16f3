"""A written answer: where a hand-in has it, and what it is made of."""

import hashlib
import json
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple, Self

from grader.model import Model

ANSWER_MARKER = "<!-- answer: {name} -->"
"""In a notebook's Markdown cell, what follows is the answer. A code cell has it as `# answer: name`."""
END_MARKER = "<!-- end of answer -->"

PartKind = Literal["markdown", "code", "output", "html", "image", "left_out"]


class Part(NamedTuple):
    """A piece of an answer, as the student made it: nothing in it is safe to show as it is."""

    kind: PartKind
    content: str
    """An image is a `data:` address."""


def packed(parts: Sequence[Part]) -> bytes:
    """Equal answers give equal bytes."""
    return json.dumps(parts, separators=(",", ":")).encode()


def unpacked(answer: bytes) -> list[Part]:
    return list(map(Part._make, json.loads(answer)))


def digest_of(answer: bytes) -> str:
    """What a mark belongs to."""
    return hashlib.sha256(answer).hexdigest()


EMPTY = packed([])
EMPTY_DIGEST = digest_of(EMPTY)


def cell_key(source: str) -> str:
    """Equal for cells that differ only in white space."""
    return hashlib.sha256("".join(source.split()).encode(errors="replace")).hexdigest()[:12]


class Slot(Model):
    """Where to look for one answer. With only a name, it is where our own starters have it."""

    name: str
    notebook: str = ""
    """The name of the instructor's own notebook that asks the question. The other fields are about that."""
    label: str = ""
    """nbgrader's id of the answer's cell."""
    prompt: str = ""
    """The cell above the answer."""
    repeats: int = 0
    """How many earlier cells have the prompt's text."""
    stubs: tuple[str, ...] = ()
    """The answer's cells as they are handed out."""
    others: tuple[str, ...] = ()
    """The keys of all other cells, in their order. Any of them ends the answer."""
    place: int = 0
    """How many of the `others` are above the answer."""
    following: str = ""
    """The cell below the answer."""
    is_text: bool = False
    """Whether the cells to write in are all Markdown."""

    @property
    def needs_a_new_cell(self) -> bool:
        """Whether the notebook has no cell to write in, as after nbgrader's task cells."""
        return self.stubs == ("",)

    @classmethod
    def in_notebook(
        cls,
        name: str,
        notebook: str,
        cells: Sequence[str],
        answer: Collection[int],
        label: str = "",
        is_text: bool = False,
    ) -> Self:
        """`cells` are the texts of all that are handed out, and `answer` the indexes of those to write in.

        If there is none to write in, as for nbgrader's task cells, give the index after the task's, and
        insert an empty text there.
        """
        above = [cell for cell in cells[: min(answer)] if cell.strip()]
        keys = list(map(cell_key, above))
        others = (cell for index, cell in enumerate(cells) if index not in answer and cell.strip())
        return cls(
            name=name,
            notebook=notebook,
            label=label,
            prompt=above[-1] if above else "",
            repeats=keys[:-1].count(keys[-1]) if above else 0,
            stubs=tuple(cells[index] for index in sorted(answer)),
            others=tuple(map(cell_key, others)),
            place=len(above),
            following=next((cell for cell in cells[max(answer) + 1 :] if cell.strip()), ""),
            is_text=is_text,
        )
