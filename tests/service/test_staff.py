"""The staff's pages, as a browser with no script uses them."""

import csv
import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.actions.policies import change_policy
from tests.downloads import zipped
from tests.servers import CLASS, PAGE, RIGHT, WRONG, Server, User, eventually, words
from tests.small_course import lay_out

PEOPLE, POLICY, GRADING = "/class/students", f"{PAGE}/policy", f"{PAGE}/grading"


@pytest.fixture(scope="module")
def module_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("staff")) as started:
        yield started


@pytest.fixture
def server(module_server):
    """With an empty class."""
    teacher = module_server.instructor
    change_policy(module_server.book, {}, {}, replace=True)
    for student in module_server.book.students():
        teacher.read(f"/api/class/students/{student.id}", "DELETE")
    yield module_server
    assert "Traceback" not in module_server.printed


@pytest.fixture
def teacher(server):
    return server.instructor.signed_in()


def names(page):
    return re.findall(r'<th scope="row"><a [^>]*><bdi>(.*?)</bdi>', page.text)


def undo(browser, page):
    action = re.search(r'action="(/class/steps/\d+/undo)"', page.text)[1]
    return browser.submit(page.url.raw_path.decode(), action)


def links_on(server, browser, page):
    sheet = browser.get(re.search(r'href="(/class/links.csv[^"]*)"', page.text)[1]).content.decode(
        "utf-8-sig"
    )
    return {
        row["name"]: User(server, row["link"].partition("#")[2]) for row in csv.DictReader(sheet.splitlines())
    }


def working(links):
    return [name for name, user in links.items() if user.get("/api/me").is_success]


def test_no_link_is_lost_or_ended_unasked(server, teacher):
    teacher.submit(
        PEOPLE, "/class/roster", file=("a.csv", "name,email\nAda,ada@example.edu\nBo,bo@example.edu")
    )
    ada, bo = (f"{PEOPLE}/{server.book.student(name).id}" for name in ("Ada", "Bo"))
    left_open, form = teacher.fields(ada, f"{ada}/link"), teacher.fields(PEOPLE, "/class/links")
    with ThreadPoolExecutor() as pool:
        pages = list(pool.map(lambda _: teacher.submit(PEOPLE, "/class/links", form=form), range(3)))
    links, *again = (links_on(server, teacher, page) for page in pages)
    assert all(other["Ada"].token == links["Ada"].token for other in again)
    assert "Issue a link" not in teacher.get(ada).text
    teacher.submit(ada, f"{ada}/link", form=left_open)
    assert "Download the links" not in server.instructor.signed_in().get(pages[0].url).text
    assert "will stop working" in words(teacher.submit(PEOPLE, "/class/links", {"replace": ""}))
    assert working(links) == ["Ada", "Bo"]

    teacher.submit(bo, f"{bo}/link", {"revoke": ""})
    teacher.submit(PEOPLE, "/class/links", form=form)
    teacher.submit(PEOPLE, PEOPLE, {"name": "Cem", "email": "cem@example.edu"})
    assert working(links_on(server, teacher, teacher.submit(PEOPLE, "/class/links"))) == ["Cem"]
    assert working(links) == ["Ada"]
    replaced = teacher.submit(PEOPLE, "/class/links", {"replace": "", "force": "on"})
    assert (working(links_on(server, teacher, replaced)), working(links)) == (["Ada", "Cem"], [])

    shown = teacher.submit(bo, f"{bo}/link")
    (token,) = {re.search(r"sign-in#([\w-]+)", page.text)[1] for page in (shown, teacher.get(shown.url))}
    assert User(server, token).read("/api/me")["name"] == "Bo"


BAD_FIELDS = {
    "late.percent": ("150", "from 0 to 100"),
    "late.max_percent": ("ten", "not a number"),
    "points.first": ("-1", "from 0 up"),
    "credit.edge": ("120", "from 0 to 100%"),
    "deadline": ("soon", "cannot be read"),
    "timezone": ("Mars", "not a time zone"),
}


@pytest.mark.parametrize("bad", [*([field] for field in BAD_FIELDS), list(BAD_FIELDS)], ids="+".join)
def test_each_refusal_is_beside_its_field_on_a_page_that_can_be_reloaded(server, teacher, bad):
    good = {"timezone": "UTC", "out_of": "77", "opens": "2001-01-01"}
    page = teacher.submit(POLICY, POLICY, good | {field: BAD_FIELDS[field][0] for field in bad})
    beside = r'name="([^"]+)" value="([^"]*)"[^>]*aria-invalid.*\n<span class="refusal"[^>]*>(.*)'
    for text in (page.text, teacher.get(page.url).text):
        found = re.findall(beside, text)
        assert {field for field, _, _ in found} == set(bad) and 'value="77"' in text
        for field, typed, said in found:
            assert typed == BAD_FIELDS[field][0] and BAD_FIELDS[field][1] in said and field not in said
    assert not server.book.settings()


def test_what_a_page_prints_can_be_typed_and_a_forms_address_can_be_opened(server, teacher):
    typed = {"timezone": "Europe/Oslo", "deadline": "Friday 2027-01-15 23:59 CET", "late.percent": "10%"}
    teacher.submit(POLICY, POLICY, typed | {"credit.mistake": "%25"})
    policy = server.book.policy("sums")
    assert (policy.deadline.isoformat(), policy.late.percent) == ("2027-01-15T23:59:00+01:00", 10)
    assert policy.credit.mistake == 0.25
    for address in (f"{PAGE}/sheet", "/class/roster", "/sign-out"):
        assert teacher.get(address, follow_redirects=True).url.path == "/class"
    elsewhere = teacher.post(
        "/class/roster", data=teacher.form, headers={"Referer": f"{server.url}//example.org"}
    )
    assert elsewhere.headers["location"].startswith("/example.org?")


def test_decisions_say_what_they_do_and_can_be_undone(server, teacher):
    kari = server.student()
    receipt, _ = (kari.hand_in(code) for code in (RIGHT, WRONG))
    first = receipt["attempt"]
    eventually(lambda: "Handed in 1 / 1 Median 5 / 10" in words(teacher.get("/class")))
    work = f"{PAGE}/students/{kari.id}"
    override = f"{work}/override?exercise=second"
    assert "/override" not in teacher.get(f"{work}?attempt={first}").text
    left_open = teacher.fields(work, override) | {"score": "1", "reason": "r"}
    chosen = teacher.submit(work, f"{work}/counting", {"number": "1"})
    assert "1 score moved. Student Before After Change Kari Nordmann 5 10 +5" in words(chosen)
    assert "this page shows another" in words(teacher.submit(work, override, form=left_open))
    assert "Kari Nordmann 10 5 −5" in words(undo(teacher, chosen))

    preview = teacher.submit(POLICY, POLICY, {"timezone": "UTC", "deadline": "2001-01-01", "preview": ""})
    assert "No score would move" in words(preview) and not server.book.settings()
    teacher.submit(POLICY, POLICY, {"timezone": "UTC", "deadline": "2001-01-01"})
    teacher.submit(work, f"{work}/extension", {"until": "+7d"})
    asked = teacher.submit(work, f"{work}/extension", {"until": "+2d"})
    assert "shortens the extension, from 2001-01-08" in words(asked)
    assert kari.read("/api/assignments/sums")["deadline"].startswith("2001-01-08")
    teacher.submit(work, f"{work}/extension", {"until": "+2d", "force": "on"})
    person = f"{PEOPLE}/{kari.id}"
    teacher.submit(person, f"{person}/extra-time", {"time": "3 days"})
    assert kari.read("/api/assignments/sums")["deadline"].startswith("2001-01-04")

    teacher.submit(person, person, {"name": "Kari Berg"})
    removed = teacher.submit(person, f"{person}/remove")
    assert (names(teacher.get(PAGE)), kari.get("/api/me").status_code) == ([], 401)
    assert server.instructor.read(f"/api/uploads/{receipt['id']}")["state"] == "done"
    undo(teacher, removed)
    assert names(teacher.get(PAGE)) == ["Kari Berg"]
    assert re.search(r"Removed Kari Berg \S+ undone", words(teacher.get("/class/history")))


def test_the_class_tables_search_sort_filter_and_tell_namesakes_apart(server, teacher):
    ada, ola, other_ola, _ = (server.student(name) for name in ("Åse", "Ola", "Ola", "Per"))
    ada.hand_in(WRONG), ola.hand_in(RIGHT)
    server.instructor.read(
        f"{CLASS}/students/{other_ola.id}/override", "PUT", json={"score": 7, "reason": "r"}
    )
    for query, expected in {
        "": ["Åse", "Ola", "Ola", "Per"],
        "q=ASE": ["Åse"],
        "q=" + server.book.directory().students[ola.id].email: ["Ola"],
        "sort=-name&show=missing": ["Per", "Ola"],
        "show=overridden": ["Ola"],
        "sort=-of.first&page=9": ["Ola", "Åse", "Ola", "Per"],
        "sort=-score": ["Ola", "Ola", "Åse", "Per"],
    }.items():
        assert names(teacher.get(f"{PAGE}?{query}")) == expected, query
    assert names(teacher.get("/class/scores?sort=-total")) == ["Ola", "Ola", "Åse", "Per"]
    assert teacher.get(PAGE).text.count("@example.edu") == 2
    moved = words(teacher.submit(POLICY, POLICY, {"out_of": "20"}))
    assert re.search(r"Ola \(s\d+@example.edu\) 10 20", moved)
    stepping = teacher.get(f"{PAGE}/students/{other_ola.id}?sort=-score").text
    assert re.findall(r'students/(\d+)\?sort=-score" rel', stepping) == [str(ola.id), str(ada.id)]


def finished(teacher):
    return eventually(lambda: "data-waiting" not in (page := teacher.get(GRADING)).text and page)


def test_an_uploads_outcome_says_what_could_not_be_used(server, teacher):
    files = {"liida_1_11_sums.py": WRONG, "vikto_2_12_sums.py": RIGHT, "bergper_3_13_report.pdf": "%PDF"}
    server.instructor.read(f"{CLASS}/policy", "PATCH", json={"deadline": "2001-01-01 12:00 +00:00"})
    server.student()
    teacher.submit(GRADING, f"{PAGE}/downloads", file=("canvas.zip", zipped(files)))
    assert "tick the box above" in words(page := finished(teacher)) and "force=" not in words(page)
    teacher.submit(GRADING, f"{PAGE}/downloads", {"force": "on"}, ("canvas.zip", zipped(files)))
    page = finished(teacher)
    assert "2 graded. 1 could not be used." in words(page) and "outcome good" not in page.text
    assert names(page) == ["bergper", "liida", "vikto"] and "No solution was found" in page.text

    sheet = "Student,ID,SIS Login ID,sums (9)\nPoints Possible,,,10\nIda Li,1,ida,\nTo Vik,2,to,\n"
    filled = words(teacher.submit(f"{PAGE}/exports", f"{PAGE}/sheet", file=("grades.csv", sheet)))
    assert "no late penalty applies: 2." in filled and "time unknown" not in filled
    saved_as = {teacher.get(f"{PAGE}/report.html?names={n}").headers["content-disposition"] for n in "01"}
    assert len(saved_as) == 2 and re.search(
        r"(?s)Without names.*Pass rates", teacher.get(f"{PAGE}/report").text
    )


def test_moodles_second_assignment_asks_for_its_worksheet(server, teacher):
    teacher.submit(PEOPLE, "/class/roster", file=("a.csv", "name,email\nMona Dahl,mona@example.edu"))
    download = zipped({"Mona Dahl_71_assignsubmission_file/sums.py": RIGHT})
    teacher.submit(GRADING, f"{PAGE}/downloads", file=("moodle.zip", download))
    for page in (finished(teacher), teacher.get(PAGE)):
        assert "1 of these students may be listed twice" in words(page)
    worksheet = "Identifier,Full name,Email address,Status,Grade,Maximum Grade\n"
    worksheet += "Participant 71,Mona Dahl,mona@example.edu,Submitted for grading,,10.00\n"
    teacher.submit(GRADING, "/class/roster?assignment=sums", file=("worksheet.csv", worksheet))
    assert names(page := teacher.get(PAGE)) == ["Mona Dahl"] and "listed twice" not in page.text


def test_the_api_has_what_the_pages_have(server):
    teacher, kari, twin = server.instructor, server.student(), server.student("K. Nordmann")
    kari.hand_in(RIGHT), kari.hand_in(WRONG)
    person = f"/api/class/students/{kari.id}"

    def moved(path, method, **options):
        return [(one["student_id"], one["after"]) for one in teacher.read(path, method, **options)["moves"]]

    assert moved(f"{CLASS}/policy/preview", "POST", json={"attempt": "best"}) == [(kari.id, 10)]
    assert moved(f"{CLASS}/students/{kari.id}/counting", "PUT", json={"number": 1}) == [(kari.id, 10)]
    assert moved(f"{CLASS}/students/{kari.id}/counting", "DELETE") == [(kari.id, 5)]
    assert moved(f"/api/class/steps/{teacher.read('/api/class/steps')[-1]['step']}/undo", "POST") == [
        (kari.id, 10)
    ]
    assert "2 days" in teacher.read(f"{person}/extra-time", "PUT", json={"time": "2d"})["what"]
    teacher.read(f"{person}/join", "POST", params={"other": twin.read("/api/me")["name"]})
    teacher.read(person, "PATCH", json={"name": "Kari Berg"})
    assert twin.read("/api/assignments/sums")["student"] == "Kari Berg"
    job = teacher.finished(teacher.read(f"{CLASS}/similar", "POST"))
    assert job["outcome"] == ["Hand-ins compared: 1."] and "pairs" in teacher.read(
        f"/api/class/jobs/{job['id']}/detail"
    )


def test_where_nothing_can_be_confined_all_but_grading_works(tmp_path, run_grader):
    run_grader(*lay_out(tmp_path, {"ada": WRONG}))
    with Server(tmp_path, env=os.environ | {"GRADER_CONFINEMENT": "none"}) as server:
        teacher, ada = server.instructor.signed_in(), server.book.student("ada")
        work = f"{PAGE}/students/{ada.id}"
        assert "ada 5 8 +3" in words(
            teacher.submit(work, f"{work}/override?exercise=", {"score": 8, "reason": "r"})
        )
        assert "grades nothing" in server.printed and "Upload and grade" not in teacher.get(GRADING).text
        answers = [
            server.student().send_in(RIGHT),
            server.instructor.post(f"{CLASS}/downloads", content=zipped({"a_1_2_sums.py": RIGHT})),
            server.instructor.post(f"{CLASS}/regrades"),
        ]
        assert all(one.status_code == 400 and "cannot" in one.text for one in answers)


def test_long_lists_are_paged_and_odd_addresses_are_no_fault(server, teacher):
    roster = "name,email\n" + "".join(f"P{n:03},p{n}@example.edu\n" for n in range(201))
    teacher.submit(PEOPLE, "/class/roster", file=("a.csv", roster))
    for address in (PEOPLE, PAGE, "/class/scores"):
        first = teacher.get(f"{address}?sort=-name")
        assert len(names(first)) == 200 and 'href="?sort=-name&amp;page=2">Next' in first.text
        assert names(teacher.get(f"{address}?sort=-name&page=2")) == ["P000"]
    teacher.submit(PEOPLE, "/class/links")
    older = words(teacher.get("/class/history?links=true&page=2"))
    assert "← Newer Page 2 of 3 Older →" in older and older.count("Link issued") == 100
    for query in (f"page={10**30}", "page=-1", f"issued={10**30}", "q=%00", "sort=-", "assignment=%00"):
        for address in (PEOPLE, PAGE, "/class/history", "/class/links.csv"):
            assert teacher.get(f"{address}?{query}").status_code < 500, (address, query)
