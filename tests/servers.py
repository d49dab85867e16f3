"""The real `grader serve` on a small course, and its users."""

import html
import itertools
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import cached_property

import httpx

from grader.gradebook.book import Gradebook
from grader.gradebook.storage import tokens
from grader.suite import Suite
from tests.downloads import write
from tests.small_course import COURSE, module

RIGHT = module()
WRONG = module("return x * x")
AS_SCRIPT = {"Accept": "application/json"}
"""The pages' script sends a form with this, and is answered in JSON."""
PAGE = "/class/assignments/sums"
CLASS = "/api/class/assignments/sums"


def eventually(condition, seconds=120):
    give_up = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.05)
    return found


def words(page):
    """What a page says, without its markup."""
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page.text)).split())


class User(httpx.Client):
    """Uses the API with their token."""

    def __init__(self, server, token, student_id=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # Without `verify`, each client would load the system's certificates for plain HTTP.
        super().__init__(base_url=server.url, headers=headers, trust_env=False, timeout=120, verify=False)
        self.server, self.token, self.id, self.link = (
            server,
            token,
            student_id,
            f"{server.url}/sign-in#{token}",
        )
        server.callback(self.close)

    def read(self, path, method="GET", **options):
        answer = self.request(method, path, **options)
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    def send_in(self, code, name="sums.py"):
        return self.post("/api/assignments/sums/uploads", params={"name": name}, content=code)

    def receipt(self, sent):
        return self.read(f"/api/uploads/{sent.json()['id']}")

    def graded(self, sent):
        assert sent.status_code == 202, sent.text
        return eventually(lambda: (receipt := self.receipt(sent))["state"] == "done" and receipt)

    def hand_in(self, code, name="sums.py"):
        return self.graded(self.send_in(code, name))

    def finished(self, job):
        return eventually(
            lambda: (now := self.read(f"/api/class/jobs/{job['id']}"))["state"] != "running" and now
        )

    def fields(self, address, action):
        """What a form on the page would send as it is."""
        text = self.get(address).text
        form = text[text.index(f'<form method="post" action="{action}"') :].partition("</form>")[0]
        found = re.findall(r'<input(?: type="hidden")? name="([^"]+)" value="([^"]*)"', form)
        found += re.findall(r'<select name="([^"]+)".*?<option value="([^"]*)" selected', form)
        found += [(name, "on") for name in re.findall(r'type="checkbox" name="([^"]+)" checked', form)]
        return {name: html.unescape(value) for name, value in found}

    def submit(self, address, action, typed=None, file=None, form=None):
        """Sends a form as a browser with no script does, and gives the page that it lands on."""
        data = (form or self.fields(address, action)) | (typed or {})
        options = {"files": file and {"file": file}, "headers": {"Referer": self.server.url + address}}
        answer = self.post(action, data=data, follow_redirects=True, **options)
        assert (answer.status_code, answer.request.method) == (200, "GET"), answer.text
        return answer

    def signed_in(self):
        """The same person with a browser's cookie, and the token that their forms carry."""
        browser = User(self.server, None, self.id)
        assert browser.post("/sign-in", data={"link": self.link}).status_code == 303
        found = re.search(r'name="form_token" value="(\w+)"', browser.get("/", follow_redirects=True).text)
        browser.form = {"form_token": found[1]}
        return browser


class Server(ExitStack):
    _numbers = itertools.count()

    def __init__(self, folder, *options, db=None, env=None):
        super().__init__()
        self.folder, self.db = folder, db or str(folder / "gradebook.db")
        if not (folder / "course").exists():
            write(folder, {"course/course.py": COURSE})
        self.places = ["--course", str(folder / "course"), "--db", self.db]
        self.log = folder / f"server-{next(self._numbers)}.log"
        command = [sys.executable, "-m", "grader", "serve", "--port", "0", *self.places, *options]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=env)
        self.callback(self.stop)

        def address():
            assert self.process.poll() is None, self.printed
            return re.search(r"Serving .* on (\S+)\n", self.printed)

        self.url = eventually(address)[1]
        self.book = self.enter_context(Gradebook.open(self.db))

    @property
    def printed(self):
        return self.log.read_text("utf-8")

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    @cached_property
    def instructor(self):
        return User(self, tokens.issue(self.book, [f"teacher {next(self._numbers)}"])[0])

    def assistant(self):
        return User(self, tokens.issue(self.book, [f"assistant {next(self._numbers)}"], assistant=True)[0])

    def student(self, name="Kari Nordmann"):
        email = f"s{next(self._numbers)}@example.edu"
        self.instructor.read("/api/class/roster", "POST", content=f'name,email\n"{name}",{email}\n')
        link = self.instructor.read(f"/api/class/students/{self.book.student(email).id}/link", "POST")
        return User(self, link["link"].partition("#")[2], link["student"])

    def right_only_in_the_open(self):
        """A hand-in whose `first` knows the open cases by heart."""
        exercise = Suite.from_bytes(self.book.pinned("sums").blob).exercises[0]
        known = [float(case.arguments[0][0]) for case in exercise.cases if case.origin != "hidden"]
        return module(f"if x[0] not in {known}: return x")
