"""The pieces of code by which two hand-ins are compared."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from grader.intake.handin import Source
from grader.similarity.tokens import NAME, Block, blocks

RUN = 8
"""Tokens in a fragment. A shorter statement is a fragment of its own."""
MOST_BYTES = 300_000
"""Of one hand-in's code. A solution has a few thousand, and reading takes far more memory than the text."""

Span = tuple[int, int]


class FragmentedBlock(NamedTuple):
    """A block of a file, and where each of its fragments lies in the file's text."""

    file: str
    text: str
    block: Block
    places: list[tuple[str, Span]]

    @property
    def fragments(self) -> set[str]:
        return {fragment for fragment, _ in self.places}


def _code(source: Source) -> dict[str, bytes]:
    return {source.entry: source.files[source.entry], **source.code}


def is_too_long(source: Source) -> bool:
    """Whether `texts_of` leaves some of its code out."""
    return sum(map(len, _code(source).values())) > MOST_BYTES


def texts_of(source: Source) -> dict[str, str]:
    """Letters that are not UTF-8 occur only in names, strings and comments, and none of those is compared."""
    texts, room = {}, MOST_BYTES
    for name, content in _code(source).items():
        texts[name] = content[:room].decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
        room = max(room - len(content), 0)
    return texts


def parts(texts: dict[str, str], fixed: Collection[str]) -> Iterator[FragmentedBlock]:
    """The blocks of each file. Calls to `fixed` names keep their spelling."""
    for file, text in texts.items():
        for block in blocks(text, fixed):
            yield FragmentedBlock(file, text, block, list(_places(block)))


def fragments(texts: dict[str, str], fixed: Collection[str]) -> set[str]:
    """All that these files have, wherever they lie."""
    return set().union(*(part.fragments for part in parts(texts, fixed)))


def _places(block: Block) -> Iterator[tuple[str, Span]]:
    """No run crosses from one statement to the next, so moving or adding statements hides few of them."""
    previous = None
    for statement in block.statements:
        tokens, spans = statement
        for at, run in _runs(tokens):
            yield run, (spans[at][0], spans[min(at + RUN, len(spans)) - 1][1])
        # Loops in plain Python are made of short statements that everyone writes. Their order tells more.
        if previous:
            yield " ".join((*previous.tokens[:RUN], ";", *tokens[:RUN])), (spans[0][0], spans[:RUN][-1][1])
        previous = statement


@lru_cache(maxsize=20_000)
def _runs(tokens: tuple[str, ...]) -> list[tuple[int, str]]:
    """Runs of nothing but literals are left out: they are pasted data."""
    runs = ((at, tokens[at : at + RUN]) for at in range(max(len(tokens) - RUN + 1, 1)))
    return [(at, _renumbered(run)) for at, run in runs if any(t[0] == NAME or t[0].isalpha() for t in run)]


def _renumbered(run: Iterable[str]) -> str:
    """`a * a` stays apart from `a * b`, whatever they are called."""
    names: dict[str, str] = {}
    return " ".join(names.setdefault(t, f"{NAME}{len(names)}") if t[0] == NAME else t for t in run)
