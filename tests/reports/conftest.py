import pytest

from grader.gradebook.book import Gradebook


@pytest.fixture
def book(tmp_path):
    with Gradebook.open(tmp_path / "gradebook.db", create=True) as opened:
        yield opened
