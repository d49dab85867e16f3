"""Follows a page from top to bottom, as a reader would.

- Each line of an `sh` block is run.
- A command in a sentence or a table stands by itself, so it is run on a copy of the folder.
- A `text` block must be in what the last `sh` block printed. A line `…` stands for lines left out.
- A block that starts with a file's name in a comment is saved there, and a later command must use it.
- Any other `python` block must be quoted from a course that the page has written.
- The command of a systemd unit is parsed.

Anything else fails, unless another test reads it. `not_run.py` lists the commands that are only parsed.
"""

import re

from tests.downloads import write
from tests.manual.not_run import checked_instead, made_quick, parse_grader
from tests.manual.pages import examples
from tests.notebooks import samples

FILE_NAME = re.compile(r"(?:#|<!--) (A cell of )?(\S+\.\w+)(?: -->)?\n")
CHECKS_WORK = re.compile(r"grader check |python check\.py|pytest")


def follow(page_text, terminal):
    printed = ""
    found = list(examples(page_text))
    for position, (language, text) in enumerate(found):
        later = found[position + 1 :]
        if language == "sh":
            shows_failure = any(one.language == "text" and "✗" in one.text for one in later[:1])
            printed = "".join(_run(terminal, line, shows_failure) for line in text.splitlines())
        elif language == "inline":
            with terminal.copy() as aside:
                _run(aside, text)
        elif language == "text":
            assert re.search("(?s:.*)".join(map(re.escape, text.split("…\n"))), printed), f"{text}\n{printed}"
        elif named := FILE_NAME.match(text):
            used = " ".join(one.text for one in later if one.language in ("sh", "inline"))
            assert named[2].split("/")[0] in used, f"no command uses {named[2]}"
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
    printed = terminal.run(made_quick(line), exit_codes=(0, 1) if may_find_faults else (0,))
    assert not re.search(r"^Error: |does not provide the extra", printed, re.M), f"{line}\n{printed}"
    return printed


def _save(folder, name, text, as_cell):
    if as_cell:
        samples.write(folder / name, [*samples.cells_of(folder / name), samples.code(text)])
    else:
        write(folder, {name: text})


def _unindented(code):
    return re.sub(r"^ +", "", code, flags=re.M).rstrip()
