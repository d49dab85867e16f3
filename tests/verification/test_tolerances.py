"""`verify` tells of small entries that no case checks, and only of those."""

import pandas as pd
import pytest

from grader.course import Assignment, Exercise
from grader.course.building import build_practice
from grader.verification.tolerances import unchecked_entries


def towns(rng):
    return (pd.DataFrame({"people": rng.uniform(1e8, 2e8, 3), "share": rng.uniform(0.2, 0.8, 3)}),)


def as_table(table):
    return table * 2


def as_array(table):
    return table.to_numpy() * 2


def as_table_on_its_side(table):
    return table.T * 2


@pytest.mark.parametrize(
    ("reference", "places"), [(as_table, []), (as_array, ["[0, 1]"]), (as_table_on_its_side, ["[1, 0]"])]
)
def test_a_tables_columns_each_have_their_own_tolerance(reference, places):
    assignment = Assignment("hw", "", [Exercise(reference, 1, "", towns, draws=3)])
    (exercise,) = build_practice(assignment, "v", ["pandas"]).exercises
    said = [line.partition(" in the result")[0] for line in unchecked_entries(exercise)]
    assert said == [f"A zero at {place}" for place in places]
