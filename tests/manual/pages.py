"""Reads the manual: its fenced blocks, the commands in its sentences, and its tables."""

import re
from typing import NamedTuple

from tests.conftest import ROOT

MANUAL = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)
SPAN = re.compile(r"`([^`]+)`")
COMMAND = re.compile(r"(grader|python3?|pip|make|source|docker|curl|dask|sqlite3) |pytest\b|\.ci/run")
ONLY_A_NAME = re.compile(r"grader [a-z]+")


class Example(NamedTuple):
    language: str
    """A block's language, or "inline" for a command in a sentence or a table."""
    text: str


def text_of(page):
    return MANUAL[page].read_text("utf-8")


def examples(text):
    """In reading order. `grader show` by itself only names a command, and is no example."""
    for found in re.finditer(f"{BLOCK.pattern}|{SPAN.pattern}", text, BLOCK.flags):
        language, block, span = found.groups()
        if span is None:
            yield Example(language, block)
        elif COMMAND.match(span := " ".join(span.split())) and not ONLY_A_NAME.fullmatch(span):
            yield Example("inline", span)


def commands(page):
    for language, text in examples(text_of(page)):
        if language in ("sh", "inline"):
            yield from text.splitlines()


def rows(page, last_heading):
    """The cells of each row, in all the page's tables whose last column has this heading."""
    tables = re.findall(rf"^\|.*\| {re.escape(last_heading)} \|\n\|[-|]+\n((?:\|.*\n)+)", text_of(page), re.M)
    assert tables, f"{page} has no table with a column {last_heading!r}"
    return [row[2:-2].split(" | ") for table in tables for row in table.splitlines()]


def points(cell):
    """`86.4 / 100` as two numbers."""
    earned, out_of = cell.split(" / ")
    return float(earned), float(out_of)
