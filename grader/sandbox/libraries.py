"""Which libraries to load before a hand-in starts, so that their import costs it nothing."""

import contextlib
import importlib
import importlib.util
import site
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

from grader.intake import scan

# The warm parent is not confined, so it imports only from this list, never a name that a student wrote.
SUBMODULES = {
    "scipy": "linalg spatial spatial.distance stats special optimize sparse cluster.vq cluster.hierarchy",
    "sklearn": "decomposition preprocessing manifold cluster neighbors metrics covariance model_selection "
    "pipeline linear_model datasets",
    "matplotlib": "pyplot",
}
ALWAYS = ("numpy.ma", "statistics", "dataclasses", "heapq")


def imported_names(sources: Iterable[bytes]) -> set[str]:
    """The top-level names of what the sources import."""
    text = b"\n".join(sources).decode(errors="replace")
    return {name.partition(".")[0] for name in scan.imports(text)}


def withheld_from(
    sources: Collection[bytes], promised: Collection[str], importable: Collection[str] | None
) -> set[str]:
    """What the sources import and must do without: tqdm unless it is promised, and all that is not `importable`."""
    if importable is None and not any(b"tqdm" in source for source in sources):
        return set()
    others = imported_names(sources) - {*promised, *sys.stdlib_module_names, "__main__", "grader"}
    return {name for name in others if name == "tqdm" or (importable is not None and name not in importable)}


def wanted_by(sources: Collection[bytes], promised: Collection[str]) -> list[str]:
    """The promised libraries, beyond NumPy, that the sources import, and the parts that they mention."""
    text = b"\n".join(sources).decode(errors="replace")
    candidates = [name for name in promised if name != "numpy" and name in text]
    if not candidates:
        return []
    imported = imported_names(sources)
    modules = []
    for library in candidates:
        if library in imported:
            parts = [part for part in SUBMODULES.get(library, "").split() if part.split(".")[-1] in text]
            modules += [library, *(f"{library}.{part}" for part in parts)]
    if "matplotlib.pyplot" in modules:
        modules.append("matplotlib.backends.backend_agg")
    return modules


def preload(modules: Iterable[str]) -> str | None:
    """The first of `modules` that cannot be imported."""
    for name in modules:
        try:
            importlib.import_module(name)
        except ImportError:
            return name.partition(".")[0]
    return None


def folders() -> list[str]:
    """Where this Python's third-party packages lie. Project folders on `sys.path` are left out."""
    found = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    for name in ("numpy", "msgpack"):
        with contextlib.suppress(ImportError):
            if (spec := importlib.util.find_spec(name)) and spec.origin:
                found.append(str(Path(spec.origin).parent.parent))
    return [folder for folder in dict.fromkeys(found) if Path(folder).is_dir()]
