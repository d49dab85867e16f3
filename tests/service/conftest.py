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
def new_window(chromium):
    """A window with no cookies, in which no script may fail."""
    contexts, errors = [], []

    def new_window(width=375, **options):
        contexts.append(chromium.new_context(viewport={"width": width, "height": 700}, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda said: "Content Security" in said.text and errors.append(said.text))
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    yield new_window
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def open_link(new_window):
    """Signs a user in by their link, in a window of their own."""

    def open_link(user, button="Sign in", **options):
        page, asked = new_window(**options), []
        page.on("request", lambda request: asked.append((request.method, request.headers.get("referer", ""))))
        page.goto(user.link)
        page.reload()
        assert user.token not in page.url + str(asked) and "POST" not in str(asked)
        assert not page.context.cookies()
        press(page, button)
        assert page.evaluate("sessionStorage.length") == 0
        return page

    return open_link


@pytest.fixture
def open_page(new_window):
    """A page in a window of the user's own, with their cookie. That spares the three pages of signing in."""

    def open_page(user, address, **options):
        page, url = new_window(**options), user.server.url
        ((name, value),) = user.signed_in().cookies.items()
        page.context.add_cookies([{"name": name, "value": value, "url": url}])
        page.goto(url + address)
        return page

    return open_page
