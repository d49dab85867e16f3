"""Any one of a student's attempts under the policy, not only the one that counts."""

from grader.gradebook.scoring import standing_of
from grader.gradebook.standing import Attempt, Standing, Standings


def as_if_counted(table: Standings, attempt: Attempt) -> Standing:
    """`table` is one student's. Overrides belong to the attempt that does count."""
    (real,) = table.rows
    if attempt is real.attempt:
        return real
    standing = standing_of(table, real.student, [attempt], attempt, real.deadline, {})
    standing.held_back = real.held_back
    return standing
