"""What a student is told, before and after handing in."""

import io
import os
import re
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from grader.messages import Translator
from grader.service import deadlines
from grader.suite import Suite
from tests.downloads import write
from tests.servers import AS_SCRIPT, CLASS, PAGE, RIGHT, WRONG, User, eventually, words

OWN = "/assignments/sums"
UPLOADS = f"{OWN}/uploads"


def set_policy(server, **settings):
    server.instructor.read(f"{CLASS}/policy", "PATCH", json={"timezone": "Europe/Oslo", **settings})


def on_time_for_5_and_now_late(server):
    """Gives the student, their browser, and the form as it was before the deadline."""
    student = server.student()
    browser = student.signed_in()
    received = student.hand_in(WRONG)["received_at"]
    form = browser.fields(OWN, UPLOADS)
    deadline = received if not received.endswith(":00Z") else received.replace(":00Z", ":01Z")
    set_policy(server, deadline=deadline, late={"percent": 60})
    eventually(lambda: student.read(f"/api{OWN}")["warning"])
    return student, browser, form


def attempts(student):
    return eventually(lambda: not (now := student.read(f"/api{OWN}"))["waiting"] and now)["attempts"]


def test_a_late_hand_in_that_replaces_a_score_is_warned_of_first(server):
    student, browser, form = on_time_for_5_and_now_late(server)
    warning = "loses 60%, so it can get at most 4, and it replaces your score of 5."
    assert warning in words(browser.get(OWN)) and "loses 60% at once" in words(browser.get(OWN))
    assert warning in words(browser.submit(OWN, UPLOADS, file=("sums.py", RIGHT), form=form))
    assert len(attempts(student)) == 1
    browser.submit(OWN, UPLOADS, {"force": "on"}, ("sums.py", RIGHT), form)
    assert [one["score"] for one in attempts(student)] == [5, 4]
    assert "4 / 10 final Attempt 2 of 2 counts. It was late, and lost 60%." in words(browser.get(OWN))
    set_policy(server, attempt="best")
    progress = student.read(f"/api{OWN}")
    assert "replaces" not in progress["warning"] and not progress["asks_first"]


def test_submit_asks_first_and_shows_the_recorded_score_and_why(server, tmp_path):
    student, _, _ = on_time_for_5_and_now_late(server)
    write(tmp_path, {"sums.py": RIGHT})

    def submit(answer):
        ours, terminal = os.openpty()
        os.write(ours, answer)
        command = [sys.executable, "-m", "grader", "submit", tmp_path / "sums.py", *server.places[:2]]
        env = os.environ | {"GRADER_LINK": student.link}
        done = subprocess.run(command, env=env, stdin=terminal, capture_output=True, text=True)
        os.close(ours), os.close(terminal)
        return done

    assert "replaces your score of 5" in submit(b"n\n").stderr and len(attempts(student)) == 1
    printed = submit(b"y\n").stdout
    assert re.search(r"Exercises +10 / 10\nScore +4 / 10\n", printed) and "takes 60% off" in printed
    set_policy(server, deadline="2999-01-01", hold_hidden=True)
    assert re.search(r"Provisional score +10 / 10\n(.*\n)*.*hidden cases may lower it", submit(b"").stdout)


def test_a_receipt_has_the_recorded_score(server):
    student, _, _ = on_time_for_5_and_now_late(server)
    set_policy(server, attempt="best")
    recorded = student.hand_in(RIGHT)["recorded"]
    assert "takes 60% off" in recorded.pop("reasons")[-1]
    assert recorded == {
        "score": 4,
        "penalty_percent": 60,
        "held_back": False,
        "counts": False,
        "counting_score": 5,
    }


def test_a_form_outlasts_signing_in_again_but_not_somebody_elses_signing_in(server):
    student, other = server.student(), server.student()
    browser = student.signed_in()
    form = browser.fields(OWN, UPLOADS)
    browser.post("/sign-out", data=browser.form)
    browser.post("/sign-in", data={"link": student.link})
    browser.submit(OWN, UPLOADS, file=("sums.py", RIGHT), form=form)
    browser.post("/sign-in", data={"link": other.link})
    assert "out of date" in words(browser.submit(OWN, UPLOADS, file=("sums.py", RIGHT), form=form))
    assert (len(attempts(student)), attempts(other)) == (1, [])


def test_one_form_or_key_sent_twice_is_one_attempt(server):
    student = server.student()
    browser = student.signed_in()
    form = browser.fields(OWN, UPLOADS)
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(
                lambda code: browser.submit(OWN, UPLOADS, file=("sums.py", code), form=form), [RIGHT] * 3
            )
        )
    browser.submit(OWN, UPLOADS, file=("sums.py", WRONG), form=form)
    assert [one["score"] for one in attempts(student)] == [10, 5]
    student.headers["Idempotency-Key"] = "a"
    assert student.send_in(RIGHT).json()["id"] == student.hand_in(RIGHT)["id"]


def test_points_and_drops_give_one_total_everywhere(server):
    student, teacher = server.student(), server.instructor.signed_in()
    browser, work = student.signed_in(), f"{PAGE}/students/{student.id}"
    student.hand_in(WRONG)

    def points_in_the_kit():
        kit = zipfile.ZipFile(io.BytesIO(student.get(f"/api{OWN}/kit").content))
        return Suite.from_bytes(kit.read("sums-kit/.engine/course/sums.suite")).points, kit.read(
            "sums-kit/README.md"
        )

    assert points_in_the_kit()[0] == {"first": 5, "second": 5}
    teacher.submit(f"{PAGE}/policy", f"{PAGE}/policy", {"points.first": "40", "out_of": "10"})
    assert points_in_the_kit()[0] == pytest.approx({"first": 80 / 9, "second": 10 / 9})
    override = f"{work}/override?exercise=first"
    assert "Out of 8.89" in words(teacher.get(work))
    teacher.submit(work, override, {"score": "8.89", "reason": "a private matter"})
    shown = words(browser.get(OWN))
    assert "10 / 10 final" in shown and "✓ first 8.89 / 8.89" in shown and "needs work" not in shown

    teacher.submit(f"{PAGE}/policy", f"{PAGE}/policy", {"drop.first": "on", "out_of": ""})
    shown = words(browser.get(OWN))
    assert "5 / 5 final" in shown and "so they do not count: first" in shown
    assert b"Points in all: 5." in points_in_the_kit()[1]
    assert "Override of first removed" in words(teacher.submit(work, override, {"remove": ""}))


def test_nothing_of_an_assignment_shows_before_it_opens(server):
    student = server.student()
    browser = student.signed_in()
    set_policy(server, opens="2999-01-01 08:00")
    assert "opens on Tuesday 2999-01-01 08:00 CET" in words(browser.get("/"))
    answers = [
        browser.get(OWN),
        browser.get(f"{OWN}/kit"),
        student.get(f"/api{OWN}/kit"),
        student.send_in(RIGHT),
    ]
    assert {one.status_code for one in answers} == {403} and not student.read("/api/me")["assignments"]
    assert "Sums This assignment opens on" in words(answers[0]) and "did not work" not in answers[0].text
    assert server.instructor.get(f"/api{OWN}/kit").is_success
    set_policy(server, opens="2001-01-01", deadline="2999-01-01")
    shown = words(browser.get(OWN))
    assert "first Points: 5" in shown and re.search(r"Tuesday 2999-01-01 23:59 CET \(in \d+ years\)", shown)
    assert "up to 6 times an hour" in shown


def test_every_refusal_of_a_student_is_in_their_language(server):
    browser, norwegian = server.student().signed_in(), Translator("nb").gettext
    browser.headers["Accept-Language"] = "nb"
    nothing = norwegian("There is nothing here.")
    for address, said in {
        f"{OWN}?attempt=abc": nothing,
        f"{OWN}?attempt={10**30}": nothing,
        "/uploads/0/file": nothing,
        "/nowhere": nothing,
        "/class": norwegian("Only an instructor can do this."),
    }.items():
        assert said in words(browser.get(address)), address
    assert norwegian("Choose a file.") in words(browser.submit(OWN, UPLOADS))
    assert "0,5 MB" in words(browser.submit(OWN, UPLOADS, file=("sums.py", b"#" * 510_000)))
    broken = browser.post(UPLOADS, content="x", headers=AS_SCRIPT | {"Content-Type": "multipart/form-data"})
    assert broken.json()["problems"][""].startswith("Serveren kunne ikke")
    stranger = User(server, None)
    refused = stranger.post(
        "/sign-in", data={"link": "x"}, headers={"Accept-Language": "nb"}, follow_redirects=True
    )
    assert refused.request.method == "GET" and "er ugyldig" in words(refused)


def test_a_student_is_told_when_a_new_hand_in_would_not_count(server):
    student, staff = server.student(), server.instructor.signed_in()
    student.hand_in(WRONG)
    browser, work = student.signed_in(), f"{PAGE}/students/{student.id}"
    assert "Your latest attempt counts." in words(browser.get(OWN))
    staff.submit(work, f"{work}/counting", {"number": "1"}, form=staff.form)
    assert "so a new one does not replace it" in words(browser.get(OWN))
    staff.submit(work, f"{work}/override?exercise=", {"score": "7", "reason": "oral"})
    assert "so a new hand-in does not change it" in words(browser.get(OWN))


def test_a_deadline_has_not_passed_in_its_own_minute(monkeypatch):
    class Clock(datetime):
        @classmethod
        def now(cls, zone):
            return datetime(2027, 1, 15, 23, 59, 40, tzinfo=zone)

    monkeypatch.setattr(deadlines, "datetime", Clock)
    said = [deadlines.time_left(datetime(2027, 1, 15, 23, minute, tzinfo=UTC), "en") for minute in (59, 50)]
    assert said == ["in 20 seconds", "9 minutes ago"]
