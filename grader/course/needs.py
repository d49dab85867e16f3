"""The libraries that a child needs to be given its cases, whatever the student's own code imports."""

import sys
from collections.abc import Iterator

from grader.suite import StoredExercise
from grader.suite.rules import TimeBudget
from grader.values import Code, Imported, Labelled, Made, Plain, Probe, Sparse, Tensor, Time, contents

_MADE_BY = {Labelled: "pandas", Sparse: "scipy.sparse", Tensor: "torch"}


def modules_needed(exercise: StoredExercise) -> set[str]:
    """Beyond NumPy and Python's own."""
    sent = [exercise.probe, *([case.arguments, case.keywords, case.probe] for case in exercise.cases)]
    sent += [exercise.arguments_for(rule) for rule in exercise.rules if isinstance(rule, TimeBudget)]
    always = {"numpy", "grader", *sys.stdlib_module_names}
    return {module for module in _modules(sent) if module.partition(".")[0] not in always}


def _modules(value: Plain) -> Iterator[str]:
    if isinstance(value, Imported):
        yield value.module
    elif type(value) in _MADE_BY:
        yield _MADE_BY[type(value)]
    elif isinstance(value, Time) and (value.zone or value.kind in ("Timestamp", "Timedelta")):
        yield "pandas"
    else:
        held = vars(value).values() if isinstance(value, (Code, Made, Probe)) else contents(value)
        for item in held or ():
            yield from _modules(item)
