"""Answers that take no work, such as a constant. Some case must fail each, or the exercise is refused."""

import copy
import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from grader.course.reference import Reference, Ungradable
from grader.suite import Case
from grader.values import Plain, as_numbers, encode, show

ANOTHER_ANSWER = "would get full marks. Add a source of cases, or an example, with another answer"
INPUT_ITSELF = (
    "a function that returns its first argument unchanged would get full marks. Draw cases on which that is "
    "wrong, or say what matters, as with Close(ordered=True) or Close(same_type=True)"
)


class IdleAnswer(NamedTuple):
    passes: Callable[[Case], bool]
    refusal: str
    does_nothing: bool = False

    def catching_case(
        self, drawn: list[Case], candidates: Iterable[Case], earlier: list[Case]
    ) -> Case | None:
        """One of `candidates` that fails it, if none of `drawn` does. An `earlier` case may stand in for that."""
        if not all(map(self.passes, drawn)):
            return None
        inputs = set()
        for case in candidates:
            if not self.passes(case):
                return case
            inputs.add(hash(encode([case.arguments, case.keywords])))
        # With one input there is one answer, and the author can see that.
        if (len(inputs) > 1 or self.does_nothing) and all(map(self.passes, earlier)):
            raise Ungradable(self.refusal)
        return None


def idle_answers(reference: Reference, first: Case) -> Iterator[IdleAnswer]:
    """`first` is any case of the exercise."""
    yield from _under_probe(reference, first) if reference.exercise.probe else _called(reference, first)

    def zeros_pass(case: Case) -> bool:
        numbers = as_numbers(case.expected)
        try:
            return numbers is not None and reference.accepts(np.zeros_like(numbers), case)
        except ArithmeticError:
            return False  # A check has divided by it.

    if not reference.exercise.target:
        yield IdleAnswer(
            zeros_pass,
            "a result of zeros would get full marks. Draw cases with other answers. "
            "If the right numbers are tiny, allow less, as with Close(atol=0)",
        )


def _called(reference: Reference, first: Case) -> Iterator[IdleAnswer]:
    """For an exercise whose case is one call."""

    def giving(result: Callable[[Case], Plain]) -> Callable[[Case], bool]:
        return lambda case: reference.accepts(result(case), case)

    name, constant = reference.exercise.name, reference.stored.compare.right_result(first.expected)
    refusal = f"a function that always returns {show(constant)} {ANOTHER_ANSWER}"
    if constant is None:
        refusal = (
            "the reference returns None. Is a return missing? "
            f"If it changes its argument, add probe=changed_argument({name}). "
            f"If it prints, add probe=printed_by({name})"
        )
    yield IdleAnswer(giving(lambda _: constant), refusal, does_nothing=constant is None)
    if first.arguments:
        yield IdleAnswer(giving(lambda case: case.arguments[0] if case.arguments else None), INPUT_ITSELF)


class _Hollow:
    """A class whose every method is there, and does nothing."""

    def __init__(self, *_: Any, **__: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *_, **__: None


def _under_probe(reference: Reference, first: Case) -> Iterator[IdleAnswer]:
    """Here the probe is run on work that is idle."""

    def running(solution: Any) -> Callable[[Case], bool]:
        return lambda case: reference.accepts(reference.result(case, solution), case)

    unseen = (
        "would get full marks. Let the probe return what the task asks for, and draw cases in which it shows"
    )
    if inspect.isclass(reference.exercise.reference):
        yield IdleAnswer(running(_Hollow), f"a class whose methods do nothing {unseen}", does_nothing=True)
        return
    yield IdleAnswer(
        running(lambda *_, **__: None), f"a function that does nothing {unseen}", does_nothing=True
    )
    yield IdleAnswer(running(lambda first=None, *_, **__: first), INPUT_ITSELF)
    returned = []

    def overheard(*arguments: Any, **keywords: Any) -> Any:
        returned.append(reference.exercise.reference(*arguments, **keywords))
        return returned[-1]

    reference.result(first, overheard)
    if returned:
        refusal = f"a function that always returns the same {unseen}"
        yield IdleAnswer(running(lambda *_, **__: copy.copy(returned[0])), refusal)
