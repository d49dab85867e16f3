"""A class's feedback on its way out: a page for each student, a zip for Moodle and a mail-merge table."""

import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime

from grader.gradebook.book import Gradebook
from grader.gradebook.people.student import key_in
from grader.gradebook.scoring.standing import Standing
from grader.identity import folded
from grader.lms import feedback_file_name
from grader.reports.exports import Cell, as_csv
from grader.reports.feedback import Feedback, all_feedback, as_text, group_feedback
from grader.reports.pages import Pages

MAIL_MERGE, MOODLE_ZIP = "mail-merge.csv", "moodle.zip"


def _slug(name: str) -> str:
    """Safe on every system."""
    return "-".join(re.findall(r"[^\W_]+", name))[:48] or "student"


class Mailing:
    """For everyone who has handed in or has a score."""

    def __init__(self, book: Gradebook, assignment: str, pages: Pages) -> None:
        self._book, self._pages = book, pages
        self.table = book.standings(assignment, as_student_at=datetime.now(UTC))
        self.rows = [one for one in self.table.rows if one.has_work_or_score]
        self._groups: dict[str, list[Standing]] = defaultdict(list)
        """By the name of their page in Moodle's zip."""
        self._participants: dict[int, str] = {}
        """By student id: the name of their page there."""
        uploaders = self._uploaders()
        alone = []
        for one in self.rows:
            attempt = one.attempt
            by_group = attempt and attempt.group and attempt.reference not in uploaders
            if attempt and by_group and (name := self._moodle_name(attempt.group or "", [attempt.reference])):
                self._groups[name].append(one)
            else:
                alone.append(one)
        self._left_out: list[Standing] = []
        for one in alone:
            own = [one.attempt.reference] if one.attempt and not one.attempt.group else []
            # Moodle reads every number as a group's where an assignment is handed in by its own groups.
            references = own if self._groups else [*own, *one.student.references]
            if name := self._moodle_name(one.student.name, references):
                self._participants[one.student.id] = name
            else:
                self._left_out.append(one)

    def _uploaders(self) -> set[str]:
        """The references of students, who may hand in for classmates. To Moodle they are no group."""
        has_listed_groups = any(one.group for one in self.table.rows)
        people = [one for one in self._book.directory().students.values() if one.enrolled]
        people += [] if has_listed_groups else [one.student for one in self.table.rows]
        return {reference for student in people for reference in student.references}

    def left_out_lines(self) -> list[str]:
        """Who has a page that the zip for Moodle lacks, if there is such a zip."""
        if not (self.in_moodle_zip and self._left_out):
            return []
        names = self.table.names
        return [
            f"Not in {MOODLE_ZIP}, since no Moodle number of theirs is known for this assignment: "
            f"{'; '.join(names[one.student.id] for one in self._left_out)}. Send them their pages yourself."
        ]

    @property
    def in_moodle_zip(self) -> int:
        """How many pages the zip for Moodle has."""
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
                if uses[folded(slug)] > 1:
                    slug += f"_id{student.id}"
                name = f"{slug}_{assignment}.html"
                scores = (None if page.score is None else round(page.score, 2), round(page.max_score, 2))
                text = as_text(page, self._pages.translate)
                merge.append([student.name, student.email, student.key, assignment, *scores, name, text])
                if in_moodle := self._participants.get(student.id):
                    archive.writestr(in_moodle, html)
                yield name, html
            for in_moodle, members in self._groups.items():
                group = (members[0].attempt and members[0].attempt.group) or ""
                page = group_feedback(self._book, self.table, members, group)
                archive.writestr(in_moodle, self._html(page))
        yield MAIL_MERGE, as_csv(merge, decimal_comma=decimal_comma)
        if self.in_moodle_zip:
            yield MOODLE_ZIP, packed.getvalue()

    def _html(self, page: Feedback) -> bytes:
        return self._pages.render("feedback.html", feedback=page).encode(errors="replace")

    def _moodle_name(self, name: str, references: list[str]) -> str | None:
        names = (feedback_file_name(name, key_in(one), self.table.assignment) for one in references)
        return next(filter(None, names), None)
