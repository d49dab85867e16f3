"""What Python text defines and imports, by patterns that match in linear time and never by Python's parser.

The sandbox's child uses this too, so it imports no library.
"""

import re
from collections.abc import Collection

from grader.intake import magics

CELL_MARKER = "# %% cell "
"""Starts the line before each cell of a notebook's code, followed by the cell's number."""

LABEL_MARKER = "# %% label "
"""Starts a line after a cell's code, followed by the name that nbgrader's metadata gives the cell."""

# A string that is never closed runs to the end of its line or of the text, so no match is tried twice.
_STRING_OR_COMMENT = re.compile(
    r"#[^\n]*+"
    r'|"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?'
    r"|'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'(?:[^'\\\n]++|\\.)*+'?",
    re.DOTALL,
)
_STATEMENT = re.compile(r"\n(?=[^\s)\]}])")
_DEFINITION = re.compile(r"(?:def|class)[ \t]++(\w++)|(\w++)[ \t]*+=[ \t]*+lambda\b")
_BINDING = re.compile(
    r"^[ \t]*+(?:(?:async[ \t]++)?def|class)[ \t]++(\w++)|^([\w, \t()\[\]*]++)(?::[^=\n]*+)?=(?!=)",
    re.MULTILINE,
)
_HEADER = r"(?:(?:async[ \t]++)?def|class)[ \t]++\w++[^:\n]*+:"
# The letters are what is left of a docstring with a prefix.
_NOTHING = r"\s|;|(?:pass|[rRuU])\b|\.\.\.|raise[ \t]++NotImplementedError\b.*+"
_STUB = re.compile(rf"(?:@.*+|{_HEADER}|{_NOTHING})*+")
_SETTING_UP = r"import[ \t][^;\n]*+|@.*+|get_ipython\(\)\.(?:system|run_line_magic)\(.*+"
# The bracket is what is left of a `from … import (…)`.
_IDLE = re.compile(rf"(?:{_SETTING_UP}|\)|\w++[ \t]*+=[ \t]*+\.\.\.|{_NOTHING})*+")
_FROM = re.compile(r"from[ \t]++([\w.]++)[ \t]++import\b(?:[ \t]*+\(([\w\s,]*+)|([\w \t,]*+))")
_IMPORT = re.compile(r"import[ \t]++([\w., \t]++)")
_IMPORT_CALL = re.compile(r"""import(?:_module|__)\([ \t]*+["']([\w.]++)""")

_RUN_MAGIC = re.compile(
    r"""magic\([ \t]*+u?["']%?(?:run|load|loadpy)(?:["'],[ \t]*+["']|[ \t])(.{1,1000})["']\)[ \t]*+$""",
    re.MULTILINE,
)
_CODE_FILE = re.compile(r"""["']([^"'\n]{1,200}\.(?:py|ipynb))(?=["'])""")
_EXPORTED_CELL = re.compile(
    r"^get_ipython\(\)\.run_cell_magic\('(\w++)', '[^'\n]*+', .(.*).\)$", re.MULTILINE
)


def is_cells(text: str) -> bool:
    """Whether this is a notebook's code, whatever its file is called."""
    return re.match(rf"{CELL_MARKER}\d{{1,9}}\n", text) is not None


def exported_cells(text: str) -> str:
    """The code that Jupyter's export to `.py` holds as strings, such as a `%%time` cell's. For scanning only."""
    bodies = (body for magic, body in _EXPORTED_CELL.findall(text) if magic in magics.PYTHON_CELLS)
    return "".join("\n" + body.replace("\\n", "\n").replace("\\'", "'") for body in bodies)


def bare(text: str) -> str:
    """Without strings and comments."""
    return _STRING_OR_COMMENT.sub("", text)


def without_comments(text: str) -> str:
    """With its strings, and with each line in its place."""
    return _STRING_OR_COMMENT.sub(lambda match: "" if match[0][0] == "#" else match[0], text)


def without_remarks(text: str) -> str:
    """Without comments and docstrings, and with each line in its place."""

    def kept(match: re.Match[str]) -> str:
        before = text[max(match.start() - 200, 0) : match.start()].rpartition("\n")[2]
        is_docstring = match[0].startswith(('"""', "'''")) and before.strip() in ("", "r")
        return "\n" * match[0].count("\n") if is_docstring or match[0][0] == "#" else match[0]

    return _STRING_OR_COMMENT.sub(kept, text)


def words(text: str) -> set[str]:
    return set(re.findall(r"\w++", text))


def is_stub(definition: str) -> bool:
    """Whether a function, or each method of a class, holds only a docstring, `pass`, `...` or
    `raise NotImplementedError`.
    """
    code = bare(definition)
    has_no_body = code.startswith("class") and code.rstrip().endswith(":")
    if not ("def" in code or has_no_body) or re.search(r"\breturn\b", code):
        return False
    return _STUB.fullmatch(_outside_brackets(code)) is not None


def _outside_brackets(code: str) -> str:
    """A bracket that is never closed is kept, since a slip must not hide the code after it."""
    kept, depth = [], 0
    for piece in re.split(r"([()\[\]{}])", code):
        if piece in ("(", "[", "{"):
            depth += 1
        elif piece in (")", "]", "}"):
            depth -= 1
        elif not depth:
            kept.append(piece)
    return "".join(kept) + "\n(" * bool(depth)


def definitions(text: str, names: Collection[str], variables: Collection[str] = ()) -> dict[str, str]:
    """The last real definition of each of these names, without spacing, or "" if it has only stubs.

    Those that are also `variables` are defined by an assignment, and their stub is `name = ...`.
    """
    found: dict[str, str] = {}
    for statement in _STATEMENT.split(bare(text)):
        match = _DEFINITION.match(statement)
        if match and (name := match[1] or match[2]) in names:
            found[name] = found.get(name, "") if is_stub(statement) else "".join(statement.split())
        elif variables and (match := _BINDING.match(statement)):
            for name in words(match[2] or "").intersection(variables):
                found[name] = (
                    found.get(name, "") if _IDLE.fullmatch(statement) else "".join(statement.split())
                )
    return found


def sources_of(text: str, name: str) -> list[str]:
    """Each top-level statement that defines or assigns this name, as it was written."""

    def blanked(match: re.Match[str]) -> str:
        return " " * len(match[0]) if match[0][0] == "#" else '"'.ljust(len(match[0]))

    masked = _STRING_OR_COMMENT.sub(blanked, text)
    ends = [match.end() for match in _STATEMENT.finditer(masked)]
    binds = re.compile(rf"(?:def|class)[ \t]++{name}\b|{name}[ \t]*+(?::[^=\n]*+)?=(?!=)")
    found = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if binds.match(masked, start):
            # Comments below its last line are about what comes next.
            tokens = _STRING_OR_COMMENT.finditer(text, start, end)
            strings = (match.end() for match in tokens if match[0][0] != "#")
            last = max([start + len(masked[start:end].rstrip()), *strings])
            found.append(text[start:last] + text[last:end].partition("\n")[0])
    return found


def bound_names(text: str) -> set[str]:
    """What a `def` or `class` names, a top-level line assigns, or `from … import` brings, without stubs.

    A star is "*".
    """
    statements = _STATEMENT.split(bare(text).replace("\\\n", " "))
    code = "\n".join(re.sub(r";[ \t]*+", "\n", one) for one in statements if not is_stub(one))
    found: set[str] = set()
    for match in _BINDING.finditer(code):
        if match[1] or not match[2][0].isspace():
            found |= words(match[1] or match[2])
    for match in _FROM.finditer(code):
        found |= words(match[2] or match[3] or "") or {"*"}
    return found - {"as"}


def is_blank(text: str, exercises: Collection[str], supplied: Collection[str]) -> bool:
    """Whether there is only what a starter has: comments, imports, stubs and the supplied functions."""

    def is_given(statement: str) -> bool:
        if match := _DEFINITION.match(statement):
            return match[1] in supplied or is_stub(statement)
        if bound_names(statement) & {"*", *exercises} and statement.startswith("from"):
            return False
        return _IDLE.fullmatch(_FROM.sub("", statement)) is not None

    return all(map(is_given, _STATEMENT.split(bare(text))))


def imports(text: str) -> set[str]:
    """Every dotted name that may be an imported module, with the leading dots of relative imports."""
    found = set(_IMPORT_CALL.findall(text))
    text = bare(text).replace("\\\n", " ")
    for match in _FROM.finditer(text):
        package = match[1] if match[1].endswith(".") else match[1] + "."
        found.add(match[1])
        found.update(package + name for name in _listed(match[2] or match[3] or ""))
    for match in _IMPORT.finditer(_FROM.sub("", text)):
        found.update(_listed(match[1]))
    return {name for name in found if len(name) < 200}


def taken_from(module: str, text: str) -> set[str]:
    """The names in `from module import name` and in `module.name`, also under an alias of the module."""
    code = bare(text)
    aliases = {module, *re.findall(rf"\b{re.escape(module)}[ \t]++as[ \t]++(\w++)", code)}
    uses = re.findall(r"(?<![\w.])(\w++)\.(?!__)(\w++)", f"{code} {' '.join(imports(text))}")
    return {name for owner, name in uses if owner in aliases}


def imports_notebooks(text: str) -> bool:
    """Whether it uses one of the packages that make a notebook importable."""
    return any(package in text for package in ("import_ipynb", "nbimporter", "ipynb.fs"))


def files_run(text: str) -> set[str]:
    """The paths of modules and notebooks that it may use without `import`, as by `%run` or `exec(open(…))`."""
    code = without_comments(text)
    arguments = [*_RUN_MAGIC.findall(code), *(f'"{path}"' for path in _CODE_FILE.findall(code))]
    paths = {place for one in arguments for place in magics.places_of(magics.file_of(one))}
    if imports_notebooks(code):
        for name in imports(code):
            paths.add(re.sub(r"^ipynb\.fs\.\w+\.", "", name).replace(".", "/") + ".ipynb")
    return paths


def _listed(names: str) -> list[str]:
    return [words[0] for part in names.split(",", 200)[:200] if (words := part.split(None, 1))]
