"""An LMS download is marked from the keyboard, by two markers at once, and then released."""

import csv

import pytest
from playwright.sync_api import expect

from tests.books import empty_postgres
from tests.downloads import zipped
from tests.servers import Server, words
from tests.service.conftest import chromium, new_window, open_page  # noqa: F401
from tests.written.essays import DOUBLE, answered, code, notebook, write_course

PAGE, API = "/class/assignments/essay", "/api/class/assignments/essay"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="top.ran=1"><script>top.ran=1</script></svg>'
HOSTILE = answered(
    "<img src=x onerror='top.ran=1'>Sneaky",
    figure={"output_type": "display_data", "data": {"image/svg+xml": SVG}},
)
UNITS = answered("Units differ, so use $\\frac{x}{\\sigma}$.")


@pytest.fixture(params=["sqlite", "postgres"])
def server(request, tmp_path):
    (tmp_path / "course").mkdir()
    write_course(tmp_path / "course")
    db = empty_postgres(request.getfixturevalue("postgres")) if request.param == "postgres" else None
    with Server(tmp_path, db=db) as started:
        yield started
        assert "Traceback" not in started.printed


def key(page, *keys):
    """The last one leads to another page or answer."""
    page.evaluate("document.querySelector('main').isOld = true")
    for one in keys:
        page.keyboard.press(one)
    page.wait_for_function("() => document.readyState == 'complete' && !document.querySelector('main').isOld")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth && !window.ran")


def test_two_markers_mark_a_class_and_students_see_it_once_released(server, open_page, run_grader):  # noqa: F811
    teacher, assistant, student = server.instructor, server.assistant(), server.student("Zeynep")
    download = {"adaberg_1_11_essay.ipynb": UNITS, "bendahl_2_12_essay.ipynb": HOSTILE}
    (server.folder / "class.zip").write_bytes(
        zipped(download | {"cemeren_3_13_essay.ipynb": notebook(code(DOUBLE))})
    )
    run_grader("grade", "essay", server.folder / "class.zip", "--force", *server.places)
    receipt = student.graded(student.post("/api/assignments/essay/uploads?name=essay.ipynb", content=UNITS))
    assert (receipt["recorded"]["score"], receipt["feedback"]["exercises"][0]["score"]) == (None, None)

    first, second = open_page(teacher, f"{PAGE}/marking", width=1200), open_page(assistant, f"{PAGE}/marking")
    for page in (first, second):
        key(page, "1")
    expect(first.locator("#answer")).to_have_text("No answer was found.")
    expect(second.locator("#answer mfrac")).to_be_visible()
    expect(second.get_by_text("one mark for 2 students")).to_be_visible()
    assert "Zeynep" not in second.content()
    key(second, "n")
    expect(second.get_by_role("link", name="Zeynep")).to_be_visible()

    first.keyboard.press("Enter")
    expect(first.locator(".refusal")).to_contain_text("For a zero, press 0.")
    key(first, "0")
    expect(first.locator("#answer")).to_have_text("Sneaky")
    first.keyboard.press("i")
    expect(first.get_by_label("What it is for")).to_be_focused()
    key(first, *"tried", "Tab", *"0,5", "Enter")
    expect(first.get_by_text("Other markers have the rest open: 1.")).to_be_visible()

    second.keyboard.press("1")
    expect(second.locator("output")).to_have_text("2")
    key(second, "c", *"f0 ok", "Enter")
    expect(second.get_by_text("Every answer to why_scale is marked.")).to_be_visible()
    expect(second.get_by_role("button", name="Release the marks")).to_have_count(0)
    key(second, "2")
    key(second, "0")
    assert "unmarked 3" in words(teacher.signed_in().get(PAGE))
    for _ in range(2):
        second.wait_for_function("() => document.querySelector('#answer img').naturalWidth > 0")
        key(second, "f")
    assert "unmarked" not in words(teacher.signed_in().get(PAGE))

    first.goto(f"{server.url}{PAGE}/marking/why_scale")
    first.get_by_label("Points of item 1").fill("3")
    key(first, "Enter")
    expect(first.get_by_text("2 scores moved.")).to_be_visible()
    rows = csv.DictReader(teacher.get(f"{API}/export?format=csv").content.decode("utf-8-sig").splitlines())
    assert sorted(float(row["score"]) for row in rows) == [10, 12.5, 15, 15]
    assert [step.what for step in server.book.steps() if step.kind == "marking"] == [
        "Marked 2 answers to why_scale",
        "Marked 1 answer to why_scale",
        "Marked 3 answers to scree",
    ]

    own, helping = student.signed_in(), assistant.signed_in()
    assert "10 so far" in words(own.get("/assignments/essay"))
    assert "f0 ok" not in own.get("/assignments/essay").text + student.get("/api/assignments/essay").text
    assert own.get(f"{PAGE}/marking").status_code == 403
    helping.post(f"{PAGE}/release", data=helping.form)
    assert not server.book.marking("essay").is_released
    assert "not released" in run_grader("feedback", "essay", *server.places, expect=1).stderr
    assert "3 of 3" in run_grader("marking", "essay", "--release", *server.places).stdout
    seen = words(own.get("/assignments/essay"))
    assert all(part in seen for part in ("15 / 16", "names the units: +3", "Comment: f0 ok"))
