"""What a kit knows of the grading machine, so that practice promises nothing that grading takes away."""

import ast
import io
import platform
import tokenize
from collections.abc import Iterator

from grader.intake.handin import Source
from grader.marking.conditions import Conditions, present_conditions
from grader.marking.result import Result
from grader.messages import Message, message
from grader.model import Model
from grader.sandbox.libraries import imported_names

GRADING_FILE = "grading.json"


class GradingMachine(Model):
    conditions: Conditions
    importable: tuple[str, ...]
    """The promised libraries, and those that are installed with them or with the engine."""

    def versions(self) -> str:
        """As in "Python 3.11, numpy 2.3"."""
        return _listed({"Python": self.conditions.python, **self.conditions.libraries})

    def warnings(self, source: Source, result: Result) -> Iterator[Message]:
        """Where this machine differs from it in a way that matters to this hand-in."""
        for name in result.missing_imports:
            if name not in self.importable:
                yield message(
                    "`{name}` is neither among your files nor promised at grading, so this check went without it. "
                    "The promised libraries: {libraries}.",
                    name=name,
                    libraries=", ".join(self.conditions.libraries),
                )
        code = source.code
        grading = _release(self.conditions.python)
        if _release(platform.python_version()) > grading:
            for file, content in code.items():
                if line := too_new_line(content.decode(errors="replace"), grading):
                    yield message(
                        "Grading uses Python {version}, which cannot read `{code}` in {file}. "
                        "Write it another way, or it will cost points.",
                        version=".".join(map(str, grading)),
                        code=line.strip()[:80],
                        file=file,
                    )
        here = present_conditions(imported_names(code.values()) & self.conditions.libraries.keys(), None)
        ours = {"Python": here.python, **dict(sorted(here.libraries.items()))}
        theirs = {"Python": self.conditions.python, **self.conditions.libraries}
        if differing := [name for name in ours if () != _release(theirs[name]) != _release(ours[name]) != ()]:
            yield message(
                "Grading uses {theirs}, and you have {yours}. Use only what works in both.",
                theirs=_listed({name: theirs[name] for name in differing}),
                yours=_listed({name: ours[name] for name in differing}),
            )


def _release(version: str) -> tuple[int, ...]:
    """The first two numbers, between which features come and go. None for "unknown"."""
    return tuple(int(part) for part in version.split(".")[:2] if part.isdigit())


def _listed(versions: dict[str, str]) -> str:
    return ", ".join(f"{name} {'.'.join(map(str, _release(one)))}".strip() for name, one in versions.items())


def too_new_line(code: str, python: tuple[int, ...]) -> str | None:
    """The first line with syntax that this Python reads and the older `python` does not."""
    try:
        ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None  # The check itself reports that.
    try:
        ast.parse(code, feature_version=(python[0], python[1]))
    except SyntaxError as error:
        return code.split("\n")[(error.lineno or 1) - 1]
    return _new_f_string(code) if python < (3, 12) else None


def _new_f_string(code: str) -> str | None:
    """Before 3.12 a replacement field could hold no backslash, comment or quote that ends its string.

    `ast.parse` does not check this for an older version.
    """
    quotes: list[str] = []
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        kind = tokenize.tok_name[token.type]
        if kind == "FSTRING_END":
            quotes.pop()
        # The text of an f-string is inside the fields only of those around it.
        around = quotes[:-1] if kind == "FSTRING_MIDDLE" else quotes
        breaks_line = kind == "NL" and any(len(quote) == 1 for quote in around)
        if around and (
            kind == "COMMENT" or breaks_line or any(text in token.string for text in ("\\", *around))
        ):
            return token.line
        if kind == "FSTRING_START":
            quotes.append(token.string.lstrip("rRfF"))
    return None
