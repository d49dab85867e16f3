"""A notebook's cells as a person reads them: text, code, and what the code showed."""

import base64
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from grader.written import Part

IMAGE_TYPES = ("image/png", "image/jpeg", "image/svg+xml", "image/gif", "image/webp")
_COLORS = re.compile(r"\x1b\[[\d;]*+m")
# These change at every run, and a run alone must not make an answer new.
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]{6,16}\b")
_EXPORTED_BREAK = re.compile(r"^# (?:In\[[\d ]*+\]:|%%.*+)$", re.MULTILINE)


class SavedCell(NamedTuple):
    is_code: bool
    source: str
    label: str = ""
    """nbgrader's id."""
    shown: tuple[Part, ...] = ()
    """A code cell's outputs, or the images that are attached to a text."""


def notebook_cells(text: str) -> list[SavedCell]:
    """A fault in an output or in the metadata costs only that."""
    match json.loads(text, strict=False):
        case {"cells": [*cells]} | {"worksheets": [{"cells": [*cells]}, *_]}:
            return [_cell(cell) for cell in cells if isinstance(cell, dict)]
    return []


def exported_cells(module: str) -> list[SavedCell]:
    """Of a notebook that was saved as `.py`, where text has become comments."""
    cells = []
    for block in (one for piece in _EXPORTED_BREAK.split(module) for one in re.split(r"\n\n++(?=#)", piece)):
        lines = block.strip("\n").splitlines()
        is_text = all(line.startswith("#") for line in lines)
        cells.append(SavedCell(not is_text, "\n".join(line[2:] if is_text else line for line in lines)))
    return cells


def image(media_type: str, content: bytes) -> Part:
    return Part("image", f"data:{media_type};base64,{base64.b64encode(content).decode()}")


def _cell(cell: dict[str, Any]) -> SavedCell:
    label = ""
    match cell.get("metadata"):
        case {"nbgrader": {"grade_id": str(label)}}:
            pass
    shown: list[Part] = []
    match cell:
        case {"outputs": [*outputs]}:
            shown = list(_outputs(outputs))
        case {"attachments": {**attached}}:
            shown = [part for one in attached.values() if isinstance(one, dict) for part in _display(one)]
    source = _text(cell.get("source", cell.get("input")))
    return SavedCell(cell.get("cell_type") == "code", source, label, tuple(shown))


def _text(value: object) -> str:
    """A notebook holds a text whole, or as a list of lines."""
    pieces = value if isinstance(value, list) else [value]
    text = "".join(piece for piece in pieces if isinstance(piece, str))
    return text.encode(errors="replace").decode().replace("\r\n", "\n").replace("\0", "")


def _outputs(outputs: list[Any]) -> Iterator[Part]:
    """Without warnings. What is printed comes as one text, however the kernel happened to cut it up."""
    printed: list[str] = []
    for output in outputs:
        match output:
            case {"output_type": "stream", "name": "stdout", "text": text}:
                printed.append(_text(text))
            case {"output_type": "error", "ename": str(kind), "evalue": str(text)}:
                printed.append(_text(f"{kind}: {text}\n"))
            case {"data": {**data}}:
                yield from _printed("".join(printed))
                yield from _display(data)
                printed = []
    yield from _printed("".join(printed))


def _printed(text: str) -> list[Part]:
    return [Part("output", _ADDRESS.sub("0x…", _COLORS.sub("", text)).rstrip())] if text.strip() else []


def _display(data: dict[Any, Any]) -> list[Part]:
    """The richest form that needs no script."""
    if media_type := next((one for one in IMAGE_TYPES if one in data), None):
        content = _text(data[media_type])
        if content.lstrip().startswith("<"):
            return [image(media_type, content.encode())]
        return [Part("image", f"data:{media_type};base64,{''.join(content.split())}")]
    if text := _text(data.get("text/markdown") or data.get("text/latex")):
        return [Part("markdown", text)]
    if (html := _text(data.get("text/html"))) and ("<table" in html or "<script" not in html):
        return [Part("html", html)]
    return _printed(_text(data.get("text/plain")))
