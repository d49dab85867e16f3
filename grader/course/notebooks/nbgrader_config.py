"""What `nbgrader_config.py` says of markers, header and footer. It is read, and never run."""

import ast
from pathlib import Path

from grader.errors import CourseError

CONFIG_FILE = "nbgrader_config.py"
_MARKERS = {
    f"{end.lower()}_{setting}_delimeter": f"{end} {name}"
    for setting, name in {
        "solution": "SOLUTION",
        "test": "HIDDEN TESTS",
        "mark_scheme": "MARK SCHEME",
    }.items()
    for end in ("BEGIN", "END")
}


def course_file(notebook: Path, name: str) -> Path | None:
    """The file beside the notebook, or else in the folder that holds nbgrader's `source`."""
    folders = [notebook.parent, *(one.parent for one in notebook.parents[1:2] if one.name == "source")]
    return next((file for folder in folders if (file := folder / name).is_file()), None)


class Config:
    def __init__(self, notebook: Path) -> None:
        self.file = course_file(notebook, CONFIG_FILE)
        self._settings = _settings(self.file) if self.file else {}

    def with_usual_markers(self, text: str) -> str:
        for setting, usual in _MARKERS.items():
            if (own := self._settings.get(setting)) and own not in usual:
                text = text.replace(own, f"{'# ' * own.startswith('#')}{usual}")
        return text

    def notebook(self, which: str) -> Path | None:
        """The "header" or the "footer" that goes around every notebook, if it is there."""
        name = self._settings.get(which)
        return file if self.file and name and (file := self.file.parent / name).is_file() else None


def _settings(file: Path) -> dict[str, str]:
    try:
        nodes = ast.walk(ast.parse(file.read_bytes()))
    except (OSError, SyntaxError, ValueError) as error:
        raise CourseError(f"{file}: {error}.") from None
    found = {}
    for node in nodes:
        match node:
            case ast.Assign([ast.Attribute(_, name)], ast.Constant(str(value))):
                found[name] = value
            case ast.Assign([ast.Attribute(_, name)]) if name in _MARKERS:
                raise CourseError(f"{file}, line {node.lineno}: give {name} as a plain string.")
    return found
