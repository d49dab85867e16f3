"""A student's results on an exercise's cases, sorted into right and wrong. All three steps start from this."""

from collections.abc import Iterable
from types import NoneType
from typing import NamedTuple, Self

from grader.sandbox.judge.replies import Raised, Stopped
from grader.suite import RAISED, Case, StoredExercise, StoredMistake
from grader.values import Labelled, Opaque, Plain, Thrown, as_numbers, is_definite

Answers = dict[int, Plain]
"""By the case's index: a plain value, a `Raised` or a `Stopped`. Cases that never ran are absent."""


def is_value(answer: Plain) -> bool:
    return not isinstance(answer, (Raised, Stopped))


def is_right(exercise: StoredExercise, case: Case, got: Plain) -> bool:
    if type(case.expected) is Thrown:
        return type(got) is Raised and got.counts_as == case.expected.kind
    return is_value(got) and exercise.comparator_for(case).matches(got, case.expected)


def _is_empty(answer: Plain) -> bool:
    if isinstance(answer, Labelled):
        return _is_empty([column.entries for column in answer.columns])
    if isinstance(answer, dict):
        return _is_empty(list(answer.values()))
    if type(answer) in (list, tuple, set, frozenset):
        return all(map(_is_empty, answer))
    numbers = as_numbers(answer)
    return not numbers.any() if numbers is not None else isinstance(answer, (NoneType, str)) and not answer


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

    def ordinary(self, indexes: Iterable[int]) -> list[int]:
        return [i for i in indexes if self.exercise.cases[i].edge is None]

    def is_empty(self) -> bool:
        """Whether the ordinary cases got nothing but zeros, None and empty collections, and that was wrong."""
        answers = [self.answers[i] for i in self.ordinary(self.answers)]
        return bool(self.ordinary(self.failed)) and all(map(_is_empty, answers))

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
