"""What to run instead, where this machine cannot confine hand-ins."""

import os
from pathlib import Path

import click

from grader.cli.shell import quoted
from grader.course.loader import installed_courses

IMAGE = "lesson-grader"
PRIVATE = "/private"
"""Only root can enter this folder of the image, so what is mounted there is closed whatever its own modes."""


class _Mounts:
    def __init__(self) -> None:
        self.places: dict[Path, str] = {}
        self.here = self._mount(Path.cwd().resolve())

    def _mount(self, folder: Path) -> str:
        # A folder keeps its name, which may be a student's.
        return self.places.setdefault(folder, f"{PRIVATE}/{len(self.places)}/{folder.name}".rstrip("/"))

    def inside(self, given: Path) -> str:
        """A file comes with its folder: a module has helpers there, and a gradebook its journal."""
        path = given.resolve()
        folder = next(filter(path.is_relative_to, self.places), path if path.is_dir() else path.parent)
        place, relative = self._mount(folder), path.relative_to(folder).as_posix()
        if place == self.here:
            return f"./{relative}" if relative.startswith("-") else relative
        return f"{place}/{relative}".removesuffix("/.")


def container_advice() -> str:
    """The running command, in a container that sees the current folder and the paths that were given."""
    context, mounts = click.get_current_context(), _Mounts()
    values, docker = dict(context.params), ["--network", "none"]
    if db := values.get("db"):
        if "://" not in db:
            values["db"] = Path(db)
        elif db == os.environ.get("GRADER_DB"):
            docker, values["db"] = ["-e", "GRADER_DB"], None
        else:
            docker = []
    # The image has only the built-in course. Naming another keeps that one from standing in for it.
    added = (point.name for point in installed_courses())
    course = context.meta.get("course") or os.environ.get("GRADER_COURSE") or next(added, None)
    values.update(course=Path(course) if course and Path(course).is_dir() else course)
    values.update(lang=context.meta.get("lang"))

    arguments = [context.command.callback.__module__.rpartition(".")[2]]
    for parameter in context.command.params:
        value = values.get(str(parameter.name))
        for one in filter(None, value if isinstance(value, tuple) else [value]):
            arguments += parameter.opts[:1] if isinstance(parameter, click.Option) else []
            arguments += [] if one is True else [mounts.inside(one) if isinstance(one, Path) else str(one)]
    for folder, place in mounts.places.items():
        docker += ["-v", f"{folder}:{place}"]
    run = quoted(["docker", "run", "--rm", *docker, "-w", mounts.here, IMAGE, *arguments])
    return (
        "Grade in a container instead. Build it once, in a clone of lesson-grader, and then run it:\n"
        f"  docker build -t {IMAGE} .\n  {run}"
    )
