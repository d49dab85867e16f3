"""One attempt's files, read only when needed, and what each module needs beside it."""

import difflib
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice

from grader.intake import answers, cells, limits, names, notebook, scan
from grader.intake.decoding import as_utf_8, decode, line_with_a_lost_letter, unreadable
from grader.intake.limits import Refused
from grader.intake.names import Wanted
from grader.intake.tree import Node
from grader.messages import Message, message
from grader.written import Part

_TOO_MUCH_CODE = message("There is too much code here. Hand in only your own work.")


@dataclass(eq=False)
class Module:
    """A Python file or a notebook. With a `problem` it has no text."""

    path: str
    wanted: Wanted
    content: bytes = b""
    text: str = ""
    problem: Message | None = None
    note: Message | None = None
    written: dict[str, str] = field(default_factory=dict)
    is_joined: bool = False
    """It was written by `joining`, and only imports the student's modules."""
    answers: dict[str, list[Part]] = field(default_factory=dict)
    """The written answers that it has."""
    has_own_text: bool = False
    """It is a notebook with no code of the student's, but with a text cell that the instructor's starter lacks."""

    @classmethod
    def read(cls, path: str, entry: Node, wanted: Wanted) -> "Module":
        """Reads it by what it holds, whatever its ending."""
        try:
            may_be_notebook = names.is_notebook(entry.name) or (
                entry.size > limits.MODULE_BYTES and entry.head().startswith(b"{")
            )
            content = entry.read(limits.NOTEBOOK_BYTES if may_be_notebook else limits.MODULE_BYTES)
            text, note = decode(entry.name, content)
            if _is_notebook(entry.name, text):
                made = notebook.convert(entry.name, text, wanted)
                if note and any(map(line_with_a_lost_letter, (made.code, *made.written.values()))):
                    raise notebook.damaged(entry.name)
                module = cls(path, wanted, made.code.encode(), made.code, note=note, written=made.written)
                if wanted.handed_out.starters and module._has_no_own_code:
                    texts = (cell.source for cell in cells.notebook_cells(text) if not cell.is_code)
                    module.has_own_text = not all(map(wanted.handed_out.has_text, texts))
                return module._with_answers(text, is_export=False)
            made = notebook.from_module(text, wanted)
            plain = made.code
            if note and (line := line_with_a_lost_letter(plain)):
                raise unreadable(entry.name, line)
            content = as_utf_8(plain) if note or plain != text else content
            module = cls(
                path, wanted, content, plain + scan.exported_cells(plain), note=note, written=made.written
            )
            return module._with_answers(text, is_export=True)
        except Refused as refusal:
            return cls(path, wanted, problem=refusal.cause)

    def _with_answers(self, text: str, *, is_export: bool) -> "Module":
        slots = self.wanted.written
        if any(names.is_copy_of(self.name, other) for other, _ in self.wanted.notebooks):
            slots = tuple(slot for slot in slots if names.is_copy_of(self.name, slot.notebook))
        if slots:
            read = cells.exported_cells(text) if is_export else cells.notebook_cells(text)
            code = (
                "\n".join(cell.source for cell in read if cell.is_code) if scan.is_cells(self.text) else text
            )
            named = {slot.name: answers.in_code(code, slot.name) for slot in slots if not slot.notebook}
            found = named | answers.in_cells(read, slots, self.wanted, is_export=is_export)
            self.answers = {name: parts for name, parts in found.items() if parts}
        return self

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def is_notebook(self) -> bool:
        return names.is_notebook(self.path) or scan.is_cells(self.text)

    @cached_property
    def is_named(self) -> bool:
        return names.is_named(self.name, self.wanted)

    @cached_property
    def defined(self) -> dict[str, str]:
        return scan.definitions(self.text, self.wanted.functions, self.wanted.variables)

    @cached_property
    def work(self) -> dict[str, str]:
        """The exercises that are more than the starter's stub."""
        if self.wanted.handed_out.starters and not self.adds_an_answer:
            return {}
        return {name: code for name, code in self.defined.items() if code}

    @cached_property
    def adds_an_answer(self) -> bool:
        """Whether its code seems to answer something that the instructor's starter leaves open."""
        texts = (self.text, *self.written.values())
        return any(self.wanted.handed_out.is_answered_in(text, self.wanted.functions) for text in texts)

    @cached_property
    def imports(self) -> set[str]:
        return scan.imports(self.text)

    @cached_property
    def files_run(self) -> set[str]:
        return scan.files_run(self.text)

    @property
    def names_beside(self) -> set[str]:
        """The files, without their endings, and the folders that it may use from its own folder."""
        imported = {name.lstrip(".").partition(".")[0] for name in self.imports}
        return imported | {names.stem(path.partition("/")[0]) for path in self.files_run}

    @cached_property
    def folders_named(self) -> set[str]:
        """Words that may name a folder with its helpers, if it looks beyond its own."""
        looks_beyond = self.files_run or re.search(r"sys\.path|chdir|'cd'", self.text)
        return scan.words(self.text) if looks_beyond else set()

    @cached_property
    def is_blank(self) -> bool:
        """Whether nothing was added to a starter, or to an empty file."""
        if self.is_joined:
            return True
        has_text = self.has_own_text or any(map(answers.is_written, self.answers.values()))
        return not has_text and self._has_no_own_code

    @property
    def _has_no_own_code(self) -> bool:
        if self._is_kits_script or all(
            map(self.wanted.handed_out.has_code, (self.text, *self.written.values()))
        ):
            return True
        wanted, text = self.wanted, self.text
        for slot in wanted.written:
            text = re.sub(rf"(?m)^{slot.name}[ \t]*+=", "", text)  # The starter's place for a text.
        has_work = self.work or self.answers or self.written
        return not has_work and scan.is_blank(text, wanted.functions, wanted.supplied)

    @cached_property
    def names_answered(self) -> set[str]:
        """Those of the names that the assignment asks for which it sets, also misspelt."""
        asked = {*self.wanted.handed_out.asked, *self.wanted.functions}
        own = scan.bound_names(self.text)
        misspelt = (_nearest(name, asked) for name in sorted(own - asked)[:200])
        return (own & asked).union(*misspelt)

    @property
    def is_unrelated(self) -> bool:
        """Whether nothing ties it to the assignment: not its name, a name that it sets, or a written answer."""
        wanted = self.wanted
        is_expected = (
            self.name in wanted.handed_out.student_files or names.stem(self.name) in wanted.handed_out.asked
        )
        # A notebook's tests say what they read. A course's own probe may read any name.
        may_be_probed = wanted.has_unnamed_work and not wanted.notebooks
        return not (self.is_named or is_expected or may_be_probed or self.answers or self.names_answered)

    @property
    def is_for_another_assignment(self) -> bool:
        """Whether it has others' exercises, and no sign of one that only this assignment has."""
        wanted = self.wanted
        own = wanted.functions - wanted.elsewhere
        if self.work.keys() & own or self.answers:
            return False
        foreign = scan.definitions(self.text, wanted.elsewhere - wanted.functions - wanted.supplied)
        if len(foreign) <= len(self.work):
            return False
        rest = scan.bound_names(self.text) - {*foreign, *self.work, *wanted.supplied}
        if rest & own:
            return False
        if not self.is_named:
            return True
        # Under the right name, a helper that another assignment happens to ask for is no proof.
        functions = list(scan.definitions(self.text, rest))[:200]
        misspelt = any(_nearest(name, own) for name in functions)
        return not misspelt and (len(foreign) > 2 or not functions)

    @property
    def is_tooling(self) -> bool:
        """A test, a package's plumbing, or a kit's own script."""
        is_named_so = names.is_tooling(self.name) and ("def test" in self.text or not self.work)
        return is_named_so or self._is_kits_script

    @property
    def _is_kits_script(self) -> bool:
        imports = ("from grader.cli.scripts import", "from grader.kit.kernel import")
        return any(line in self.text for line in imports) and not self.work


def _nearest(name: str, among: Iterable[str]) -> list[str]:
    """The one that it may be a misspelling of, if any."""
    return difflib.get_close_matches(name.lower()[:100], among, 1, 0.85)


def rivals(first: Module, second: Module) -> Refused:
    """The refusal of a hand-in in which either of two files could be the one to grade."""
    return Refused(
        message(
            "Both {first} and {second} could be your solution. Hand in only one of them.",
            first=first.path,
            second=second.path,
        )
    )


def not_graded(others: Iterable[Module], graded: str) -> list[Message]:
    """A note for each of the first few files that could have been meant, beside the `graded` ones."""
    return [
        message("{file} was graded, and {other} was not.", file=graded, other=one.path)
        for one in islice(others, 5)
    ]


def holds_work(file: Node, wanted: Wanted) -> bool:
    """Whether a file that is not named as code has an exercise in it all the same."""
    may_be_code = file.opener and not names.is_data(file.name)
    return bool(may_be_code and ((module := Module.read(file.name, file, wanted)).work or module.answers))


def _is_notebook(name: str, text: str) -> bool:
    """Under a notebook's name, whatever is not Python counts as a notebook, if a damaged one."""
    if re.match(r"\s*+\{", text):
        return names.is_notebook(name) or '"nbformat"' in text or '"cell_type"' in text
    has_python = re.search(r"(?m)^(?:def|class|import|from) ", text) and not re.match(r"\s*+<", text)
    return names.is_notebook(name) and bool(text.strip()) and not has_python


class Files:
    """By path within the attempt."""

    def __init__(self, entries: dict[str, Node], wanted: Wanted) -> None:
        self.entries, self.wanted = entries, wanted
        self._modules: dict[str, Module] = {}
        self._known_roots: dict[Module, list[str]] = {}
        self._bytes_read = self._code_read = self._paths_tried = 0

    def module(self, path: str) -> Module:
        if path not in self._modules:
            entry = self.entries[path]
            module = self._modules[path] = Module.read(path, entry, self.wanted)
            self._bytes_read += min(entry.size, limits.NOTEBOOK_BYTES)
            self._code_read += len(module.content)
            if self._code_read > limits.CODE_BYTES or self._bytes_read > 2 * limits.NOTEBOOK_BYTES:
                raise Refused(_TOO_MUCH_CODE)
        return self._modules[path]

    def imported_by(self, entry: Module) -> dict[str, Module]:
        """The student's modules that it needs, directly or not, by the paths they must have beside it."""
        if len(self.entries) == 1 and not (entry.written or entry.is_joined):
            return {}
        found: dict[str, Module] = {}
        waiting = [("", entry)]
        while waiting:
            package, importer = waiting.pop()
            for path in chain(_paths(importer.imports, package), sorted(importer.files_run)):
                self._paths_tried += 1
                if self._paths_tried > 100_000:
                    raise Refused(_TOO_MUCH_CODE)
                if path not in found and (module := self._find(path, entry)):
                    # Any string in the code may look like a file that is run, so a broken one is passed over.
                    if module.problem and path in importer.files_run:
                        continue
                    found[path] = module
                    waiting.append((posixpath.dirname(path), module))
        return found

    def data_named_by(self, entry: Module, modules: Iterable[Module]) -> dict[str, str]:
        """Paths beside the entry, and in the attempt, of the data files whose names are in the code."""
        home = posixpath.dirname(entry.path)
        prefix = f"{home}/" if home else ""
        beside = [path for path in self.entries if path.startswith(prefix) and not names.is_work(path)]
        if not beside:
            return {}
        text = "\n".join(module.text for module in (entry, *modules))
        quoted = set(re.findall(r"""["'/\\]([^"'/\\\n]++)(?=["'])""", text))
        # Windows and macOS find a file in any case.
        spellings = {name.lower(): name for name in sorted(quoted)}
        found: dict[str, str] = {}
        room = limits.DATA_BYTES
        for path in beside:
            folder, name = posixpath.split(path.removeprefix(prefix))
            file = self.entries[path]
            if name not in quoted:
                name = names.original(name)
                if name not in quoted and all(part in text for part in folder.split("/")):
                    name = spellings.get(name.lower(), name)
                if name not in quoted or posixpath.join(home, folder, name) in self.entries:
                    continue
            if file.opener and file.size <= room:
                found[posixpath.join(folder, name)] = path
                room -= file.size
        return found

    def _find(self, path: str, entry: Module) -> Module | None:
        # In the sandbox, the assignment's name is the entry's own.
        if path == f"{self.wanted.module}.py" and not entry.is_joined:
            return None
        if path in entry.written:
            return Module(path, self.wanted, entry.written[path].encode(), entry.written[path])
        for root in self._roots(entry):
            place = f"{root}/{path}" if root else path
            if actual := place if place in self.entries else self._copies.get(place):
                return None if path == entry.name else self.module(actual)
        return None

    def _roots(self, entry: Module) -> list[str]:
        """Its folder and those above, since `src/pca.py` may say `from src import helpers`. Then those it names."""
        if entry not in self._known_roots:
            roots = [posixpath.dirname(entry.path)]
            while roots[-1].strip("/"):
                roots.append(posixpath.dirname(roots[-1]))
            folders = {posixpath.dirname(path) for path in self.entries}
            folders |= {posixpath.dirname(folder) for folder in folders}
            named = [
                folder for folder in sorted(folders) if posixpath.basename(folder) in entry.folders_named
            ]
            self._known_roots[entry] = roots + named[: limits.FOLDER_DEPTH]
        return self._known_roots[entry]

    @cached_property
    def _copies(self) -> dict[str, str | None]:
        """`helpers-1.py` by the name `helpers.py`, unless several files would answer to it."""
        copies: dict[str, str | None] = {}
        for path in self.entries:
            folder, name = posixpath.split(path)
            place = posixpath.join(folder, names.original(name))
            copies[place] = None if place in copies else path
        return copies


def _paths(imports: set[str], package: str) -> Iterator[str]:
    """The files that Python would try for these imports, made from within `package`."""
    for dotted in sorted(imports):
        level = len(dotted) - len(dotted.lstrip("."))
        above = [part for part in package.split("/") if part] if level else []
        parts = above[: max(len(above) - level + 1, 0)] + [part for part in dotted.split(".") if part]
        for end in range(1, min(len(parts), limits.FOLDER_DEPTH) + 1):
            base = "/".join(parts[:end])
            yield from (f"{base}.py", f"{base}/__init__.py")
