"""Runs the web service on loopback, and uses it as a browser or a script does."""

import subprocess
from contextlib import contextmanager
from html.parser import HTMLParser
from pathlib import Path

import httpx

from benchmarks.timing import ENVIRONMENT, GRADER


@contextmanager
def serving(db, *options):
    """Gives the port."""
    command = [GRADER, "serve", "--db", db, "--port", "0", *options]
    with (
        Path(f"{db}.log").open("w") as log,
        subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=log, text=True) as server,
    ):
        try:
            if not (ready := next((line for line in server.stdout if line.startswith("Serving")), None)):
                raise SystemExit(Path(log.name).read_text("utf-8"))
            yield int(ready.rpartition(":")[2])
        finally:
            server.terminate()


class _Forms(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.hidden_fields = {}
        """By address, for the last form that is sent to it."""
        self._fields = {}
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag == "form":
            self._fields = {}
            self.hidden_fields[attributes.get("action")] = self._fields
        elif tag == "input" and attributes.get("type") == "hidden":
            self._fields[attributes["name"]] = attributes.get("value", "")


def _require_success(response):
    if response.is_error:
        raise SystemExit(
            f"{response.url.path} was refused with {response.status_code}: {response.read()[:2000]}"
        )


class Visitor(httpx.Client):
    """Signed in to both the pages and the API. A refusal ends the benchmark, so that none is ever timed."""

    def __init__(self, port, token):
        super().__init__(
            base_url=f"http://127.0.0.1:{port}",
            headers={"Authorization": f"Bearer {token}"},
            event_hooks={"response": [_require_success]},
            trust_env=False,
            timeout=600,
        )
        self.post("/sign-in", data={"link": token})

    def page(self, address):
        """A redirect is refused too, since it may lead to the sign-in page."""
        return self.get(address).raise_for_status().text

    def hidden_fields(self, page, action):
        return _Forms(self.page(page)).hidden_fields[action]

    def submit(self, page, action, fields, file=None):
        """Sends a form as the pages' script does, loads the page that it leads to, and returns that address."""
        files = {"file": (file.name, file.read_bytes())} if file else None
        headers = {"Accept": "application/json", "Referer": str(self.base_url.join(page))}
        address = self.post(action, data=fields, files=files, headers=headers).json()["go"]
        self.page(address)
        return address
