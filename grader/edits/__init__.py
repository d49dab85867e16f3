"""Small edits to a function's syntax tree. They mend a student's slip, and make mutants of a reference."""

from grader.edits.catalogue import edits_of
from grader.edits.edit import Edit, Slip, applied
from grader.edits.rewriting import Hunk, hunks, patched
from grader.edits.scope import Crash

__all__ = ["Crash", "Edit", "Hunk", "Slip", "applied", "edits_of", "hunks", "patched"]
