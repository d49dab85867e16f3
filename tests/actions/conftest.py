from tests.gradebook.conftest import book, location  # noqa: F401
