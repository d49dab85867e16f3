"""otter's ASSIGNMENT CONFIG. What only concerns PDFs, images or uploads changes no points, and is passed over."""

import re
from dataclasses import dataclass
from typing import Any, Self

from grader.course.notebooks.master import Master, Unreadable

_MOST_POINTS = 1e6
_LACKING = {
    "plugins": "otter's plugins cannot be run",
    "grade_from_log": "a notebook is graded by running it, and never from otter's log",
    "score_threshold": "there is no pass mark. Set one on the exported scores",
}


def as_settings(text: str) -> dict[str, Any]:
    import yaml

    try:
        settings = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        raise Unreadable(f"its settings are not YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict):
        raise Unreadable("its settings must be lines such as `name: q1`")
    return settings


@dataclass(frozen=True)
class Config:
    has_doctests: bool = True
    seed_variable: str = ""
    students_seed: int | None = None

    @classmethod
    def read(cls, text: str, master: Master) -> Self:
        """Also gives `master` its files, its seeds and its total."""
        settings = as_settings(text)
        if name := settings.get("config_file"):
            settings = _merged(_from_file(str(name), master), settings)
        generate, seed, tests = (_section(settings, key) for key in ("generate", "seed", "tests"))
        for key, why in _LACKING.items():
            if (generate.get(key) or settings.get(key)) not in (None, False, []):
                raise Unreadable(f"it sets `{key}`, but {why}")
        master.files = _paths(settings, "files")
        master.hidden_files = _paths(settings, "autograder_files")
        master.student_files = _paths(settings, "student_files")
        master.points_possible = _total(generate.get("points_possible"))
        variable = seed.get("variable") or generate.get("seed_variable") or ""
        value = seed["autograder_value"] if "autograder_value" in seed else generate.get("seed")
        if value is not None:
            if not isinstance(value, int) or not (variable or "_").isidentifier():
                raise Unreadable("a seed must be a whole number, and its variable a Python name")
            both = f"__import__('numpy').random.seed({value}); __import__('random').seed({value})"
            master.before_each_cell = f"{variable} = {value}" if variable else both
        return cls(bool(tests.get("ok_format", True)), seed.get("variable") or "", seed.get("student_value"))

    def with_students_seed(self, code: str) -> str:
        if not self.seed_variable:
            return code
        assignment = rf"(?m)^([ \t]*{re.escape(self.seed_variable)})[ \t]*=(?!=).*"
        return re.sub(assignment, rf"\1 = {self.students_seed}", code)


def _total(points: Any) -> float | None:
    if points is None:
        return None
    if type(points) not in (int, float) or not 0 < points <= _MOST_POINTS:
        raise Unreadable(f"`points_possible` must be a number above 0, up to a million, and not {points!r}")
    return float(points)


def _from_file(name: str, master: Master) -> dict[str, Any]:
    file = master.path.parent / name
    try:
        text = file.read_text(encoding="utf-8-sig")
    except (OSError, ValueError):
        raise Unreadable(f"its config_file {name} cannot be read") from None
    master.settings_files.append(file.resolve())
    return as_settings(text)


def _merged(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    nested = {key: _section(below, key) | value for key, value in above.items() if isinstance(value, dict)}
    return below | above | nested


def _section(settings: dict[str, Any], key: str) -> dict[str, Any]:
    section = settings.get(key)
    return section if isinstance(section, dict) else {}


def _paths(settings: dict[str, Any], key: str) -> list[str]:
    paths = settings.get(key) or []
    return [str(path) for path in (paths if isinstance(paths, list) else [paths])]
