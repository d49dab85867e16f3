from tests.gradebook.conftest import book, location, postgres  # noqa: F401
