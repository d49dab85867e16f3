"""The errors that users see as a sentence, not as a traceback."""


class GraderError(Exception):
    """Something the user can act on. The text names the cause and, where there is one, the fix."""


class CourseError(GraderError):
    """A course's declarations are at fault."""
