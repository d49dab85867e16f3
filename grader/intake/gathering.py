"""Gathers each written answer from all of an attempt's files, with its figures."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from grader.intake import limits, names
from grader.intake.answers import is_written
from grader.intake.cells import image
from grader.intake.limits import MB, Refused
from grader.intake.modules import Files, Module
from grader.messages import Message, message
from grader.written import Part, packed, unpacked

_MEDIA_TYPES = {
    **{ending: f"image/{ending}" for ending in ("png", "jpeg", "gif", "webp")},
    **{"jpg": "image/jpeg", "svg": "image/svg+xml"},
}
_LINKED = re.compile(
    r"""!\[[^\]\n]{0,500}+\]\(<?([^)>"\n]{1,500}+)|<img\b[^<>]{0,500}?src=["']([^"'\n]{1,500}+)"""
)
_EMBEDDED = re.compile(r"data:image/(?:png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]++")


class Gathered(NamedTuple):
    answers: dict[str, bytes]
    """One for each question, and `EMPTY` where nothing was found."""
    paths: list[str]
    """The files that they are from."""
    notes: list[Message]

    @property
    def has_work(self) -> bool:
        has_picture_file = any(map(_media_type, self.paths))
        return has_picture_file or any(is_written(unpacked(answer)) for answer in self.answers.values())


def gather(files: Files, graded: Iterable[Module]) -> Gathered:
    """An answer in one of the `graded` modules goes before one in another file, such as the starter notebook."""
    found = Gathered({}, [], [])
    if not files.wanted.written:
        return found
    rest = sorted(filter(names.is_code, files.entries), key=lambda path: (path.count("/"), path))
    modules = [*graded, *(module for module in map(files.module, rest) if not module.is_tooling)]
    pictures = sorted(path for path in files.entries if _media_type(path) and files.entries[path].opener)
    for slot in files.wanted.written:
        module = next((one for one in modules if slot.name in one.answers), None)
        parts = list(_with_images_apart(module.answers[slot.name])) if module else []
        own = _pictures_of(slot.name, parts, pictures)
        kept = _within_limit(parts, own, files)
        if any(part.kind == "left_out" for part in kept):
            note = message(
                "Some of your answer to `{name}` was left out: the limit is {text} MB of text "
                "and {images} MB of figures.",
                name=slot.name,
                text=limits.ANSWER_TEXT_BYTES / MB,
                images=limits.ANSWER_IMAGE_BYTES // MB,
            )
            found.notes.append(note)
        found.answers[slot.name] = packed(kept)
        found.paths.extend([module.path, *own] if module else own)
    return found


def _media_type(path: str) -> str | None:
    return _MEDIA_TYPES.get(path.rpartition(".")[2].lower())


def _with_images_apart(parts: list[Part]) -> Iterator[Part]:
    """Colab writes a pasted image into the text itself."""
    for part in parts:
        is_rich = part.kind in ("markdown", "html")
        yield part._replace(content=_EMBEDDED.sub("", part.content)) if is_rich else part
        yield from (Part("image", one) for one in (_EMBEDDED.findall(part.content) if is_rich else ()))


def _pictures_of(name: str, parts: list[Part], pictures: list[str]) -> list[str]:
    """The files that the text links to, and those that are named after the question if it shows no figure."""
    texts = (part.content for part in parts if part.kind == "markdown")
    links = (unquote(first or second).strip() for text in texts for first, second in _LINKED.findall(text))
    linked = {posixpath.basename(link).casefold() for link in links}
    has_figure = any(part.kind == "image" for part in parts)

    def is_own(path: str) -> bool:
        file = posixpath.basename(path).casefold()
        is_named = re.fullmatch(rf"{name.casefold()}(?:-\d++| ?\(\d++\))*+\.\w++", file)
        return bool({file, names.original(file)} & linked or (is_named and not has_figure))

    return list(filter(is_own, pictures))


def _within_limit(parts: list[Part], pictures: list[str], files: Files) -> list[Part]:
    kept, is_whole = [], len(parts) + len(pictures) <= limits.ANSWER_PARTS
    text_room, image_room = limits.ANSWER_TEXT_BYTES, limits.ANSWER_IMAGE_BYTES
    for part in parts[: limits.ANSWER_PARTS]:
        if part.kind != "image":
            # A long printout must leave room for the text below it.
            room = text_room // 2 if part.kind == "output" else text_room
            is_whole &= len(part.content) <= room
            kept.append(part._replace(content=part.content[:room]))
            text_room -= len(kept[-1].content)
        elif (size := len(part.content) * 3 // 4) <= image_room:
            kept.append(part)
            image_room -= size
        else:
            is_whole = False
    for path in pictures[: limits.ANSWER_PARTS - len(kept)]:
        count = len(kept)
        with suppress(Refused):
            kept.append(image(_media_type(path) or "", files.entries[path].read(image_room)))
            image_room -= files.entries[path].size
        is_whole &= len(kept) > count
    return kept if is_whole else [*kept, Part("left_out", "")]
