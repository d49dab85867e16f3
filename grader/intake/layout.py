"""Whether a folder or a zip is one hand-in or a class, and whose each part of a class is."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

from grader.identity import Identity
from grader.intake import lms, names
from grader.intake.handin import Unused
from grader.intake.limits import Refused
from grader.intake.modules import Module
from grader.intake.names import Wanted
from grader.intake.neighbors import Neighbors
from grader.intake.parcel import JUNK, Parcel, skipped
from grader.intake.tree import Node
from grader.messages import Message, message

NO_STUDENT = message("It is not any student's hand-in.")
SHARED = message("It defines no exercise, and is used only as a module that others import.")
_SUPPORT = frozenset(
    {"test", "tests", "doc", "docs", "data", "figures", "images", "notebooks", "scripts", "env", "build"}
)


@dataclass
class Class:
    attempts: list[Parcel] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)


def named(name: str) -> tuple[Identity, ...]:
    return (Identity(system="folder", key=name, name=name),)


def split(folder: Node, wanted: Wanted, stack: ExitStack, depth: int = 0) -> Class | None:
    """The class in this folder, or None if it is one hand-in."""
    everything = folder.children()
    entries = [entry for entry in everything if not names.is_junk(entry)]
    junk = [skipped(entry, JUNK) for entry in everything if names.is_junk(entry)]
    if download := lms.recognize(entries):
        return Class(download.attempts, junk + [skipped(entry, NO_STUDENT) for entry in download.strays])
    if any(names.is_named(entry.name, wanted) and not entry.is_folder for entry in entries):
        return None
    found = _by_name(entries, wanted)
    found.unused += junk
    with_code = [
        attempt
        for attempt in found.attempts
        if attempt.students[0].name.lower() not in _SUPPORT
        and any(entry.is_folder or entry.is_zip or names.is_code(entry.name) for entry in attempt.entries)
    ]
    if len(with_code) > 1:
        return found
    if not with_code:
        is_one = any(names.is_generic(attempt.students[0].name, wanted) for attempt in found.attempts)
        return None if is_one or folder.archived else found
    sole = with_code[0].entries[0]
    if depth < 3 and (inner := _wrapped(sole, folder.archived, wanted, stack, depth)):
        inner.unused += found.unused
        inner.unused += [skipped(e, NO_STUDENT) for a in found.attempts for e in a.entries if e is not sole]
        return inner
    is_project = any(entry.name in (".git", ".engine", "pyproject.toml") for entry in everything)
    # A zip that holds something harmful beside one student's work is that student's.
    is_harmful = any(entry.fault and entry.archived for entry in entries)
    return (
        None if is_project or is_harmful or names.is_generic(with_code[0].students[0].name, wanted) else found
    )


def _wrapped(entry: Node, archived: bool, wanted: Wanted, stack: ExitStack, depth: int) -> Class | None:
    """The class one level down: a folder that was zipped whole, or a download that was put in a folder."""
    with suppress(Refused), ExitStack() as trial:
        inside = entry.unzip(trial, whole_class=not entry.archived) if entry.is_zip else entry
        inner = split(inside, wanted, trial, depth + 1) if inside.is_folder else None
        if inner and inner.attempts:
            from_lms = inner.attempts[0].students[0].system != "folder"
            if from_lms or (archived and len(inner.attempts) > 1):
                stack.push(trial.pop_all())
                return inner
    return None


def _by_name(entries: list[Node], wanted: Wanted) -> Class:
    found = Class()
    shared = _shared_modules(entries, wanted)
    neighbors = Neighbors(lambda: entries, wanted)
    attempts: dict[str, Parcel] = {}
    for entry in entries:
        if entry in shared:
            found.unused.append(skipped(entry, shared[entry]))
        elif entry.is_folder or (names.is_work(entry.name) and "/" not in entry.name):
            name = entry.name if entry.is_folder else names.stem(entry.name)
            if name not in attempts:
                attempts[name] = Parcel(named(name), entry.origin, [])
            attempts[name].entries.append(entry)
        else:
            found.unused.append(skipped(entry, NO_STUDENT))
    found.attempts = list(attempts.values())
    for attempt in found.attempts:
        if not any(entry.is_folder or entry.is_zip for entry in attempt.entries):
            attempt.neighbors = neighbors
    return found


def _shared_modules(entries: list[Node], wanted: Wanted) -> dict[Node, Message]:
    """The loose modules that are no student: tests, and helpers that define no exercise."""
    loose = [entry for entry in entries if entry.opener and names.is_code(entry.name)]
    found: dict[Node, Message] = {}
    idle: list[Node] = []
    for entry in loose:
        if not names.is_notebook(entry.name):
            module = Module.read(entry.name, entry, wanted)
            if module.is_tooling:
                found[entry] = NO_STUDENT
            elif module.text.strip() and not any(f"def {name}" in module.text for name in wanted.functions):
                idle.append(entry)
    if idle:
        imported = {name for entry in loose for name in Module.read(entry.name, entry, wanted).imports}
        found |= {entry: SHARED for entry in idle if names.stem(names.original(entry.name)) in imported}
    return found
