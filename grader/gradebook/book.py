"""The gradebook as the graders, the reports and the service use it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from grader.gradebook import attempts, changes, scoring, suites
from grader.gradebook.database import Database
from grader.gradebook.policy import Policy, stored_policy
from grader.gradebook.standing import Standings
from grader.gradebook.students import Directory, Student
from grader.gradebook.suites import Pinned
from grader.gradebook.tables import chunks
from grader.intake.handin import HandIn
from grader.marking.result import Result


class Gradebook(Database):
    """Each method is one transaction. `who` is for the history, and is the local user unless given."""

    def assignments(self) -> list[str]:
        with self.reading() as connection:
            return suites.names(connection)

    def exercises(self) -> dict[str, list[str]]:
        """The names in each assignment's pinned suite."""
        with self.reading() as connection:
            return {
                name: list(suites.points(connection, suites.pinned_id(connection, name)))
                for name in suites.names(connection)
            }

    def require(self, assignment: str) -> str:
        """The name of a graded assignment, as the gradebook spells it."""
        with self.reading() as connection:
            spelled = {name.casefold(): name for name in suites.names(connection)}
            name = spelled.get(assignment.casefold(), assignment)
            suites.pinned_id(connection, name)
        return name

    def pinned(self, assignment: str) -> Pinned | None:
        """The suite whose grades count."""
        with self.reading() as connection:
            return suites.load(connection, suites.in_use(connection, assignment)[0])

    def pin(
        self, assignment: str, *, version: str, seed: str, points: Mapping[str, float], blob: bytes
    ) -> Pinned:
        """Pins an assignment's first suite. If it has one already, that one is returned."""
        with self.writing() as connection:
            return suites.pin(connection, assignment, version, seed, points, blob)

    def staged(self, assignment: str) -> Pinned | None:
        """The suite of a regrade that was previewed or interrupted."""
        with self.reading() as connection:
            return suites.load(connection, suites.in_use(connection, assignment)[1])

    def stage(
        self,
        assignment: str,
        *,
        version: str,
        seed: str,
        points: Mapping[str, float],
        blob: bytes,
        settings: str = "",
    ) -> Pinned:
        """Begins a regrade, or resumes the one with the same version, seed and settings.

        Grades under a staged suite do not count until `switch`. To regrade by the same cases, stage the
        pinned suite's own values.
        """
        with self.writing() as connection:
            return suites.stage(connection, assignment, version, seed, points, blob, settings)

    def switch(self, assignment: str, suite_id: int, who: str | None = None) -> bool:
        """Pins the staged suite, unless a hand-in has no grade under it or would lose one to our fault."""
        with self.writing() as connection:
            return suites.switch(connection, assignment, suite_id, who)

    def record(self, assignment: str, suite_id: int, hand_in: HandIn, result: Result) -> int:
        """Returns the hand-in's id. Under one suite its first grade stands, unless that is a `grader_error`.

        Raises `SuiteChanged` if the suite is neither pinned nor staged any more.
        """
        return self.record_many(assignment, suite_id, [(hand_in, result)])[0]

    def record_many(
        self, assignment: str, suite_id: int, graded: Iterable[tuple[HandIn, Result]]
    ) -> list[int]:
        batch = list(graded)
        with self.writing() as connection:
            return attempts.record(connection, assignment, suite_id, batch)

    def recognize(self, assignment: str, suite_id: int, batch: Sequence[HandIn]) -> list[Result | None]:
        """The stored result of each hand-in, or None where it must be graded.

        A folder that has gone back to earlier code becomes its student's latest attempt again.
        """
        with self.writing() as connection:
            grade_ids = attempts.recognize(connection, assignment, suite_id, batch)
        found = self.results(filter(None, grade_ids))
        return [found[grade_id] if grade_id else None for grade_id in grade_ids]

    def results(self, grade_ids: Iterable[int]) -> dict[int, Result]:
        """The raw results, with feedback, of some `Attempt.grade_id`s."""
        with self.reading() as connection:
            return attempts.results(connection, list(grade_ids))

    def hand_in_ids(self, assignment: str, ungraded_under: int | None = None) -> list[int]:
        """All of them, or those that have no grade but a `grader_error` under a suite."""
        with self.reading() as connection:
            return attempts.hand_in_ids(connection, assignment, ungraded_under)

    def hand_ins(self, ids: Sequence[int]) -> Iterator[HandIn]:
        """With their sources, read a few at a time. No transaction is open between them."""
        for some in chunks(ids, 32):
            with self.reading() as connection:
                loaded = attempts.load(connection, some)
            yield from loaded

    def standings(
        self,
        assignment: str,
        *,
        suite_id: int | None = None,
        student: Student | None = None,
        as_student_at: datetime | None = None,
    ) -> Standings:
        """Everyone's standing, or one student's. A staged `suite_id` previews a regrade.

        With `as_student_at`, hidden-case marks are held back if the policy holds them at that time.
        """
        with self.reading() as connection:
            return scoring.standings(connection, assignment, suite_id, student, as_student_at)

    def policy(self, assignment: str) -> Policy:
        with self.reading() as connection:
            return stored_policy(connection, assignment)

    def students(self) -> list[Student]:
        with self.reading() as connection:
            return list(Directory(connection).students.values())

    def student(self, text: str) -> Student:
        """By a key, an id, an email address or a whole name."""
        with self.reading() as connection:
            by_key = Directory(connection, [text])
            return by_key.owners.get(text) or Directory(connection).find(text)

    def history(self, assignment: str | None = None, student: Student | None = None) -> list[changes.Change]:
        with self.reading() as connection:
            return changes.history(connection, assignment, student)
