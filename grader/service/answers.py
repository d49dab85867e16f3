"""A written answer as HTML. Whatever a student wrote, nothing in it runs, loads, or reaches outside its box."""

import re
from collections.abc import Sequence
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.token import STANDARD_TYPES

from grader.service.sources import as_html

LONGEST_FORMULA = 2000
MOST_CONVERTED = 20_000
"""Characters of formulas in one text, and as many of code. Converting takes time, so the rest stays as typed."""

_TEXT_TAGS = """a b blockquote br caption code dd del div dl dt em hr i li ol p pre s span strong sub sup
    table tbody td tfoot th thead tr u ul"""
_MATH_TAGS = """math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup
    msup mtable mtd mtext mtr munder munderover"""
_MATH_ATTRIBUTES = "accent columnalign display displaystyle fence form linethickness mathvariant stretchy"
_CLEANER = nh3.Cleaner(
    tags={*_TEXT_TAGS.split(), *_MATH_TAGS.split()},
    attributes={
        "*": set(),
        "a": {"href"},
        "ol": {"start"},
        "mspace": {"width"},
        **{tag: {"colspan", "rowspan"} for tag in ("td", "th")},
        **{tag: set(_MATH_ATTRIBUTES.split()) for tag in _MATH_TAGS.split() if tag != "mspace"},
    },
    allowed_classes={"span": {"line", *filter(None, STANDARD_TYPES.values())}},
    url_schemes={"http", "https"},
    url_relative="deny",
)
# A macro can expand without end.
_DEFINES_MACRO = re.compile(
    r"\\(?:[egx]?def|let|(?:re)?new(?:command|environment)|DeclareMathOperator)(?![a-zA-Z])"
)


def clean(html: str) -> Markup:
    """Keeps only the tags of text, tables and mathematics."""
    return Markup(_CLEANER.clean(html))


def code(source: str, may_highlight: bool = True) -> Markup:
    """Python, as a block."""
    lines = as_html(source.split("\n"), may_highlight and len(source) <= MOST_CONVERTED)
    return Markup('<pre><span class="line">{}</span></pre>').format(Markup("\n").join(lines))


def markdown(text: str) -> Markup:
    """As Jupyter shows it. Its images are parts of their own."""
    return clean(_MARKDOWN.render(text, {"formulas": MOST_CONVERTED, "code": MOST_CONVERTED}))


def _formula(_: Any, tokens: Sequence[Any], index: int, options: Any, room: dict[str, int]) -> str:
    token = tokens[index]
    room["formulas"] -= len(token.content)
    if (
        room["formulas"] >= 0
        and len(token.content) <= LONGEST_FORMULA
        and not _DEFINES_MACRO.search(token.content)
    ):
        try:
            return convert(token.content, display="inline" if token.type == "math_inline" else "block")
        except Exception:  # The converter has an exception of its own for each slip in a formula.
            pass
    return f"<code>{escape(token.content)}</code>"


def _fenced(_: Any, tokens: Sequence[Any], index: int, options: Any, room: dict[str, int]) -> str:
    token = tokens[index]
    room["code"] -= len(token.content)
    return code(token.content.rstrip(), token.info.strip() in ("", "py", "python") and room["code"] >= 0)


def _caption(_: Any, tokens: Sequence[Any], index: int, *__: Any) -> str:
    return f"<em>[{escape(tokens[index].content or 'figure')}]</em>"


_MARKDOWN = (
    MarkdownIt("js-default", {"html": True, "maxNesting": 16})
    .use(dollarmath_plugin, double_inline=True)
    .use(amsmath_plugin)
)
for _rule in ("math_inline", "math_inline_double", "math_block", "math_block_label", "amsmath"):
    _MARKDOWN.add_render_rule(_rule, _formula)
_MARKDOWN.add_render_rule("fence", _fenced)
_MARKDOWN.add_render_rule("image", _caption)
# The page has headings of its own, above any of the answer's.
_MARKDOWN.add_render_rule("heading_open", lambda *_: "<p><strong>")
_MARKDOWN.add_render_rule("heading_close", lambda *_: "</strong></p>")
