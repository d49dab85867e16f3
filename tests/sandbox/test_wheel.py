"""The installed wheel holds all that it needs."""

import subprocess

from tests.small_course import records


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
