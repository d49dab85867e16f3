"""A file's bytes → its text. A letter that an editor saved in an older encoding costs nothing."""

import codecs
import io
import re
import tokenize
from typing import NamedTuple

from grader.intake.limits import Refused
from grader.messages import Message, message


def _as_latin_1(error: UnicodeError) -> tuple[str, int]:
    """Every Norwegian and Turkish letter of Windows' encodings is a letter here too, so it may be in a name."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("latin-1"), error.end


codecs.register_error("as-latin-1", _as_latin_1)


class Decoded(NamedTuple):
    text: str
    note: Message | None
    """There is one if Python itself would refuse the bytes."""


def decode(name: str, content: bytes) -> Decoded:
    if content.startswith((b"%PDF", b"PK\3\4", b"{\\rtf")):
        raise Refused(message("{file} is a document or an archive, not Python code.", file=name))
    declared = _declared_encoding(content)
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else declared
    text = content.decode(encoding or "utf-8-sig", "as-latin-1").replace("\r\n", "\n").replace("\r", "\n")
    if unreadable := re.search("[\0\ud800-\udfff]", text):
        line = text.count("\n", 0, unreadable.start()) + 1
        raise Refused(
            message("Python cannot read line {line} of {file}. Save the file as UTF-8.", line=line, file=name)
        )
    if declared and (
        content.isascii() or content.decode(declared, "replace").count("\ufffd") == text.count("\ufffd")
    ):
        return Decoded(text, None)
    note = message(
        "{file} is not saved as UTF-8. That cost no points here, but Python may refuse it.", file=name
    )
    return Decoded(text, note)


def _declared_encoding(content: bytes) -> str | None:
    """By Python's own rule: UTF-8, unless a coding line says otherwise. None if Python would refuse that."""
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        b"x".decode(encoding, "as-latin-1")
    except (SyntaxError, LookupError, UnicodeError):
        return None
    # No editor saves these, and they are quadratic.
    return None if re.search("(?i)puny|idna", encoding) else encoding


def as_utf_8(text: str) -> bytes:
    """Bytes that Python reads as this text, whatever its coding line says."""
    lines = text.split("\n", 2)
    lines[:2] = ["#" if re.match(r"[ \t\f]*+#.*coding[:=]", line) else line for line in lines[:2]]
    return "\n".join(lines).encode()
