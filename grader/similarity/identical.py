"""Hand-ins with the very same code. They match however short they are, unless anyone might write that."""

from collections import defaultdict

from grader.intake.handin import Source
from grader.intake.untouched import STUB, statement_keys
from grader.similarity.entries import Compared
from grader.similarity.fragments import texts_of
from grader.written import digest_of, unpacked

OWN_WAY = 15
"""Right code with this many fragments that the reference lacks is not the one obvious answer."""
OWN_WORDS = 5
"""A shorter written answer, such as "Yes, it does", may be anyone's."""


class Identical:
    def __init__(self, reference: set[str]) -> None:
        self._reference = reference
        self._holders: dict[tuple[str, str], list[int]] = defaultdict(list)

    def add(self, at: int, entry: Compared, source: Source, own: set[str]) -> None:
        """`at` is the entry's position, and `own` are its fragments that the starter lacks."""
        texts = texts_of(source).values()
        stubs = sum(len(STUB.findall(text)) for text in texts)
        # A notebook's test fails on a stub as it does on a wrong answer.
        has_wrong_work = bool(own) and entry.wrong > max(stubs - entry.missing, 0)
        code = digest_of(repr(sorted(map(statement_keys, texts))).encode())
        if has_wrong_work or len(own - self._reference) >= OWN_WAY:
            self._holders[code, ""].append(at)
        elif any(_words(answer) >= OWN_WORDS for answer in source.answers.values()):
            self._holders[code, digest_of(repr(sorted(source.answers.items())).encode())].append(at)

    def groups(self, count: int) -> dict[int, list[int]]:
        """By position, all that have the same work. What most of a class of `count` has is left out."""
        rare = (group for group in self._holders.values() if len(group) <= max(3, count / 2))
        return {at: group for group in rare for at in group}


def _words(answer: bytes) -> int:
    return sum(len(part.content.split()) for part in unpacked(answer) if part.kind == "markdown")
