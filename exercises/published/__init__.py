"""What each lesson publishes: its figures in reading order, its claims, and its known errata.

These files are model-transcribed from the lessons' texts. Never generate them from the reference: they are
what the reference is held to. `grader verify --document FILE` shows whether they match a lesson's text.
"""

from functools import partial

from grader.course.lessons import passage

# Turkish and Norwegian prose writes 3,3411 and 31.626. The tables are printed by Python.
prose = partial(passage, decimal_mark=",")
