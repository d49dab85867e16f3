"""Slips in the service: a file with no work in it, and edits that cross."""

from concurrent.futures import ThreadPoolExecutor

from tests.downloads import notebook
from tests.servers import CLASS, PAGE, RIGHT
from tests.small_course import module

STARTER = "def first(x):\n    raise NotImplementedError\n\n\ndef second(x):\n    raise NotImplementedError\n"


def test_what_holds_no_work_is_refused_at_the_door(server):
    kari = server.student()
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


def test_no_feedback_goes_out_while_a_newer_upload_waits(server, run_grader, tmp_path):
    ola = server.student("Ola Hansen")
    sent = ola.send_in(module("time.sleep(0.2)"))
    arguments = ["feedback", "sums", "-o", tmp_path, *server.places]
    with server.book.writing():  # The server cannot record the grade meanwhile.
        assert "still to be graded" in run_grader(*arguments, expect=1).stderr
    assert not list(tmp_path.iterdir())
    ola.graded(sent)


def test_patches_at_once_all_hold(server):
    changes = [{"late": {name: 7}} for name in ("percent", "percent_per_day", "grace_minutes")]
    changes += [{"points": {"first": 7}}, {"points": {"second": 7}}, {"out_of": 7}]
    teacher = server.instructor
    with ThreadPoolExecutor(len(changes)) as pool:
        list(pool.map(lambda change: teacher.read(f"{CLASS}/policy", "PATCH", json=change), changes))
    assert list(server.book.settings()["sums"].values()) == [7] * len(changes)
    stale = teacher.patch(f"{CLASS}/policy", json={"out_of": 9}, params={"seen": 0})
    assert stale.status_code == 409 and "total = 7" in stale.text
    assert teacher.read(f"{CLASS}/policy", "PATCH", json={"points": {}, "out_of": None})["points"] == {}


def test_a_form_that_was_left_open_undoes_nothing(server):
    browser, policy = server.instructor.signed_in(), f"{PAGE}/policy"
    form = browser.fields(policy, policy)
    for change in ({"late.percent": "11"}, {"late.max_percent": "50"}, {"late.percent": "12"}):
        answer = browser.submit(policy, policy, change, form=form)
    late = server.book.policy("sums").late
    assert (late.percent, late.max_percent) == (11, 50) and "late penalty at once (%) = 11" in answer.text
    browser.submit(f"{policy}?{answer.url.query.decode()}", policy)
    late = server.book.policy("sums").late
    assert (late.percent, late.max_percent) == (12, 50)

    student = f"{PAGE}/students/{server.student('Per Berg').id}"
    form = browser.fields(student, override := f"{student}/override?exercise=")
    for number in "12":
        answer = browser.submit(student, override, {"score": number, "reason": f"reason {number}"}, form=form)
    assert "Nothing was saved" in answer.text and "Set to 1 /" in answer.text


def test_a_students_page_changes_only_what_was_typed(server):
    browser = server.instructor.signed_in()
    for name, email in (("Ida Li", "ida@example.edu"), ("I. Li", "il@example.edu")):
        browser.submit("/class/students", "/class/students", {"name": name, "email": email})
    ida = server.book.student("ida@example.edu")
    here = f"/class/students/{ida.id}"
    stale = browser.fields(here, here)
    browser.submit(here, here, {"email": "ida.li@example.edu"})
    browser.submit(here, here, {"name": "Ida Lie", "seen": ""}, form=stale)
    assert server.book.student("Ida Lie").email == "ida.li@example.edu"

    kari = server.student("Kari Twice")
    here = f"/class/students/{server.book.student('il@example.edu').id}"
    browser.submit(here, f"{here}/join", {"other": "Kari Twice", "force": "on"})
    assert kari.read("/api/me")["name"] == "I. Li"


def test_links_of_another_session_are_no_empty_file(server):
    answer = server.instructor.signed_in().get("/class/links.csv?issued=1")
    assert answer.status_code == 400 and "no links to download" in answer.text


def test_a_write_that_has_not_seen_another_loses_nothing(server):
    """Without `seen` the last write holds, and undoing it brings back the one before."""
    teacher, student = server.instructor, server.student("Eva Moe")
    student.hand_in(RIGHT), student.hand_in(module("return x"))
    teacher.read(f"{CLASS}/policy", "PATCH", json={"deadline": "2999-01-01 12:00 +00:00"})
    work, person = f"{CLASS}/students/{student.id}", f"/api/class/students/{student.id}"
    for method, address, first, second in (
        ("PATCH", f"{CLASS}/policy", {"out_of": 20}, {"out_of": 30}),
        ("PATCH", person, {"name": "Eva Li"}, {"name": "Eva Lie"}),
        ("PUT", f"{person}/extra-time", {"time": "1d"}, {"time": "2d"}),
        ("PUT", f"{work}/extension", {"until": "+5d"}, {"until": "+6d"}),
        ("PUT", f"{work}/counting", {"number": 1}, {"number": 2}),
        ("PUT", f"{work}/override", {"score": 1, "reason": "a"}, {"score": 2, "reason": "b"}),
    ):
        teacher.read(address, method, json=first)
        before = teacher.read(work)
        teacher.read(address, method, json=second)
        assert teacher.read(work) != before, address
        teacher.read(f"/api/class/steps/{server.book.last_step()}/undo", "POST")
        assert teacher.read(work) == before, address
