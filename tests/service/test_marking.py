"""Marking faster than the pages load, and from pages that were left open."""

import re

import pytest
from playwright.sync_api import expect

from tests.servers import Server, words
from tests.written.essays import answered, write_course

QUESTION = "/class/assignments/essay/marking/why_scale"


@pytest.fixture(scope="module")
def essays(tmp_path_factory):
    folder = tmp_path_factory.mktemp("essays")
    (folder / "course").mkdir()
    write_course(folder / "course")
    with Server(folder) as server:
        for text in ("One", "Two", "Three", "Four"):
            student = server.student()
            student.graded(
                student.post("/api/assignments/essay/uploads?name=essay.ipynb", content=answered(text))
            )
        yield server


def question(server):
    return server.book.marking("essay").questions["why_scale"]


def test_keys_that_are_pressed_while_an_answer_loads_are_kept(essays, open_page):
    page, held = open_page(essays.instructor, QUESTION), []
    page.get_by_role("link", name="Answer 1").click()
    page.wait_for_url("**/answers/*")

    def type_ahead(*keys):
        """Nothing reaches the server until the last key is pressed."""
        page.route("**/answers/*", lambda route: held.append(route), times=1)
        for key in keys:
            page.keyboard.press(key)
        while not held:
            page.wait_for_timeout(20)
        held.pop().continue_()

    # However slow the machine, each key follows the last at once.
    page.evaluate("() => { Object.defineProperty(KeyboardEvent.prototype, 'timeStamp', { value: 0 }) }")
    type_ahead(
        "f", "f", "2", *"cf0k", "Backspace", "Shift+Enter", *"ok", "Enter", *"inew", "Tab", "1", "Enter"
    )
    expect(page.get_by_role("heading", name="Answer 4")).to_be_visible()
    asked = question(essays)
    in_order = sorted(asked.marks, key=lambda answer: asked.marks[answer].id)
    given = [(asked.score(answer), asked.marks[answer].mark.comment) for answer in in_order]
    assert given == [(4, ""), (2, "f0\nok"), (1, "")]

    type_ahead("Enter", "f")
    expect(page.locator(".refusal")).to_contain_text("For a zero, press 0.")
    assert len(question(essays).marks) == 3
    page.go_back()
    expect(page.get_by_role("heading", name="Answer 3")).to_be_visible()
    expect(page.locator("output")).to_have_text("1")

    page.goto(essays.url + QUESTION)
    assert page.locator(".answers td:last-child").first.bounding_box()["width"] > 120


def test_a_rubric_that_was_left_open_undoes_nothing_and_gives_no_removed_item(essays):
    browser, rubric = essays.instructor.signed_in(), f"{QUESTION}/rubric"
    first, second, *_ = (item.id for item in question(essays).rubric)
    stale = browser.fields(QUESTION, rubric)
    browser.submit(QUESTION, rubric, {f"points-{first}": "1", f"remove-{second}": "on"})
    refused = browser.submit(QUESTION, rubric, {f"text-{first}": "units"}, form=stale)
    assert "Nothing was saved" in refused.text
    browser.submit(f"{QUESTION}?{refused.url.query.decode()}", rubric)
    assert question(essays).items[first][1:3] == ("units", 1)

    changed = "the rubric has changed"
    assert changed in words(browser.submit(QUESTION, rubric, {f"points-{second}": "3"}, form=stale))
    answer = re.search(r'href="([^"]+)">Answer 4', browser.get(QUESTION).text)[1]
    assert changed in words(browser.submit(answer, answer, {f"item-{second}": "on"}))
    assert answer.rpartition("/")[2] not in question(essays).marks
    assert "needs no mark any more" in words(browser.get(f"{QUESTION}/answers/{'0' * 64}"))
