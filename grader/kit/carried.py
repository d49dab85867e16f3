"""The part of the engine that kits and autograders carry. `make lint` holds that it imports no other part."""

from pathlib import Path

from grader.course.sources import ENGINE
from grader.messages import ENGINE_CATALOGS

ENGINE_FOLDER = ".engine"
"""Where a kit has it."""
CARRIED = (
    "grader.cli.client",
    "grader.charts",
    "grader.cli.commands.check",
    "grader.cli.commands.submit",
    "grader.cli.container",
    "grader.cli.options",
    "grader.cli.scripts",
    "grader.cli.shell",
    "grader.course",
    "grader.edits",
    "grader.errors",
    "grader.files",
    "grader.identity",
    "grader.intake",
    "grader.kit.autograder",
    "grader.kit.kernel",
    "grader.lms",
    "grader.marking",
    "grader.messages",
    "grader.model",
    "grader.reports.junit",
    "grader.reports.terminal",
    "grader.sandbox",
    "grader.suite",
    "grader.values",
    "grader.written",
)
"""Modules, and packages with all that they hold."""


def is_carried(module: str) -> bool:
    """It is declared, lies in a declared package, or is a package on the way to something declared."""
    return any(f"{module}.".startswith(f"{name}.") or name.startswith(f"{module}.") for name in CARRIED)


def engine_files() -> dict[str, bytes]:
    """The carried modules and the engine's catalogs, by their paths from `grader` down."""
    modules = (file for file in ENGINE.rglob("*.py") if is_carried(_module_name(file)))
    files = sorted([*modules, *ENGINE_CATALOGS.glob("*.po")])
    return {file.relative_to(ENGINE.parent).as_posix(): file.read_bytes() for file in files}


def _module_name(file: Path) -> str:
    return ".".join(file.relative_to(ENGINE.parent).with_suffix("").parts).removesuffix(".__init__")
