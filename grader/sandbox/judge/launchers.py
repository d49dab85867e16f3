"""The two ways to get a child: forked from a warm parent, or spawned."""

import contextlib
import json
import os
import secrets
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

from grader.sandbox import scratch
from grader.sandbox.judge import interpreters
from grader.sandbox.judge.data import Data
from grader.sandbox.judge.faults import MissingLibrary, SandboxFault
from grader.sandbox.wire import frame, receive
from grader.values import Plain

START_SECONDS = 300


class Needs(NamedTuple):
    """What a child is given before it hears of its hand-in."""

    modules: Sequence[str]
    """Libraries to have loaded."""
    withheld: Sequence[str]
    """Libraries to do without."""
    memory: int
    data: Data


class Process(NamedTuple):
    channel: socket.socket
    pid: int
    folder: str
    given: scratch.Usage
    """What the course's data takes up in the folder."""
    memory_map: BinaryIO | None = None


class Launcher(Protocol):
    def child(self, needs: Needs) -> contextlib.AbstractContextManager[Process]:
        """A child with what it needs. On leaving, it is dead and its files are gone."""

    def abort(self) -> None:
        """Ends the launcher and its child. Safe from any thread."""

    def close(self) -> None: ...


def _pid_from(greeting: Plain) -> int:
    if isinstance(greeting, str):
        raise MissingLibrary(greeting)
    return int(greeting)


def _has_hung_up(channel: socket.socket) -> bool:
    try:
        return not channel.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
    except OSError as error:
        return isinstance(error, ConnectionError)


class WarmParent:
    def __init__(self, modules: Sequence[str] = ()) -> None:
        """Returns at once; the parent loads NumPy and `modules` while the judge does other work."""
        self._process, self._control, self._errors = interpreters.start_parent(modules)
        self._folder = ""
        self._staged: dict[Data, Path] = {}

    def confine(
        self, levels: Sequence[str], closed_paths: Sequence[Path]
    ) -> tuple[str | None, dict[str, str]]:
        """The first of `levels` that holds when probed, and why those before it do not."""
        level, reasons, folder = self._ask([list(levels), list(map(os.fsencode, closed_paths))])
        self._folder = os.fsdecode(folder)
        return level, reasons

    @contextlib.contextmanager
    def child(self, needs: Needs) -> Iterator[Process]:
        staged = self._lay_out(needs.data) if needs.data.files else ""
        given = scratch.usage(self._folder)
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                for end in (ours, theirs):
                    end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 20)
                pid = _pid_from(
                    self._ask(
                        [list(needs.modules), list(needs.withheld), needs.memory, os.fsencode(staged)], theirs
                    )
                )
            try:
                _, descriptors, _, _ = socket.recv_fds(ours, 1, 1)
                if not descriptors:
                    raise SandboxFault("a child process could not be started")
                with os.fdopen(descriptors[0], "rb") as memory_map:
                    yield Process(ours, pid, self._folder, given, memory_map)
            finally:
                # If the parent has died, so has the child, and that must not be taken for a crash.
                if self._ask(_has_hung_up(ours)):
                    raise SandboxFault("the hand-in's process was killed from outside. Is memory short?")

    def _lay_out(self, data: Data) -> Path:
        """The copy lies beside the scratch folder, so the parent removes it even if the judge is killed."""
        if data not in self._staged:
            self._staged[data] = Path(self._folder).with_name(f"data-{secrets.token_hex(16)}")
            data.stage(self._staged[data])
        data.link(self._staged[data], Path(self._folder))
        return self._staged[data]

    def _ask(self, request: Plain, attached: socket.socket | None = None) -> Plain:
        try:
            if attached:
                socket.send_fds(self._control, [b"."], [attached.fileno()])
            self._control.sendall(frame(request))
            return receive(self._control)
        except (OSError, EOFError) as error:
            self._errors.seek(0)
            last_words = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise SandboxFault(f"the sandbox's parent process ended. {last_words}".strip()) from error

    def abort(self) -> None:
        with contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.abort()
        self._process.wait()
        self._control.close()
        self._errors.close()
        # A parent that was killed could not do this itself.
        if self._folder:
            scratch.remove(Path(self._folder).parent)


class Spawner:
    """Uses nothing that macOS or Windows lacks, so what is tested on Linux is what runs there."""

    def __init__(self) -> None:
        self._pid: int | None = None
        self._aborted = False

    @contextlib.contextmanager
    def child(self, needs: Needs) -> Iterator[Process]:
        token = secrets.token_hex(16)
        with contextlib.ExitStack() as stack:
            # On Windows a virus scanner may hold a file, which must not cost the result.
            temporary = tempfile.TemporaryDirectory(prefix="lesson-grader-", ignore_cleanup_errors=True)
            folder = Path(stack.enter_context(temporary)).resolve()
            needs.data.copy(folder)
            given = scratch.usage(str(folder))
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            quiet = subprocess.DEVNULL
            process = stack.enter_context(
                subprocess.Popen(
                    interpreters.command("spawned"),
                    env=interpreters.environment(),
                    stdin=subprocess.PIPE,
                    stdout=quiet,
                    stderr=quiet,
                )
            )
            self._pid = process.pid
            stack.callback(self._kill)
            assert process.stdin is not None
            try:
                with process.stdin:
                    orders = [
                        os.getpid(),
                        listener.getsockname()[1],
                        token,
                        str(folder),
                        needs.modules,
                        needs.withheld,
                    ]
                    process.stdin.write(json.dumps(orders).encode())
                channel = stack.enter_context(_accept(listener, token, process))
                # On Windows a virtual environment's python.exe starts the real one, and ends after it.
                pid = self._pid = _pid_from(receive(channel))
            except (OSError, EOFError) as error:
                raise SandboxFault(f"a Python process could not be started: {error}") from error
            if not self._aborted:
                yield Process(channel, pid, str(folder), given)
        if self._aborted:
            raise SandboxFault("grading was stopped")

    def _kill(self) -> None:
        pid, self._pid = self._pid, None
        if pid is not None:
            with contextlib.suppress(OSError):
                os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))

    def abort(self) -> None:
        self._aborted = True
        self._kill()

    def close(self) -> None:
        self.abort()


def _accept(listener: socket.socket, token: str, process: "subprocess.Popen[bytes]") -> socket.socket:
    listener.settimeout(1)
    for _ in range(START_SECONDS):
        with contextlib.suppress(TimeoutError):
            channel, _ = listener.accept()
            channel.setblocking(True)
            if secrets.compare_digest(channel.recv(len(token), socket.MSG_WAITALL), token.encode()):
                channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return channel
            channel.close()
        if process.poll() is not None:
            break
    raise OSError("it did not answer")
