"""`grader serve`, `token` and `submit` from a terminal."""

import io
import json
import os
import re
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from grader.gradebook.book import Gradebook
from grader.gradebook.storage import tokens
from tests.downloads import write
from tests.servers import RIGHT, WRONG, User


@pytest.fixture
def submit(server, run_grader, tmp_path):
    def submit(*arguments, link=None, **options):
        env = {**os.environ, "XDG_CONFIG_HOME": str(tmp_path / "config"), "GRADER_LINK": link or ""}
        course = server.places[:2]
        # In a session of its own, the prompt has no terminal to read but standard input.
        return run_grader(
            "submit", *arguments, *course, cwd=tmp_path, env=env, start_new_session=True, **options
        )

    write(tmp_path, {"sums.py": WRONG})
    return submit


def test_submit_asks_for_the_link_once_and_takes_imported_modules_along(server, submit, tmp_path):
    student = server.student()
    done = submit("sums.py", input=student.link)
    assert re.search(r"✗ first +0 / 5", done.stdout) and re.search(r"Score +5 / 10", done.stdout)
    assert "from Kari Nordmann" in done.stderr and student.token not in done.stdout + done.stderr
    assert (tmp_path / "config/lesson-grader/link").stat().st_mode & 0o077 == 0
    write(
        tmp_path,
        {"mine.py": f"import tools\n{RIGHT}\nsecond = tools.twice", "tools.py": "twice = lambda x: 2 * x"},
    )
    receipt = json.loads(submit("mine.py", "--json").stdout)
    assert (receipt["file"], receipt["feedback"]["score"]) == ("mine.zip", 10)
    server.instructor.read(f"/api/class/students/{student.id}/link", "DELETE")
    assert "not valid" in submit("sums.py", expect=1).stderr


def test_the_kit_from_the_server_hands_in(server, tmp_path):
    student = server.student()
    zipfile.ZipFile(io.BytesIO(student.get("/api/assignments/sums/kit").content)).extractall(tmp_path)
    write(tmp_path / "sums-kit", {"sums.py": RIGHT})
    command, env = [sys.executable, "submit.py", "sums.py"], {**os.environ, "GRADER_LINK": student.link}
    done = subprocess.run(command, cwd=tmp_path / "sums-kit", env=env, capture_output=True, encoding="utf-8")
    assert re.search(r"Score +10 / 10", done.stdout), done.stderr


def test_submit_sends_no_token_in_clear_text_or_after_a_redirect(submit, monkeypatch):
    asked = []

    class Redirecting(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(307)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Redirecting) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{other.server_port}"
        # As the proxy, it would get whatever was sent to a host off loopback.
        monkeypatch.setenv("http_proxy", address)
        monkeypatch.setenv("no_proxy", "")
        in_clear = submit("sums.py", link="http://grader.invalid/sign-in#token", expect=1)
        redirected = submit("sums.py", link=f"{address}/sign-in#token", expect=1)
        other.shutdown()
    assert "does not use HTTPS" in in_clear.stderr and "HTTP 307" in redirected.stderr
    assert asked == ["/api/me"]


def test_token_lets_a_locked_out_instructor_in_and_ends_the_lost_link(server, run_grader):
    lost = User(server, tokens.issue(server.book, ["Ayşe"])[0])
    link = run_grader("token", "Ayşe", "--url", server.url, *server.places).stdout.strip()
    new = User(server, link.removeprefix(f"{server.url}/sign-in#"))
    assert (lost.get("/api/me").status_code, new.read("/api/me")["role"]) == (401, "instructor")
    run_grader("token", "Ayşe", "--revoke", *server.places)
    assert new.get("/api/me").status_code == 401


def test_a_new_link_makes_no_assistant_an_instructor(server, run_grader):
    link = run_grader("token", "Tor", "--assistant", *server.places).stdout.strip()
    assert "is an assistant" in run_grader("token", "Tor", *server.places, expect=1).stderr
    assert User(server, link.partition("#")[2]).read("/api/me")["role"] == "assistant"


def test_the_first_start_on_a_terminal_shows_the_instructors_link(server, tmp_path):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "grader", "serve", "--port", "0", *server.places[:2]]
    with subprocess.Popen(command, cwd=tmp_path, stdout=theirs) as process, os.fdopen(ours) as terminal:
        os.close(theirs)
        token = next(line.strip().partition("#")[2] for line in terminal if "/sign-in#" in line)
        process.kill()
    with Gradebook.open(tmp_path / "gradebook.db") as book:
        assert tokens.holder(book, token).role == "instructor"


@pytest.mark.parametrize(
    ("options", "env", "said"),
    [
        (["--host", "0.0.0.0"], {"GRADER_CONFINEMENT": "none"}, "give --url too"),
        (["--url", "http://grader.example.edu"], {}, "clear text"),
    ],
)
def test_serve_refuses_what_is_unsafe(server, run_grader, tmp_path, options, env, said):
    arguments = ["serve", "--port", "0", *options, *server.places[:2]]
    assert said in run_grader(*arguments, expect=1, cwd=tmp_path, env=os.environ | env, timeout=120).stderr
    assert not list(tmp_path.iterdir())


def test_commands_preview_a_policy_give_extra_time_and_put_its_points_in_a_kit(server, run_grader, tmp_path):
    student = server.student("Una Berg")
    student.hand_in(WRONG)
    write(tmp_path, {"policy.toml": '[sums]\nout_of = 30\ndeadline = "2999-01-01 12:00 +00:00"\n'})
    policy = ["policy", tmp_path / "policy.toml", *server.places]
    assert "Una Berg: 5 → 15" in run_grader(*policy, "--preview").stdout and not server.book.settings()
    run_grader(*policy)
    run_grader("student", "Una Berg", "--extra-time", "36h", *server.places)
    assert student.read("/api/assignments/sums")["deadline"] == "2999-01-03T00:00:00Z"
    run_grader("kit", "sums", tmp_path / "kit", *server.places)
    assert "Points in all: 30." in (tmp_path / "kit/README.md").read_text("utf-8")
