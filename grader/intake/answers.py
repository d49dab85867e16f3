"""Finds the written answers in one notebook or module."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import dropwhile

from grader.intake import scan
from grader.intake.cells import SavedCell
from grader.intake.names import Wanted
from grader.intake.untouched import statement_keys
from grader.written import Part, Slot, cell_key

_MARKER = re.compile(r"(?:<!--|^#)[ \t]*+answer:[ \t]*+(\w++)[ \t]*+(?:-->|$)", re.MULTILINE)
_END = re.compile(r"<!--[ \t]*+(?:end of answer|END QUESTION|BEGIN QUESTION)[ \t]*+-->")
_OTTERS_MARKERS = re.compile(r"(?:<!-- (?:BEGIN|END) QUESTION -->\s*+)++")
_OTTERS_POINTS = re.compile(r"\n\n_Points:_ [\d.]++\Z")
_HEADING = re.compile(r"\s*+## `(\w++)")
_PLACEHOLDER = re.compile(
    r"^[ \t]*+(?:\.\.\.|YOUR ANSWER HERE|[_*]*+Type your answer here, replacing this text\.[_*]*+)[ \t]*+$",
    re.MULTILINE,
)
_UNWRITTEN_CODE = re.compile(
    r"\s|\.\.\.|pass\b|raise NotImplementedError\b.*+|# YOUR CODE HERE|grader\.(?:check|export).*+"
)
_STRING = r'''[rRuU]?(?:"""(.*?)(?:"""|\Z)|\'\'\'(.*?)(?:\'\'\'|\Z)|"([^"\n]*+)"|'([^'\n]*+)')'''


def in_cells(
    cells: Sequence[SavedCell], slots: Sequence[Slot], wanted: Wanted, *, is_export: bool
) -> dict[str, list[Part]]:
    """An answer starts at its marker, its label or its prompt, wherever that is, and takes the cells added below.

    If those are gone, it is what was added where they stood. An export to `.py` keeps too little to tell that.
    """
    cells = [piece for cell in cells for piece in _unmerged(cell)]
    keys = [cell_key(cell.source) for cell in cells]
    starts = _starts(cells, keys, slots)
    found: dict[str, list[Part]] = {}
    slot = None
    for index, (cell, key) in enumerate(zip(cells, keys, strict=True)):
        if slot and (end := _END.search(cell.source)) and key not in slot.others:
            found[slot.name] += _parts(SavedCell(False, cell.source[: end.start()]), slot)
        if index in starts:
            slot, start = starts[index]
            cell = cell._replace(source=_END.split(cell.source[start:])[0])
            is_prompt = start and slot.prompt
            found.setdefault(slot.name, []).extend(
                _parts(cell._replace(shown=()) if is_prompt else cell, slot)
            )
        elif slot and (
            _ends(slot, cell, key, wanted)
            or (not found[slot.name] and _is_earlier_version(cell, slot.following, keys))
        ):
            slot = None
        elif slot:
            found[slot.name] += _parts(cell, slot)
    for slot in slots:
        if slot.notebook and slot.name not in found and not is_export:
            added = _added_in_place_of(slot, cells, keys)
            found[slot.name] = [part for cell in added for part in _parts(cell, slot)]
    return {name: parts for name, parts in found.items() if parts}


def is_written(parts: Sequence[Part]) -> bool:
    """Whether the student has put something there. A figure alone was drawn by code that was given."""
    return any(part.kind != "image" for part in parts)


def _unmerged(cell: SavedCell) -> Iterator[SavedCell]:
    """Cells that were merged have several markers, and otter writes its own into the instructor's text."""
    if not cell.is_code:
        cell = cell._replace(source=_OTTERS_POINTS.sub("", cell.source))
        if markers := _OTTERS_MARKERS.match(cell.source):
            yield SavedCell(False, markers[0])
            cell = cell._replace(source=cell.source[markers.end() :])
    start = 0
    for marker in list(_MARKER.finditer(cell.source))[1:]:
        yield cell._replace(source=cell.source[start : marker.start()], shown=())
        start = marker.start()
    yield cell._replace(source=cell.source[start:])


def _starts(
    cells: Sequence[SavedCell], keys: list[str], slots: Sequence[Slot]
) -> dict[int, tuple[Slot, int]]:
    """By index, the cells in which an answer starts or goes on, with the place in their text."""
    starts = {}
    by_name = {slot.name: slot for slot in slots}
    labelled = {slot.label: slot for slot in slots if slot.label}
    beginnings = [_beginning(cell.source) for cell in cells] if any(slot.prompt for slot in slots) else []
    for slot in filter(lambda slot: slot.prompt, slots):
        key, beginning = cell_key(slot.prompt), _beginning(slot.prompt)
        alike = [
            index
            for index, own in enumerate(beginnings)
            if keys[index] == key or (own.startswith(beginning) and keys[index] not in slot.others)
        ]
        if len(alike) >= max(
            slot.others.count(key), slot.repeats + 1
        ):  # Or else it is unclear which is gone.
            index = alike[slot.repeats]
            starts[index] = slot, _end_of_prompt(cells[index].source, keys[index], slot)
    for index, cell in enumerate(cells):
        if cell.label in labelled:
            starts.setdefault(index, (labelled[cell.label], 0))
        elif (marker := _MARKER.search(cell.source)) and marker[1] in by_name:
            starts[index] = by_name[marker[1]], marker.end()
    return starts


def _added_in_place_of(slot: Slot, cells: Sequence[SavedCell], keys: list[str]) -> list[SavedCell]:
    """The student's own cells between the nearest that are left of those above and below the answer."""
    if len(set(slot.others) - {cell_key(slot.prompt), *keys}) > 2 * len(set(slot.others) & {*keys}):
        return []  # It is some other notebook.
    uses = Counter(slot.others)
    landmarks = {key: index for index, key in enumerate(keys) if uses[key] == 1}
    above, below = reversed(slot.others[: slot.place]), slot.others[slot.place :]
    start = next((landmarks[key] + 1 for key in above if key in landmarks), 0)
    end = next((landmarks[key] for key in below if landmarks.get(key, -1) >= start), len(cells))
    added = [cells[at] for at in range(start, end) if keys[at] not in uses and _may_be_answer(cells[at])]
    if slot.is_text:  # Code above it answers the question before.
        added = list(dropwhile(lambda cell: cell.is_code, added))
    if set(keys[start:end]).isdisjoint(cell_key(stub) for stub in slot.stubs if stub):
        return added
    neighbors = slot.prompt, slot.following
    return [cell for cell in added if not any(_is_earlier_version(cell, one, keys) for one in neighbors)]


def _may_be_answer(cell: SavedCell) -> bool:
    """Not another question's cell, nor one that a tool has added."""
    is_tools = not statement_keys(cell.source) if cell.is_code else _END.search(cell.source)
    return not (cell.label or is_tools)


def _is_earlier_version(cell: SavedCell, handed_out: str, keys: list[str]) -> bool:
    """Whether it is that cell from before the instructor edited it: it has much the same words, and takes its place."""
    own, given = scan.words(cell.source), scan.words(handed_out)
    return 2 * len(own & given) > len(own | given) and cell_key(handed_out) not in keys


def _beginning(source: str) -> str:
    return "".join(source[:2000].split())[:80]


def _end_of_prompt(source: str, key: str, slot: Slot) -> int:
    """A student may answer in the question's own cell: below it, or else between its lines."""
    if key == cell_key(slot.prompt):
        return len(source)
    return len(slot.prompt.rstrip()) if source.startswith(slot.prompt.rstrip()) else 0


def _ends(slot: Slot, cell: SavedCell, key: str, wanted: Wanted) -> bool:
    """Whether the cell belongs to something else that was handed out."""
    if _END.search(cell.source) or cell.label:
        return True
    if slot.notebook:
        return key in slot.others and key not in map(cell_key, slot.stubs)
    if cell.is_code:
        return "check.py" in cell.source or bool(
            scan.definitions(cell.source, wanted.functions, wanted.variables)
        )
    return bool((heading := _HEADING.match(cell.source)) and heading[1] in wanted.exercises)


def _parts(cell: SavedCell, slot: Slot) -> Iterator[Part]:
    if cell.is_code:
        text = cell.source if _UNWRITTEN_CODE.sub("", cell.source) else ""
    else:
        text = _PLACEHOLDER.sub("", cell.source)
    if text.strip() and cell_key(cell.source) not in map(cell_key, slot.stubs):
        yield Part("code" if cell.is_code else "markdown", _tidy(text))
        yield from cell.shown
    else:  # Code that was given may draw the student's own results.
        yield from (part for part in cell.shown if part.kind == "image")


def _tidy(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n")


def in_code(code: str, name: str) -> list[Part]:
    """The last text that is assigned to `name`, as it was typed. Any other definition is shown as code."""
    for statement in reversed(scan.sources_of(code, name)):
        if found := re.fullmatch(rf"(?s)[^=\n]*+=[ \t]*+(?>{_STRING})\s*+(?:#[^\n]*+\s*+)*+", statement):
            text = _PLACEHOLDER.sub("", next(filter(None, found.groups()), ""))
            if text.strip():
                return [Part("markdown", _tidy(textwrap.dedent(text)).lstrip())]
        elif not (
            scan.is_stub(statement) or re.fullmatch(r"\w++\s*+=\s*+(?:\.\.\.|None)\s*+", scan.bare(statement))
        ):
            return [Part("code", _tidy(statement))]
    return []
