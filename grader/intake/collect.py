"""Paths and uploads → hand-ins."""

import weakref
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from grader.errors import GraderError
from grader.identity import Identity
from grader.intake import downloads, layout, names, tree
from grader.intake.handin import HandIn, Unused
from grader.intake.limits import Refused
from grader.intake.modules import Module
from grader.intake.names import Wanted
from grader.intake.neighbors import Neighbors
from grader.intake.originals import originals
from grader.intake.parcel import JUNK, NOT_NEEDED, Parcel, skipped
from grader.intake.tree import Node
from grader.messages import Message

__all__ = ["Collected", "Wanted", "collect", "read_one", "read_upload"]


class Collected:
    """Hand-ins that are read one at a time. Each student's attempts come together, oldest first."""

    def __init__(self, found: layout.Class, wanted: Wanted, archives: ExitStack) -> None:
        self._found, self._wanted = found, wanted
        self.unused: list[Unused] = list(found.unused)
        """Complete once the last hand-in has been read."""
        self._problems: dict[str, Message | None] = {}
        self._neighbors_used: set[str] = set()
        """The names of the loose helpers that went into a hand-in."""
        weakref.finalize(self, archives.close)

    def __len__(self) -> int:
        return len(self._found.attempts)

    def __iter__(self) -> Iterator[HandIn]:
        self.unused[:] = self._found.unused
        for attempt in self._found.attempts:
            hand_in = attempt.read(self._wanted, self.unused)
            self._problems[hand_in.origin] = hand_in.problem
            if attempt.neighbors and hand_in.source:
                self._neighbors_used.update(hand_in.source.files)
            kept, notes = originals(attempt.entries)
            yield hand_in.model_copy(update={"originals": kept, "notes": (*hand_in.notes, *notes)})

    def unused_lines(self) -> list[str]:
        """For the instructor: a line for each file that may be someone's work, and one for all the rest.

        A hand-in that could not be used is left out, since its own result says why. So is what tools leave.
        """
        lines, rest = [], []
        for file in self.unused:
            if file.cause == JUNK or self._problems.get(file.path) == file.cause:
                continue
            name = file.path.rpartition("/")[2]
            if file.cause == layout.SHARED:
                if names.original(name) not in self._neighbors_used | self._wanted.given:
                    lines.append(
                        f"Not used: {file.path}: nothing says whose helper it is. Put it in a folder with its "
                        "author's work, and grade again. If it is your own, list it in the assignment's `files`."
                    )
                continue
            is_stray = file.cause == layout.NO_STUDENT and not (
                file.path.endswith("/") or names.is_work(file.path)
            )
            if file.cause == NOT_NEEDED or is_stray:
                rest.append(file.path)
            else:
                lines.append(f"Not used: {file.path}: {file.cause}")
        if rest:
            rest.sort(key=lambda path: not names.is_code(path))
            count = f" ({len(rest)} files)" if len(rest) > 5 else ""
            lines.append(f"Not used, since no graded code needs them: {names.listed(rest)}{count}")
        return lines


def collect(
    paths: Sequence[Path], wanted: Wanted, student: str | None = None, instructors: Sequence[Path] = ()
) -> Collected:
    """Every attempt under these paths. With `student`, each path is one attempt of that student.

    `instructors` are the course's own files. They are nobody's hand-in.
    """
    own = [path for path in paths if path.resolve() in instructors]
    if own and len(own) == len(paths):
        raise GraderError(
            f"{own[0]} is the course's own file, and no student's work. Give the students' hand-ins, "
            "or run `grader verify` on your solution."
        )
    given = {
        path: tree.without(tree.from_path(path), path.resolve(), instructors)
        for path in {path.absolute(): None for path in paths if path not in own}
    }
    found = layout.Class()
    # A shell pattern such as `download/*` gives a download file by file.
    if student is None and (
        download := downloads.recognize([replace(entry, origin=entry.name) for entry in given.values()])
    ):
        found.attempts += download.attempts
        strays = {entry.name for entry in download.strays if entry.is_folder or names.is_work(entry.name)}
        found.unused += [skipped(e, layout.NO_STUDENT) for e in download.strays if e.name not in strays]
        given = {path: entry for path, entry in given.items() if entry.name in strays}
    alone: list[tuple[Parcel, Path]] = []
    neighbors: dict[Path, Neighbors] = {}
    classes = [("", found)]
    with ExitStack() as archives:
        for path, entry in given.items():
            inside = _class_in(entry, wanted, archives, is_one_students=student is not None)
            if inside and student is not None:
                if len({a.students for a in inside.attempts if _holds_more_than_a_file(a)}) > 1:
                    raise GraderError(
                        f"{path} holds the work of several students, so it cannot be {student}'s."
                    )
                inside = None
            if inside is None:
                name = _owner(path, entry, wanted) if student is None else tree.clean(student)
                inside = layout.Class([_single(path, entry, layout.named(name), wanted, neighbors)])
            if student is None and len(inside.attempts) == 1 and inside.attempts[0].entries == [entry]:
                alone.append((inside.attempts[0], path))
            classes.append((str(path) if student is None else "", inside))
        _keep_apart(alone, wanted)
        if student is None:
            _share_folders(alone, neighbors, wanted)
        found = layout.merged(classes, wanted)
        _put_in_order(found.attempts)
        return Collected(found, wanted, archives.pop_all())


def read_one(path: Path, wanted: Wanted, students: Sequence[Identity]) -> HandIn:
    """A file or a folder as one hand-in, whatever it holds. An untouched starter is read too, to be checked."""
    return _single(path, tree.from_path(path), tuple(students), wanted, {}).read(wanted, [], allow_blank=True)


def read_upload(name: str, content: bytes, wanted: Wanted, students: Sequence[Identity]) -> HandIn:
    """A module, a notebook or a zip as one hand-in."""
    entry = tree.from_bytes(name, content)
    return Parcel(tuple(students), entry.origin, [entry]).read(wanted, [])


def modules_beside(file: Path, wanted: Wanted) -> list[Path]:
    """The student's own modules that this one imports from its folder, directly or not."""
    if not names.is_code(file.name):
        return []
    node = tree.from_path(file)
    neighbors = Neighbors(tree.from_path(file.parent).children, wanted, shared=False)
    with suppress(Refused):  # Whoever reads the hand-in will say why.
        needed = neighbors.needed_by(Module.read(node.name, node, wanted))
        paths = (file.parent / module.path for module in needed.values())
        return [path for path in paths if path.is_file()]
    return []


def _share_folders(
    alone: list[tuple[Parcel, Path]], neighbors: dict[Path, Neighbors], wanted: Wanted
) -> None:
    """After a pattern such as `class/*.py`, the files beside a `pca.py` are classmates' too."""
    counts = Counter(path.parent for _, path in alone)
    for parcel, path in alone:
        if counts[path.parent] > 1 and path.parent in neighbors:
            neighbors[path.parent].shared = True
            if wanted.has_unnamed_work:
                parcel.neighbors = None


def _class_in(
    entry: Node, wanted: Wanted, archives: ExitStack, *, is_one_students: bool
) -> layout.Class | None:
    """What cannot be opened is one hand-in, which will say why."""
    with suppress(Refused), ExitStack() as trial:
        folder = entry.unzip(trial, whole_class=True) if entry.is_zip else entry
        found = layout.split(folder, wanted, trial) if folder.is_folder else None
        if not found and folder.is_folder and not is_one_students:
            layout.require_one_student(folder, wanted)
        if found:
            if entry.is_zip and len(found.attempts) == 1 and found.attempts[0].students[0].system == "folder":
                # Opened again when its turn comes, so that a thousand such zips are not all held open.
                return layout.Class([Parcel(found.attempts[0].students, entry.origin, [entry])])
            archives.push(trial.pop_all())
            return found
    return None


def _holds_more_than_a_file(attempt: Parcel) -> bool:
    return attempt.students[0].system != "folder" or attempt.neighbors is None


def _single(
    path: Path, entry: Node, students: tuple[Identity, ...], wanted: Wanted, neighbors: dict[Path, Neighbors]
) -> Parcel:
    attempt = Parcel(students, entry.name, [entry])
    if not entry.is_folder and not entry.is_zip:
        folder = path.absolute().parent
        attempt.neighbors = neighbors.setdefault(
            folder, Neighbors(lambda: tree.from_path(folder).children(), wanted)
        )
    return attempt


def _owner(path: Path, entry: Node, wanted: Wanted) -> str:
    if entry.is_folder:
        return entry.name
    folder = tree.clean(path.parent.resolve().name)
    return folder if folder and _says_nothing(entry.name, wanted) else names.stem(entry.name)


def _says_nothing(file: str, wanted: Wanted) -> bool:
    """True of `pca (1).py` and `solution.zip`, but `pca_1234.py` may hold a student number."""
    name = names.stem(names.original(file))
    return name.lower() == wanted.module.lower() or (
        names.is_generic(name, wanted) and not any(map(str.isdigit, name))
    )


def _keep_apart(alone: list[tuple[Parcel, Path]], wanted: Wanted) -> None:
    """Gives namesakes more of their path as their name, so that one's grade cannot replace another's.

    `ada/src/pca.py` and `bob/src/pca.py` would both be "src", and `ada/answers.py` and `bob/answers.py` "answers".
    """
    namesakes: dict[str, list[tuple[Parcel, Path]]] = {}
    for attempt, path in alone:
        name, entry = attempt.students[0].name, attempt.entries[0]
        if entry.is_folder or (_says_nothing(entry.name, wanted) and name == tree.clean(path.parent.name)):
            if names.is_generic(name, wanted):
                namesakes.setdefault(name, []).append((attempt, path if entry.is_folder else path.parent))
        else:
            namesakes.setdefault(name, []).append(
                (attempt, path.with_name(names.stem(path.name) or path.name))
            )
    for group in namesakes.values():
        if len({place for _, place in group}) > 1:
            steps = zip(*(place.parts for _, place in group), strict=False)
            shared = next((at for at, step in enumerate(steps) if len(set(step)) > 1), 0)
            for attempt, place in group:
                attempt.students = layout.named(tree.clean("/".join(place.parts[shared:])))


def _put_in_order(attempts: list[Parcel]) -> None:
    """Students stay in the order in which they were found. Each one's attempts come together, oldest first."""
    students = dict.fromkeys(map(_student_of, attempts))
    places = {student: place for place, student in enumerate(students)}

    def rank(attempt: Parcel) -> tuple[int, datetime, int, datetime]:
        time = attempt.submitted_at or datetime.min
        time = time if time.tzinfo else time.replace(tzinfo=UTC)
        return places[_student_of(attempt)], time, attempt.sequence, attempt.fetched_at or datetime.min

    attempts.sort(key=rank)


def _student_of(attempt: Parcel) -> tuple[str, str]:
    return attempt.students[0].system, attempt.students[0].key
