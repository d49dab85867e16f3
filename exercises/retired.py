"""Advice that no exercise gives any more. Gradebooks hold it, so it keeps its translations."""

from grader.course import translatable as _

_("The result is rounded. Return it unrounded, and round only when you print.")
_("The shares are rounded. Round only what you print.")
