import pytest

from grader.gradebook.book import Gradebook
from tests.books import empty_postgres


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "gradebook.db")
    return empty_postgres(request.getfixturevalue("postgres"))


@pytest.fixture
def book(location):
    with Gradebook.open(location, create=True) as opened:
        yield opened
