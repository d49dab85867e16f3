import os
import subprocess
import sys

import pytest

from grader.files import write_whole

pytestmark = pytest.mark.skipif(os.name == "nt", reason="modes, links and limits are as on POSIX")


@pytest.mark.parametrize(
    "write", ["write_whole(file, bytes(9000))", "write_junit(file, [JunitCase('a', 'b', None, 'x' * 9000)])"]
)
def test_a_write_that_fails_half_way_leaves_the_old_file_and_nothing_else(tmp_path, write):
    (tmp_path / "old.xml").write_text("old")
    script = f"""
import pathlib, resource
from grader.files import write_whole
from grader.reports.junit import JunitCase, write_junit
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
file = pathlib.Path("old.xml")
{write}
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stderr.endswith("File too large: 'old.xml'\n")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"old.xml": "old"}


@pytest.mark.parametrize(("private", "mode"), [(False, 0o640), (True, 0o600)])
def test_a_link_is_followed_and_modes_are_kept_unless_private(tmp_path, private, mode):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch()
    file.chmod(0o640)
    link.symlink_to(file)
    write_whole(link, b"new", private=private)
    assert (link.is_symlink(), file.read_bytes(), file.stat().st_mode & 0o777) == (True, b"new", mode)
