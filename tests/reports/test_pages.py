"""The three kinds of page in a real browser, with the worst that students can put in them."""

import shutil

import pytest
from click.testing import CliRunner

from grader.cli import grader
from grader.gradebook.book import Gradebook
from grader.marking.result import Picture
from grader.messages import message
from tests.books import grade, hand_in, mark, result
from tests.conftest import ROOT

MARKUP = "<b>x</b>`<b>`" + "w" * 120
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_pages_fit_a_phone_load_nothing_and_keep_text_as_text(tmp_path, monkeypatch):
    from playwright.sync_api import sync_playwright

    monkeypatch.chdir(tmp_path)
    said = message("{error} (in {place}: `{code}`)", error=MARKUP, place=MARKUP, code=MARKUP)
    figure = Picture(kind="bars", title="Loadings", names=("<b>", "b"), theirs=(1, -2), expected=(2, 1))
    marks = (
        mark("covariance", 0, feedback=(said,), figure=figure, answer_digest="a"),
        mark("reconstruct", 1),
    )
    code = (ROOT / "submissions/pca/ada/pca.py").read_text().replace("):\n", f"):  # {MARKUP}\n")
    with Gradebook.open("gradebook.db", create=True) as book:
        for name in (MARKUP, "Işıl"):
            grade(book, hand_in(name, code), result().model_copy(update={"marks": marks, "output": MARKUP}))
    for command in ("report", "feedback", "similar"):
        assert CliRunner().invoke(grader, [command, "pca"], catch_exceptions=False).exit_code == 0
    files = sorted(tmp_path.rglob("*.html"))
    assert len(files) == 4

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page(viewport={"width": 360, "height": 700})
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        for file in files:
            page.goto(file.as_uri())
            assert "<b>x</b>" in page.inner_text("main") and page.locator("b").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth") == 360, file.name
            assert page.evaluate("getComputedStyle(document.body).margin") == "0px"
        assert len(requests) == len(files)
