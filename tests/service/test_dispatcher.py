"""Every upload gets one grade, whatever happens to the server and whatever else is running."""

import psutil
import pytest
from sqlalchemy import func, select, update

from grader.gradebook.storage import tables, uploads
from tests.books import empty_postgres
from tests.servers import CLASS, RIGHT, Server, User, eventually
from tests.small_course import module

ENDLESS = module("while True: pass")


def napping(seconds):
    return module(top=f"time.sleep({seconds})")


def running(server):
    """The hand-ins' own processes, which are the children of the server's warm parents."""
    try:
        return [
            child for parent in psutil.Process(server.process.pid).children() for child in parent.children()
        ]
    except psutil.NoSuchProcess:
        return []


def counts(book):
    with book.reading() as connection:
        counted = (tables.uploads, tables.hand_ins, tables.grades)
        return [connection.scalar(select(func.count()).select_from(table)) for table in counted]


def hasten_leases(book):
    """As if most of a lease's time had passed. A server that is alive renews its own before they run out."""
    column, skipped = tables.uploads.c, uploads.LEASE_SECONDS * 5 / 8
    held = update(tables.uploads).where(column.holder.is_not(None))
    with book.writing() as connection:
        connection.execute(held.values(due=column.due - skipped))


@pytest.fixture(params=["sqlite", "postgres"])
def db(request):
    return empty_postgres(request.getfixturevalue("postgres")) if request.param == "postgres" else None


def test_two_servers_grade_each_upload_once_when_one_is_killed(tmp_path, db):
    with Server(tmp_path, db=db) as first, Server(tmp_path, db=db) as second:
        students = [first.student() for _ in range(3)]
        sent = [(student, student.send_in(napping(0.7))) for student in students for _ in range(2)]
        eventually(lambda: running(first))
        first.process.kill()
        first.process.wait()
        hasten_leases(first.book)
        for student, one in sent:
            receipt = User(second, student.token).graded(one)
            assert (receipt["feedback"]["score"], receipt["received_at"]) == (10, one.json()["received_at"])
        assert counts(second.book) == [6, 6, 6]


def test_a_stopped_server_or_a_fault_gives_no_zero_and_is_tried_again(tmp_path):
    with Server(tmp_path) as server:
        student = server.student()
        sent = student.send_in(napping(2))
        (child,) = eventually(lambda: [one for one in running(server) if one.status() == "sleeping"])
        assert server.instructor.get(f"{CLASS}/export").status_code == 409
        assert server.instructor.get(f"{CLASS}/export?incomplete=true").status_code == 200
        assert server.stop() == 0
        assert counts(server.book) == [1, 0, 0] and not child.is_running()
    with Server(tmp_path) as server:
        student = User(server, student.token)
        assert student.graded(sent)["feedback"]["score"] == 10

        # A fault of the grader's own, here a warm parent that dies, is no score either.
        eventually(lambda: not running(server))
        sent = student.send_in(napping(1.5))
        eventually(lambda: running(server))[0].parent().kill()
        receipt = eventually(lambda: (now := student.receipt(sent))["state"] != "waiting" and now)
        assert (receipt["state"], receipt["feedback"]["score"]) == ("retrying", None)
        assert student.graded(sent)["feedback"]["score"] == 10
        assert counts(server.book) == [2, 2, 2]


def test_endless_loops_are_paused_for_others_and_end_with_the_server(tmp_path):
    with Server(tmp_path, "--jobs", "1", "--time-limit", "600") as server:
        looping, other = server.student(), server.student()
        loops = [looping.send_in(ENDLESS) for _ in range(5)]
        eventually(lambda: sum(child.status() == "stopped" for child in running(server)) == 2)
        assert other.hand_in(RIGHT)["feedback"]["score"] == 10
        assert other.hand_in(napping(0.6))["feedback"]["score"] == 10
        assert {looping.receipt(sent)["state"] for sent in loops} == {"waiting"}
        children = eventually(lambda: len(found := running(server)) == 3 and found)
        server.process.kill()
        eventually(lambda: not any(child.is_running() for child in children))
