"""The installed wheel holds all that it needs."""

import subprocess
import zipfile

import pytest

from tests.downloads import write
from tests.small_course import COURSE, lay_out, module, records


def test_the_installed_command_verifies_and_grades(installed_wheel, tmp_path):
    def run(*arguments):
        command = [installed_wheel.python.with_name("grader"), *arguments]
        environment = {"HOME": str(tmp_path)}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    run("verify", "--only", "lessons")
    graded = records(run("grade", "pca", installed_wheel.packages / "submissions/pca/ada", "--json"))
    assert graded["ada"]["score"] == graded["ada"]["max_score"] > 0


def test_the_wheel_takes_only_the_name_grader(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = {name.partition("/")[0] for name in archive.namelist() if ".dist-info/" not in name}
    assert names == {"grader"}


@pytest.mark.parametrize("way", ["user-checkout", "user-wheel"], indirect=True)
def test_a_course_may_have_its_own_reference_and_exercises(way):
    declarations = COURSE.replace("return x + 1", "return x + reference.STEP")
    arguments = lay_out(way.home, {"ada": module()}, "from exercises import course")
    write(
        way.home / "course", {"exercises.py": f"import reference\n{declarations}", "reference.py": "STEP = 1"}
    )
    way.own(way.home)
    assert records(way.run("-m", "grader", *arguments))["ada"]["score"] == 10
