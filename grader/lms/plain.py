"""A table of the instructor's own making."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from grader.identity import make_key
from grader.lms.headings import ID_ROLES, NAME_ROLES, role_of
from grader.lms.system import GradeColumn, Layout, SheetRow, UploadRules


class PlainSheet(Layout):
    """Any table with names or ids."""

    system = "plain"
    takes_only_csv = False

    def recognize(self) -> bool:
        if "id" in self.grid.columns:
            self.grid.columns.setdefault("number", self.grid.columns.pop("id"))
        return True

    def read_row(self, number: int) -> SheetRow:
        row = super().read_row(number)
        if self.grid.columns.keys() & ID_ROLES:
            return row
        self.grid.require_readable(number, *NAME_ROLES)
        return replace(row, keys=[make_key("folder", row.name)] if row.name else [])

    def grade_columns(self) -> list[GradeColumn]:
        about_students = {self.grid.columns.get(role) for role in (*ID_ROLES, *NAME_ROLES)}
        return [
            GradeColumn(position, heading, heading)
            for position, heading in enumerate(self.grid.headings)
            if heading and position not in about_students and role_of(heading) in (None, "grade")
        ]

    def upload(self, column: GradeColumn, written: Iterable[int], again_at: datetime | None) -> UploadRules:
        return UploadRules()
