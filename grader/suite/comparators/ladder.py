"""What all comparators share: a ladder of feedback from missing through type and shape to the values."""

from collections.abc import Iterable
from typing import SupportsInt

import numpy as np

from grader.messages import Message, message, translatable
from grader.values import (
    Array,
    Labelled,
    Opaque,
    Plain,
    Sparse,
    Tensor,
    Time,
    as_array,
    as_complex,
    as_numbers,
    contents,
    printable,
    show,
)

NUMBER, TEXT, SEQUENCE = translatable("a number"), translatable("a string"), translatable("a list")
_KIND_NAMES = {
    bool: translatable("True or False"),
    int: NUMBER,
    float: NUMBER,
    complex: NUMBER,
    str: TEXT,
    bytes: "bytes",
    type(None): "None",
    list: SEQUENCE,
    tuple: translatable("a tuple"),
    set: translatable("a set"),
    frozenset: translatable("a set"),
    dict: translatable("a dict"),
    np.ndarray: translatable("a NumPy array"),
    Tensor: translatable("a tensor"),
    Sparse: translatable("a sparse matrix"),
    Time: translatable("a date or a time"),
    "Series": translatable("a pandas Series"),
    "DataFrame": translatable("a pandas DataFrame"),
}


def kind_of(value: Plain) -> str:
    """The value's type in words, as a message id."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, Opaque):
        return value.description
    return _KIND_NAMES.get(value.kind if isinstance(value, Labelled) else type(value), type(value).__name__)


def family_of(value: Plain) -> str:
    """Like `kind_of`, but the same for all containers, and for all single numbers."""
    if isinstance(value, Tensor):
        value = value.array
    if isinstance(value, (bool, int, float, complex)) or (isinstance(value, np.ndarray) and value.ndim == 0):
        return NUMBER
    is_container = isinstance(value, (np.ndarray, list, tuple, set, frozenset, dict, Labelled, Sparse))
    return SEQUENCE if is_container else kind_of(value)


def explain_kind(got: Plain, wanted: str) -> Message:
    """For a result of the wrong type. `wanted` is from `kind_of`."""
    if got is None:
        return message("The function returned None. Is a `return` missing?")
    return message(
        "The result is {got}, but must be {expected}.",
        got=Message(id=kind_of(got)),
        expected=Message(id=wanted),
    )


def shaped_like(got: Plain, expected: Array) -> Array | None:
    """`got` as a real array if it has exactly the expected shape. Nothing is broadcast.

    For example:

        if (numbers := shaped_like(got, expected)) is None:
            return False
    """
    array = as_numbers(got)
    if array is None or array.shape == expected.shape:
        return array
    # A list cannot have the shape 0×d.
    return expected if array.shape == (0,) and expected.shape[:1] == (0,) else None


def explain_shape(got: Plain, expected: Array) -> Message:
    """For a result that is not finite numbers of the expected shape.

    For example:

        if shaped_like(got, expected) is None:
            return explain_shape(got, expected)
    """
    if got is None:
        return explain_kind(got, NUMBER)
    array = as_array(got)
    if array is None or (as_numbers(got) is None and not np.iscomplexobj(expected)):
        return _explain_type(got)
    if array.shape == expected.shape:
        return message("The result holds NaN or infinity. Look for a division by zero or the log of zero.")
    if expected.ndim == 0:
        return message("The result has shape {got}, but must be a single number.", got=str(array.shape))
    if array.ndim == 0:
        return message(
            "The result is a single number, but must have shape {shape}.", shape=str(expected.shape)
        )
    return explain_shapes(array.shape, expected.shape)


def explain_shapes(got: tuple[int, ...], expected: tuple[int, ...]) -> Message:
    return message("The result has shape {got}, expected {expected}.", got=str(got), expected=str(expected))


def _explain_type(got: Plain) -> Message:
    pending = [got]
    while pending:
        item = pending.pop()
        if isinstance(item, (list, tuple)):
            pending.extend(item)
        elif isinstance(item, Labelled):
            pending.append(item.unlabelled())
        elif as_numbers(item) is None:
            if as_complex(item) is not None:
                return message("The result holds complex numbers with an imaginary part.")
            found = item.description if isinstance(item, Opaque) else printable(show(item), 60)
            return message("Numbers were expected, but the result holds this: {type}.", type=found)
    return message("The result is ragged: its rows or parts are not all of one length.")


def position(index: Iterable[SupportsInt]) -> str:
    return str([int(axis) for axis in index])


def alike(got: Plain, mistaken: Plain) -> bool:
    """Whether two wrong results are the same but for rounding."""
    if not isinstance(mistaken, Labelled):
        theirs, ours = as_numbers(got), as_numbers(mistaken)
        if ours is None:
            theirs, ours = as_complex(got), as_complex(mistaken)
        if theirs is not None and ours is not None:
            same_shape = theirs.shape == ours.shape
            return same_shape and np.allclose(theirs, ours, rtol=1e-6, atol=1e-9, equal_nan=True)
    if type(got) is not type(mistaken) and not {type(got), type(mistaken)} <= {list, tuple}:
        return False
    if isinstance(got, dict):
        return got.keys() == mistaken.keys() and all(alike(got[key], mistaken[key]) for key in got)
    if isinstance(got, np.ndarray):
        return False  # One is real and the other complex.
    held, wrong = contents(got), contents(mistaken)
    if held is None or wrong is None or isinstance(got, (set, frozenset)):
        return bool(got == mistaken)
    return len(held) == len(wrong) and all(map(alike, held, wrong))
