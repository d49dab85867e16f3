"""Who can reach what, on every route."""

import hashlib
import http.client
import re
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import update

from grader.gradebook.storage import tables
from grader.service import api, class_api, pages
from grader.service.gate import preferred_language
from tests.servers import AS_SCRIPT, CLASS, RIGHT, User


def routes(*routers):
    return [(method, route.path) for router in routers for route in router.routes for method in route.methods]


FOR_ALL = routes(api.students, *pages.FOR_ALL)
FOR_INSTRUCTORS = routes(class_api.staff, *pages.FOR_STAFF)


@pytest.fixture
def owner(server):
    student = server.student("Owner Ødegård")
    receipt = student.hand_in(RIGHT + "# the owner's secret\n")
    student.ids = {
        "group": "abcdef",
        "student": student.id,
        "upload": receipt["id"],
        "attempt": receipt["attempt"],
    }
    student.ids |= {"assignment": "sums", "job": 1, "step": 1, "question": "why", "answer": "0" * 64}
    return student


def test_the_listed_routes_are_all_that_the_api_describes(server):
    described = User(server, None).read("/openapi.json")["paths"]
    operations = {
        (method.upper(), path): one for path in described for method, one in described[path].items()
    }
    assert operations.keys() == set(routes(api.students, class_api.staff))
    assert all(one["security"] for one in operations.values())


def test_every_route_needs_credentials_of_its_own_kind(server, owner):
    browser = owner.signed_in()
    link_as_cookie = User(server, None)
    ((cookie, session),) = browser.cookies.items()
    link_as_cookie.cookies[cookie] = owner.token
    strangers = [User(server, None), User(server, "guess"), User(server, session), link_as_cookie]
    for method, route in FOR_ALL + FOR_INSTRUCTORS:
        is_api = route.startswith("/api/")
        for user in [*strangers, browser if is_api else owner]:
            answer = user.request(method, route.format(**owner.ids))
            expected = (401, None) if is_api else (303, "/sign-in" + "?refused=session" * (method != "GET"))
            assert (answer.status_code, answer.headers.get("location")) == expected, (method, route)


def test_a_student_reaches_no_instructors_route_and_nothing_of_anothers(server, owner):
    other = server.student()
    browser = other.signed_in()
    browser.headers.update(AS_SCRIPT)
    for method, route in FOR_ALL + FOR_INSTRUCTORS:
        if route == "/sign-out":
            continue
        user = other if route.startswith("/api/") else browser
        answer = user.request(method, route.format(**owner.ids), data=browser.form)
        if (method, route) in FOR_INSTRUCTORS:
            assert answer.status_code == 403, route
        elif "{upload}" in route or "{attempt}" in route:
            assert answer.status_code == 404, route
        assert "secret" not in answer.text and "Ødegård" not in answer.text, route
    assert browser.get("/assignments/sums", params={"attempt": owner.ids["attempt"]}).status_code == 404


def test_an_assistant_reads_all_and_changes_only_marks(server, owner):
    assistant = server.assistant()
    browser = assistant.signed_in()
    browser.headers.update(AS_SCRIPT)
    server.instructor.read(f"{CLASS}/policy", "PATCH", json={"out_of": 20})
    ids, allowed = owner.ids | {"step": server.book.last_step()}, set()
    for method, route in FOR_INSTRUCTORS:
        user = assistant if route.startswith("/api/") else browser
        answer = user.request(method, route.format(**ids), data=browser.form)
        if method == "GET":
            assert answer.status_code != 403, route
            offered = re.findall(r'<form method="post" action="[^"?]*/([^/"?]+)', answer.text)
            assert set(offered) <= {"sign-out", "override", "similar"}, route
        elif answer.status_code != 403 and "/marking" not in route:
            allowed.add(route.rpartition("/")[2])
    assert allowed == {"override", "similar"} and server.book.last_step() == ids["step"]
    marked = assistant.put(f"{CLASS}/students/{owner.id}/override", json={"score": 1, "reason": "r"})
    assistant.read(f"/api/class/steps/{marked.headers['grader-step']}/undo", "POST")


def test_each_role_can_read_its_own_routes(server, owner):
    teacher = server.instructor
    job = teacher.finished(teacher.read(f"{CLASS}/regrades?preview=true", "POST"))
    for user, own in ((owner, FOR_ALL), (teacher, FOR_INSTRUCTORS)):
        browser = user.signed_in()
        # This course has no written question. tests/written reads those pages.
        for route in (route for method, route in own if method == "GET" and "{question}" not in route):
            path = route.format(**owner.ids | {"job": job["id"]})
            status = 400 if route == "/class/links.csv" else 200  # This session has issued none.
            assert (user if route.startswith("/api/") else browser).get(path).status_code == status, route
    assert teacher.send_in(RIGHT).status_code == 403


def test_every_form_needs_its_token_and_our_own_origin(server, owner):
    browser, elsewhere = server.instructor.signed_in(), owner.signed_in()
    history = server.book.history()
    for route in (route for method, route in routes(*pages.FOR_ALL, *pages.FOR_STAFF) if method == "POST"):
        for form, headers in (
            ({}, {}),
            (elsewhere.form, {}),
            (browser.form, {"Sec-Fetch-Site": "same-site"}),
            (browser.form, {"Origin": "https://example.org"}),
        ):
            answer = browser.post(route.format(**owner.ids), data=form, headers=headers | AS_SCRIPT)
            assert answer.status_code == 403 and "another site" in answer.text, route
    assert server.book.history() == history
    signing_in = browser.post("/sign-in", data={"link": owner.link}, headers={"Sec-Fetch-Site": "cross-site"})
    assert signing_in.status_code == 403


@pytest.mark.parametrize("method", ["POST", "DELETE"])
def test_replacing_or_revoking_a_link_ends_it_and_its_sessions(server, method):
    student, other = server.student(), server.student()
    browser = student.signed_in()
    server.instructor.read(f"/api/class/students/{student.id}/link", method)
    assert student.get("/api/me").status_code == 401
    assert browser.get("/").status_code == 303
    assert other.get("/api/me").status_code == 200


def test_a_session_ends_on_signing_out_or_with_time_and_the_link_stays(server):
    student = server.student()
    leaving, staying = student.signed_in(), student.signed_in()
    cookies = dict(leaving.cookies)
    leaving.post("/sign-out", data=leaving.form)
    leaving.cookies.update(cookies)
    assert (leaving.get("/").status_code, staying.get("/").status_code) == (303, 200)
    with server.book.writing() as connection:
        connection.execute(update(tables.tokens).where(tables.tokens.c.expires > 0).values(expires=1))
    assert (staying.get("/").status_code, student.get("/api/me").status_code) == (303, 200)


def test_tokens_are_in_neither_the_log_nor_the_gradebook(server, owner):
    browser = owner.signed_in()
    User(server, None).get(f"/sign-in/{owner.token}?token={owner.token}")
    stored = b"".join(file.read_bytes() for file in Path(server.db).parent.glob("gradebook.db*"))
    assert hashlib.sha256(owner.token.encode()).hexdigest().encode() in stored
    for secret in (owner.token, server.instructor.token, *browser.cookies.values()):
        assert secret.encode() not in stored and secret not in server.printed
    assert "sign-in#" not in server.printed and "grader token --db" in server.printed


def test_answers_are_never_cached_framed_or_sniffed(server, owner):
    for answer in (owner.get("/api/me"), owner.get("/api/class/students"), owner.signed_in().get("/")):
        assert answer.headers["cache-control"] == "no-store"
        assert answer.headers["x-content-type-options"] == "nosniff"
        assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]
        assert not re.search("https?:", answer.text)


def test_an_oversize_or_anonymous_upload_is_refused_before_its_body_comes(server):
    path = "/api/assignments/sums/uploads?name=sums.py"
    for length, status in ((500_001, 413), (400_000, 401)):
        with closing(
            http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60)
        ) as connection:
            connection.request("POST", path, headers={"Content-Length": str(length)})
            assert connection.getresponse().status == status


@pytest.mark.parametrize(
    ("accepted", "language"),
    [("", "en"), ("tr-TR,tr;q=0.9,en;q=0.8", "tr"), ("de, en;q=0.2, no;q=0.7", "nb"), ("tr;q=0, *", "en")],
)
def test_the_browsers_language(accepted, language):
    assert preferred_language(accepted) == language
