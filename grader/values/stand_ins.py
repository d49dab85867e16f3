"""What stands for a function or a class, and hands every use of it to a listener.

Building listens to the reference in this way, and a child asks the judge in this way, so both see the same calls.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

SPECIAL_METHODS = """len bool iter reversed contains getitem setitem delitem call str repr
add sub mul matmul truediv neg abs float int"""


class Use(NamedTuple):
    """One use of a function, a class or an object."""

    action: str
    """`call`, or on an object `get`, `set` or `method`."""
    attribute: str
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


def object_for(listener: Callable[[Any, Use], Any]) -> Any:
    """An object with no state of its own. `listener` is given the object and the use."""

    def special(name: str) -> Callable[..., Any]:
        return lambda self, *arguments, **keywords: listener(self, Use("method", name, arguments, keywords))

    members = {f"__{name}__": special(f"__{name}__") for name in SPECIAL_METHODS.split()}
    members["__getattr__"] = lambda self, name: listener(self, Use("get", name, (), {}))
    members["__setattr__"] = lambda self, name, value: listener(self, Use("set", name, (value,), {}))
    return type("StandIn", (), members)()
