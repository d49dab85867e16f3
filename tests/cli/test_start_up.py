"""What `grade` and `check` import. Their start-up is most of the time that a small job takes."""

import os
import sys

import pytest

from tests.downloads import write
from tests.small_course import COURSE, module

NEVER_NEEDED = {"alembic", "jinja2", "babel", "openpyxl", "fastapi", "distributed", "scipy", "xml.etree"}


@pytest.mark.skipif(sys.platform != "linux", reason="grading a class needs Linux")
@pytest.mark.parametrize(
    ("command", "also_unneeded"),
    [("grade sums ada", {"grader.reports.pages", "grader.lms.sheets"}), ("check ada", {"sqlalchemy"})],
)
def test_a_command_imports_no_library_that_it_does_not_use(run_grader, tmp_path, command, also_unneeded):
    write(tmp_path, {"course/course.py": COURSE, "ada/sums.py": module()})
    listing = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    said = run_grader(*command.split(), "--course", "course", cwd=tmp_path, env=listing).stderr
    imported = {line.rpartition("|")[2].strip() for line in said.splitlines()}
    assert "numpy" in imported and imported & (NEVER_NEEDED | also_unneeded) == set()
