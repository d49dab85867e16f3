"""Puts a proved repair into words for the student: the line and the kind of slip, and never the fix."""

import re
from collections.abc import Sequence

from grader.edits import Slip
from grader.marking.wording import Places
from grader.messages import Message, message
from grader.sandbox.judge.replies import Slipped

KINDS: dict[Slip, Message] = {
    "argument": message("the arguments of the call"),
    "axis": message("the axis"),
    "bound": message("where the range or the slice starts and stops"),
    "brackets": message("the brackets"),
    "comparison": message("the comparison"),
    "condition": message("the condition"),
    "constant": message("a fixed value"),
    "copy": message("whether you work on a copy or on the original"),
    "ddof": message("what the spread is divided by"),
    "empty-case": message("what happens when the input is empty"),
    "extra-statement": message("whether this statement is needed"),
    "function": message("which function is called"),
    "indentation": message("which block this line belongs in"),
    "index": message("the index"),
    "keepdims": message("how the shapes of the arrays line up"),
    "loop": message("what the loop goes through, and when it stops"),
    "missing-return": message("what the function returns when it gets past this line"),
    "missing-step": message("a step that is missing from the formula"),
    "name": message("a name that is not defined"),
    "operator": message("an operator or a sign"),
    "order": message("the order of the values"),
    "product": message("the kind of product"),
    "result-of-call": message("whether the call changes its object or returns a new one"),
    "returned": message("the value that is returned"),
    "statement-order": message("the order of this statement and the next"),
    "term": message("a term too many or too few"),
    "transpose": message("which way round the rows and columns are"),
    "type": message("the type of a value"),
    "unused-value": message("a value that is worked out but not kept"),
    "variable": message("which variable is used"),
}


def advice(slips: Sequence[Slipped], places: Places) -> list[Message]:
    """One sentence for each edit of a repair."""
    said: list[Message] = []
    for slip in slips:
        place, what = places.name(slip.file, slip.line), _what(slip, places)
        sentence = message("Look at {place}: {what}.", place=place, what=what)
        said += [sentence] * (sentence not in said)
    return said


def _what(slip: Slipped, places: Places) -> Message:
    """The child names the call, and is believed only if the name stands in that line."""
    if slip.subject not in re.findall(r"\w+", places.lines(slip.file)[slip.line - 1]):
        return KINDS[slip.kind]
    if slip.kind == "axis":
        return message("the axis of this `{name}`", name=slip.subject)
    return message("{what}, at `{name}`", what=KINDS[slip.kind], name=slip.subject)
