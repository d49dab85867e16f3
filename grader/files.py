"""Writing a file so that nobody ever finds half of it."""

import os
import shutil
import uuid
from pathlib import Path


def write_whole(file: Path, content: bytes, *, private: bool = False, wait_for_disk: bool = True) -> None:
    """Creates or replaces `file`, or raises OSError and leaves it as it was.

    Only its owner can read a `private` file. Any other keeps its modes. A link is followed, and a pipe
    or a device, such as /dev/stdout, is written to. Without `wait_for_disk`, a power cut may leave it empty.
    """
    if file.exists() and not file.is_file():
        file.write_bytes(content)
        return
    target = file.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        try:
            if target.exists() and not private:
                shutil.copymode(target, draft)
            with draft.open("wb") as opened:
                opened.write(content)
                if wait_for_disk:
                    opened.flush()
                    os.fsync(opened.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(file)) from error


def built_in_root() -> Path:
    """Where the built-in course's folders lie: inside the engine in a wheel, and beside it in a checkout."""
    engine = Path(__file__).resolve().parent
    return engine / "builtin" if (engine / "builtin").is_dir() else engine.parent
