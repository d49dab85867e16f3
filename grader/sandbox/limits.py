"""What a hand-in may use. The manual's security page says what happens at each limit."""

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

STATEMENT_SECONDS = 3.0
IMPORT_SECONDS = 20.0
SCRIPT_SECONDS = 15.0
"""After this much top-level code, or `SCRIPT_STOPS` stops, only what the functions need is run."""
SCRIPT_STOPS = 4
LOAD_SECONDS = 60.0
LOAD_STOPS = 24
STATEMENTS = 20_000
NOTES = 10
