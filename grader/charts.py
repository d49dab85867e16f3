"""What a course's plot and a result's figure share. It stands apart so that reading a result needs no NumPy."""

from typing import Literal

from grader.model import Model


class Chart(Model):
    """A picture of some numbers, without those numbers.

    `curve`: one number for each of `x`. `bars`: one for each of `names`. `groups`: a label for each
    point (`x`, `y`). `points`: n×2 coordinates, row after row, coloured by the group numbers in `x`.
    """

    kind: Literal["curve", "bars", "groups", "points"]
    title: str
    x_label: str = ""
    y_label: str = ""
    x: tuple[float, ...] = ()
    y: tuple[float, ...] = ()
    names: tuple[str, ...] = ()
