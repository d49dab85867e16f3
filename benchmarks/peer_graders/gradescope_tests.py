"""An autograder on gradescope-utils. Run in a student's folder, with the module's name."""

import contextlib
import importlib
import sys
import unittest

import checks
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

sys.path.insert(0, ".")
with contextlib.redirect_stdout(sys.stderr):
    module = importlib.import_module(sys.argv[1])


def test_of(name):
    @weight(checks.EXERCISES[name]["points"])
    def test(_):
        checks.check(name, getattr(module, name))

    test.__doc__ = name  # The runner names a test by its docstring.
    return test


Tests = type("Tests", (unittest.TestCase,), {f"test_{name}": test_of(name) for name in checks.EXERCISES})
JSONTestRunner(stream=sys.stdout).run(unittest.defaultTestLoader.loadTestsFromTestCase(Tests))
