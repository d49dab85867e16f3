"""stopwatch.py FILE COMMAND...: runs the command, and writes its seconds and its peak memory in kB to the file.

Linux counts the memory of the process that starts a command into the command's peak, so that process must be small.
"""

import os
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
    Path(sys.argv[1]).write_text(f"{time.perf_counter() - start} {usage.ru_maxrss}")
    sys.exit(status != 0)
