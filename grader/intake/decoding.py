"""A file's bytes → its text. A letter that an editor saved in an older encoding costs nothing."""

import codecs
import io
import re
import tokenize
from typing import NamedTuple

from grader.intake.limits import Refused
from grader.messages import Message, message

_STRAY = re.compile("[\udc80-\udcff]")
# Each Norwegian and Turkish letter of Windows' encodings is a letter in Latin-1 too, so it may stand in a name.
_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


class Decoded(NamedTuple):
    text: str
    note: Message | None
    """There is one if Python itself would refuse the bytes."""


def decode(name: str, content: bytes) -> Decoded:
    if content.startswith((b"%PDF", b"PK\3\4", b"{\\rtf")):
        raise Refused(message("{file} is a document or an archive, not Python code.", file=name))
    declared = _declared_encoding(content)
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else declared
    try:
        text = content.decode(encoding or "utf-8-sig", "surrogateescape")
    except UnicodeError:  # It is cut short, in an encoding of several bytes to a letter.
        text = "\0"
    is_clean = declared and not _STRAY.search(text)
    text = (text if is_clean else text.translate(_AS_LATIN_1)).replace("\r\n", "\n").replace("\r", "\n")
    if unreadable := re.search("[\0\ud800-\udfff]", text):
        line = text.count("\n", 0, unreadable.start()) + 1
        raise Refused(
            message("Python cannot read line {line} of {file}. Save the file as UTF-8.", line=line, file=name)
        )
    note = message(
        "{file} is not saved as UTF-8. That cost no points here, but Python may refuse it.", file=name
    )
    return Decoded(text, None if is_clean else note)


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
