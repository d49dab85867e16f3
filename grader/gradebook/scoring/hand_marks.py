"""Marks that people have given. One belongs to an answer, whoever handed that in, and whenever."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.marking.result import total
from grader.messages import Message, message


class Item(NamedTuple):
    """One line of a rubric. Marks name it by its id, so they follow when it changes."""

    id: str
    text: str
    points: float
    is_removed: bool = False


class HandMark(NamedTuple):
    items: Sequence[str] = ()
    adjustment: float = 0
    """Points beside the rubric's."""
    comment: str = ""


class GivenMark(NamedTuple):
    id: int
    """Rises with each mark."""
    who: str
    mark: HandMark


@dataclass
class WrittenQuestion:
    name: str
    points: float
    """The course's own, which the rubric's are of."""
    task: str
    items: dict[str, Item]
    """By id, with those that were removed."""
    marks: dict[str, GivenMark] = field(default_factory=dict)
    """By the digest of their answer."""

    @property
    def rubric(self) -> list[Item]:
        return [item for item in self.items.values() if not item.is_removed]

    def score(self, answer: str) -> float | None:
        """None if it is unmarked. It is so again if an item of its mark went with an undo or a regrade."""
        if (given := self.marks.get(answer)) is None:
            return None
        earned = given.mark.adjustment
        for name in given.mark.items:
            if (item := self.items.get(name)) is None:
                return None
            earned += 0 if item.is_removed else item.points
        return round(min(max(earned, 0), self.points), 9)

    def full_marks(self) -> HandMark:
        """Every item that earns points, unless they add up to something else, as alternatives do."""
        earning = [item for item in self.rubric if item.points > 0]
        if total(item.points for item in earning) == self.points:
            return HandMark([item.id for item in earning])
        return HandMark(adjustment=self.points)

    def feedback(self, answer: str, worth: float) -> Iterator[Message]:
        """What the student is told of a marked answer, where the policy makes the question `worth` this."""
        mark = self.marks[answer].mark

        def signed(points: float) -> Message:
            size = round(abs(points) * worth / self.points, 2)
            return Message(id="−{size}" if points < 0 else "+{size}", values={"size": float(size)})

        for item in self.rubric:
            if item.id in mark.items:
                yield message("{text}: {points}", text=Message(id=item.text), points=signed(item.points))
            elif item.points > 0 and self.score(answer) != self.points:
                yield message("Not earned: {text}", text=Message(id=item.text))
        if mark.adjustment and mark.items:
            yield message("The marker's own adjustment: {points}", points=signed(mark.adjustment))
        first, *rest = [line for line in mark.comment.splitlines() if line.strip()] or [""]
        if first:
            yield message("Comment: {text}", text=first)
            yield from (Message(id="{line}", values={"line": line}) for line in rest)


@dataclass
class Marking:
    """All of it for one assignment."""

    questions: Mapping[str, WrittenQuestion] = field(default_factory=dict)
    is_released: bool = False
    """Whether students see the marks."""


def with_edits(declared: Iterable[Item], edits: Iterable[Item]) -> dict[str, Item]:
    """The course's rubric, as staff have changed it since."""
    return {item.id: item for item in (*declared, *edits)}
