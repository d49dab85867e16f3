import re

import pytest
from matplotlib.figure import Figure

from exercises.lessons import lessons
from grader.verification.exhibits import table_text
from grader.verification.golden import compute_numbers


@pytest.fixture(scope="module")
def numbers():
    return compute_numbers(lessons)


@pytest.mark.parametrize("lesson", lessons.lessons[:2], ids=lambda lesson: lesson.name)
def test_the_tables_hold_every_figure_of_the_lessons_tables(lesson, numbers):
    shown = re.split(r"[\s,()]+", "\n".join(map(table_text, lesson.tables(numbers))))
    published = {figure.printed for figure in lesson.figures if ", row " in figure.place}
    assert len(published) > 40
    assert published <= set(shown)


def test_the_reduction_tables_show_the_explained_variance(numbers):
    components, *derived = lessons.lessons[2].tables(numbers)
    assert [row[-1] for row in components.rows] == ["0.985", "0.010", "0.006"]
    assert all("derived" in table.title for table in derived)


@pytest.mark.parametrize("lesson", lessons.lessons, ids=lambda lesson: lesson.name)
def test_every_plot_draws_labelled_data(lesson, numbers):
    for draw in lesson.plots.values():
        axes = Figure().add_subplot()
        draw(axes, numbers)
        assert axes.has_data() and axes.get_title() and axes.get_legend().get_texts()
