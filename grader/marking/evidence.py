"""A student's results on an exercise's cases, sorted into right and wrong. All three steps start from this."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from grader.sandbox.judge.replies import Raised, Stopped
from grader.suite import RAISED, Case, StoredExercise, StoredMistake
from grader.values import Opaque, Plain, Thrown, is_definite, is_empty

Answers = dict[int, Plain]
"""By the case's index: a plain value, a `Raised` or a `Stopped`. Cases that never ran are absent."""


def is_value(answer: Plain) -> bool:
    return not isinstance(answer, (Raised, Stopped))


def is_right(exercise: StoredExercise, case: Case, got: Plain) -> bool:
    if type(case.expected) is Thrown:
        return type(got) is Raised and got.counts_as == case.expected.kind
    return is_value(got) and exercise.comparator_for(case).matches(got, case.expected)


class Evidence(NamedTuple):
    exercise: StoredExercise
    answers: Answers
    failed: list[int]

    @classmethod
    def of(cls, exercise: StoredExercise, answers: Answers) -> Self:
        cases = exercise.cases
        return cls(
            exercise, answers, [i for i in sorted(answers) if not is_right(exercise, cases[i], answers[i])]
        )

    def open_part(self) -> "Evidence":
        """Only the cases that feedback may quote."""
        answers = {i: got for i, got in self.answers.items() if self.exercise.cases[i].origin != "hidden"}
        return Evidence(self.exercise, answers, [i for i in self.failed if i in answers])

    def has_open_tests(self) -> bool:
        """Of a notebook's question. A test cell that is hidden whole leaves an open test with only `pass`."""
        cases = (self.exercise.cases[index] for index in self.open_part().answers)
        return any(self.exercise.probe_for(case).statements != "pass" for case in cases)

    def ordinary(self, indexes: Iterable[int]) -> list[int]:
        return [i for i in indexes if self.exercise.cases[i].edge is None]

    def is_empty(self) -> bool:
        """Whether the ordinary cases got nothing but zeros, None and empty collections, and that was wrong."""
        answers = [self.answers[i] for i in self.ordinary(self.answers)]
        return bool(self.ordinary(self.failed)) and all(map(is_empty, answers))

    def is_telling(self, index: int) -> bool:
        """Whether the answer says something of the code. An exception or a stray NaN has too many causes."""
        got, expected = self.answers[index], self.exercise.cases[index].expected
        if not is_value(got):
            return index not in self.failed
        return is_definite(got) or (not is_definite(expected) and (got is None) <= (expected is None))

    def resembles(self, mistake: StoredMistake, index: int) -> bool:
        got, mistaken, case = self.answers[index], mistake.results[index], self.exercise.cases[index]
        if isinstance(mistaken, Thrown) or (isinstance(mistaken, Opaque) and mistaken == RAISED):
            return isinstance(got, Raised)
        if not is_value(got):
            return False
        compare = self.exercise.comparator_for(case)
        if index not in self.failed and compare.matches(mistaken, case.expected):
            return True
        return compare.resembles(got, mistaken, case.expected)
