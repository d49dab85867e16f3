"""The main paths in headless Chromium."""

import csv
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from grader.messages import Translator
from tests.downloads import write, zipped
from tests.servers import RIGHT, WRONG, Server, User
from tests.small_course import COURSE, module

FLAGS = "--disable-gpu --disable-quic --no-first-run"
FLAGS += " --disable-background-networking --disable-component-update --disable-sync"
MARKUP = "<img src=x onerror=alert(1)>"
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.querySelector(".drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS.split())


@pytest.fixture
def open_link(chromium):
    contexts, errors = [], []

    def open_link(user, width=375, button="Sign in", **options):
        contexts.append(chromium.new_context(viewport={"width": width, "height": 700}, **options))
        page, asked = contexts[-1].new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda said: "Content Security" in said.text and errors.append(said.text))
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("request", lambda request: asked.append((request.method, request.headers.get("referer", ""))))
        page.goto(user.link)
        assert user.token not in page.url + str(asked) and "POST" not in str(asked)
        assert not page.context.cookies()
        press(page, button)
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not errors


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=role == "button").first.click()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
    assert page.locator("img").count() == 0


def saved(page, name, role="button"):
    with page.expect_download() as download:
        page.get_by_role(role, name=name).click()
    return Path(download.value.path()).read_bytes()


def choose(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.set_input_files("input[type=file]", file)


@pytest.mark.parametrize("width", [375, 1200])
def test_a_student_hands_in_and_sees_the_feedback_appear(server, open_link, width):
    page = open_link(server.student(MARKUP), width)
    press(page, "Sums", "link")
    assert saved(page, "Download the kit", "link").startswith(b"PK")
    choose(page, "sums.py", b"#" * 500_001)
    assert "larger than 0.5 MB" in page.evaluate("document.querySelector('[type=file]').validationMessage")
    choose(
        page,
        f"{MARKUP}.py",
        module(f"raise ValueError({MARKUP!r})", f"time.sleep(1.5); print({MARKUP!r})").encode(),
    )
    press(page, "Hand in")
    expect(page.locator(".feedback .score")).to_have_text("5 / 10")
    expect(page.locator(".marks")).to_contain_text(MARKUP)
    page.evaluate(DROP, ["sums.py", RIGHT])
    expect(page.locator(".feedback .score")).to_have_text("10 / 10")
    expect(page.locator(".attempts tbody tr")).to_have_count(2)
    with page.expect_navigation():
        page.locator(".attempts a").last.click()
    expect(page.get_by_text("This is not the attempt that counts.")).to_be_visible()
    press(page, "Sign out")
    expect(page.get_by_label("Personal link")).to_be_visible()


def test_an_instructor_runs_the_week_on_a_phone(tmp_path, open_link):
    catalog = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\n\nmsgid "Sums"\nmsgstr "Toplamlar ı"\n'
    write(tmp_path / "course", {"course.py": COURSE, "locale/tr.po": catalog})
    with Server(tmp_path) as server:
        page = open_link(server.instructor, timezone_id="Europe/Oslo")
        press(page, "Import the roster", "link")
        choose(page, "class.csv", f"Name,Email\n{MARKUP},kari@example.edu\n".encode())
        press(page, "Import")
        page.fill("[name=name]", "Ola"), page.fill("[name=email]", "ola@example.edu")
        press(page, "Add")
        rows = csv.DictReader(saved(page, "Download the links").decode("utf-8-sig").splitlines())
        kari, _ = (User(server, row["link"].partition("#")[2]) for row in rows)
        kari.hand_in(WRONG + f"# {MARKUP}")
        expect(
            open_link(kari, button=Translator("tr").gettext("Sign in"), locale="tr-TR").get_by_text(
                "Toplamlar ı"
            )
        ).to_be_visible()

        press(page, "Assignments", "link"), press(page, "Sums", "link"), press(page, "Policy", "link")
        page.fill("[name=deadline]", "03/04/2001"), page.fill("[name=percent]", "10,0")
        press(page, "Save")
        expect(page.get_by_role("alert")).to_contain_text("which number is the month")
        page.fill("[name=deadline]", "3.4.2001")
        press(page, "Save")
        expect(page.get_by_text("Deadline: 2001-04-03 23:59 CEST")).to_be_visible()

        press(page, "Scores", "link"), press(page, MARKUP, "link")
        score = page.locator(".heading .score")
        expect(score).to_have_text("4.5 / 10")
        expect(page.locator(".source")).to_contain_text(f"# {MARKUP}")
        page.fill("[name=until]", "2999-01-01")
        press(page, "Extend")
        expect(score).to_have_text("5 / 10")
        page.fill("[name=score]", "7,5"), page.fill("[name=reason]", MARKUP)
        press(page, "Set the score")
        expect(score).to_have_text("7.5 / 10")
        press(page, "Remove")
        expect(score).to_have_text("5 / 10")

        press(page, "sums", "link"), press(page, "Grading", "link")
        choose(page, "submissions.zip", zipped({"liida_48219_9912430_sums.py": RIGHT}))
        press(page, "Upload and grade")
        expect(page.locator("#live")).to_contain_text("1 graded.")
        press(page, "Regrade")
        expect(page.locator("#live")).to_contain_text("Scores that moved: 0")
        press(page, "Report", "link")
        expect(page.get_by_text("Pass rates")).to_be_visible()
        press(page, "Export", "link")
        assert b"liida" in saved(page, "Download")
        choose(page, "sheet.csv", b"Name,Email,sums\nKari,kari@example.edu,\n")
        press(page, "Fill in")
        assert saved(page, "Download the filled sheet", "link").split()[-1] == b"Kari,kari@example.edu,5"

        press(page, "Students", "link"), press(page, "Revoke")
        assert kari.get("/api/me").status_code == 401
