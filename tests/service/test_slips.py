"""Slips in the service: a file with no work in it, and edits that cross."""

import html
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.downloads import notebook
from tests.servers import CLASS, RIGHT, Server
from tests.small_course import module

PAGE = "/class/assignments/sums"
STARTER = "def first(x):\n    raise NotImplementedError\n\n\ndef second(x):\n    raise NotImplementedError\n"


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("slips")) as server:
        yield server


def fields_of(page):
    """What the page's forms would send as they are."""
    found = re.findall(r'<input(?: type="hidden")? name="(\w+)" value="([^"]*)"', page.text)
    return {"attempt": "latest"} | {name: html.unescape(value) for name, value in found}


def test_what_holds_no_work_is_refused_at_the_door(own_server):
    kari = own_server.student()
    kari.hand_in(RIGHT)
    slips = [
        ("sums.py", "%PDF-1.7"),
        ("sums.py", "# soon\n"),
        ("sums.py", STARTER),
        ("sums.ipynb", notebook(RIGHT)[:-30]),
    ]
    for name, content in slips:
        answer = kari.send_in(content, name)
        assert answer.status_code == 400 and "nothing has changed" in answer.text
    progress = kari.read("/api/assignments/sums")
    assert (progress["score"], len(progress["attempts"]), progress["waiting"]) == (10, 1, [])


def test_no_feedback_goes_out_while_a_newer_upload_waits(own_server, run_grader, tmp_path):
    ola = own_server.student("Ola Hansen")
    sent = ola.send_in(module("time.sleep(0.2)"))
    arguments = ["feedback", "sums", "-o", tmp_path, *own_server.places]
    with own_server.book.writing():  # The server cannot record the grade meanwhile.
        assert "still to be graded" in run_grader(*arguments, expect=1).stderr
    assert not list(tmp_path.iterdir())
    ola.graded(sent)


def test_patches_at_once_all_hold(own_server):
    changes = [{"late": {name: 7}} for name in ("percent", "percent_per_day", "grace_minutes")]
    changes += [{"points": {"first": 7}}, {"points": {"second": 7}}, {"out_of": 7}]
    teacher = own_server.instructor
    with ThreadPoolExecutor(len(changes)) as pool:
        list(pool.map(lambda change: teacher.read(f"{CLASS}/policy", "PATCH", json=change), changes))
    assert list(own_server.book.settings()["sums"].values()) == [7] * len(changes)
    stale = teacher.patch(f"{CLASS}/policy", json={"out_of": 9}, params={"seen": 0})
    assert stale.status_code == 409 and "out_of = 7" in stale.text
    assert teacher.read(f"{CLASS}/policy", "PATCH", json={"points": {}, "out_of": None})["points"] == {}


def test_a_form_that_was_left_open_undoes_nothing(own_server):
    browser = own_server.instructor.signed_in()
    form = fields_of(browser.get(f"{PAGE}/policy"))
    for change, status in (({"percent": "11"}, 303), ({"max_percent": "50"}, 303), ({"percent": "12"}, 409)):
        answer = browser.post(f"{PAGE}/policy", data=form | change)
        assert answer.status_code == status
    late = own_server.book.policy("sums").late
    assert (late.percent, late.max_percent) == (11, 50) and "late.percent = 11" in answer.text
    assert browser.post(f"{PAGE}/policy", data=fields_of(answer)).status_code == 303
    late = own_server.book.policy("sums").late
    assert (late.percent, late.max_percent) == (12, 50)

    student = f"{PAGE}/students/{own_server.student('Per Berg').id}"
    form = fields_of(browser.get(student))
    first, second = (
        browser.post(f"{student}/override", data=form | {"score": n, "reason": f"reason {n}"}) for n in "12"
    )
    assert (first.status_code, second.status_code) == (303, 409) and "reason 1" in second.text
