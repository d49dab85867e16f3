"""A course's own code as a comparator. A suite holds its source, and it runs beside the judge, never in a child.

If it raises, crashes or hangs, the hand-in has no score, since the fault is the course's.
"""

import inspect
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, InstanceOf

from grader.messages import Message, message
from grader.suite.comparators.aside import run_aside
from grader.suite.comparators.base import Capture, Comparator
from grader.suite.comparators.ladder import explain_kind, explain_shape, family_of, kind_of
from grader.values import (
    Array,
    Code,
    Labelled,
    Plain,
    Sparse,
    Tensor,
    as_array,
    as_numbers,
    decode_shared,
    encode_shared,
    first_opaque,
    fresh,
    is_definite,
    printable,
)

CHECK_SECONDS = 60


class Check(Comparator):
    """Right if `function(result, *arguments)` returns True. False, or a text that says why, makes it wrong.

    If the function has a parameter `expected`, that is given the reference's result. `check=` makes one.

        compare=parts(root=Check(lambda x, f: abs(f(x)) < 1e-8 or "f(x) is not 0."), steps=exact())
    """

    kind: Literal["check"] = "check"
    function: Any
    time_limit: float = Field(default=CHECK_SECONDS, gt=0)
    """Seconds for one result."""
    arguments: list[Any] = []  # noqa: RUF012
    keywords: dict[str, Any] = {}  # noqa: RUF012

    def __init__(self, function: Callable[..., Any] | Code, **fields: Any) -> None:
        super().__init__(function=function, **fields)  # type: ignore[call-arg]

    def stored(self, capture: Capture) -> Comparator:
        return (
            self
            if isinstance(self.function, Code)
            else self.model_copy(update={"function": capture(self.function)})
        )

    def given(self, arguments: list[Plain], keywords: dict[str, Plain]) -> Self:
        return self.model_copy(update={"arguments": arguments, "keywords": keywords})

    def matches(self, got: Plain, expected: Plain) -> bool:
        return self._objection(got, expected) is None

    def explain(self, got: Plain, expected: Plain) -> Message:
        return self._objection(got, expected) or message("The result is not right.")

    def quotes_expected(self) -> bool:
        return False

    def _objection(self, got: Plain, expected: Plain) -> Message | None:
        if misfit := _misfit(got, expected):
            return misfit
        if isinstance(self.function, Code):
            return run_aside(self.time_limit, Check._verdict, self, got, expected)
        return self._verdict(got, expected)

    def _verdict(self, got: Plain, expected: Plain) -> Message | None:
        function, keywords = fresh(self.function), fresh(self.keywords)
        if "expected" in inspect.signature(function).parameters:
            keywords["expected"] = fresh(expected)
        try:
            result = fresh(_in_form_of(got, expected))
        except (TypeError, ValueError, LookupError, OverflowError, ImportError):
            if kind_of(got) == kind_of(expected):
                fresh(expected)  # If this fails too, a library is missing here.
            return message("The result is not right.")
        try:
            verdict = function(result, *fresh(self.arguments), **keywords)
        except Exception:
            if misfit := _other_shape(got, expected):
                return misfit
            raise
        if isinstance(verdict, str) and verdict:
            return Message(id=printable(verdict, 500))
        if getattr(verdict, "ndim", None) != 0 and not isinstance(verdict, bool):
            raise TypeError(f"a checker must return True, False or a reason, not {verdict!r:.40}")
        return None if verdict else message("The result does not do what the task asks.")


def _misfit(got: Plain, expected: Plain) -> Message | None:
    """Spares a check the results that are plainly not what is asked for."""
    if expected is None:
        return explain_kind(got, "None") if first_opaque(got) else None
    if isinstance(expected, (dict, Labelled, Sparse)) and kind_of(got) != kind_of(expected):
        is_dense = isinstance(expected, Sparse) and as_array(got) is not None
        return None if is_dense else explain_kind(got, kind_of(expected))
    if family_of(got) != family_of(expected):
        return explain_kind(got, kind_of(expected))
    if opaque := first_opaque(got):
        return explain_kind(opaque, kind_of(expected))
    ours, theirs = _numbers(expected), as_array(got)
    if ours is None or not ours.size:
        return None
    if theirs is None:
        # A list of lists may be ragged in one right answer and not in another.
        is_free = isinstance(expected, (list, tuple)) and isinstance(got, (list, tuple)) and ours.ndim > 1
        return None if is_free else explain_shape(got, ours)
    has_other_axes = theirs.ndim != ours.ndim and theirs.size > 0
    has_stray_nan = is_definite(expected) and not is_definite(got)
    return explain_shape(got, ours) if has_other_axes or has_stray_nan else None


def _numbers(value: Plain) -> Array | None:
    return None if isinstance(value, (Labelled, Sparse)) else as_array(value)


def _other_shape(got: Plain, expected: Plain) -> Message | None:
    """A check is written for results like the reference's. If it breaks on another shape, that is wrong."""
    if family_of(got) != family_of(expected):
        return (
            explain_kind(got, kind_of(expected))
            if expected is not None
            else message("The result is not right.")
        )
    ours, theirs = _numbers(expected), as_array(got)
    if ours is not None and (theirs is None or theirs.shape != ours.shape):
        return explain_shape(got, ours)
    if isinstance(expected, tuple):
        if not isinstance(got, (list, tuple)) or len(got) != len(expected):
            return explain_kind(got, kind_of(expected))
        found = (_misfit(a, b) or _other_shape(a, b) for a, b in zip(got, expected, strict=True))
        return next(filter(None, found), None)
    return None


def _in_form_of(got: Plain, expected: Plain) -> Plain:
    """The check gets the container that the reference returns, whichever the student chose."""
    array = as_array(got)
    if isinstance(expected, tuple) and isinstance(got, (list, tuple)) and len(got) == len(expected):
        return tuple(map(_in_form_of, got, expected))
    if array is None or _numbers(expected) is None:
        return got
    if array.dtype.kind == "c" and as_numbers(expected) is not None and as_numbers(array) is not None:
        array = array.real
    whole = getattr(_numbers(expected), "dtype", np.dtype(float)).kind in "iu"
    if whole and array.dtype.kind == "f" and (np.abs(array) < 2**53).all() and (array % 1 == 0).all():
        array = array.astype(int)
    if isinstance(expected, Tensor):
        return Tensor(array, False)
    if isinstance(expected, np.ndarray):
        return array
    return tuple(array.tolist()) if isinstance(expected, tuple) and array.ndim else array.tolist()


def _call_own(code: Code, settings: dict[str, Any], method: str, arguments: tuple[Plain, ...]) -> Any:
    return getattr(_loaded(encode_shared(code))(**fresh(settings)), method)(*arguments)


@cache
def _loaded(encoded: bytes) -> Any:
    """Making a comparator's class takes longer than most comparisons."""
    return decode_shared(encoded).load()


class OwnComparator(Comparator):
    """A course's subclass of `Comparator`, as a suite holds it."""

    kind: Literal["own"] = "own"
    code: InstanceOf[Code]
    settings: dict[str, Any]

    @cached_property
    def _own(self) -> Comparator:
        own: Comparator = self.code.load()(**fresh(self.settings))
        return own

    def _around(self, own: Comparator) -> Self:
        if own is self._own:
            return self
        changed = type(self)(code=self.code, settings=dict(own))
        vars(changed)["_own"] = own  # So that the source is not run again.
        return changed

    def scaled(self, factor: float) -> Self:
        return self._around(self._own.scaled(factor))

    def given(self, arguments: list[Plain], keywords: dict[str, Plain]) -> Self:
        return self._around(self._own.given(arguments, keywords))

    def _ask(self, method: str, *arguments: Plain) -> Any:
        """For the methods that get a student's result."""
        return run_aside(CHECK_SECONDS, _call_own, self.code, self.settings, method, arguments)

    def matches(self, got: Plain, expected: Plain) -> bool:
        return bool(self._ask("matches", got, expected))

    def explain(self, got: Plain, expected: Plain) -> Message:
        said: Message | str = self._ask("explain", got, expected)
        return Message(id=printable(said, 500)) if isinstance(said, str) else said

    def resembles(self, got: Plain, mistaken: Plain, expected: Plain) -> bool:
        return bool(self._ask("resembles", got, mistaken, expected))

    def right_result(self, expected: Plain) -> Plain:
        return self._own.right_result(expected)

    def quotes_expected(self) -> bool:
        return self._own.quotes_expected()

    def tolerance(self, expected: Array) -> float | Array | None:
        return self._own.tolerance(expected)

    def align(self, got: Array, expected: Array) -> Array:
        return self._own.align(got, expected)

    def parts(self) -> dict[str, Comparator]:
        return self._own.parts()

    def split(self, value: Plain) -> list[Plain] | None:
        return self._own.split(value)

    def shares(self) -> dict[str, float]:
        return self._own.shares()
