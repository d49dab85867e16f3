"""Libraries that a hand-in must do without, even where they are installed, so that it runs alike everywhere."""

import sys
from collections.abc import Collection
from importlib.machinery import ModuleSpec

from grader.sandbox.child import progress_bars


class _Absent:
    """A finder that goes before Python's own."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = names

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name in self._names:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return None


def withhold(names: Collection[str]) -> None:
    """From now on, importing one of these fails as if it were not installed. tqdm gets a silent stand-in."""
    if not names:
        return
    for loaded in [module for module in sys.modules if module.partition(".")[0] in names]:
        del sys.modules[loaded]
    sys.meta_path.insert(0, _Absent(names))
    if "tqdm" in names:
        progress_bars.install()
