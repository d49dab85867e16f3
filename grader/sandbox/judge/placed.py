"""Tests that run between the cells of a student's notebooks, as a child gets them."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from grader.suite.workspace import NotebookPlan
from grader.values import encode_shared


class PlacedTest(NamedTuple):
    statements: str
    room: int
    """The most numbers that it may send back."""


class PlacedTests:
    """For one run of the notebooks. Encoded once for a whole class."""

    def __init__(
        self,
        notebooks: Sequence[NotebookPlan],
        tests: Mapping[str, Sequence[PlacedTest]],
        seconds: Mapping[str, float],
    ) -> None:
        """`tests` and `seconds` are by exercise."""
        self.seconds = seconds
        self.rooms = {name: [test.room for test in own] for name, own in tests.items()}
        self._tests = {name: [list(test) for test in own] for name, own in tests.items()}
        self._plans = [
            [
                plan.name,
                [[one.code, one.label, one.exercise, one.is_test, one.is_locked] for one in plan.cells],
                plan.before_each_cell,
                plan.tests_share_names,
            ]
            for plan in notebooks
        ]
        self._whole = encode_shared([self._plans, self._tests])

    def payload(self, without: Collection[str]) -> bytes:
        """Leaves out the exercises whose tests have had to be stopped."""
        if not without:
            return self._whole
        return encode_shared([self._plans, {n: own for n, own in self._tests.items() if n not in without}])
