"""How a person is named and known. A key, such as `canvas:48213` or `email:kari@example.edu`, is one id."""

import re
import unicodedata
from difflib import SequenceMatcher
from typing import Literal

from grader.model import Model

System = Literal["folder", "canvas", "moodle", "blackboard", "brightspace", "gradescope", "service"]

PERSONAL_KINDS = ("email", "login", "number")
"""These hold across systems. A folder that is named by one of them belongs to its owner."""


class Identity(Model):
    """A student, or a group, as one system names them. All text is in NFC."""

    system: System
    key: str
    """The system's own id. For a folder it is the name. Moodle's holds for one assignment only."""
    name: str
    email: str | None = None
    student_number: str | None = None
    anonymous: bool = False
    """`name` is only a label, such as "Participant", since the LMS hides who this is."""

    def keys(self, assignment: str) -> list[str]:
        """The system's own key comes first. Our service names a student by a key that they have already."""
        is_ours = self.system == "service" and ":" in self.key
        own = storable(self.key) if is_ours else make_key(self.system, self.key, assignment)
        others = (("email", self.email), ("number", self.student_number))
        return [own, *(make_key(kind, value) for kind, value in others if value and value.strip())]


def storable(text: str) -> str:
    """Spells out NUL and lone surrogates, which databases refuse."""
    return text.replace("\0", "\\x00").encode(errors="backslashreplace").decode()


def make_key(kind: str, value: str, assignment: str = "") -> str:
    """`kind` is a system, or one of `PERSONAL_KINDS`."""
    if kind == "moodle":
        kind = f"moodle/{assignment}"
    elif kind == "blackboard":
        kind = "login"
    return storable(f"{kind}:{value.strip().lower() if kind in PERSONAL_KINDS else value}")


def kind_of(key: str) -> str:
    return key.partition(":")[0]


def value_of(key: str) -> str:
    return key.partition(":")[2]


def folded(text: str) -> str:
    """For comparing what people type: no case, no accents, and Turkish dotless i as i."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def name_words(name: str) -> tuple[str, ...]:
    """Equal for "Nordmann, Kari" and "kari_nordmann"."""
    return tuple(sorted(re.findall(r"[^\W_]+", folded(name))))


def same_person(first: str, second: str, *, forgive_typos: bool = False) -> bool:
    """Whether one name is the other, perhaps with more words. Only ever a check on a match by id."""
    shorter, longer = sorted((set(name_words(first)), set(name_words(second))), key=len)
    unmatched = shorter - longer
    if not forgive_typos or len(unmatched) != 1:
        return not unmatched
    word = unmatched.pop()[:50]
    near = (SequenceMatcher(None, word, other[:50]).ratio() >= 0.8 for other in longer - shorter)
    return word.isalpha() and any(near)
