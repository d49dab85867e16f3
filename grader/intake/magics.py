"""What IPython's magics mean for grading. The sandbox's child uses this too, so it imports only `re`."""

import re

PYTHON_CELLS = frozenset({"time", "timeit", "capture", "prun", "python", "python3"})
"""SavedCell magics whose body is ordinary code."""
FILE_CELLS = frozenset({"writefile", "file"})
RUNNING = frozenset({"run", "load", "loadpy"})
SHELL = frozenset({"system", "sx", "bash", "sh"})
_HARMLESS = frozenset({
    "matplotlib", "config", "precision", "pprint", "xmode", "colors", "gui", "pdb", "debug", "tb", "clear", "cls",
    "load_ext", "reload_ext", "autoreload", "autosave", "reset", "reset_selective", "xdel", "timeit", "prun",
    "lprun", "memit", "mprun", "pip", "conda", "mamba", "micromamba", "uv", "pinfo", "pinfo2", "pdoc", "pdef",
    "psource", "psearch", "who", "whos", "history", "lsmagic", "ls", "pwd", "cat", "pycat", "watermark", "html",
    "HTML", "javascript", "js", "latex", "markdown", "svg", "SVG",
})  # fmt: skip
_HARMLESS_COMMAND = re.compile(
    r"\b(?:pip3?|conda|mamba|pytest|nbconvert|check\.py|submit\.py)\b|\A\s*+(?:ls|dir|pwd|cat|head|echo)\b[^>]*+\Z"
)
_WORD = re.compile(r""""([^"]++)"|'([^']++)'|(\S++)""")


def is_harmless(magic: str, arguments: str) -> bool:
    """Whether it only shows, times or installs something, so that leaving it out changes no result."""
    return bool(_HARMLESS_COMMAND.search(arguments)) if magic in SHELL else magic in _HARMLESS


def file_of(arguments: str) -> str:
    """The path in the arguments of `%run`, `%load` or `%%writefile`, with forward slashes."""
    words = ["".join(word) for word in _WORD.findall(arguments[:1000])]
    path = next((word for word in words if not word.startswith("-")), "")
    if words[:1] == ["-m"]:
        return path.replace(".", "/")
    return re.sub(r"^(?:\./)++", "", re.sub(r"\\++", "/", path))


def writes(magic: str, arguments: str, name: str) -> bool:
    """Whether this is a `%%writefile` of the file so named, in whatever folder."""
    return magic in FILE_CELLS and file_of(arguments).rpartition("/")[2].lower() == name.lower()


def appends(arguments: str) -> bool:
    """Whether a `%%writefile` adds to its file."""
    return not {"-a", "--append"}.isdisjoint(arguments.split())


def places_of(path: str) -> list[str]:
    """Where a file that is run may lie in a hand-in. A path on the student's own disk leaves only its name."""
    is_inside = not re.search(r"^[/~]|:|(?:^|/)\.\./", path)
    place = path if is_inside else path.rpartition("/")[2]
    return [place] if place.endswith((".py", ".ipynb")) else [f"{place}.py", f"{place}.ipynb"]
