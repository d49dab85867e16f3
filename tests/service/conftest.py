import pytest

from grader.actions.policies import change_policy
from tests.servers import Server
from tests.service.browsers import launched_chromium, press


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("service"), "--max-upload", "0.5", "--per-hour", "6") as started:
        yield started


@pytest.fixture
def server(shared_server):
    """Tests share it, each with students of its own."""
    change_policy(shared_server.book, {}, {}, replace=True)
    before = len(shared_server.printed)
    yield shared_server
    assert "Traceback" not in shared_server.printed[before:]


@pytest.fixture(scope="module")
def chromium():
    with launched_chromium() as browser:
        yield browser


@pytest.fixture
def open_link(chromium):
    """Signs a user in, in a window of their own."""
    contexts, errors = [], []

    def open_link(user, width=375, button="Sign in", **options):
        contexts.append(chromium.new_context(viewport={"width": width, "height": 700}, **options))
        page, asked = contexts[-1].new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda said: "Content Security" in said.text and errors.append(said.text))
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("request", lambda request: asked.append((request.method, request.headers.get("referer", ""))))
        page.goto(user.link)
        page.reload()
        assert user.token not in page.url + str(asked) and "POST" not in str(asked)
        assert not page.context.cookies()
        press(page, button)
        assert page.evaluate("sessionStorage.length") == 0
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not errors
