"""What Python text defines and imports, by patterns that match in linear time and never by Python's parser.

The sandbox's child uses this too, so it imports nothing of the engine.
"""

import re
from collections.abc import Collection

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
_IDLE = re.compile(rf"(?:import[ \t][^;\n]*+|@.*+|\)|\w++[ \t]*+=[ \t]*+\.\.\.|{_NOTHING})*+")
_FROM = re.compile(r"from[ \t]++([\w.]++)[ \t]++import\b(?:[ \t]*+\(([\w\s,]*+)|([\w \t,]*+))")
_IMPORT = re.compile(r"import[ \t]++([\w., \t]++)")
_IMPORT_CALL = re.compile(r"""import(?:_module|__)\([ \t]*+["']([\w.]++)""")


def bare(text: str) -> str:
    """Without strings and comments."""
    return _STRING_OR_COMMENT.sub("", text)


def words(text: str) -> set[str]:
    return set(re.findall(r"\w++", text))


def is_stub(definition: str) -> bool:
    """Whether a function, or each method of a class, holds only a docstring, `pass`, `...` or
    `raise NotImplementedError`.
    """
    code = bare(definition)
    if "def" not in code or re.search(r"\breturn\b", code):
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


def definitions(text: str, names: Collection[str]) -> dict[str, str]:
    """The last real definition of each of these names, without spacing, or "" if it has only stubs."""
    found: dict[str, str] = {}
    for statement in _STATEMENT.split(bare(text)):
        match = _DEFINITION.match(statement)
        if match and (name := match[1] or match[2]) in names:
            found[name] = found.get(name, "") if is_stub(statement) else "".join(statement.split())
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


def _listed(names: str) -> list[str]:
    return [words[0] for part in names.split(",", 200)[:200] if (words := part.split(None, 1))]
