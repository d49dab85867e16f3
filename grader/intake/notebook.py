"""A notebook's code cells as one Python module, with each cell's own line numbers kept."""

import re
import textwrap
import warnings
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.intake import limits, magics, scan
from grader.intake.limits import Refused
from grader.intake.names import Wanted
from grader.intake.scan import CELL_MARKER, LABEL_MARKER
from grader.messages import message

_CELL_MAGIC = re.compile(r"(?:[ \t]*+(?:#[^\n]*+)?\n)*+[ \t]*+(%%(\w*+)([^\n]*+))")
_MAGIC_LINE = re.compile(r"^[ \t]*+(?:%%?[a-zA-Z]|![^=])", re.MULTILINE)
_MAY_BE_MAGIC = re.compile(rf"{_MAGIC_LINE.pattern}|^[ \t]*+\?|=[ \t]*+[%!]|\?[ \t]*+$", re.MULTILINE)
# Jupyter installs without a `%`, and a kit's last cell checks the notebook.
_BARE_COMMAND = re.compile(
    r"^(?:(?:pip3?|conda) install |get_ipython\(\)\.system\((?=.*check\.py'\)$)).*", re.MULTILINE
)
# A cell of one line needs no `%` either.
_AUTOMAGIC = re.compile(r"(?:run|cd|load|load_ext|matplotlib|pylab|ls|pwd)(?: ++[\w\"'./~].*+)?\s*+")
_PROMPT = re.compile(r"^(?:>>>|\.\.\.|In \[\d++\]:| *+\.{3,}+:)(?: |$)", re.MULTILINE)
_MAGIC = re.compile(r"([ \t]*+)(?:([^=%!?]++=)[ \t]*+)?(?:%%?(\w++)[ \t]*+(.*)|!++(.*))?")
# Colab's export to `.py` comments out a cell magic with its whole cell, and a line magic alone.
_COLAB_CELL = re.compile(
    r"^# Commented out IPython magic to ensure Python compatibility\.\r?\n((?:[^\r\n]++\r?\n?)*+)",
    re.MULTILINE,
)
_TOKENIZED_CHARACTERS = 1_000_000
"""IPython reads a cell again for each magic in it. This bounds the sum over a notebook."""


class CodeCell(NamedTuple):
    number: int
    code: str
    label: str = ""


@dataclass
class Notebook:
    code: str = ""
    written: dict[str, str] = field(default_factory=dict)
    """The other modules that its `%%writefile` cells make."""


def convert(name: str, text: str, wanted: Wanted) -> Notebook:
    return from_cells(name, _code_cells(name, text), wanted)


def from_cells(name: str, cells: list[CodeCell], wanted: Wanted) -> Notebook:
    """`name` is the notebook's, for messages."""
    if sum(len(cell.code) for cell in cells) > limits.MODULE_BYTES:
        limit = limits.MODULE_BYTES // limits.MB
        raise Refused(message("The code in {file} is over the limit of {limit} MB.", file=name, limit=limit))
    if len(cells) > limits.NOTEBOOK_CELLS:
        raise Refused(message("{file} has more than {limit} cells.", file=name, limit=limits.NOTEBOOK_CELLS))
    notebook, parts, budget = Notebook(), [], _TOKENIZED_CHARACTERS
    for number, cell, label in cells:
        cell = _without_cell_magics(cell.replace("\r\n", "\n").replace("\r", "\n"), notebook, wanted)
        if cell.lstrip("\n").startswith((" ", "\t")):  # Jupyter forgives a cell that is indented as a whole.
            cell = textwrap.dedent(cell)
        if cell.startswith((">>> ", "In [")):  # And one that was pasted with its prompts.
            cell = _PROMPT.sub("", cell)
        if _AUTOMAGIC.fullmatch(cell):
            cell = f"%{cell}"
        cell = _BARE_COMMAND.sub("pass", cell).removesuffix("\n") + "\n"
        if count := len(_MAY_BE_MAGIC.findall(scan.bare(cell))):
            budget -= (count + 3) * len(cell)
            if budget < 0:
                raise Refused(message("{file} has too many lines that start with % or !.", file=name))
            cell = _without_line_magics(cell, count)
        # A comment must pass neither for our marker nor, on the module's second line, for a coding line.
        cell = re.sub(r"\A[ \t\f]*+#.*coding[:=].*", "#", cell.replace(CELL_MARKER, "# % cell "))
        parts.append(f"{CELL_MARKER}{number}\n{cell}" + (f"{LABEL_MARKER}{label}\n" if label else ""))
    notebook.code = "".join(parts)
    return notebook


def from_module(module: str, wanted: Wanted) -> Notebook:
    """For a module that is run cell by cell, as in Spyder and VS Code, or that Colab exported."""
    notebook = Notebook()

    def restore(match: re.Match[str]) -> str:
        header, cell = match.string[match.start() : match.start(1)], match[1].replace("\r\n", "\n")
        if not cell.startswith("# %%"):
            # Only as far as the first blank line: below it, the student may have commented a magic out.
            return header + re.sub(r"(?m)^# (?=[ \t]*+%[a-z])", "", cell)
        if re.search(r"(?m)^[^#\n]", cell):  # The student has restored it.
            return match[0]
        code = _without_cell_magics(re.sub(r"(?m)^#(?: |$)", "", cell), notebook, wanted)
        return header + code + "\n" * (cell.count("\n") - code.count("\n"))

    notebook.code = _without_magics(_COLAB_CELL.sub(restore, module))
    return notebook


def _without_magics(module: str) -> str:
    count = len(_MAY_BE_MAGIC.findall(scan.bare(module))) if _MAGIC_LINE.search(module) else 0
    if not count or (count + 3) * len(module) > _TOKENIZED_CHARACTERS:
        return module
    lines = module.removesuffix("\n") + "\n"
    plain = _without_line_magics(lines, count)
    return module if plain == lines else plain


def _code_cells(name: str, text: str) -> list[CodeCell]:
    """Numbered from 1 among all cells, as Jupyter's status bar counts them."""
    if text.count("{") + text.count("[") > limits.NOTEBOOK_BRACKETS:
        raise Refused(message("{file} is too large to read. Clear its outputs and save it again.", file=name))
    import nbformat

    try:
        with warnings.catch_warnings(action="ignore"):
            # Not `nbformat.reads`: its schema check is slow, and Jupyter opens notebooks that fail it.
            read = nbformat.reader.reads(text, object_hook=_without_extras)  # type: ignore[no-untyped-call]
            cells = nbformat.convert(read, 4).cells  # type: ignore[no-untyped-call]
        return [
            CodeCell(
                number,
                cell.source.encode(errors="replace").decode().replace("\0", ""),
                cell.metadata.get("label", ""),
            )
            for number, cell in enumerate(cells, 1)
            if cell.cell_type == "code" and not cell.metadata.get("is_ignored")
        ]
    except Exception:  # nbformat lets whatever a malformed document causes pass through.
        raise damaged(name) from None


def damaged(name: str) -> Refused:
    """The refusal of a notebook that Jupyter could not open either."""
    return Refused(
        message("The notebook {file} is damaged or cut short. Save it again from Jupyter.", file=name)
    )


def _without_extras(node: dict[str, object]) -> dict[str, object]:
    """Outputs are most of a notebook, and no fault in them or in the metadata should cost its grade."""
    if "cell_type" not in node and "nbformat" not in node:
        return node
    match node.get("metadata"):
        case {"tags": [*tags]} if "otter_ignore" in tags:
            return node | {"outputs": [], "metadata": {"is_ignored": True}}
        case {"nbgrader": {"grade_id": str(label)}} if re.fullmatch(r"[\w.-]{1,200}", label):
            return node | {"outputs": [], "metadata": {"label": label}}
    return node | {"outputs": [], "metadata": {}}


def _without_cell_magics(cell: str, notebook: Notebook, wanted: Wanted) -> str:
    for _ in range(5):  # They stack, as in `%%capture` above `%%time`.
        match = _CELL_MAGIC.match(cell)
        if not match:
            break
        body = cell[match.end() + 1 :]
        magic, arguments = match[2], match[3].strip()
        if magic in magics.FILE_CELLS and (path := magics.file_of(arguments)).endswith(".py"):
            # The assignment's own module is the notebook itself, so `from pca import *` finds these lines.
            if not magics.writes(magic, arguments, f"{wanted.module}.py"):
                [place] = magics.places_of(path)
                before = notebook.written.get(place, "") if magics.appends(arguments) else ""
                notebook.written[place] = before + body + "\n"
                if not scan.definitions(body, wanted.functions):
                    return ""
        elif magic not in magics.PYTHON_CELLS:
            body = body.removesuffix("\n") + "\n"
            call = f"get_ipython().run_cell_magic({magic!r}, {arguments!r}, {body!r})"
            return "" if magics.is_harmless(magic, body) else cell[: match.start(1)] + call
        cell = cell[: match.start(1)] + cell[match.end(1) :]
    return cell


def _without_line_magics(cell: str, at_most: int) -> str:
    """IPython tells a magic from Python, such as a continued line that starts with `%`. We rewrite it."""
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
        lines[first : first + span] = [_as_python(magic) + "\n"] + ["\n"] * (span - 1)
    return "".join(lines)


def _as_python(line: str) -> str:
    """What changes no result is dropped. The rest calls the sandbox's stand-in for IPython."""
    match = _MAGIC.match(line)
    assert match, "every part of the pattern is optional"
    indent, assignment, magic, rest, command = match.groups("")
    rest, command = rest.strip(), command.strip()
    if magic == "time":
        code = rest
    elif command and not magics.is_harmless("system", command):
        code = f"get_ipython().system({command!r})"
    elif magic and not (magics.is_harmless(magic, rest) or magic in magics.PYTHON_CELLS):
        code = f"get_ipython().run_line_magic({magic!r}, {rest!r})"
    else:
        code = ""
    return f"{indent}{assignment} {code or None}" if assignment else indent + (code or "pass")
