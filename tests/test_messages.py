import json
import os
import re
import string
from functools import cache

import pytest

from grader.course.loader import find_course
from grader.messages import Translator, message
from tests import catalogs

used = cache(catalogs.used)


def placeholders(text):
    return sorted(name for _, name, _, _ in string.Formatter().parse(text) if name is not None)


@pytest.mark.parametrize(("package", "language"), catalogs.CATALOGS)
def test_a_catalog_is_whole(package, language):
    catalog = catalogs.stored(package, language)
    translated = {
        entry.id: entry.string for entry in catalog if entry.id and entry.string and not entry.fuzzy
    }
    assert translated.keys() == {entry.id for entry in used(package) if entry.id}, "run `make catalogs`"
    for english, translation in translated.items():
        assert placeholders(translation) == placeholders(english), english
        assert set(re.findall("`.+?`", translation)) == set(re.findall("`.+?`", english)), english
    assert "Model-translated" in catalog.header_comment


def test_all_that_the_course_says_is_marked_for_translation():
    course, said = find_course(), set()
    for assignment in course.load().assignments:
        said |= {assignment.title, assignment.introduction, *(one.task for one in assignment.exercises)}
        for exercise in course.practice(assignment.name).exercises:
            said |= {mistake.advice for mistake in exercise.mistakes} | {case.edge for case in exercise.cases}
            said |= (
                {exercise.plot.title, exercise.plot.x_label, exercise.plot.y_label}
                if exercise.plot
                else set()
            )
    assert said - {None, "", "k"} - {entry.id for entry in used("exercises")} == set()


@pytest.mark.parametrize(
    ("language", "shown"), [("en", "1.5 [1.5]"), ("tr", "1,5 [1.5]"), ("nb", "1,5 [1.5]")]
)
def test_numbers_in_prose_take_the_decimal_comma_and_code_does_not(language, shown):
    assert Translator(language)(message("{a} {b}", a=1.5, b="[1.5]")) == shown


def test_one_stored_grade_is_shown_in_each_language(tmp_path, run_grader):
    file = tmp_path / "ada" / "pca.py"
    file.parent.mkdir()
    file.write_text("def covariance(z):\n    return z.T @ z / (len(z) - 1)\n")

    def feedback(*options, **environment):
        command = ["grade", "pca", file, "--json", "--db", tmp_path / "book.db", *options]
        exercises = json.loads(run_grader(*command, env={**os.environ, **environment}).stdout)["exercises"]
        return next(one["feedback"] for one in exercises if one["name"] == "covariance").splitlines()

    english, turkish, norwegian = feedback(), feedback("--lang", "tr"), feedback(LANGUAGE="nb_NO.UTF-8")
    assert all(len(set(lines)) == 3 for lines in zip(english, turkish, norwegian, strict=True))
    assert feedback(LANGUAGE="", LC_ALL="", LC_MESSAGES="tr_TR.UTF-8") == turkish
