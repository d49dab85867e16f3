"""A hand-in's files as they came, for the gradebook to keep."""

from collections.abc import Iterator
from contextlib import suppress

from grader.intake import limits, names
from grader.intake.limits import MB, Refused
from grader.intake.tree import Node
from grader.messages import Message, message


def originals(nodes: list[Node]) -> tuple[dict[str, bytes], list[Message]]:
    """The files by relative path, and a note on any that are past the limit. Zips are not opened."""
    files = list(_files(nodes))
    files.sort(key=lambda file: (not (names.is_code(file[0]) or file[1].is_zip), file[1].size))
    kept: dict[str, bytes] = {}
    left_out, room = [], limits.ORIGINAL_BYTES
    for number, (path, file) in enumerate(files):
        if file.size > room or number >= limits.FILES:
            left_out.append(path)
            continue
        with suppress(Refused):  # What cannot be opened has no bytes to keep.
            kept[f"({number})/{path}" if path in kept else path] = file.read(room)
            room -= file.size
    if not left_out:
        return kept, []
    note = message(
        "No copy of {files} was kept: the limit is {size} MB in {count} files. This costs no points.",
        files=names.listed(left_out),
        size=limits.ORIGINAL_BYTES // MB,
        count=limits.FILES,
    )
    return kept, [note]


def _files(nodes: list[Node]) -> Iterator[tuple[str, Node]]:
    """Shallow ones first. The walk ends a little past the limit, so that the note can name some."""
    waiting = [("" if len(nodes) == 1 and node.is_folder else node.name, node) for node in nodes]
    for path, node in waiting:
        if node.opener:
            yield path, node
        elif len(waiting) <= 2 * limits.FILES and path.count("/") < limits.FOLDER_DEPTH:
            with suppress(Refused):
                children = node.children()
                if not (path and names.is_environment(children)):
                    prefix = f"{path}/" if path else ""
                    waiting += [(prefix + one.name, one) for one in children if not names.is_junk(one)]
