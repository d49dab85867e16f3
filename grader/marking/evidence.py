"""A function's results on an exercise's cases, sorted into right and wrong."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from grader.sandbox.judge.replies import Raised, Stopped
from grader.suite import RAISED, StoredExercise, StoredMistake
from grader.values import Opaque, Plain, all_finite

Answers = dict[int, Plain]
"""By the case's index: a plain value, a `Raised` or a `Stopped`. Cases that never ran are absent."""


def is_value(answer: Plain) -> bool:
    return not isinstance(answer, (Raised, Stopped))


def is_finite(answer: Plain) -> bool:
    return is_value(answer) and all_finite(answer)


class Evidence(NamedTuple):
    exercise: StoredExercise
    answers: Answers
    failed: list[int]

    @classmethod
    def of(cls, exercise: StoredExercise, answers: Answers) -> Self:
        matches, cases = exercise.compare.matches, exercise.cases
        failed = [
            i for i, got in sorted(answers.items()) if not (is_value(got) and matches(got, cases[i].expected))
        ]
        return cls(exercise, answers, failed)

    def open_part(self) -> "Evidence":
        """Only the cases that feedback may quote."""
        answers = {i: got for i, got in self.answers.items() if self.exercise.cases[i].origin != "hidden"}
        return Evidence(self.exercise, answers, [i for i in self.failed if i in answers])

    def ordinary(self, indexes: Iterable[int]) -> list[int]:
        return [i for i in indexes if self.exercise.cases[i].edge is None]

    def resembles(self, mistake: StoredMistake, index: int) -> bool:
        got, mistaken = self.answers[index], mistake.results[index]
        if isinstance(mistaken, Opaque) and mistaken == RAISED:
            return isinstance(got, Raised)
        compare, expected = self.exercise.compare, self.exercise.cases[index].expected
        if not is_value(got):
            return False
        if compare.matches(mistaken, expected) and index not in self.failed:
            return True
        return compare.resembles(got, mistaken, expected)
