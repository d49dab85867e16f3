"""Answers that take no work, such as a constant. Some case must fail each, or the exercise is refused."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from grader.course.reference import Reference, Ungradable
from grader.suite import Case
from grader.values import Plain, encode, show


class IdleAnswer(NamedTuple):
    reference: Reference
    result: Callable[[Case], Plain]
    refusal: str

    def passes(self, case: Case) -> bool:
        return self.reference.accepts(self.result(case), case)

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
        if (len(inputs) > 1 or self.result(drawn[0]) is None) and all(map(self.passes, earlier)):
            raise Ungradable(self.refusal)
        return None


def idle_answers(reference: Reference, first: Case) -> Iterator[IdleAnswer]:
    """`first` is any case of the exercise."""
    if reference.exercise.target or reference.exercise.probe:
        return
    name, constant = reference.exercise.name, first.expected
    refusal = (
        f"a function that always returns {show(constant)} would get full marks. "
        "Add a source of cases, or an example, with another answer"
    )
    if constant is None:
        refusal = (
            "the reference returns None. Is a return missing? "
            f"If it changes its argument, add probe=changed_argument({name}). "
            f"If it prints, add probe=printed_by({name})"
        )
    yield IdleAnswer(reference, lambda _: constant, refusal)
    refusal = (
        "a function that returns its first argument unchanged would get full marks. Draw cases on which that is "
        "wrong, or say what matters, as with Close(ordered=True) or Close(same_type=True)"
    )
    if first.arguments:
        yield IdleAnswer(reference, lambda case: case.arguments[0] if case.arguments else None, refusal)
