import pytest

from grader.gradebook.decisions import set_policies
from tests.servers import Server


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("service"), "--max-upload", "0.5", "--per-hour", "6") as started:
        yield started


@pytest.fixture
def server(shared_server):
    """Tests share it, each with students of its own."""
    set_policies(shared_server.book, {})
    before = len(shared_server.printed)
    yield shared_server
    assert "Traceback" not in shared_server.printed[before:]
