"""What wrong answers have in common, as short keys. An instructor's ruling on one holds for all who share it.

They come from every case, hidden ones too, so copying another student's open results does not give their key.
"""

import builtins
import difflib
import hashlib
import keyword
import re
from collections.abc import Iterable, Iterator

import numpy as np

from grader.marking.detectors import is_constant, is_near_miss
from grader.marking.evidence import Evidence
from grader.sandbox.judge.replies import Raised, Stopped
from grader.values import Labelled, Plain, as_numbers, contents, encode

NEAR_MISS = "near-miss"
_TOKEN = re.compile(r"""#.*|"[^"]*"|'[^']*'|\.?[^\W\d]\w*(?:\(|=(?!=))?|[\d.]+|[-+*/<>=!@%&|^]+|\S""")


def behaviors_of(evidence: Evidence, is_explained: bool) -> tuple[str, ...]:
    """Of a wrong answer. A known mistake has its name already, and can only be a near miss as well."""
    near = (NEAR_MISS,) * is_near_miss(evidence)
    if is_explained:
        return near
    ordinary = evidence.ordinary(evidence.answers)
    is_blank = is_constant(evidence) or not any(map(evidence.is_telling, ordinary))
    return (f"{'blank' if is_blank else 'answers'}:{digest(evidence, evidence.failed)}", *near)


def digest(evidence: Evidence, indexes: Iterable[int]) -> str:
    """Equal where the same cases fail, with equal answers to these, whatever the container and the last digits."""
    hashed = hashlib.sha256(repr(evidence.failed).encode())

    def add(value: Plain) -> None:
        if isinstance(value, (Raised, Stopped)):
            hashed.update((value.kind if isinstance(value, Raised) else value.status).encode())
        elif not isinstance(value, Labelled) and (array := as_numbers(value)) is not None:
            hashed.update((array.round(9).astype(np.float32) + 0).tobytes())
        elif isinstance(value, (set, frozenset)) or (held := contents(value)) is None:
            hashed.update(encode(value))
        else:
            for part in held:
                add(part)

    for index in indexes:
        got = evidence.answers[index]
        if evidence.exercise.is_placed and isinstance(got, dict):
            # Lines differ among students.
            got = {key: value for key, value in got.items() if key != "places"}
        add(got)
    return hashed.hexdigest()[:16]


def of_repair(diff: str) -> str:
    """Equal for repairs that take out and put in the same tokens, whatever the variables are called."""
    lines = [line for line in diff.split("\n") if not line.startswith(("--- a/", "+++ b/"))]
    old, new = ([token for line in lines if line[:1] == sign for token in _tokens(line[1:])] for sign in "-+")
    changes = [
        (list(map(_anonymous, old[start:end])), list(map(_anonymous, new[new_start:new_end])))
        for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]
    return f"repair:{hashlib.sha256(repr(changes).encode()).hexdigest()[:16]}"


def _tokens(line: str) -> Iterator[str]:
    return (token for token in _TOKEN.findall(line) if not token.startswith("#"))


def _anonymous(token: str) -> str:
    is_variable = token.isidentifier() and not keyword.iskeyword(token) and not hasattr(builtins, token)
    return "_" if is_variable else token
