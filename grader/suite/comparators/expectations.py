"""The judge's half of a notebook's test: the comparisons that hold the instructor's constants."""

import hashlib
import math
import pkgutil
import re
import warnings
from contextlib import suppress
from functools import lru_cache
from itertools import combinations
from types import CodeType
from typing import Any, Literal

import numpy as np

from grader.messages import Message, message
from grader.model import Model
from grader.suite.comparators.base import Comparator
from grader.suite.comparators.close import Close
from grader.values import Opaque, Plain, Sparse, as_array, contents, count, printable, show, to_plain
from grader.values.cell_tests import PRINTED, comparable, unwrapped

_NUMPY_SCALAR = re.compile(r"\b(?:np|numpy)\.(?:(True|False)_|(?:u?int|float|str_)\d{0,3}\(([^()]{0,200})\))")
_MOST_BROADCAST = 1 << 24
_SHOWN_WHOLE = 64


def tidy(text: str) -> str:
    """Printed text without what differs between right answers: NumPy 2's `np.True_`, and blanks at line ends."""
    plain = _NUMPY_SCALAR.sub(lambda match: match[1] or match[2], text)
    return "\n".join(line.rstrip() for line in plain.strip("\n").splitlines())


def digest_of(text: str) -> str:
    """For a value that is checked in the kit, and is not to be read there."""
    return hashlib.sha256(tidy(text).encode()).hexdigest()


def prints_as(got: Any, literal: Any) -> bool:
    """Whether the two are shown alike, but for the order of a set or a dict. So 1 is neither 1.0 nor True."""
    if isinstance(got, np.ndarray) and got.ndim == 0:  # A float32 comes like this.
        got = float(str(got))
    if type(got) is not type(literal):
        return False
    if isinstance(got, (list, tuple)):
        return len(got) == len(literal) and all(map(prints_as, got, literal))
    if isinstance(got, dict):
        return got.keys() == literal.keys() and all(prints_as(got[key], literal[key]) for key in got)
    return bool(got == literal)


HELPERS = {"_tidy": tidy, "_digest": digest_of, "_prints_as": prints_as}
"""What a verdict may call, beside Python's and the libraries' functions."""


class Expectation(Model):
    """One comparison. The child sends the values of `observed`, which `verdict` knows as `_0`, `_1` and so on."""

    observed: tuple[str, ...]
    verdict: str
    text: str = ""
    """The check as the instructor wrote it."""
    expected: str = ""
    """An expression for the right value, where the check only compares `_0` with that."""
    advice: str = ""
    shapes: tuple[tuple[int, ...], ...] = ()
    """Of the arrays among its constants."""


class Expectations(Comparator):
    """Judges what `run_test` returns."""

    kind: Literal["expectations"] = "expectations"
    checks: tuple[Expectation, ...] = ()
    imports: dict[str, str] = {}  # noqa: RUF012
    """The full names of what the verdicts use of libraries, by their names in the notebook."""
    advice: str = ""
    praise: str = ""
    credit_out_of: float = 0
    """If not 0, one more value is seen after the checks: the points that the test gives, out of these."""

    def matches(self, got: Plain, expected: Plain) -> bool:
        return self.share(got) == 1

    def share(self, got: Plain) -> float:
        seen = _seen_in(got)
        if len(seen) != len(self.checks) + bool(self.credit_out_of) or not seen_whole(got):
            return 0
        if self.first_failed(got):
            return 0
        match seen[len(self.checks) :]:
            case [[int(points) | float(points)]] if not isinstance(points, bool):
                return points / self.credit_out_of if 0 <= points <= self.credit_out_of else 0
        return 1

    def first_failed(self, got: Plain) -> tuple[Expectation, list[Plain]] | None:
        """The first check that does not hold, with the values that were seen for it."""
        pairs = zip(self.checks, _seen_in(got), strict=False)
        return next(((check, values) for check, values in pairs if not self.holds(check, values)), None)

    def holds(self, check: Expectation, values: list[Plain]) -> bool:
        """An exception fails a check, as it would in the notebook."""
        if len(values) != len(check.observed) or not _is_comparable(values) or _would_swell(values, check):
            return False
        names = self._names()
        try:
            with warnings.catch_warnings(action="ignore"):
                names |= {f"_{place}": comparable(value) for place, value in enumerate(values)}
                return bool(eval(_compiled(check.verdict), names))
        except ImportError:
            raise
        except Exception:
            return False

    def explain(self, got: Plain, expected: Plain) -> Message:
        if (failed := self.first_failed(got)) is None:
            return message("The result is not right.")
        check, values = failed[0], list(map(unwrapped, failed[1]))
        code = printable(check.observed[0].replace(f"{PRINTED}()", "print(…)"))
        if not check.text or len(values) != len(check.observed):
            return message("`{code}` is not right.", code=code)
        if not check.expected:
            return message(
                "The test `{test}` fails: `{code}` is {got}.",
                test=printable(check.text),
                code=code,
                got=show(values[0], 12),
            )
        theirs, ours = values[0], to_plain(self.evaluate(check.expected))
        if max(count(theirs), count(ours)) > _SHOWN_WHOLE and not Close().matches(theirs, ours):
            return message("`{code}` is not right. {how}", code=code, how=Close().explain(theirs, ours))
        if values[0] is not failed[1][0] and show(theirs, 17) == show(ours, 17):
            return message("`{code}` has the right entries, but is not a list.", code=code)
        digits = next((n for n in (6, 12) if show(theirs, n) != show(ours, n)), 17)
        return message(
            "`{code}` is {got}, expected {expected}.",
            code=code,
            got=show(theirs, digits),
            expected=show(ours, digits),
        )

    def quotes_expected(self) -> bool:
        return False

    def evaluate(self, constant: str) -> Any:
        """The value of an expression of the instructor's."""
        return eval(_compiled(constant), self._names())

    def _names(self) -> dict[str, Any]:
        return {**HELPERS, **{name: _imported(full) for name, full in self.imports.items()}}


def seen_whole(got: Plain) -> bool:
    """Whether the test ran to its end."""
    return isinstance(got, dict) and "seen" in got and "failed" not in got


def _seen_in(got: Plain) -> list[list[Plain]]:
    seen = got.get("seen") if isinstance(got, dict) else None
    return seen if type(seen) is list and all(type(values) is list for values in seen) else []


def _would_swell(values: list[Plain], check: Expectation) -> bool:
    """A long column against a long row would fill the judge's memory."""
    shapes = [array.shape for array in map(as_array, map(unwrapped, values)) if array is not None]
    for pair in combinations([*shapes, *check.shapes], 2):
        with suppress(ValueError):
            if math.prod(np.broadcast_shapes(*pair)) > _MOST_BROADCAST:
                return True
    return False


def _is_comparable(value: Plain) -> bool:
    """A sparse matrix may claim any size."""
    return not isinstance(value, (Opaque, Sparse)) and all(map(_is_comparable, contents(value) or ()))


@lru_cache(maxsize=2048)
def _compiled(expression: str) -> CodeType:
    return compile(expression, "<test>", "eval", dont_inherit=True)


_imported = lru_cache(maxsize=256)(pkgutil.resolve_name)
