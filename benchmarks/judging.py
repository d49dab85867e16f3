"""Grades source text in this process, for the benchmarks that count outcomes and time nothing."""

from grader.course.loader import all_closed_paths
from grader.intake.handin import HandIn, Source
from grader.sandbox.judge.pool import Sandbox


def sandbox_for(course):
    return Sandbox(all_closed_paths(course), course.open_data)


def grade_code(judge, assignment, code):
    source = Source(entry=f"{assignment}.py", files={f"{assignment}.py": code.encode()})
    result = judge.grade(HandIn(students=(), origin="", source=source))
    assert result.status == "graded", result.fault
    return result
