"""The manual's nginx configuration, with a real browser in front of it."""

import re
import socket
import subprocess
from contextlib import suppress

import trustme
from playwright.sync_api import expect

from tests.conftest import ROOT
from tests.servers import RIGHT, Server, eventually
from tests.service.browsers import choose, press, program, refused


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as held:
        return held.getsockname()[1]


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


def configuration(folder, port, behind):
    own = re.search(r"(?s)```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text("utf-8"))[1]
    trustme.CA().issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "both.pem")
    own = re.sub(r"/etc/ssl/\S+\.pem", str(folder / "both.pem"), own)
    own = own.replace("listen 443", f"listen 127.0.0.1:{port}").replace("http://127.0.0.1:8000", behind)
    temporary = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    return (
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {temporary} {own} }}"
    )


def test_behind_tls_a_student_hands_in_with_a_secure_cookie(tmp_path, open_link):
    nginx, port = program("nginx", "/usr/sbin/nginx"), free_port()
    url = f"https://127.0.0.1:{port}"
    with Server(tmp_path, "--url", f"{url}/", "--max-upload", "0.5") as server:
        (tmp_path / "nginx.conf").write_text(configuration(tmp_path, port, server.url))
        proxy = server.enter_context(
            subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
        )
        server.callback(proxy.terminate)
        eventually(lambda: is_listening(port), 30)
        student = server.student()
        student.link = server.instructor.read(f"/api/class/students/{student.id}/link", "POST")["link"]
        assert student.link.startswith(f"{url}/sign-in#")

        page = open_link(student, ignore_https_errors=True)
        (cookie,) = page.context.cookies()
        assert cookie["name"].startswith("__Host-")
        assert (cookie["secure"], cookie["httpOnly"], cookie["sameSite"]) == (True, True, "Lax")
        assert "strict-transport-security" in page.goto(f"{url}/assignments/sums").headers
        page.evaluate(
            "delete document.querySelector('[type=file]').dataset.most"
        )  # The server is to refuse it.
        choose(page, "sums.py", b"#" * 3_000_000)
        assert "larger than 0.5 MB" in refused(page, "Hand in", "file")
        choose(page, "sums.py", RIGHT.encode())
        press(page, "Hand in")
        expect(page.locator(".standing .score")).to_have_text("10 / 10")
        assert page.url.startswith(url)
