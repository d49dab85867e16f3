"""What Python text defines and imports. In the judge, we only match patterns, in linear time."""

import io
import re
import tokenize

from grader.intake.limits import Refused
from grader.messages import message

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
_DEFINITION = re.compile(r"def[ \t]++(\w++)|(\w++)[ \t]*+=[ \t]*+lambda\b")
_STUB = re.compile(r"\s*+(?:raise NotImplementedError\b.*|pass|\.\.\.)")
_FROM = re.compile(r"from[ \t]++([\w.]++)[ \t]++import\b(?:[ \t]*+\(([\w\s,]*+)|([\w \t,]*+))")
_IMPORT = re.compile(r"import[ \t]++([\w., \t]++)")
_IMPORT_CALL = re.compile(r"""import(?:_module|__)\([ \t]*+["']([\w.]++)""")


def decode(name: str, content: bytes) -> str:
    """The text that Python would read from these bytes."""
    if content.startswith((b"%PDF", b"PK\3\4", b"{\\rtf")):
        raise Refused(message("{file} is a document or an archive, not Python code.", file=name))
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
    except SyntaxError:
        encoding = None
    try:
        # No editor saves these, and they are quadratic.
        if encoding and re.search("(?i)puny|idna", encoding):
            raise LookupError
        text = content.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
    except (LookupError, UnicodeError):
        line = 1
    else:
        if encoding and "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
        line = text.count("\n", 0, max(text.find("\0" if encoding else "coding"), 0)) + 1
    raise Refused(
        message("Python cannot read line {line} of {file}. Save the file as UTF-8.", line=line, file=name)
    )


def bare(text: str) -> str:
    """Without strings and comments."""
    return _STRING_OR_COMMENT.sub("", text)


def definitions(text: str, functions: frozenset[str]) -> dict[str, str]:
    """The last definition of each of these names, without spacing. A starter's stub is the empty string."""
    found = {}
    for statement in _STATEMENT.split(bare(text)):
        match = _DEFINITION.match(statement)
        if match and (name := match[1] or match[2]) in functions:
            head, _, last = statement.rstrip().rpartition(":")
            stub = _STUB.fullmatch(last) and not re.search(r":[ \t]*+\n", head)
            found[name] = "" if stub else "".join(statement.split())
    return found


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
