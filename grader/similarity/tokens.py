"""Python text as statements of tokens, without what a copier changes first: names, comments and layout.

It is a regular expression and no parser, so that any text is safe to read, in time that grows with its length.
"""

import builtins
import keyword
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<skip>\#[^\n]*+|\\\n)
    |(?P<newline>\n)
    |(?P<string>[rRbBfFuU]{0,2}(?:
        \"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\")?|'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?
        |"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?))
    |(?P<number>\.?[0-9][0-9_.]*+(?:[eE][-+]?[0-9]++)?)
    |(?P<name>\w++)
    |(?P<sign>(?:\*\*|//|[-+*/%@&|^<>=!:])=|\*\*|//|\S)""",
    re.VERBOSE | re.DOTALL,
)
_DEFINITION = re.compile(r"^(?:async )?(?:def|class) +(\w+)", re.MULTILINE)
_KEYWORDS, _BUILTINS = frozenset(keyword.kwlist), frozenset(dir(builtins))
_UNCOMPARED = ("import", "from", "def", "class", "async", "assert", "raise", "pass", "print", "@")
STRING, NAME = '"', "$"


class TokenizedStatement(NamedTuple):
    tokens: tuple[str, ...]
    """Names of the writer's choosing are `$0`, `$1` and so on, in the order that they appear in it."""
    spans: list[tuple[int, int]]


@dataclass
class Block:
    """A top-level definition, or the code between two of them."""

    name: str
    start: int
    end: int
    statements: list[TokenizedStatement] = field(default_factory=list)


def blocks(text: str, fixed: Collection[str] = ()) -> list[Block]:
    """`text` has plain newlines. Calls to `fixed` names, which the assignment sets, keep their spelling."""
    found: list[Block] = []
    for tokens in _statements(text):
        start, end = tokens[0].start(), tokens[-1].end()
        at_margin = start == 0 or text[start - 1] == "\n"
        definition = _DEFINITION.match(text, start) if at_margin else None
        if definition or not found or (at_margin and found[-1].name):
            found.append(Block(definition[1] if definition else "", start, end))
        found[-1].end = end
        if tokens[0][0] not in _UNCOMPARED and any(token.lastgroup == "name" for token in tokens):
            found[-1].statements.append(_normalized(tokens, fixed))
    return found


def _statements(text: str) -> Iterator[list[re.Match[str]]]:
    """A colon ends one too, so `if a: b` reads as it does on two lines."""
    tokens: list[re.Match[str]] = []
    depth = 0
    for token in _TOKEN.finditer(text):
        kind, word = token.lastgroup, token[0]
        if kind == "skip":
            continue
        if kind == "newline":
            if _DEFINITION.match(text, token.end()):
                depth = 0  # A bracket that was never closed costs one function.
        elif word != ";":
            if word in "([{":
                depth += 1
            elif word in ")]}":
                depth = max(depth - 1, 0)
                if tokens and tokens[-1][0] == ",":
                    tokens.pop()
            tokens.append(token)
        if tokens and not depth and word in ("\n", ";", ":"):
            yield tokens
            tokens = []
    if tokens:
        yield tokens


def _normalized(tokens: list[re.Match[str]], fixed: Collection[str]) -> TokenizedStatement:
    words = ["", *(token[0] for token in tokens), ""]
    names: dict[str, str] = {}
    normal, bracketed = [], False
    for token, before, word, after in zip(tokens, words, words[1:], words[2:], strict=False):
        if token.lastgroup == "string":
            word = STRING
        elif token.lastgroup == "number":
            word = word.lower().removesuffix(".0").removesuffix(".")
        elif token.lastgroup == "name" and word not in _KEYWORDS and before != ".":
            is_known_call = after == "(" and (word in fixed or word in _BUILTINS)
            if not is_known_call and not (after == "=" and before in ("(", ",") and bracketed):
                word = names.setdefault(word, f"{NAME}{len(names)}")
        bracketed |= word == "("
        normal.append(word)
    return TokenizedStatement(tuple(normal), [token.span() for token in tokens])
