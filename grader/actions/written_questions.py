"""What a gradebook keeps of a suite's written questions, and how they carry over to the next suite."""

import hashlib
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from typing import Any

from grader.gradebook.book import Gradebook
from grader.gradebook.scoring.hand_marks import Item
from grader.gradebook.storage import contents, hand_ins
from grader.intake import names
from grader.intake.gathering import gather
from grader.intake.handin import HandIn
from grader.intake.limits import Refused
from grader.intake.modules import Files
from grader.intake.parcel import list_files
from grader.intake.tree import from_bytes
from grader.suite import Suite


def outline(suite: Suite, earlier: Mapping[str, Any]) -> dict[str, Any]:
    """`Cases.written`. `earlier` is that of the cases which these replace."""
    return {
        one.name: {
            "task": one.task,
            "rubric": _items(one.rubric, earlier.get(one.name, {}).get("rubric", [])),
        }
        for one in suite.written
    }


def _items(rubric: Mapping[str, float], earlier: list[list[Any]]) -> list[Item]:
    """An item keeps its id, and so its marks, if it keeps its text, or if as many texts came as went."""
    ids = {item.text: item.id for item in map(Item._make, earlier)}
    gone = [ids[text] for text in ids if text not in rubric]
    new = [text for text in rubric if text not in ids]
    if len(gone) == len(new):
        ids |= dict(zip(new, gone, strict=True))
    salt = repr(sorted(ids.values()))  # A reworded item may still have the id that its old text would get.
    return [
        Item(ids.get(text) or hashlib.sha256(ascii(salt + text).encode()).hexdigest()[:8], text, points)
        for text, points in rubric.items()
    ]


def with_all_answers(book: Gradebook, suite: Suite, number: int, hand_in: HandIn) -> HandIn:
    """The answer to a question that was declared after the hand-in was stored is read from its own files."""
    source = hand_in.source
    if source is None or all(one.name in source.answers for one in suite.written):
        return hand_in
    with book.reading() as connection:
        originals = hand_ins.first_originals(connection, number)
    wanted = names.Wanted(
        suite.assignment,
        frozenset(one.name for one in suite.exercises),
        notebooks=tuple((plan.name, tuple(plan.labels)) for plan in suite.workspace.notebooks),
        written=tuple(one.slot for one in suite.written),
    )
    found: dict[str, bytes] = {}
    with ExitStack() as stack, suppress(Refused):
        files = Files(list_files([from_bytes(*file) for file in originals.items()], stack, []), wanted)
        graded = (path for path in files.entries if path.rpartition("/")[2] == source.entry)
        found = gather(files, map(files.module, graded)).answers
    with book.writing() as connection:
        contents.keep(connection, found.values())
    return hand_in.model_copy(
        update={"source": source.model_copy(update={"answers": found | source.answers})}
    )
