"""A student's text as HTML."""

from html.parser import HTMLParser

import pytest

from grader.service.answers import clean, markdown

HOSTILE = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "<svg onload=alert(1)><script>alert(1)</script></svg>",
    "[here](javascript:alert(1)) <a href='/class/history'>there</a> ![it](/sign-out)",
    "<form action=/sign-out><button id=save aria-keyshortcuts=f>Full</button></form>",
    "<div style='position:fixed' class='marking card' data-live data-waiting>4 / 4</div><style>*{}</style>",
    "<math><mtext><table><mglyph><style><img src=x onerror=alert(1)>",
    r"$\text{<img src=x onerror=alert(1)>} \href{javascript:alert(1)}{x} \style{position:fixed}{y}$",
    "```<img src=x onerror=alert(1)>\n</pre><iframe src=/></iframe>\n```",
    "</div></main><meta http-equiv=refresh content='0;/'><base href=/x>",
]


class Seen(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes = set(), set()
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, value in attributes if name != "class" or "card" in value}


@pytest.mark.parametrize("text", HOSTILE)
@pytest.mark.parametrize("show", [markdown, clean])
def test_nothing_runs_loads_or_poses_as_the_page(show, text):
    seen = Seen(show(text))
    assert seen.tags <= {"p", "a", "em", "div", "pre", "span", "code", "table", "math", "mrow", "mtext", "mi"}
    assert seen.attributes <= {"rel", "display"}


def test_text_mathematics_code_and_tables_are_shown():
    html = markdown(
        "**If** $a<b$, $x_1 * y_1 * z$:\n\n$$\\frac{1}{n}$$\n\n\\begin{align}a&=b\\\\c&=d\\end{align}\n\n"
        "```python\nreturn 1\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |"
    )
    assert {"strong", "mfrac", "msub", "mtable", "td"} <= Seen(html).tags
    assert "<mo>&lt;</mo>" in html
    assert '<span class="k">return</span>' in html


@pytest.mark.parametrize("formula", [r"\left(x", r"\def\a{\a\a}\a", "x" * 2001])
def test_a_formula_that_cannot_be_set_is_shown_as_typed(formula):
    assert f"<code>{formula}</code>" in markdown(f"${formula}$")
