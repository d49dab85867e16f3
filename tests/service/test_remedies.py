"""Each interface names a remedy in its own words."""

import re

from grader.errors import Remedy
from grader.service.remedies import WORDINGS
from tests.servers import CLASS, PAGE, RIGHT, words

COMMAND_LINE = re.compile(r"--\w|`grader ")


def test_every_remedy_has_words_that_name_no_command():
    assert WORDINGS.keys() == set(Remedy)
    assert not any(COMMAND_LINE.search(words) for wording in WORDINGS.values() for words in wording)


def test_errors_and_notes_are_worded_for_the_page_and_the_api_and_users_text_is_left_alone(server):
    student = server.student("Remy --column")
    student.hand_in(RIGHT)
    email, teacher = server.book.directory().students[student.id].email, server.instructor
    sheet = f"Email,quiz,lab\n{email},,\n"
    browser, exports, action = teacher.signed_in(), f"{PAGE}/exports", f"{PAGE}/sheet"
    options = {"force": "on", "incomplete": "on"}

    page = browser.submit(exports, action, options, ("a.csv", sheet))
    assert re.search(r'(?s)id="refusal-column"[^>]*>[^<]*quiz[^<]*lab[^<]*under “Column”', page.text)
    assert "column=NAME" in teacher.post(f"{CLASS}/sheet", params=options, content=sheet).json()["detail"]

    options["column"] = "lab"
    assert "“Out of” scales them." in words(browser.submit(exports, action, options, ("a.csv", sheet)))
    remarks = teacher.read(f"{CLASS}/sheet", "POST", params=options, content=sheet)["remarks"]
    assert any(line.endswith(" out_of scales them.") for line in remarks)

    person = f"/class/students/{student.id}"
    assert "Students page lists" in words(browser.submit(person, f"{person}/join", {"other": "Nobody"}))
    assert f"Removed Remy --column ({email})" in words(browser.submit(person, f"{person}/remove"))
