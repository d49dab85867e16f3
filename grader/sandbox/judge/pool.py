"""The sandbox as its users see it: probed once, then a session for each hand-in, from any thread."""

import contextlib
import os
import sys
import threading
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Self, TypeVar

from grader.errors import GraderError
from grader.intake.handin import Source
from grader.sandbox import libraries, limits
from grader.sandbox.judge.data import Copies, Data, OpenData
from grader.sandbox.judge.faults import DataChanged, SandboxFault
from grader.sandbox.judge.interpreters import LEVEL_VARIABLE
from grader.sandbox.judge.launchers import Launcher, Needs, Spawner, WarmParent
from grader.sandbox.judge.oversight import UNWATCHED, Oversight
from grader.sandbox.judge.requests import Setup
from grader.sandbox.judge.session import Session
from grader.suite.workspace import DataFile

LEVELS = ("landlock", "uid", "none")

AnyLauncher = TypeVar("AnyLauncher", bound=Launcher)


class Unconfined(GraderError):
    """This machine cannot keep the promises that strangers' code calls for."""


class Sandbox:
    def __init__(
        self,
        closed_paths: Iterable[Path],
        open_data: OpenData | None = None,
        *,
        own_code: bool = False,
        memory: int = limits.MEMORY,
    ) -> None:
        """No hand-in can read `closed_paths`. With `own_code`, running unconfined is better than not running."""
        strongest = os.environ.get(LEVEL_VARIABLE, "").lower() or LEVELS[0]
        if strongest not in LEVELS:
            raise GraderError(f"${LEVEL_VARIABLE} must be one of {', '.join(LEVELS)}, not {strongest!r}.")
        self._levels = list(LEVELS[LEVELS.index(strongest) : -1]) if sys.platform == "linux" else []
        if own_code:
            # The uid level changes file modes, which one's own code does not call for.
            del self._levels[1:]
        self._closed_paths = [path.resolve() for path in closed_paths]
        self._own_code, self._memory = own_code, memory
        self._copies = Copies(open_data)
        self._data: dict[tuple[DataFile, ...], Data] = {}
        self._changed: dict[Data, str] = {}
        """Refusals, kept so that a large file is not read again for each hand-in."""
        self._level: str | None = None
        self.reasons: dict[str, str] = {}
        """Why each stronger level is out of reach."""
        self._lock = threading.RLock()
        self._closed = False
        self._launchers: list[Launcher] = []
        # Until it is used it holds only NumPy, so it can become either kind of parent.
        self._spare = self._adopt(WarmParent()) if self._levels else None
        # A fork costs more with scikit-learn or pandas loaded, so NumPy-only hand-ins get their own parents.
        self._idle: dict[bool, list[Launcher]] = {False: [], True: []}
        self._starting: dict[bool, list[WarmParent]] = {False: [], True: []}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.abort()
        for launcher in self._launchers:
            launcher.close()

    def abort(self) -> None:
        """Ends all children now. Sessions under way raise SandboxFault."""
        self._closed = True
        for launcher in list(self._launchers):
            launcher.abort()

    @property
    def level(self) -> str:
        """The strongest level that held in a probe. Raises Unconfined if none did, unless for one's own code."""
        with self._lock:
            if self._level is None:
                self._level = self._probe()
        if self._level == "none" and not self._own_code:
            why = "".join(f"\n  {level}: {reason}" for level, reason in self.reasons.items())
            raise Unconfined(f"This machine cannot confine hand-ins, so they were not run.{why}")
        return self._level

    def _probe(self) -> str:
        if self._spare is None:
            on_linux = sys.platform == "linux"
            self.reasons = {"all": f"${LEVEL_VARIABLE} is none" if on_linux else "confinement needs Linux"}
            return "none"
        try:
            level, self.reasons = self._spare.confine(self._levels, self._closed_paths)
        except SandboxFault as fault:
            raise GraderError(f"The sandbox could not start: {fault}") from fault
        return level or "none"

    def expect(self, sources: Iterable[Source], promised: Collection[str]) -> None:
        """Starts a parent for each, which loads the libraries that it imports of those that are `promised`."""
        if self.level == "none":
            return
        wanted = [libraries.wanted_by(source.code.values(), promised) for source in sources]
        with self._lock:
            if self._spare and [] in wanted:
                wanted.remove([])
            for modules in wanted:
                self._starting[bool(modules)].append(self._adopt(WarmParent(modules)))

    @contextlib.contextmanager
    def session(
        self, source: Source, setup: Setup, oversight: Oversight = UNWATCHED, after: Session | None = None
    ) -> Iterator[Session]:
        """Imports `source` in a child. `after` is an earlier session of the same hand-in."""
        needs = self._needs(source, setup)
        is_heavy = bool(needs.modules)
        launcher = self._take(is_heavy)
        try:
            with Session(launcher, needs, source, setup, oversight) as session:
                if after:
                    session.learn_from(after)
                session.load()
                yield session
        except BaseException as error:
            if isinstance(error, DataChanged):
                self._changed[needs.data] = str(error)
            launcher.abort()
            if not self._closed:
                self._launchers.remove(launcher)
                launcher.close()
            raise
        self._idle[is_heavy].append(launcher)

    def _needs(self, source: Source, setup: Setup) -> Needs:
        code, workspace = source.code.values(), setup.workspace
        modules = [*libraries.wanted_by(code, setup.libraries), *workspace.preloaded]
        if withheld := libraries.withheld_from(code, setup.libraries, workspace.importable):
            # A module of the hand-in or of the course may have any name, in any folder.
            paths = (setup.module, *source.files, *(file.path for file in workspace.data))
            withheld -= {part.removesuffix(".py") for path in paths for part in path.split("/")}
        if (data := self._data.get(workspace.data)) is None:
            data = self._data[workspace.data] = Data(setup.module, workspace.data, self._copies)
        if data in self._changed:
            raise DataChanged(self._changed[data])
        return Needs(modules, sorted(withheld), max(self._memory, workspace.memory_mib * limits.MIB), data)

    def _take(self, is_heavy: bool) -> Launcher:
        level = self.level
        with self._lock:
            if self._closed:
                raise SandboxFault("grading was stopped")
            if self._idle[is_heavy]:
                return self._idle[is_heavy].pop()
            if level == "none":
                return self._adopt(Spawner())
            if self._starting[is_heavy]:
                parent = self._starting[is_heavy].pop()
            elif spare := self._spare:
                self._spare = None
                return spare
            else:
                parent = self._adopt(WarmParent())
        if self._closed:  # `abort` came too early to see it.
            parent.abort()
        held, reasons = parent.confine([level], self._closed_paths)
        if held is None:
            raise SandboxFault(f"confinement no longer holds: {reasons[level]}")
        return parent

    def _adopt(self, launcher: AnyLauncher) -> AnyLauncher:
        self._launchers.append(launcher)
        return launcher
