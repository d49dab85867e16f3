"""A group's name, which a sheet and a download spell differently."""

import re

_DROPPED = re.compile(r"""[&<>"`|':\\/]|amp;|lt;|gt;|quot;|#0?39;""")


def group_key(name: str) -> str:
    """Equal for a group's name in a sheet and in a file name: `Kari & Ola` and `Kari amp; Ola`, `A*` and `A_`.

    For a file name, Moodle escapes the name as HTML, turns `_` into a space, drops some signs, and then
    turns `*` and `?` into `_`.
    """
    key, dropped = name[:1000], 1
    while dropped:
        key, dropped = _DROPPED.subn("", key)
    return " ".join(re.sub(r"[_*?]", " ", key).split())
