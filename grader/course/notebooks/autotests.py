"""The templates that say what nbgrader's AUTOTEST compares of a value of each type."""

from pathlib import Path

from grader.course.notebooks.nbgrader_config import course_file
from grader.course.notebooks.steps import Templates
from grader.errors import CourseError

TEMPLATES_FILE = "autotests.yml"
_TYPE = ("type({{snippet}})", "")
USUAL: Templates = {
    "default": [_TYPE, ("{{snippet}}", "")],
    "float": [_TYPE, ("round({{snippet}}, 2)", "")],
    "set": [_TYPE, ("sorted(map(str, {{snippet}}))", "")],
    "pandas.DataFrame": [_TYPE, ("{{snippet}}.sort_index(axis=1)", "")],
}


def templates_file(notebook: Path) -> Path | None:
    return course_file(notebook, TEMPLATES_FILE)


def read_templates(file: Path | None) -> tuple[str, Templates]:
    """The code that sets up for them, and the templates."""
    if file is None:
        return "", USUAL
    import yaml

    try:
        kernels = yaml.safe_load(file.read_text(encoding="utf-8-sig"))
        python = kernels.get("python3") or kernels["python"]
        templates = {
            kind.replace("core.frame.", ""): [(test["test"], test.get("fail", "")) for test in tests]
            for kind, tests in python["templates"].items()
        }
        return python.get("setup") or "", {"default": templates["default"], **templates}
    except (OSError, ValueError, yaml.YAMLError, LookupError, AttributeError, TypeError) as error:
        raise CourseError(f"{file}: it needs `templates` for python3, with a `default`: {error!r}") from None
