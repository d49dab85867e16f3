import pytest

from grader.actions.policies import change_policy
from tests.servers import Server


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
