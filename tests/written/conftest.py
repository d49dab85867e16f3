import pytest

from tests.written.essays import write_course


@pytest.fixture(scope="session")
def essay_course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("essay_course"))
