"""A table's rows count in order where the solution sorts them, and only there. Rows that tie may swap."""

import warnings

import numpy as np
import pandas as pd
import pytest

from grader.course import Answer, Assignment, Close, Exercise, Test, changed_argument, choosing, parts
from grader.course.building import add_hidden, build_practice
from grader.errors import CourseError
from grader.kit.starter import Starter
from grader.messages import Translator
from grader.suite import Suite
from grader.values import to_plain


def results(rng):
    columns = {"team": rng.choice(list("abcd"), 8), "goals": rng.integers(0, 4, 8), "time": rng.random(8)}
    return (pd.DataFrame(columns),)


@pytest.fixture(autouse=True)
def without_mutants(monkeypatch):
    """They only add cases, and take time."""
    monkeypatch.setattr(choosing, "mutants_of", lambda *_: [])


def built(question):
    assignment = Assignment("hw", "", [question])
    suite = add_hidden(build_practice(assignment, "v", ["numpy", "pandas"]), assignment, 1)
    return assignment, Suite.from_bytes(suite.to_bytes())


def passing(exercise, *solutions, sorts_rows=None):
    (stored,) = built(exercise)[1].exercises
    assert sorts_rows in (None, stored.sorts_rows)
    return [
        all(
            stored.comparator_for(case).matches(
                to_plain(stored.probe.run(work, case.arguments, {})), case.expected
            )
            for case in stored.cases
        )
        for work in (type("Work", (), {stored.name: solution}) for solution in solutions)
    ]


def by_goals(t):
    return t.sort_values("goals", ascending=False)


def by_goals_then_time(t):
    return t.sort_values(["goals", "time"])


def by_absent_time(t):
    return t.iloc[np.argsort(t["time"].to_numpy())]["team"]


def by_label(t):
    return t.set_index("team")["time"].groupby(level=0, sort=False).sum().sort_index()


def best_teams(t):
    return t.groupby("team")["goals"].sum().sort_values(ascending=False)


def first_of_each(t):
    return t.sort_values("time").groupby("team")["goals"].first()


def counts(t):
    return t["team"].value_counts()


def above_median(t):
    return t[t["time"] > sorted(t["time"])[3]]


def as_they_appear(t):
    return t.groupby("team", sort=False)["time"].agg(lambda times: sorted(times)[0])


def sorted_columns(t):
    return t.groupby("team")[["time", "goals"]].sum().sort_index(axis=1)


def summary(t):
    times = sorted(t["time"])
    return pd.Series({"middle": times[4], "first": times[0], "last": times[-1]})


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        (by_goals, lambda t: t.sort_values("goals")[::-1], lambda t: t),
        (by_goals, lambda t: by_goals(t).reset_index(drop=True), lambda t: t.reset_index(drop=True)),
        (
            by_goals_then_time,
            lambda t: t.sort_values("time").sort_values("goals", kind="stable"),
            lambda t: t.sort_values("goals"),
        ),
        (by_absent_time, lambda t: t.sort_values("time")["team"], lambda t: t["team"]),
        (by_label, lambda t: t.groupby("team")["time"].sum(), lambda t: by_label(t)[::-1]),
        (
            best_teams,
            lambda t: dict(t.groupby("team")["goals"].sum().sort_values()[::-1]),
            lambda t: best_teams(t).sort_index(),
        ),
    ],
)
def test_the_order_that_the_reference_makes_counts(reference, right, wrong):
    assert passing(Exercise(reference, 1, "", results, draws=8), right, wrong) == [True, False]


@pytest.mark.parametrize(
    "reference", [first_of_each, counts, above_median, as_they_appear, sorted_columns, summary]
)
def test_an_order_that_comes_by_the_way_is_free(reference):
    assert passing(Exercise(reference, 1, "", results, draws=4), lambda t: reference(t)[::-1]) == [True]


def test_the_author_can_free_the_order():
    exercise = Exercise(best_teams, 1, "", results, Close(ordered=False), draws=4)
    assert passing(exercise, lambda t: best_teams(t)[::-1]) == [True]


@pytest.mark.parametrize("compare", [Close(), parts(best=Close(), counts=Close())])
def test_each_table_of_a_result_has_its_own_order(compare):
    def both(t):
        return best_teams(t), t.groupby("team").size()

    exercise = Exercise(both, 1, "", results, compare, draws=4)
    right, wrong = (lambda t: [both(t)[0], both(t)[1][::-1]]), (lambda t: (both(t)[0][::-1], both(t)[1]))
    assert passing(exercise, right, wrong) == [True, False]


def test_a_table_that_is_sorted_in_place():
    def arrange(t):
        t.insert(0, "rank", t["time"].rank())
        with warnings.catch_warnings(action="ignore"):  # Newer pandas frowns on inplace.
            t.sort_values("time", inplace=True)

    exercise = Exercise(arrange, 1, "", results, probe=changed_argument(arrange), draws=2)
    assert passing(exercise, arrange, lambda t: t.insert(0, "rank", t["time"].rank())) == [True, False]


def test_rows_that_tie_in_an_absent_key_may_swap():
    def teams(t):
        return t.sort_values("goals")["team"]

    def sometimes_tied(rng):
        return (pd.DataFrame({"team": list("abcd"), "goals": rng.integers(0, 25, 4)}),)

    exercise = Exercise(teams, 1, "", sometimes_tied, draws=20)
    assert passing(exercise, lambda t: teams(t[::-1]), lambda t: t["team"]) == [True, False]


def players(rng):
    """Every case has many ties, and is long enough for NumPy's sort to be unstable."""
    names = rng.permutation([f"p{number}" for number in range(20)])
    return (
        pd.DataFrame({"name": names, "team": rng.choice(list("wxyz"), 20), "goals": rng.integers(0, 9, 20)}),
    )


def renumbered(t):
    return t.sort_values("goals").reset_index(drop=True)


def ignoring_index(t):
    return t.sort_values("goals", ignore_index=True)


def names(t):
    return t.sort_values("goals")["name"]


def renumbered_teams(t):
    return t.sort_values("goals")["team"].reset_index(drop=True)


def under_teams(t):
    return t.sort_values("goals").set_index("team")


def keyed(t):
    return t.sort_values("goals", key=lambda goals: (goals - 4).abs())


def top_three(t):
    return t.nlargest(3, "goals")


def top_names(t):
    return t.sort_values("goals").head(3)[["name", "team"]].reset_index(drop=True)


def by_numpy(t):
    return t.iloc[np.argsort(t["goals"])]["name"]


def by_array_method(t):
    return t.iloc[t["goals"].to_numpy().argsort()]["name"]


def fewest_of_each(t):
    return t.sort_values(["team", "goals"]).groupby("team").head(1)[["team", "goals"]].reset_index(drop=True)


def league(t):
    return t.groupby("team", as_index=False)["goals"].max().sort_values("goals", ignore_index=True)


@pytest.mark.parametrize(
    "reference",
    [
        *(renumbered, ignoring_index, names, renumbered_teams, under_teams, keyed),
        *(top_three, top_names, by_numpy, by_array_method, fewest_of_each, league),
    ],
)
def test_ties_may_be_broken_in_any_way_but_the_sort_counts(reference):
    def backwards(t):
        table = reference(t)[::-1]
        return table.reset_index(drop=True) if list(table.index[::-1]) == list(range(len(table))) else table

    exercise = Exercise(reference, 1, "", players, draws=3)
    others = (lambda t: reference(t[::-1]), lambda t: reference(t.sample(frac=1, random_state=1)))
    assert passing(exercise, *others, backwards, sorts_rows=True) == [True, True, False]


def test_a_list_may_break_ties_as_the_series_that_it_stands_for():
    exercise = Exercise(renumbered_teams, 1, "", results, draws=3)
    right, wrong = (lambda t: list(renumbered_teams(t[::-1]))), (lambda t: list(t["team"]))
    assert passing(exercise, right, wrong) == [True, False]


def test_a_case_is_not_drawn_if_ties_decide_what_the_result_holds():
    def commonest(t):
        return t["team"].value_counts().index[0], t.groupby("team")["goals"].nlargest(1)

    assert passing(Exercise(commonest, 1, "", results, draws=6), lambda t: commonest(t[::-1])) == [True]


def test_a_course_is_refused_if_ties_always_decide():
    def listed(t):
        return list(t.sort_values("goals")["goals"].index)

    def all_tied(rng):
        return (pd.DataFrame({"goals": [1, 1]}),)

    with pytest.raises(CourseError, match="how a sort breaks ties"):
        built(Exercise(listed, 1, "", all_tied))


@pytest.mark.parametrize("compare", [Close(), Close(ordered=False), Close(ordered=False, same_labels=False)])
def test_rows_that_are_only_numbered_are_matched_by_their_contents(compare):
    def means(t):
        return t.sort_values("name").groupby("team", as_index=False)["goals"].mean()

    def right(t):
        table = t.groupby("team", as_index=False, sort=False)["goals"].mean()
        return table.assign(goals=table["goals"] * (1 + 1e-10))[["goals", "team"]]

    def mixed_up(t):
        return means(t).assign(team=means(t)["team"].to_numpy()[::-1])

    exercise = Exercise(means, 1, "", players, compare, draws=3)
    assert passing(exercise, right, mixed_up, sorts_rows=False) == [True, False]


def test_one_column_keeps_its_places_unless_the_author_frees_them():
    ours, theirs = to_plain(pd.Series([1, 3, 2])), to_plain(pd.Series([3, 1, 2]))
    assert [Close(ordered=ordered).matches(theirs, ours) for ordered in (None, False)] == [False, True]


TABLE = results(np.random.default_rng(0))[0]


@pytest.mark.parametrize("as_test", [False, True])
@pytest.mark.parametrize(
    ("expected", "is_sorted"),
    [
        (TABLE.sort_values("time"), True),
        (TABLE, False),
        (TABLE.sort_values("time", ignore_index=True), True),
        (pd.Series(list("aaaaaebbbbbbccddddfff")).value_counts(), False),
    ],
)
def test_an_answer_is_in_order_if_it_is_plainly_sorted_and_the_handout_says_so(expected, is_sorted, as_test):
    fields = {"tests": [Test("table", expected)]} if as_test else {"expected": expected}
    assignment, suite = built(Answer("table", 1, "", **fields))
    case = suite.exercises[0].cases[-1]
    assert case.compare.matches(to_plain(expected), case.expected)
    assert case.compare.matches(to_plain(expected[::-1]), case.expected) != is_sorted
    practice = build_practice(assignment, "v", ["numpy", "pandas"])
    assert (
        "The order of the rows counts." in Starter(assignment, practice, Translator()).module()
    ) == is_sorted
