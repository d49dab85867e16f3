"""The zip that Gradescope builds an autograder from: the engine and one pinned suite, with no course code."""

from grader.course.loader import CourseHandle
from grader.gradebook.policy import Policy
from grader.gradebook.suites import Pinned
from grader.kit import autograder
from grader.kit.carried import engine_files
from grader.kit.parts import Files, catalog_files, requirements, template
from grader.suite import Suite


def autograder_files(
    course: CourseHandle, pinned: Pinned, policy: Policy, language: str, megabytes: int, minutes: float
) -> Files:
    settings = autograder.Settings(
        language=language,
        points=policy.points_for(pinned.points),
        shares=policy.credit.model_dump(exclude_none=True),
        hold_hidden=policy.hold_hidden,
        megabytes=megabytes,
        minutes=minutes,
    )
    return {
        "setup.sh": template("setup.sh"),
        "run_autograder": template("run_autograder"),
        "requirements.txt": requirements(Suite.from_bytes(pinned.blob).libraries),
        autograder.SETTINGS_FILE: settings.model_dump_json(indent=1).encode(),
        autograder.SUITE_FILE: pinned.blob,
        **catalog_files(course, pinned.blob),
        **engine_files(),
    }
