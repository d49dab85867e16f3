"""A notebook's code cells as one Python module, with each cell's own line numbers kept."""

import re
import textwrap
import warnings
from dataclasses import dataclass, field

from grader.intake import limits, scan
from grader.intake.handin import CELL_MARKER
from grader.intake.limits import Refused
from grader.intake.names import Wanted
from grader.messages import message

_CELL_MAGIC = re.compile(r"(?:[ \t]*+(?:#[^\n]*+)?\n)*+[ \t]*+(%%(\w*+)([^\n]*+))")
_PYTHON_BODY = {"time", "timeit", "capture", "prun", "python", "python3"}
_MAY_BE_MAGIC = re.compile(r"^[ \t]*+[%!?]|=[ \t]*+[%!]|\?[ \t]*+$", re.MULTILINE)
# Commands that Jupyter runs without a `%`, and magics that an export has already spelled out.
_BARE_COMMAND = re.compile(r"^(?:(?:pip3?|conda) install |get_ipython\(\)\.\w++\((?=.*\)$)).*", re.MULTILINE)
_MAGIC = re.compile(r"([ \t]*+)(?:([^=%!?]++=)[ \t]*+)?(?:%(\w++)[ \t]*+(.*))?")
_TOKENIZED_CHARACTERS = 1_000_000
"""IPython reads a cell again for each magic in it. This bounds the sum over a notebook."""


@dataclass
class Notebook:
    code: str = ""
    written: dict[str, str] = field(default_factory=dict)
    """The other modules that its `%%writefile` cells make."""


def convert(name: str, content: bytes, wanted: Wanted) -> Notebook:
    cells = _code_cells(name, content)
    if sum(len(cell) for _, cell in cells) > limits.MODULE_BYTES:
        limit = limits.MODULE_BYTES // limits.MB
        raise Refused(message("The code in {file} is over the limit of {limit} MB.", file=name, limit=limit))
    if len(cells) > limits.NOTEBOOK_CELLS:
        raise Refused(message("{file} has more than {limit} cells.", file=name, limit=limits.NOTEBOOK_CELLS))
    notebook, parts, budget = Notebook(), [], _TOKENIZED_CHARACTERS
    for number, cell in cells:
        cell = _without_cell_magics(cell.replace("\r\n", "\n").replace("\r", "\n"), notebook, wanted)
        if cell.lstrip("\n").startswith((" ", "\t")):  # Jupyter forgives a cell that is indented as a whole.
            cell = textwrap.dedent(cell)
        cell = _BARE_COMMAND.sub("pass", cell).removesuffix("\n") + "\n"
        if magics := len(_MAY_BE_MAGIC.findall(scan.bare(cell))):
            budget -= (magics + 3) * len(cell)
            if budget < 0:
                raise Refused(message("{file} has too many lines that start with % or !.", file=name))
            cell = _without_line_magics(cell, magics)
        # A comment must pass neither for our marker nor, on the module's second line, for a coding line.
        cell = re.sub(r"\A[ \t\f]*+#.*coding[:=].*", "#", cell.replace(CELL_MARKER, "# % cell "))
        parts.append(f"{CELL_MARKER}{number}\n{cell}")
    notebook.code = "".join(parts)
    return notebook


def _code_cells(name: str, content: bytes) -> list[tuple[int, str]]:
    """Numbered from 1 among all cells, as Jupyter's status bar counts them."""
    if content.count(b"{") + content.count(b"[") > limits.NOTEBOOK_BRACKETS:
        raise Refused(message("{file} is too large to read. Clear its outputs and save it again.", file=name))
    import nbformat

    try:
        text = content.decode("utf-8-sig")
        with warnings.catch_warnings(action="ignore"):
            # Not `nbformat.reads`: its schema check is slow, and Jupyter opens notebooks that fail it.
            read = nbformat.reader.reads(text, object_hook=_without_extras)  # type: ignore[no-untyped-call]
            cells = nbformat.convert(read, 4).cells  # type: ignore[no-untyped-call]
        return [
            (number, cell.source.encode(errors="replace").decode().replace("\0", ""))
            for number, cell in enumerate(cells, 1)
            if cell.cell_type == "code"
        ]
    except Exception:  # nbformat lets whatever a malformed document causes pass through.
        raise Refused(
            message("The notebook {file} is damaged or cut short. Save it again from Jupyter.", file=name)
        ) from None


def _without_extras(node: dict[str, object]) -> dict[str, object]:
    """Outputs are most of a notebook, and no fault in them or in the metadata should cost its grade."""
    return node | {"outputs": [], "metadata": {}} if "cell_type" in node or "nbformat" in node else node


def _without_cell_magics(cell: str, notebook: Notebook, wanted: Wanted) -> str:
    for _ in range(5):  # They stack, as in `%%capture` above `%%time`.
        match = _CELL_MAGIC.match(cell)
        if not match:
            break
        body = cell[match.end() + 1 :]
        keep = match[2] in _PYTHON_BODY
        if match[2] in ("writefile", "file") and (target := re.search(r"(?<!\w)(\w++)\.py\b", match[3])):
            # The assignment's own module is the notebook itself, so `from pca import *` finds these lines.
            is_own = target[1].lower() == wanted.module.lower()
            keep = is_own or bool(scan.definitions(body, wanted.functions))
            if not is_own:
                before = (
                    notebook.written.get(target[0], "") if {"-a", "--append"} & {*match[3].split()} else ""
                )
                notebook.written[target[0]] = before + body + "\n"
        if not keep:
            return ""
        cell = cell[: match.start(1)] + cell[match.end(1) :]
    return cell


def _without_line_magics(cell: str, at_most: int) -> str:
    """IPython tells a magic from Python, such as a continued line that starts with `%`. We disarm it."""
    from IPython.core.inputtransformer2 import TransformerManager

    transformer = TransformerManager()  # type: ignore[no-untyped-call]
    lines = [line + "\n" for line in cell.split("\n")[:-1]]
    for _ in range(at_most):
        try:
            with warnings.catch_warnings(action="ignore"):
                changed, after = transformer.do_one_token_transform(lines)  # type: ignore[no-untyped-call]
        except Exception:  # The cell is not valid Python, which the sandbox will say with its line.
            break
        if not changed:
            break
        first = next((at for at, pair in enumerate(zip(lines, after, strict=False)) if pair[0] != pair[1]), 0)
        span = len(lines) - len(after) + 1
        magic = "".join(lines[first : first + span]).replace("\\\n", " ")
        lines[first : first + span] = [_disarmed(magic) + "\n"] + ["\n"] * (span - 1)
    return "".join(lines)


def _disarmed(line: str) -> str:
    match = _MAGIC.match(line)
    assert match, "every part of the pattern is optional"
    indent, assignment, magic, rest = match.groups("")
    timed = rest.strip() if magic == "time" else ""
    if assignment:
        return f"{indent}{assignment} {timed or None}"
    if magic == "run" and (script := re.fullmatch(r"(?:-i )?(?:\./)?(\w++)(?:\.py)?", rest.strip())):
        return f"{indent}from {script[1]} import *"
    return indent + (timed or "pass")
