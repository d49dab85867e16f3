"""The main paths in headless Chromium."""

import csv

import pytest
from playwright.sync_api import expect

from grader.messages import Translator
from tests.books import empty_postgres
from tests.downloads import write, zipped
from tests.servers import CLASS, PAGE, RIGHT, WRONG, Server, User, eventually
from tests.service.browsers import MARKUP, choose, press, refused, saved
from tests.small_course import COURSE, module

DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.querySelector(".drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def test_a_student_hands_in_and_sees_the_feedback_appear(server, open_link):
    page = open_link(server.student(MARKUP))
    press(page, "Sums", "link")
    choose(page, "sums.py", b"#" * 500_001)
    assert "larger than 0.5 MB" in page.evaluate("document.querySelector('[type=file]').validationMessage")
    choose(page, "sums.py", b"# soon")
    assert "nothing has changed" in refused(page, "Hand in", "file")
    choose(page, f"{MARKUP}.py", module(f"raise ValueError({MARKUP!r})", f"print({MARKUP!r})").encode())
    press(page, "Hand in")
    score = page.locator(".standing .score")
    expect(score).to_have_text("5 / 10")
    expect(score).to_be_in_viewport()
    page.get_by_role("link", name="1 of 2 needs work").click()
    expect(page.locator(".marks li:target")).to_contain_text(MARKUP)
    page.get_by_role("link", name="Line 6").click()
    expect(page.locator(".line.chosen")).to_contain_text("raise ValueError")
    expect(page.locator(".line.chosen")).to_be_in_viewport()

    page.evaluate(DROP, ["sums.py", RIGHT])
    expect(score).to_have_text("10 / 10")
    press(page, "Attempt 1", "link")
    expect(page.get_by_text("This is not the attempt that counts.")).to_be_visible()
    press(page, "Sign out")
    expect(page.get_by_label("Personal link")).to_have_value("")


def test_a_double_click_on_a_slow_line_shows_progress_and_sends_once(server, open_page):
    student = server.student()
    page, held = open_page(student, "/assignments/sums"), []
    home = page.context.new_page()
    page.route("**/uploads", lambda route: held.append(route))
    choose(page, "sums.py", module(top="time.sleep(1)").encode())
    page.get_by_role("button", name="Hand in").dblclick()
    expect(page.get_by_role("progressbar")).to_be_visible()
    eventually(lambda: page.wait_for_timeout(20) or held)[0].continue_()
    expect(page.locator("[data-waiting]")).to_be_visible()
    home.goto(server.url)
    expect(home.locator(".score")).to_have_text("10 / 10")
    assert len(held) == len(student.read("/api/assignments/sums")["attempts"]) == 1


@pytest.fixture
def on_postgres(tmp_path, postgres):
    catalog = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\n\nmsgid "Sums"\nmsgstr "Toplamlar ı"\n'
    write(tmp_path / "course", {"course.py": COURSE, "locale/tr.po": catalog})
    with Server(tmp_path, db=empty_postgres(postgres)) as server:
        yield server
        assert "Traceback" not in server.printed


def test_an_instructor_runs_the_week_on_a_phone_and_on_postgresql(on_postgres, open_link, open_page):
    server = on_postgres
    page = open_page(server.instructor, "/class", timezone_id="Europe/Oslo")
    press(page, "import the roster", "link")
    choose(page, "class.csv", f"Name,Email\n{MARKUP},kari@example.edu\nIşıl,i@example.edu\n".encode("cp1254"))
    assert "--" not in refused(page, "Import", "encoding")
    page.select_option("[name=encoding]", label="Turkish")
    press(page, "Import")  # The file is still chosen.
    press(page, "Issue 2 links")
    rows = csv.DictReader(saved(page, "Download the links", "link").decode("utf-8-sig").splitlines())
    kari, _ = (User(server, row["link"].partition("#")[2]) for row in rows)
    kari.hand_in(WRONG + f"# {MARKUP}")
    in_turkish = open_link(kari, button=Translator("tr").gettext("Sign in"), locale="tr-TR")
    expect(in_turkish.get_by_text("Toplamlar ı")).to_be_visible()

    page.goto(f"{server.url}{PAGE}/policy")
    page.fill("[name=deadline]", "03/04/2001"), page.fill('[name="late.percent"]', "10 %")
    assert "which number is the month" in refused(page, "Save", "deadline")
    page.get_by_label("Calendar: Deadline").fill("2001-04-03")
    press(page, "Preview the scores")
    expect(page.get_by_role("status")).to_contain_text("1 score would move")
    assert kari.read("/api/assignments/sums")["score"] == 5
    press(page, "Save")
    expect(page.get_by_text("Deadline: Tuesday 2001-04-03 23:59 CEST")).to_be_visible()

    press(page, MARKUP, "link")
    score = page.locator(".heading .score")
    expect(score).to_have_text("4.5 / 10")
    expect(page.locator(".source")).to_contain_text(f"# {MARKUP}")
    page.fill("[name=until]", "2999-01-01")
    press(page, "Extend")
    expect(score).to_have_text("5 / 10")
    page.fill("[name=until]", "soon")
    refused(page, "Extend", "until")
    expect(page.get_by_role("status")).to_have_count(0)
    press(page, f"Undo step {server.book.last_step()}")
    expect(score).to_have_text("4.5 / 10")

    press(page, "Sums", "link"), press(page, "Grading", "link")
    choose(page, "submissions.zip", zipped({"liida_48219_9912430_sums.py": RIGHT}))
    press(page, "Upload and grade")
    expect(page.locator("#jobs")).to_contain_text("1 graded.")
    press(page, "Similar code", "link"), press(page, "Compare the hand-ins")
    expect(page.get_by_text("Median closest match")).to_be_visible()
    press(page, "Report", "link")
    expect(page.get_by_text("Pass rates")).to_be_visible()
    press(page, "Export", "link")
    assert b"liida" in saved(page, "Download the table")
    assert b"mail-merge.csv" in saved(page, "Download the feedback")
    choose(page, "sheet.csv", b"Email,sums\nkari@example.edu,\n")
    press(page, "Fill in")
    assert saved(page, "Download the filled sheet", "link").split()[-1] == b"kari@example.edu,4.5"

    press(page, "Students", "link"), press(page, "Say who they are", "link")
    page.fill("[name=other]", "Işıl")
    press(page, "Join")
    scores = {one["student"]: one["score"] for one in server.instructor.read(f"{CLASS}/scores")}
    assert scores == {MARKUP: 4.5, "Işıl": 10}
    press(page, "All scores", "link"), press(page, MARKUP, "link"), press(page, "Revoke")
    assert kari.get("/api/me").status_code == 401
