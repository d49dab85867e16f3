"""The same checks for pytest. Run in a student's folder, with the module's name in $MODULE."""

import importlib
import os

import checks
import pytest


@pytest.mark.parametrize("name", checks.EXERCISES)
def test_exercise(name):
    checks.check(name, getattr(importlib.import_module(os.environ["MODULE"]), name))
