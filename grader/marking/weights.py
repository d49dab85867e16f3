"""What an instructor makes the raw marks worth. The gradebook and Gradescope both score by this."""

import math
from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field

from grader.marking.result import Credit
from grader.model import Model

Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Amount = Annotated[float, Field(ge=0, le=1e6, strict=True)]


class Shares(Model):
    """The share of an exercise's points for each kind of partly right answer. Unset, it is the course's."""

    edge: Share | None = None
    mistake: Share | None = None


class Weights(Model):
    points: dict[str, Amount] = {}  # noqa: RUF012
    drop: tuple[str, ...] = ()
    out_of: Annotated[Amount, Field(gt=0)] | None = None
    credit: Shares = Shares()

    def by_default_out_of(self, total: float | None) -> Self:
        """With the assignment's own total, unless the instructor has set another, or none."""
        is_settled = total is None or "out_of" in self.model_fields_set
        return self if is_settled else self.model_copy(update={"out_of": total})

    def points_for(self, course_points: Mapping[str, float]) -> dict[str, float]:
        """The points of the exercises that count."""
        points = {
            name: self.points.get(name, own) for name, own in course_points.items() if name not in self.drop
        }
        whole = math.fsum(points.values())
        scale = self.out_of / whole if self.out_of and whole else 1
        return {name: value * scale for name, value in points.items()}

    def earned(self, credit: Credit, score: float, max_score: float, points: float) -> float:
        """What a raw `score` of `max_score` earns in an exercise that is now worth `points`."""
        if credit == "full":
            return points
        share = {"edge": self.credit.edge, "mistake": self.credit.mistake}.get(credit)
        if share is None:
            share = score / max_score if max_score else 0
        return round(share * points, 12)
