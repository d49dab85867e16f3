"""What each learning management system does in its own way: its file names, sheets, dates and rules."""

from grader.lms.groups import group_key
from grader.lms.moodle import feedback_file_name, is_dated_by_sheet

__all__ = ["feedback_file_name", "group_key", "is_dated_by_sheet"]
