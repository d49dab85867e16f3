"""Whether a folder or a zip is one hand-in or a class, and whose each part of a class is."""

import re
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import islice

from grader.errors import Advice, GraderError, Remedy
from grader.identity import Identity
from grader.intake import downloads, names, scan, submitted
from grader.intake.handin import Unused
from grader.intake.joining import are_parts
from grader.intake.limits import Refused
from grader.intake.modules import Files, Module, holds_work
from grader.intake.names import Wanted
from grader.intake.neighbors import Neighbors
from grader.intake.originals import originals
from grader.intake.parcel import JUNK, Parcel, list_files, skipped
from grader.intake.tree import Node
from grader.messages import Message, message

NO_STUDENT = message("It is not any student's hand-in.")
NOTHING_COLLECTED = message("It holds no hand-in for this assignment.")
SHARED = message("It defines no exercise, and is used only as a module that others import.")
_SUPPORT = frozenset(
    {"test", "tests", "doc", "docs", "data", "figures", "images", "notebooks", "scripts", "env", "build"}
)
_LEVELS_SEARCHED = 3
"""How many folders may lie between the path that was given and a class."""
_SECTION = re.compile(
    r"(?:sec|sect|section|class|şube|sube|seksjon|klasse)[ _-]?(?:[a-z]|\d{1,3})", re.IGNORECASE
)


@dataclass
class Class:
    """The attempts that were found, unread, and the files that are part of none."""

    attempts: list[Parcel] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)


def named(name: str) -> tuple[Identity, ...]:
    """The student who is known only by the name of a file or a folder."""
    return (Identity(system="folder", key=name, name=name),)


def split(folder: Node, wanted: Wanted, stack: ExitStack, depth: int = 0) -> Class | None:
    """The class in this folder, or None if it is one hand-in."""
    everything = folder.children()
    entries = [entry for entry in everything if not names.is_junk(entry)]
    junk = [skipped(entry, JUNK) for entry in everything if names.is_junk(entry)]
    if download := downloads.recognize(entries):
        for parcel in download.attempts:
            parcel.fetched_at = folder.packed_at
        return Class(download.attempts, junk + [skipped(entry, NO_STUDENT) for entry in download.strays])
    if any(names.is_named(entry.name, wanted) and not entry.is_folder for entry in entries):
        return None
    if collection := submitted.collected(folder, entries, wanted):
        attempts, others = collection
        return Class(attempts, junk + [skipped(entry, NOTHING_COLLECTED) for entry in others])
    if any(names.is_part(entry.name, wanted) for entry in entries) or (depth and _is_spread(entries, wanted)):
        return None
    found = _by_name(entries, wanted)
    found.unused += junk
    with_code = [
        attempt
        for attempt in found.attempts
        if attempt.students[0].name.lower() not in _SUPPORT
        and any(entry.is_folder or entry.is_zip or names.is_code(entry.name) for entry in attempt.entries)
    ]
    if depth < _LEVELS_SEARCHED and (joined := _sections(folder, found, with_code, wanted, stack, depth)):
        return joined
    if len(with_code) > 1:
        return found
    if not with_code:
        is_one = any(names.is_generic(attempt.students[0].name, wanted) for attempt in found.attempts)
        return None if is_one or folder.archived else found
    sole = with_code[0].entries[0]
    if depth < _LEVELS_SEARCHED and (inner := _wrapped(sole, folder.archived, wanted, stack, depth)):
        inner.unused += found.unused
        inner.unused += [skipped(e, NO_STUDENT) for a in found.attempts for e in a.entries if e is not sole]
        return inner
    is_project = any(entry.name in (".git", ".engine", "pyproject.toml") for entry in everything)
    # A zip that holds something harmful beside one student's work is that student's.
    is_harmful = any(entry.fault and entry.archived for entry in entries)
    is_one = is_project or is_harmful or names.is_generic(with_code[0].students[0].name, wanted)
    return None if is_one else found


def _is_spread(entries: list[Node], wanted: Wanted) -> bool:
    """Whether these are one solution's modules, as `a.py` with one exercise and `b.py` with another."""
    loose = [entry for entry in entries if entry.opener and entry.name.endswith(".py")]
    if not 1 < len(loose) <= 2 * len(wanted.functions) + 2:
        return False
    modules = (Module.read(entry.name, entry, wanted) for entry in loose)
    return are_parts([module for module in modules if module.defined])


def merged(classes: list[tuple[str, Class]], wanted: Wanted) -> Class:
    """One class of several, each given with its place. A name alone never makes two hand-ins one student's."""
    joined = Class()
    first: dict[str, tuple[str, Parcel]] = {}
    for place, found in classes:
        for parcel in found.attempts:
            if parcel.students[0].system == "folder":
                name = parcel.students[0].name
                other_place, other = first.setdefault(name.casefold(), (place, parcel))
                if other_place != place and _content(other, wanted) != _content(parcel, wanted):
                    raise GraderError(
                        f'{other_place} and {place} both hold a hand-in named "{name}", and the two differ. '
                        "If they are two students', rename one. If they are one student's two attempts, "
                        "grade them in two commands, the older first. Nothing was graded."
                    )
        joined.attempts += found.attempts
        joined.unused += found.unused
    return joined


def _content(parcel: Parcel, wanted: Wanted) -> object:
    return parcel.read(wanted, []).source or originals(parcel.entries)[0]


def _sections(
    folder: Node, found: Class, with_code: list[Parcel], wanted: Wanted, stack: ExitStack, depth: int
) -> Class | None:
    """The students one level down, if what looked like students are sections or downloads."""
    with ExitStack() as trial:
        inner = {
            node: _section(node, wanted, trial, depth) for parcel in with_code for node in parcel.entries
        }
        sections = {node: students for node, students in inner.items() if students}
        if sections and len(sections) == len(inner):
            joined = merged([(node.origin, students) for node, students in sections.items()], wanted)
            others = (node for parcel in found.attempts for node in parcel.entries if node not in sections)
            joined.unused += [*found.unused, *(skipped(node, NO_STUDENT) for node in others)]
            stack.push(trial.pop_all())
            return joined
    for node, students in sections.items():
        # Among many students, a folder with two solutions is more likely one student's two drafts.
        is_loose = all(parcel.neighbors for parcel in students.attempts)
        is_usual = 2 * len(sections) > len(inner) if is_loose else 2 * len(sections) >= len(inner)
        if is_usual or len(students.attempts) > 2:
            who = names.listed(parcel.students[0].name for parcel in students.attempts)
            other = next(other for other in inner if other not in sections)
            raise GraderError(
                f"{node.origin} holds a class of its own ({who}), but {other.origin} beside it does not seem "
                f"to hold one for {wanted.module}. Give each class as a path of its own, or move "
                f"{node.name} out of {folder.name}. Nothing was graded."
            )
    return None


def _section(node: Node, wanted: Wanted, stack: ExitStack, depth: int) -> Class | None:
    """The class in this folder or zip, unless it could as well be one student's files."""
    with suppress(Refused), ExitStack() as trial:
        inside = node.unzip(trial, whole_class=not node.archived, origin=node.origin) if node.is_zip else node
        found = split(inside, wanted, trial, depth + 1) if inside.is_folder else None
        if found and found.attempts:
            # A student's own `ada_2026_10_pca.py` looks like Canvas's.
            is_download = found.attempts[0].students[0].system not in ("folder", "canvas")
            enough = 1 if is_download or _SECTION.fullmatch(names.stem(node.name)) else 2
            if len(_authors(found, wanted, enough)) == enough:
                stack.push(trial.pop_all())
                return found
    return None


def _authors(found: Class, wanted: Wanted, at_most: int) -> list[Parcel]:
    """The first few that may be named after a student, and hold an exercise of this assignment."""

    def holds_exercise(parcel: Parcel) -> bool:
        with suppress(Refused), ExitStack() as stack:
            files = Files(list_files(parcel.entries, stack, []), wanted)
            modules = (files.module(path) for path in files.entries if names.is_code(path))
            return any(
                (m.defined or m.answers) and not m.is_tooling and not m.is_for_another_assignment
                for m in modules
            )
        return False

    def is_someones(parcel: Parcel) -> bool:
        name = parcel.students[0].name
        is_numbered = re.search(r"\d{4}", name)  # As in `pca_20261234.py`.
        return name.lower() not in _SUPPORT and bool(is_numbered or not names.is_generic(name, wanted))

    return list(islice(filter(holds_exercise, filter(is_someones, found.attempts)), at_most))


def require_one_student(folder: Node, wanted: Wanted) -> None:
    """One student's `pca.py`, left loose in a class, would make the whole class pass for one hand-in."""
    entries = [entry for entry in folder.children() if not names.is_junk(entry)]
    modules = [entry for entry in entries if entry.opener and names.is_named(entry.name, wanted)]
    if not modules:
        return
    others = _authors(_by_name([entry for entry in entries if entry not in modules], wanted), wanted, 2)
    # A solution that is spread over modules has each exercise once.
    imported = {
        name.partition(".")[0] for one in modules for name in Module.read(one.name, one, wanted).imports
    }
    if len(others) == 2 and not any(parcel.students[0].name in imported for parcel in others):
        who = ", ".join(parcel.entries[0].name for parcel in others)
        cause = (
            f"{folder.name} looks like a class ({who}), but it also holds a {modules[0].name} with no student's "
            "name. Nothing was graded. Rename that file after its student, or move it out."
        )
        raise GraderError(Advice(cause, Remedy.NAME_STUDENT))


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
    neighbors = Neighbors(lambda: list(shared) if wanted.has_unnamed_work else entries, wanted, shared=True)
    attempts: dict[str, Parcel] = {}
    for entry in entries:
        if entry in shared:
            found.unused.append(skipped(entry, shared[entry]))
        elif entry.is_folder or (names.is_work(entry.name) and "/" not in entry.name):
            name = entry.name if entry.is_folder else names.stem(entry.name)
            if name not in attempts:
                attempts[name] = Parcel(named(name), entry.origin, [])
            attempts[name].entries.append(entry)
        elif "/" not in entry.name and holds_work(entry, wanted):
            name = entry.name.rpartition(".")[0] or entry.name
            attempts.setdefault(name, Parcel(named(name), entry.origin, [])).entries.append(entry)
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
    imported: set[str] = set()
    for entry in loose:
        if len(loose) == 1 and names.is_notebook(entry.name):  # It is slow to read, and nobody's helper.
            break
        module = Module.read(entry.name, entry, wanted)
        imported |= module.names_beside
        if module.is_tooling:
            found[entry] = NO_STUDENT
        elif (
            module.text.strip()
            and not (module.defined or module.answers)
            and not scan.bound_names(module.text) & wanted.functions
        ):
            idle.append(entry)
    helpers = {entry: SHARED for entry in idle if names.stem(names.original(entry.name)) in imported}
    # Where work has no name to tell it by, a classmate's import must not turn a student into a helper.
    if wanted.has_unnamed_work and len(loose) - len(found) - len(helpers) > 1:
        return found
    return found | helpers
