"""One attempt's files → one hand-in."""

from collections.abc import Collection, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime

from grader.identity import Identity
from grader.intake import limits, names
from grader.intake.assigned import choose_notebooks, modules_with
from grader.intake.choice import choose
from grader.intake.gathering import gather
from grader.intake.handin import HandIn, Source, Unused
from grader.intake.limits import MB, Refused
from grader.intake.modules import Files, Module
from grader.intake.names import Wanted
from grader.intake.neighbors import Neighbors
from grader.intake.tree import TOO_MANY_NAMES, Node
from grader.messages import Message, message

JUNK = message("It belongs to a tool or to the operating system.")
NOT_NEEDED = message("It is not the graded module, nor a module or small data file which that one uses.")
ANOTHER_ASSIGNMENT = message("This is the work for another assignment. Hand in the work for this one.")


@dataclass
class Parcel:
    """Where a hand-in is, before anything of it is read. A sole folder's content counts as its top level."""

    students: tuple[Identity, ...]
    origin: str
    entries: list[Node]
    submitted_at: datetime | None = None
    sequence: int = 0
    flagged_late: bool = False
    neighbors: Neighbors | None = None
    """For a lone module: finds what it imports from the folder around it."""
    may_be_partial: bool = False
    """It was told from the student's other attempts by file names alone."""
    fetched_at: datetime | None = None

    def read(self, wanted: Wanted, unused: list[Unused], *, allow_blank: bool = False) -> HandIn:
        """What holds no work has a problem and no source. With `allow_blank`, an untouched starter has one."""
        source, problem, notes = None, None, list[Message]()
        with ExitStack() as stack:
            try:
                files = Files(list_files(self.entries, stack, unused, wanted.given), wanted)
                source, notes = self._source(files, unused, allow_blank)
            except Refused as refusal:
                problem = refusal.cause
                unused.extend(
                    Unused(path=entry.origin or entry.name, cause=problem) for entry in self.entries
                )
        return HandIn(
            students=self.students,
            origin=self.origin,
            source=source,
            problem=problem,
            notes=tuple(notes),
            submitted_at=self.submitted_at,
            sequence=self.sequence,
            flagged_late=self.flagged_late,
            fetched_at=self.fetched_at,
        )

    def _source(self, files: Files, unused: list[Unused], allow_blank: bool) -> tuple[Source, list[Message]]:
        entry, notes = choose(files)
        if entry.problem:
            raise Refused(entry.problem)
        if not (entry.text.strip() or entry.has_own_text or gather(files, [entry]).has_work):
            if entry.is_notebook and files.entries[entry.path].size:
                raise Refused(message("There is no code in {file}.", file=entry.name))
            raise Refused(message("{file} is empty.", file=entry.name))
        if self.may_be_partial and not (entry.is_named or entry.defined or entry.answers or entry.is_joined):
            raise Refused(
                message("{file} has none of the exercises. Hand in all your files together.", file=entry.name)
            )
        name, needed = self._needed_with(entry, files)
        beside = modules_with(files, entry) if files.wanted.notebooks else {}
        imported = beside | needed
        if problem := next((module.problem for module in imported.values() if module.problem), None):
            raise Refused(problem)
        if entry.is_for_another_assignment and not any(module.work for module in imported.values()):
            raise Refused(ANOTHER_ASSIGNMENT)
        written = gather(files, [entry, *imported.values()])
        is_blank = all(module.is_blank for module in (entry, *imported.values()))
        data = files.data_named_by(entry, imported.values())
        has_own_data = not data.keys().isdisjoint(files.wanted.handed_out.student_files)
        if is_blank and not (allow_blank or written.has_work or has_own_data):
            raise Refused(no_work(next(iter(imported.values())) if entry.is_joined else entry))
        content = {place: files.entries[path].read(limits.DATA_BYTES) for place, path in data.items()}
        content |= {place: module.content for place, module in imported.items()}
        content[name] = entry.content
        _check_paths(content.keys())
        used = {entry.path, *written.paths, *data.values(), *(module.path for module in imported.values())}
        for path, file in files.entries.items():
            if path not in used:
                problem = files.module(path).problem if names.is_code(path) else file.fault
                unused.append(Unused(path=file.origin, cause=problem or NOT_NEEDED))
        notes += [module.note for module in (entry, *imported.values()) if module.note]
        return Source(entry=name, files=content, answers=written.answers), notes + written.notes

    def _needed_with(self, entry: Module, files: Files) -> tuple[str, dict[str, Module]]:
        """The name under which the entry runs, and the modules and notebooks that it needs, by their paths."""
        name = entry.name
        needed = (self.neighbors.needed_by(entry) if self.neighbors else {}) | files.imported_by(entry)
        if len(files.wanted.notebooks) > 1:  # Each is run under the name that it was handed out with.
            notebooks = choose_notebooks(files)[0]
            (name, _), *others = notebooks.items() or [(name, entry)]
            for place, notebook in others:
                needed |= {place: notebook, **files.imported_by(notebook)}
        return name, needed


def no_work(module: Module) -> Message:
    return message(
        "Nothing is written in {file} yet. Save your work, and hand in that file.", file=module.name
    )


def _check_paths(paths: Collection[str]) -> None:
    """A zip can hold names that no disk can, and the sandbox has to save these."""
    for path in paths:
        parts = path.encode().split(b"/")
        in_a_file = any(path[:at] in paths for at, letter in enumerate(path[:1000]) if letter == "/")
        if in_a_file or len(path) > 1000 or max(map(len, parts)) > 255:
            raise Refused(message("The name {file} cannot be used. Rename the file.", file=path[:100]))


def list_files(
    entries: list[Node], stack: ExitStack, unused: list[Unused], given: frozenset[str] = frozenset()
) -> dict[str, Node]:
    """An attempt's files by path, through its folders and archives and within the limits, but for `given`."""
    walk = _Walk(stack, unused, given)
    for entry in entries:
        walk.add(entry, "" if len(entries) == 1 and entry.is_folder else entry.name)
    return walk.files


@dataclass
class _Walk:
    stack: ExitStack
    unused: list[Unused]
    given: frozenset[str]
    files: dict[str, Node] = field(default_factory=dict)
    seen: int = 0
    unpacked: int = 0
    archived_names: int = 0

    def add(self, entry: Node, path: str, depth: int = 0, archives: int = 0) -> None:
        if self.given and not entry.is_folder and names.is_given(path, self.given):
            return
        self._count(entry, depth)
        if entry.is_zip or (names.is_code(entry.name) and entry.head() == b"PK\3\4"):
            if archives == limits.ARCHIVE_DEPTH:
                raise Refused(message("Zip files are nested more than {limit} deep.", limit=archives))
            archive = entry.unzip(self.stack)
            self.archived_names += archive.size
            if self.archived_names > limits.ARCHIVED_NAMES:
                raise Refused(TOO_MANY_NAMES)
            self._add_all(archive.children(), path, depth + 1, archives + 1)
        elif entry.is_folder:
            children = entry.children()
            if depth and names.is_environment(children):
                self.unused.append(skipped(entry, JUNK))
            else:
                self._add_all(children, path, depth + 1, archives)
        else:
            # A zip may hold a name twice. Both are kept, as if from two archives, so neither is guessed.
            if path in self.files:
                path = f"({self.seen}).zip/{path}"
            self.files[path] = entry

    def _add_all(self, children: Iterable[Node], folder: str, depth: int, archives: int) -> None:
        for child in children:
            if names.is_junk(child):
                self._count(None, depth)
                self.unused.append(skipped(child, JUNK))
            else:
                self.add(child, f"{folder}/{child.name}" if folder else child.name, depth, archives)

    def _count(self, entry: Node | None, depth: int) -> None:
        self.seen += 1
        if entry and entry.archived:
            if entry.fault:
                raise Refused(entry.fault)
            self.unpacked += entry.size
        if self.seen > limits.FILES:
            raise Refused(message("The hand-in has more than {limit} files.", limit=limits.FILES))
        if depth > limits.FOLDER_DEPTH:
            raise Refused(message("Folders are nested more than {limit} deep.", limit=limits.FOLDER_DEPTH))
        if self.unpacked > limits.UNPACKED_BYTES:
            limit = limits.UNPACKED_BYTES // MB
            raise Refused(message("The hand-in unpacks to more than {limit} MB.", limit=limit))


def skipped(entry: Node, cause: Message) -> Unused:
    return Unused(path=entry.origin + "/" * entry.is_folder, cause=entry.fault or cause)
