"""How a value is shown to a student: as Python would read it back, or by its size if it is long."""

import math
import re

import numpy as np

from grader.values.code import Code, Imported, Made
from grader.values.kinds import Labelled, Opaque, Plain, Sparse, Tensor, Thrown, Time, printable
from grader.values.libraries import as_numpy_time
from grader.values.plain import count

MOST_SHOWN = 64
LONGEST = 1000


def show(value: Plain, digits: int = 6) -> str:
    """One line, with `digits` significant digits in each float."""
    text = _show(value, digits)
    # On its own, `2.` would run into a sentence's full stop.
    return printable(f"{text}0" if re.fullmatch(r"-?\d+\.", text) else text, LONGEST)


def _show(value: Plain, digits: int) -> str:
    match value:
        case np.ndarray():
            if value.size > MOST_SHOWN or (value.size == 0 and value.ndim > 1):
                return f"<array {_by(value.shape)}>"
            return _show(value.tolist(), digits)
        case float():
            text = f"{value + 0.0:.{digits}g}"
            return f"{text}." if text.lstrip("-").isdigit() else text
        case complex():
            return f"{value.real + 0.0:.{digits}g}{value.imag + 0.0:+.{digits}g}j"
        case int() if value.bit_length() > 600:
            sign = "-" * (value < 0)
            return f"{sign}<{int(math.log10(abs(value))) + 1} digits, …{abs(value) % 10**12:012}>"
        case str() | bytes():
            return repr(value[:300]) + "…" * (len(value) > 300)
        case list() | tuple() | set() | frozenset() | dict():
            return _collection(value, digits)
        case Labelled():
            return _labelled(value, digits)
        case Tensor():
            return f"tensor({_show(value.array, digits)})"
        case Sparse():
            is_small = max(value.size, *value.shape) <= MOST_SHOWN
            return f"sparse({_show(value.dense(), digits)})" if is_small else f"<sparse {_by(value.shape)}>"
        case Time():
            text = str(as_numpy_time(value)).removesuffix(".000000").removesuffix("T00:00:00")
            return f"{text} UTC" if value.zone else text
        case Opaque():
            return f"<{value.description}>"
        case Thrown():
            return value.kind
        case Code() | Imported() | Made():
            return _code(value, digits)
    return repr(value)


def _by(shape: tuple[int, ...]) -> str:
    return "×".join(map(str, shape))


def _collection(value: Plain, digits: int) -> str:
    if len(value) > MOST_SHOWN or count(value) > 2 * MOST_SHOWN:
        return f"<{type(value).__name__} ×{len(value)}>"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_show(k, digits)}: {_show(v, digits)}" for k, v in value.items()) + "}"
    items = [_show(item, digits) for item in value]
    if isinstance(value, list):
        return f"[{', '.join(items)}]"
    if isinstance(value, tuple):
        return f"({', '.join(items)}{',' * (len(items) == 1)})"
    return "{" + ", ".join(sorted(items)) + "}" if items else "set()"


def _labelled(value: Labelled, digits: int) -> str:
    labels = value.row_labels
    if len(labels) * len(value.columns) > MOST_SHOWN:
        return f"<{value.kind} {_by((len(labels), len(value.columns)) if value.header else (len(labels),))}>"
    columns = [_show(column.entries, digits) for column in value.columns]
    named = (
        f"{_show(name, digits)}: {entries}"
        for name, entries in zip(value.column_labels, columns, strict=True)
    )
    entries = "{" + ", ".join(named) + "}" if value.header else columns[0]
    index = _show(labels, digits)
    is_positional = index == str(list(range(len(labels))))
    return f"{value.kind}({entries})" if is_positional else f"{value.kind}({entries}, index={index})"


def _code(value: Code | Imported | Made, digits: int) -> str:
    if isinstance(value, Imported):
        return ".".join(filter(None, ("np" if value.module == "numpy" else value.module, value.name)))
    if isinstance(value, Made):
        maker = _code(value.maker, digits).removeprefix("builtins.")
        return f"{maker}({show_arguments(value.arguments, value.keywords)})"
    uses = [
        f"{name} = {_show(used, digits)}" for name, used in value.uses.items() if type(used) is not Imported
    ]
    text = " ".join(value.source.split()) if value.source.count("\n") < 2 else f"<{value.name}>"
    return f"({text} | {', '.join(uses)})" if uses else text


def show_arguments(arguments: list[Plain], keywords: dict[str, Plain]) -> str:
    """As they would stand in a call."""
    named = (f"{name}={show(value, 12)}" for name, value in keywords.items())
    return ", ".join([*(show(argument, 12) for argument in arguments), *named])
