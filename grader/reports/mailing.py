"""A class's feedback on its way out: a page for each student, a zip for Moodle and a mail-merge table."""

import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime

from grader.gradebook.book import Gradebook
from grader.gradebook.standing import Standing
from grader.gradebook.students import folded, make_key
from grader.reports.exports import Cell, as_csv
from grader.reports.feedback import Feedback, all_feedback, as_text, group_feedback
from grader.reports.pages import Pages

MAIL_MERGE, MOODLE_ZIP = "mail-merge.csv", "moodle.zip"


def _slug(name: str) -> str:
    """Safe on every system. Moodle splits a file's name at underscores, so there are none."""
    return "-".join(re.findall(r"[^\W_]+", name))[:48] or "student"


class Mailing:
    """For everyone who has handed in or has a score."""

    def __init__(self, book: Gradebook, assignment: str, pages: Pages) -> None:
        self._book, self._pages = book, pages
        self.table = book.standings(assignment, as_student_at=datetime.now(UTC))
        self.rows = [one for one in self.table.rows if one.attempt or one.score is not None]
        self._moodle = make_key("moodle", "", assignment)
        owned = {key for one in self.rows for key in one.student.keys}
        self._groups: dict[str, list[Standing]] = defaultdict(list)
        self._participants: dict[int, str] = {}
        for one in self.rows:
            key = one.attempt.identity if one.attempt else ""
            if key.startswith(self._moodle) and key not in owned:
                self._groups[key].append(one)
            elif key.startswith(self._moodle) and key in one.student.keys:
                self._participants[one.student.id] = key
        # Moodle reads every number as a group's where an assignment is handed in by groups.
        for one in [] if self._groups else self.rows:
            for key in one.student.keys:
                if key.startswith(self._moodle) and key.removeprefix(self._moodle).isdigit():
                    self._participants.setdefault(one.student.id, key)

    @property
    def in_moodle_zip(self) -> int:
        return len(self._participants) + len(self._groups)

    def files(self, *, decimal_comma: bool = False) -> Iterator[tuple[str, bytes]]:
        """Each file's name and content."""
        assignment = self.table.assignment
        uses = Counter(folded(_slug(one.student.name)) for one in self.rows)
        merge: list[list[Cell]] = [
            ["student", "email", "key", "assignment", "score", "max_score", "file", "feedback"]
        ]
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for one, page in zip(self.rows, all_feedback(self._book, self.table, self.rows), strict=True):
                student, slug, html = one.student, _slug(one.student.name), self._html(page)
                name = f"{slug}{f'_id{student.id}' if uses[folded(slug)] > 1 else ''}_{assignment}.html"
                scores = (None if page.score is None else round(page.score, 2), round(page.max_score, 2))
                text = as_text(page, self._pages.translate)
                merge.append([student.name, student.email, student.key, assignment, *scores, name, text])
                if key := self._participants.get(student.id):
                    archive.writestr(self._moodle_name(student.name, key), html)
                yield name, html
            for key, members in self._groups.items():
                group = (members[0].attempt and members[0].attempt.group) or ""
                page = group_feedback(self._book, self.table, members, group)
                archive.writestr(self._moodle_name(group, key), self._html(page))
        yield MAIL_MERGE, as_csv(merge, decimal_comma=decimal_comma)
        if self.in_moodle_zip:
            yield MOODLE_ZIP, packed.getvalue()

    def _html(self, page: Feedback) -> bytes:
        return self._pages.render("feedback.html", feedback=page).encode(errors="replace")

    def _moodle_name(self, name: str, key: str) -> str:
        """Moodle goes by the number, and shows the student what follows `file_`."""
        number = key.removeprefix(self._moodle)
        return f"{_slug(name)}_{number}_assignsubmission_file_{self.table.assignment}-feedback.html"
