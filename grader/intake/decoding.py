"""A file's bytes → its text. No encoding is guessed, but a letter in an unknown one may stand in a remark."""

import io
import json
import re
import tokenize
from typing import NamedTuple

from grader.intake import scan
from grader.intake.limits import Refused
from grader.messages import Message, message

_UNDECODED = re.compile("[\ud800-\udfff]")


class Decoded(NamedTuple):
    text: str
    note: Message | None
    """There is one if Python itself would refuse the bytes. `text` may then have U+FFFD for some."""


def decode(name: str, content: bytes) -> Decoded:
    if content.startswith((b"%PDF", b"PK\3\4", b"{\\rtf")):
        raise Refused(message("{file} is a document or an archive, not Python code.", file=name))
    declared = _declared_encoding(content)
    try:
        text = content.decode(declared or json.detect_encoding(content), "surrogateescape")
    except UnicodeError:  # It is cut short, in an encoding of several bytes to a letter.
        raise unreadable(name, 1) from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise unreadable(name, text.count("\n", 0, text.index("\0")) + 1)
    if declared and not _UNDECODED.search(text):
        return Decoded(text, None)
    note = message(
        "{file} is not saved as UTF-8. That cost no points here, but Python may refuse it.", file=name
    )
    return Decoded(_UNDECODED.sub("\ufffd", text), note)


def line_with_a_lost_letter(code: str) -> int | None:
    """The first on which a letter that could not be decoded may change a result."""
    before, lost, _ = scan.without_remarks(code).partition("\ufffd")
    return before.count("\n") + 1 if lost else None


def unreadable(name: str, line: int) -> Refused:
    """The refusal of a file whose bytes are no text."""
    return Refused(
        message("Python cannot read line {line} of {file}. Save the file as UTF-8.", line=line, file=name)
    )


def _declared_encoding(content: bytes) -> str | None:
    """By Python's own rule: UTF-8, unless a coding line says otherwise. None if Python would refuse that."""
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        b"# x\n".decode(encoding)
    except (SyntaxError, LookupError, UnicodeError):
        return None
    # No editor saves these, and they are quadratic.
    return None if re.search("(?i)puny|idna", encoding) else encoding


def as_utf_8(text: str) -> bytes:
    """Bytes that Python reads as this text, whatever its coding line says."""
    lines = text.split("\n", 2)
    lines[:2] = ["#" if re.match(r"[ \t\f]*+#.*coding[:=]", line) else line for line in lines[:2]]
    return "\n".join(lines).encode()
