"""Follows a page from top to bottom, as a reader would.

| On the page | The test |
|---|---|
| An `sh` block | runs each line |
| A command in a sentence or a table | runs it on a copy of the folder, since it stands by itself |
| A `text` block | finds it in what the last `sh` block printed. A line `…` stands for lines left out |
| A block whose first line is a comment with a file's name | saves it as that file, or as a cell of that notebook |
| Any other `python` block | finds it in a course that the page has written |

Anything else fails, unless another test reads it.
"""

import itertools
import re

from tests.downloads import write
from tests.manual.not_run import checked_instead, parse_grader
from tests.manual.pages import Example, examples
from tests.notebooks import samples

FILE_NAME = re.compile(r"(?:#|<!--) (A cell of )?(\S+\.\w+)(?: -->)?\n")
CHECKS_WORK = re.compile(r"grader check |python check\.py|pytest")


def follow(page_text, terminal):
    printed = ""
    for (language, text), following in itertools.pairwise([*examples(page_text), Example("", "")]):
        if language == "sh":
            shows_failure = following.language == "text" and "✗" in following.text
            printed = "".join(_run(terminal, line, shows_failure) for line in text.splitlines())
        elif language == "inline":
            with terminal.copy() as aside:
                _run(aside, text)
        elif language == "text":
            assert re.search("(?s:.*)".join(map(re.escape, text.split("…\n"))), printed), f"{text}\n{printed}"
        elif named := FILE_NAME.match(text):
            _save(terminal.folder, named[2], text, as_cell=bool(named[1]))
        elif language == "python":
            courses = [file.read_text("utf-8") for file in terminal.folder.glob("*/course.py")]
            assert any(_unindented(text) in _unindented(course) for course in courses), text
        elif language == "ini":
            parse_grader(re.search(r"^ExecStart=\S+/grader (.*)", text, re.M)[1].split())
        else:
            assert language == "nginx", (
                f"nothing runs this block:\n{text}"
            )  # tests/service/test_proxy.py does.


def _run(terminal, line, shows_failure=False):
    if checked_instead(terminal, line):
        return ""
    may_find_faults = shows_failure or CHECKS_WORK.match(line)
    printed = terminal.run(line, exit_codes=(0, 1) if may_find_faults else (0,))
    assert not re.search(r"^Error: ", printed, re.M), f"{line}\n{printed}"
    return printed


def _save(folder, name, text, as_cell):
    if as_cell:
        samples.write(folder / name, [*samples.cells_of(folder / name), samples.code(text)])
    else:
        write(folder, {name: text})


def _unindented(code):
    return re.sub(r"^ +", "", code, flags=re.M).rstrip()
