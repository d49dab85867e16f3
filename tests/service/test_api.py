"""A course's week through the API."""

import base64
import csv
import io
import re
import subprocess
import sys
import zipfile

from grader.suite import Suite
from tests.downloads import notebook, zipped
from tests.servers import CLASS, RIGHT, WRONG, Server, User

OWN = "/api/assignments/sums"
IDS_AND_TIMES = r'"(id|attempt)":\d+|attempt=\d+|uploads/\d+|value="\w{16,64}"|\d{4}-[-\d: T]+'
CODE = '<div class="source">.*?</details>'


def test_a_module_a_notebook_and_a_zip_are_graded_and_kept(server):
    student = server.student()
    files = {
        "sums.py": WRONG.encode(),
        "Løsning.ipynb": notebook(RIGHT),
        "sums.txt": RIGHT,
        "work.zip": zipped({"a/sums.py": RIGHT}),
    }
    receipts = [student.hand_in(content, name) for name, content in files.items()]
    assert [one["feedback"]["score"] for one in receipts] == [5, 10, 10, 10]
    assert receipts[0]["feedback"]["exercises"][0]["feedback"]
    attempts = student.read(OWN)["attempts"]
    assert [(one["file"], one["counts"]) for one in attempts] == [
        (name, name == "work.zip") for name in files
    ]
    assert [one["submitted_at"] for one in attempts] == [one["received_at"] for one in receipts]
    assert student.get(f"/api/uploads/{receipts[3]['id']}/file").content == files["work.zip"]
    assert student.read(f"{OWN}/attempts/{receipts[0]['attempt']}")["files"] == {"sums.py": WRONG}


def test_what_cannot_be_a_hand_in_is_refused(server):
    student = server.student()
    in_pieces = (b"#" * 100_000 for _ in range(6))
    refusals = [student.send_in(b""), student.send_in(b"%PDF", "report.pdf"), student.send_in(in_pieces)]
    assert [one.status_code for one in refusals] == [400, 400, 413]
    assert "larger than 0.5 MB" in refusals[2].json()["detail"]
    assert student.read(OWN)["attempts"] == student.read(OWN)["waiting"] == []
    assert "sums.zip is damaged" in student.send_in(b"PK\3\4 cut short", "sums.zip").json()["detail"]


def test_hand_ins_within_an_hour_are_limited_for_each_student(server):
    student = server.student()
    *accepted, refused = (student.send_in(RIGHT) for _ in range(7))
    assert refused.status_code == 429 and 3000 < int(refused.headers["retry-after"]) <= 3600
    assert "within an hour is 6" in refused.json()["detail"]
    assert len({student.graded(sent)["attempt"] for sent in accepted}) == 6
    assert server.student().hand_in(RIGHT)["feedback"]["score"] == 10


def test_the_kit_has_the_starter_and_no_hidden_case(server):
    kit = zipfile.ZipFile(io.BytesIO(server.student().get(f"{OWN}/kit").content))
    (stored,) = (name for name in kit.namelist() if name.endswith(".suite"))
    origins = {
        case.origin for exercise in Suite.from_bytes(kit.read(stored)).exercises for case in exercise.cases
    }
    assert "sums-kit/sums.py" in kit.namelist() and origins and "hidden" not in origins


def test_held_back_marks_look_just_like_full_marks_until_the_students_own_deadline(server):
    teacher, cheat, honest = server.instructor, server.student(), server.student()
    policy = {"hold_hidden": True, "attempt": "best", "deadline": "2999-01-01 12:00 +00:00"}
    teacher.read(f"{CLASS}/policy", "PATCH", json=policy)

    def all_they_see(student, last):
        receipts = [student.hand_in(code) for code in (RIGHT, last)]
        browser = student.signed_in()
        seen = [student.get(OWN).text, browser.get("/").text]
        for one in receipts:
            seen.append(student.get(f"/api/uploads/{one['id']}").text)
            seen.append(student.get(f"{OWN}/attempts/{one['attempt']}").text.partition('"files"')[0])
            seen.append(browser.get(f"/assignments/sums?attempt={one['attempt']}").text)
        return [re.sub(f"(?s){IDS_AND_TIMES}|{CODE}", "", text) for text in seen]

    assert all_they_see(cheat, server.right_only_in_the_open()) == all_they_see(honest, RIGHT)

    def scores(user, path=OWN):
        return [(one["score"], one["counts"]) for one in user.read(path)["attempts"]]

    held, real = [(10, False), (10, True)], [(10, True), (5, False)]
    assert (scores(cheat), scores(teacher, f"{CLASS}/students/{cheat.id}")) == (held, real)
    extension = f"{CLASS}/students/{cheat.id}/extension"
    teacher.read(extension, "PUT", json={"until": "2999-01-02 12:00 +00:00"})
    teacher.read(f"{CLASS}/policy", "PATCH", json={"deadline": "2001-01-01 12:00 +00:00"})
    assert scores(cheat) == held
    teacher.read(extension, "DELETE")
    assert scores(cheat) == real


def test_penalties_and_overrides_reach_the_student_and_the_exports(server):
    teacher, student = server.instructor, server.student("=Late Lise")
    policy = {"timezone": "Europe/Oslo", "deadline": "2001-01-01", "late": {"percent": 20}, "out_of": 100}
    teacher.read(f"{CLASS}/policy", "PATCH", json=policy)
    assert student.hand_in(WRONG)["feedback"]["score"] == 50
    assert student.read(OWN)["score"] == 40
    override = f"{CLASS}/students/{student.id}/override"
    assert "from 0 to 100" in teacher.put(override, json={"score": 101, "reason": "x"}).json()["detail"]
    teacher.read(override, "PUT", json={"score": 25, "exercise": "first", "reason": "a private matter"})
    assert student.read(OWN)["score"] == 60
    assert "private" not in student.get(OWN).text + student.signed_in().get("/assignments/sums").text
    rows = csv.DictReader(io.StringIO(teacher.get(f"{CLASS}/export").content.decode("utf-8-sig")))
    (row,) = (row for row in rows if row["student"] == "'=Late Lise")
    assert row["score"] == "60"
    filled = teacher.read(f"{CLASS}/sheet", "POST", content=f"Name,Email,sums\nLise,{row['email']},\n")
    assert base64.b64decode(filled["content_base64"]).split()[-1].endswith(b",60")
    assert server.book.history("sums")[-1].who.startswith("teacher")


def test_a_download_and_regrades_from_here_and_from_the_command_line(tmp_path, run_grader):
    with Server(tmp_path) as server:
        teacher = server.instructor
        teacher.read(
            "/api/class/roster", "POST", content="Name;Email\nÅse;a@example.edu\nIşıl;i@example.edu\n"
        )
        assert teacher.post("/api/class/roster?encoding=%00", content=b"\xff").status_code == 400
        merged = csv.DictReader(io.StringIO(teacher.post("/api/class/links").content.decode("utf-8-sig")))
        links = {row["name"]: User(server, row["link"].partition("#")[2]) for row in merged}
        assert [user.read("/api/me")["name"] for user in links.values()] == ["Åse", "Işıl"]
        assert "already" in teacher.post("/api/class/links").json()["detail"]

        download = zipped({"liida_48219_9912430_sums.py": WRONG, "bergper_48218_9912431_report.pdf": "%PDF"})
        job = teacher.finished(teacher.read(f"{CLASS}/downloads", "POST", content=download))
        assert (job["state"], job["done"]) == ("done", 2) and "bergper" in job["outcome"][1]
        assert (
            teacher.finished(teacher.read(f"{CLASS}/downloads", "POST", content=zipped({})))["state"]
            == "failed"
        )
        assert teacher.post(f"{CLASS}/downloads", content="no zip").status_code == 400
        job = teacher.finished(teacher.read(f"{CLASS}/regrades", "POST"))
        assert job["outcome"][0] == "Scores that moved: 0."

        assert links["Åse"].hand_in(WRONG)["feedback"]["score"] == 5
        course = tmp_path / "course/course.py"
        course.write_text(course.read_text().replace("x + 1", "x ** 2"))
        run_grader("regrade", "sums", *server.places)
        (tmp_path / "policy.toml").write_text("[sums]\nout_of = 20\n")
        run_grader("policy", tmp_path / "policy.toml", *server.places)
        assert links["Åse"].read(OWN)["score"] == links["Işıl"].hand_in(WRONG)["feedback"]["score"] == 20
        assert "Restart" in teacher.post(f"{CLASS}/regrades").json()["detail"]
        scores = {one["student"]: one["score"] for one in teacher.read(f"{CLASS}/scores")}
        assert scores == {"Åse": 20, "Işıl": 20, "liida": 20, "bergper": None}


def test_generated_requests_get_only_the_described_answers(tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    with Server(tmp_path) as server:
        student = server.student()
        student.hand_in(WRONG)
        known = {"assignment": "sums", "student": 1, "attempt": 1}
        settings = "".join(f'"path.{name}" = {value!r}\n' for name, value in known.items())
        (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{settings}")
        for user, tag in ((student, "students"), (server.instructor, "instructors")):
            options = (
                f"--include-tag {tag} --checks {checks} --phases examples,fuzzing --seed 1 -n 8 --no-color"
            )
            command = [
                sys.executable,
                "-c",
                "from schemathesis.cli import schemathesis as main; main()",
                "run",
            ]
            command += [f"{server.url}/openapi.json", "-H", f"Authorization: Bearer {user.token}"]
            done = subprocess.run([*command, *options.split()], cwd=tmp_path, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
        assert "Traceback" not in server.printed
