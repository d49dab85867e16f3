"""What a hand-in may use. The manual's security page says what happens at each limit."""

from typing import NamedTuple, Self

MIB = 1 << 20

MEMORY = 512 * MIB
SCRATCH_BYTES = 64 * MIB
SCRATCH_ENTRIES = 2000
FILE_BYTES = 32 * MIB
OPEN_FILES = 32
THREADS = 64
KEPT_OUTPUT = 2000
REFUNDED_LINES, REFUND_SECONDS = 1_000_000, 0.5
"""The most that one finished call gets back for printing."""

NO_END_SECONDS = 1.0
"""For a loop that has no way out, or is running away from it."""
HUNG_AGAIN_SECONDS = 0.2
"""For a loop on a tiny example, once it has had to be stopped on another."""

SCRIPT_STOPS = 4
LOAD_STOPS = 24
STATEMENTS = 20_000
NOTES = 10

AFTERWORK_SECONDS = 20.0
"""For all that is done with a hand-in after it is scored. The search's own counts usually end it long before."""
QUICK_NOTEBOOK_SECONDS = 3.0
"""A notebook whose tests stand between its cells is run again for each repair, so a slower one gets no search."""
EDITS = 3
"""In one repair."""
REPAIRS = 2
"""How many repairs of one function are tried on the hidden cases."""
ASKED_BYTES, ASKED_OUTCOMES = 60_000, 25_000
"""In one question to the judge, unless one result alone is larger, and in all of a function's search."""


class TopLevel(NamedTuple):
    """Seconds for the code outside a hand-in's functions."""

    statement: float = 3.0
    one_import: float = 20.0
    script: float = 15.0
    """After this much, or `SCRIPT_STOPS` stops, only what the functions need is run."""
    load: float = 60.0

    def allowing(self, seconds: float) -> Self:
        """One statement may take `seconds`, and one that hangs leaves the others as much again."""
        extra = max(seconds - self.statement, 0)
        return self._replace(
            statement=self.statement + extra,
            one_import=max(self.one_import, seconds),
            script=self.script + 2 * extra,
            load=self.load + 4 * extra,
        )
