"""The errors that users see as a sentence, not as a traceback."""


class GraderError(Exception):
    """Something the user can act on. The text names the cause and, where there is one, the fix."""


class Slip(GraderError):
    """What was asked is plainly a mistake, so nothing was stored. The instructor may insist."""


class CourseError(GraderError):
    """A course's declarations are at fault."""
