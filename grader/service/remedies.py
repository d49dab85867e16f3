"""The pages' and the API's own words for each `Remedy`. The command line's are in `grader.errors`."""

from typing import NamedTuple

from grader.errors import Advice, Remedy


class Wording(NamedTuple):
    on_a_page: str
    in_the_api: str
    field: str = ""
    """The form's field that carries it out."""


FORCE_IN_THE_API = "If you mean it, send it again with force=true."
"""The remedy for any `Slip`. A page has a box to tick."""

_OWN_FOLDER = "If all of this is one student's, put it in a folder with their name."
WORDINGS = {
    Remedy.ALLOW_INCOMPLETE: Wording(
        "To go ahead without them, allow an incomplete export.",
        "To go ahead without them, add incomplete=true.",
        "incomplete",
    ),
    Remedy.FILL_UNDATED: Wording(
        "If no worksheet can tell, set the student's score with an override.",
        "If you are sure that no further penalty is due, add force=true.",
    ),
    Remedy.GIVE_ENCODING: Wording(
        "Choose the language that it was saved in.",
        "Send it as UTF-8 or xlsx, or add encoding=cp1254 or the like.",
        "encoding",
    ),
    Remedy.GIVE_OUT_OF: Wording(
        "Give the column's points under “Out of”.", "Give the column's points as out_of.", "out_of"
    ),
    Remedy.LEAVE_OUT_OF: Wording("Or leave “Out of” empty.", "Or leave out out_of.", "out_of"),
    Remedy.NAME_ASSIGNMENT: Wording(
        "Read it on that assignment's Grading tab to use them.", "Add assignment=NAME to use them."
    ),
    Remedy.NAME_COLUMN: Wording(
        "Name the one to fill under “Column”.", "Name the one to fill with column=NAME.", "column"
    ),
    Remedy.NAME_STUDENT: Wording(_OWN_FOLDER, _OWN_FOLDER),
    Remedy.READ_SHEET: Wording(
        "Import the LMS's sheet as a roster to add them.", "Import the LMS's sheet as a roster to add them."
    ),
    Remedy.SCALE_SCORES: Wording("“Out of” scales them.", "out_of scales them."),
    Remedy.SEE_HISTORY: Wording(
        "The History page shows the steps, each with its undo.", "/api/class/steps lists the steps."
    ),
    Remedy.SEE_STUDENTS: Wording(
        "The Students page lists the students.", "/api/class/students lists the students."
    ),
    Remedy.SET_TIME_ZONE: Wording(
        "Choose a time zone on the Policy tab.", "Set the policy's timezone, or add an offset such as +02:00."
    ),
}


def on_a_page(text: str) -> str:
    """An error's or a note's text, with any remedy in the pages' words."""
    return text.with_words(WORDINGS[text.remedy].on_a_page) if isinstance(text, Advice) else text


def in_the_api(text: str) -> str:
    """An error's or a note's text, with any remedy in the API's words."""
    return text.with_words(WORDINGS[text.remedy].in_the_api) if isinstance(text, Advice) else text


def field_for(text: str) -> str:
    """The form's field that carries out the text's remedy, if there is one."""
    return WORDINGS[text.remedy].field if isinstance(text, Advice) else ""
