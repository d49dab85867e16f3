"""Small edits to a function's syntax tree. They mend a student's slip, and make mutants of a reference."""

from grader.edits.catalogue import edits_of
from grader.edits.edit import Edit, Slip, applied
from grader.edits.rewriting import Hunk, hunks, patched

__all__ = ["Edit", "Hunk", "Slip", "applied", "edits_of", "hunks", "patched"]
