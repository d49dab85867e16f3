"""The child's one timer on processor time. The watch for endless loops and the search take turns with it."""

import signal
import sys


def set_timer(seconds: float, then_every: float = 0) -> None:
    """With no `seconds` it is stopped. Windows has none."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, then_every)
