import pytest

from grader.intake.collect import Wanted, read_upload
from grader.marking.wording import Places
from tests.downloads import notebook


@pytest.mark.parametrize("name", ["sums.ipynb", "sums.ipynb.txt", "sums.ipynb.json"])
def test_a_line_of_a_notebook_is_named_by_its_cell(name):
    content = notebook("import os", "x = 1\ny = x / 0").encode()
    source = read_upload(name, content, Wanted("sums", frozenset()), ()).source
    line = source.files[name].splitlines().index(b"y = x / 0") + 1
    assert str(Places(source).name(name, line)) == f"{name}, cell 3, line 2"
