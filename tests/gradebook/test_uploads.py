import time

import pytest

from grader.gradebook.storage import jobs, uploads
from tests.books import FAULT, Given, grade, hand_in, pin, regrade, result


@pytest.fixture
def send(book):
    for name in ("ada", "ben"):
        grade(book, hand_in(name), assignment="other")

    def send(name, at=None, per_hour=30):
        return uploads.receive(
            book, "pca", book.student(name), "pca.py", b"\0code", at or time.time(), per_hour
        )

    return send


def taken(book, server="a", most=10):
    return [upload.id for upload in uploads.claim(book, server, most)]


def test_students_take_turns_and_nobody_holds_more_than_three(book, send):
    ada, ben = [send("ada") for _ in range(5)], send("ben")
    assert taken(book, most=2) == [ada[0], ben]
    assert taken(book, "b") == ada[1:3]
    assert taken(book) == []
    assert uploads.content(book, ben) == b"\0code"


def test_a_server_that_lost_its_lease_and_finishes_late_changes_nothing(book, send):
    suite, sent = pin(book).id, send("ada")
    (late,) = uploads.claim(book, "a", 1)
    uploads.renew(book, "b", [sent], seconds=0)
    assert taken(book, "b") == []
    uploads.renew(book, "a", [sent], seconds=0)
    (upload,) = uploads.claim(book, "b", 1)
    uploads.settle(book, upload, suite, hand_in("ada"), result())
    for outcome in (result(0, 0), FAULT):
        uploads.settle(book, late, suite, hand_in("ada"), outcome)
    uploads.renew(book, "a", [sent], seconds=0)
    uploads.postpone(book, late)
    assert not uploads.find(book, sent).is_waiting
    assert [row.score for row in book.standings("pca").rows] == [100]


def test_a_grade_by_cases_that_a_regrade_has_replaced_is_made_again(book, send):
    old, sent = pin(book).id, send("ada")
    (upload,) = uploads.claim(book, "a", 1)
    regrade(book, Given(lambda _: result()))
    uploads.settle(book, upload, old, hand_in("ada"), result())
    assert (book.standings("pca").rows, taken(book)) == ([], [sent])


def test_the_hourly_limit_slides(send):
    send("ada", 1000, 2), send("ada", 2000, 2)
    with pytest.raises(uploads.TooOften) as refusal:
        send("ada", 4000, 2)
    assert refusal.value.seconds == 600
    assert send("ada", 4600, 2)


def test_a_job_whose_server_is_gone_shows_as_interrupted(book):
    job = jobs.add(book, "pca", "Regrade", "me")
    assert jobs.latest(book, id=job)[0].state == "running"
    jobs.change(book, [job], lease=1)
    assert jobs.latest(book, id=job)[0].outcome == [jobs.INTERRUPTED]
