"""The zip that Gradescope builds an autograder from: the engine and one pinned suite, with no course code."""

import math

from grader.course.handle import CourseHandle
from grader.errors import GraderError
from grader.gradebook.scoring.policy import Policy
from grader.gradebook.storage.suites import Cases
from grader.kit import autograder
from grader.kit.carried import engine_files
from grader.kit.parts import Files, catalog_files, data_content, requirements, template, under
from grader.marking.judge import wanted_for
from grader.marking.weights import Weights
from grader.suite import Suite


def autograder_files(
    course: CourseHandle, pinned: Cases, policy: Policy, language: str, megabytes: int, minutes: float
) -> Files:
    """Refuses a container whose memory or timeout is too small for what the assignment allows."""
    suite = Suite.from_bytes(pinned.blob)
    if (needed := suite.workspace.memory_mib + autograder.OWN_MEGABYTES) > megabytes:
        raise GraderError(
            f"{suite.assignment} allows a hand-in {suite.workspace.memory_mib} MiB of memory. "
            f"On Gradescope, choose a container with at least {needed} MB, and give its size as --memory."
        )
    seconds = suite.workspace.top_level_seconds
    # Twice, for half a CPU.
    if seconds and (needed_minutes := math.ceil((2 * seconds + autograder.RESERVED_SECONDS) / 60)) > minutes:
        raise GraderError(
            f"{suite.assignment} allows top-level code {seconds:g} s. "
            f"On Gradescope, choose a timeout of at least {needed_minutes} minutes, and give it as --minutes."
        )
    large = (file for file in suite.workspace.with_hidden_data().data if file.content is None)
    data = {file.path: data_content(course, suite.assignment, file) for file in large}
    settings = autograder.AutograderSettings(
        language=language,
        wanted=wanted_for(course, suite.assignment),
        points=policy.points_for(pinned.points),
        weights=Weights(credit=policy.credit),
        hold_hidden=policy.hold_hidden,
        megabytes=megabytes,
        minutes=minutes,
    )
    return {
        "setup.sh": template("setup.sh"),
        "run_autograder": template("run_autograder"),
        "requirements.txt": requirements(suite.libraries),
        autograder.SETTINGS_FILE: settings.model_dump_json(indent=1).encode(),
        autograder.SUITE_FILE: suite.to_bytes(),
        **under(autograder.DATA_FOLDER, data),
        **catalog_files(course, pinned.blob),
        **engine_files(),
    }
