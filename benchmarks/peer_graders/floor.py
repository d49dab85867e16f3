"""Only runs a class's code on the cases, each hand-in in a forked process. It confines, compares and stores nothing.

Usage: floor.py MODULE CLASS JOBS, from a scratch copy of this folder that holds cases.pickle.
"""

import contextlib
import gc
import os
import sys
from pathlib import Path

import checks
import numpy as np

MODULE, CLASS, JOBS = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])


def run(file):
    exec(file.read_text(), names := {})
    for name, exercise in checks.EXERCISES.items():
        for arguments, _ in exercise["cases"]:
            with contextlib.suppress(Exception):
                names[name](*(one.copy() if isinstance(one, np.ndarray) else one for one in arguments))


def await_one():
    if os.wait()[1]:
        raise SystemExit("A hand-in could not be run.")


def main():
    np.seterr(all="ignore")
    first, *others = sorted(CLASS.glob(f"*/{MODULE}.py"))
    run(first)  # Here, so that the others find the libraries loaded and warm.
    gc.freeze()
    for started, file in enumerate(others):
        if started >= JOBS:
            await_one()
        if os.fork() == 0:
            run(file)
            os._exit(0)
    for _ in others[:JOBS]:
        await_one()


if __name__ == "__main__":
    main()
