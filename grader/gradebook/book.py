"""Reading a gradebook. Nothing here writes: what changes it is in `grader.actions`."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Connection

from grader.errors import GraderError
from grader.gradebook.people.directory import Directory
from grader.gradebook.people.student import Student, by_name
from grader.gradebook.scoring import scores
from grader.gradebook.scoring.dossiers import dossiers
from grader.gradebook.scoring.hand_marks import Marking
from grader.gradebook.scoring.policy import Policy, Settings
from grader.gradebook.scoring.standing import Attempt, Standing, Standings
from grader.gradebook.storage import grades, hand_ins, hand_marks, people, records, steps, suites
from grader.gradebook.storage.database import Database
from grader.gradebook.storage.history import HistoryLine, history
from grader.gradebook.storage.suites import Cases
from grader.gradebook.storage.tables import chunks
from grader.intake.handin import HandIn
from grader.intake.names import assignment_meant
from grader.marking.result import Result
from grader.written import Part


class Gradebook(Database):
    """Each method is one transaction."""

    def assignments(self) -> list[str]:
        """Those that have hand-ins, or are open for them."""
        with self.reading() as connection:
            return suites.names(connection)

    def exercises(self) -> dict[str, list[str]]:
        """The names in each assignment's pinned suite."""
        with self.reading() as connection:
            names = suites.names(connection)
            return {name: list(suites.points(connection, pinned_id(connection, name))) for name in names}

    def require(self, assignment: str) -> str:
        """The name of a graded assignment, as the gradebook spells it."""
        with self.reading() as connection:
            if name := assignment_meant(assignment, suites.names(connection)):
                return name
            raise _nothing_graded(connection, assignment)

    def pinned(self, assignment: str) -> Cases | None:
        """The suite whose grades count."""
        with self.reading() as connection:
            suite_id = suites.pinned_id(connection, assignment)
            return suites.load(connection, suite_id) if suite_id else None

    def pinned_outline(self, assignment: str) -> tuple[str, dict[str, float]]:
        """The course's version and its own points, without reading the cases."""
        with self.reading() as connection:
            suite_id = pinned_id(connection, assignment)
            return suites.version(connection, suite_id), suites.points(connection, suite_id)

    def results(self, result_ids: Iterable[int]) -> dict[int, Result]:
        """The raw results, with feedback, by `Grade.result_id`."""
        with self.reading() as connection:
            return grades.whole_results(connection, set(result_ids))

    def result(self, attempt: Attempt | None) -> Result | None:
        """Its raw result, with feedback. None if there is no attempt, or it has no grade yet."""
        grade = attempt.grade if attempt else None
        return self.results([grade.result_id])[grade.result_id] if grade else None

    def hand_ins(self, ids: Sequence[int]) -> Iterator[HandIn]:
        """With their sources, read a few at a time. No transaction is open between them."""
        for some in chunks(ids, 32):
            with self.reading() as connection:
                loaded = hand_ins.load(connection, some)
            yield from loaded

    def originals(self, attempt: Attempt) -> dict[str, bytes]:
        """Its files as they came, by relative path. Of an upgraded gradebook's, we have what was graded."""
        with self.reading() as connection:
            if attempt.originals:
                return hand_ins.originals(connection, attempt.originals)
            source = hand_ins.load(connection, [attempt.hand_in_id])[0].source
        return source.files if source else {}

    def standings(
        self, assignment: str, *, student: Student | None = None, as_student_at: datetime | None = None
    ) -> Standings:
        """Everyone's, or one student's. With `as_student_at`, only what students may see at that time."""
        with self.reading() as connection:
            return standings(connection, assignment, student, as_student_at)

    def has_written(self, assignment: str) -> bool:
        """Whether any of its questions is marked by hand."""
        with self.reading() as connection:
            return bool(suites.written(connection, pinned_id(connection, assignment)))

    def marking(self, assignment: str) -> Marking:
        with self.reading() as connection:
            return marking(connection, assignment)

    def former_questions(self, table: Standings, standing: Standing) -> dict[str, list[str]]:
        """By unmarked question: the names, now gone from the course, under which its answer was marked."""
        found = {}
        with self.reading() as connection:
            for name in standing.unmarked:
                marked = hand_marks.questions_marked(
                    connection, table.assignment, standing.marks[name].written or ""
                )
                if gone := sorted(marked - table.marking.questions.keys()):
                    found[name] = gone
        return found

    def answers(self, digests: Collection[str]) -> dict[str, list[Part]]:
        """Written answers, by `Mark.written`."""
        if not digests:
            return {}
        with self.reading() as connection:
            return hand_marks.parts_of(connection, digests)

    def settings(self) -> Settings:
        with self.reading() as connection:
            return records.settings(connection)

    def policy(self, assignment: str) -> Policy:
        with self.reading() as connection:
            return records.policy_under(connection, assignment, suites.pinned_id(connection, assignment))

    def directory(self) -> Directory:
        with self.reading() as connection:
            return people.directory(connection)

    def students(self) -> list[Student]:
        """By name: all who are on the roster or have handed in, and are no group."""
        with self.reading() as connection:
            left_out = {group.id for group in groups(connection)}
            present = people.directory(connection).present
        return sorted((one for one in present if one.id not in left_out), key=by_name)

    def groups(self) -> list[Student]:
        """By name: the authors, such as "Team 2", whose hand-ins all count for others."""
        with self.reading() as connection:
            return sorted(groups(connection), key=by_name)

    def student(self, text: str) -> Student:
        """By a key, an id, an email address or a whole name."""
        return self.directory().find(text)

    def extra_times(self) -> dict[int, dict[str, int]]:
        """By student id: the `days` and `hours` that are added to each of their deadlines."""
        with self.reading() as connection:
            return records.extra_times(connection, people.directory(connection))

    def history(self, assignment: str | None = None, student: Student | None = None) -> list[HistoryLine]:
        with self.reading() as connection:
            return history(connection, assignment, student)

    def steps(self, *conditions: ColumnElement[bool]) -> list[steps.Step]:
        """Oldest first."""
        with self.reading() as connection:
            return steps.where(connection, *conditions)

    def last_step(self) -> int:
        with self.reading() as connection:
            return steps.last_number(connection)


def standings(
    connection: Connection,
    assignment: str,
    student: Student | None = None,
    as_student_at: datetime | None = None,
) -> Standings:
    """As this transaction sees them. `student` may have been read before it began."""
    directory = people.directory(connection)
    student = student and (directory.first_owner(student.all_references) or student)
    found = records.load(connection, assignment, pinned_id(connection, assignment), student)
    return scores.standings(found, directory, student, as_student_at)


def with_attempts(connection: Connection, assignment: str) -> list[Student]:
    """Those who have handed it in, alone or through a group."""
    directory = people.directory(connection)
    found = dossiers(records.load(connection, assignment, suite_id=None), directory)
    return [one for one in directory.present if one.id in found and found[one.id].arrivals]


def groups(connection: Connection, assignment: str | None = None) -> list[Student]:
    """Those on no roster whose hand-ins all count for others, in one assignment or in every one.

    An LMS names a group just as it names a student, so the directory holds both.
    """
    assignments = [assignment] if assignment else suites.names(connection)
    if not any(records.has_groups(connection, name) for name in assignments):
        return []
    authors = {reference for name in assignments for reference, _ in records.authors(connection, name)}
    students = {one.id for name in assignments for one in with_attempts(connection, name)}
    others = (one for one in people.directory(connection).present if one.id not in students)
    return [one for one in others if not one.enrolled and not authors.isdisjoint(one.references)]


def marking(connection: Connection, assignment: str, answers: Collection[str] | None = None) -> Marking:
    """Its written questions, with the marks of all answers or of these."""
    return records.marking(connection, assignment, pinned_id(connection, assignment), answers)


def pinned_id(connection: Connection, assignment: str) -> int:
    """Of the suite whose grades count. Raises if the assignment has none."""
    if found := suites.pinned_id(connection, assignment):
        return found
    raise _nothing_graded(connection, assignment)


def _nothing_graded(connection: Connection, assignment: str) -> GraderError:
    held = ", ".join(suites.names(connection)) or "no assignment yet"
    return GraderError(f"Nothing has been graded for {assignment!r}. This gradebook holds {held}.")
