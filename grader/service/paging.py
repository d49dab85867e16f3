"""One page of a long list."""

import math
from collections.abc import Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Paged(Generic[Item]):
    """Page `number`, from 1, or the nearest that there is. The `pager` macro links to its neighbours."""

    def __init__(self, items: Sequence[Item], number: int, per_page: int) -> None:
        self.last = max(1, math.ceil(len(items) / per_page))
        self.number = min(max(number, 1), self.last)
        self.items = items[(self.number - 1) * per_page : self.number * per_page]
