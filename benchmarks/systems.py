"""Each LMS's download and grade sheet for `pca`, for an invented class."""

import zipfile
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.gradebooks import Person

OTHER_COLUMNS = 20
"""A course's other grades, which a sheet of the whole course has too."""


class System(NamedTuple):
    file_name: Callable[[Person], str]
    heading: str = ""
    row: Callable[[Person], str] | None = None
    """None where there is no sheet to fill."""


def _others(heading):
    return "".join("," + heading.format(number=number) for number in range(1, OTHER_COLUMNS + 1))


SYSTEMS = {
    "Canvas": System(
        lambda one: f"{one.last}{one.first}_{one.number}_99{one.number}_pca.py".lower(),
        f"Student,ID,SIS User ID,SIS Login ID,Section,pca (500){_others('Quiz {number} ({number})')}\n"
        f"    Points Possible,,,,,20{_others('10')}",
        lambda one: f'"{one.last}, {one.first}",{one.number},7{one.number},{one.email},A,{_others("7")}',
    ),
    "Moodle": System(
        lambda one: f"{one.name}_{one.number}_assignsubmission_file/pca.py",
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission)",
        lambda one: (
            f"Participant {one.number},{one.name},{one.email},Submitted for grading,,20.00,"
            '"Monday, 14 September 2026, 9:03 PM"'
        ),
    ),
    "Blackboard": System(
        lambda one: f"PCA Lab_{one.login}_attempt_2026-09-14-21-03-55_pca.py",
        "Last Name,First Name,Username,Student ID,pca [Total Pts: 20 Score] |500"
        + _others("Quiz {number} [Total Pts: 10 Score] |{number}"),
        lambda one: f"{one.last},{one.first},{one.login},7{one.number},{_others('7')}",
    ),
    "Brightspace": System(
        lambda one: f"{one.number}-500001 - {one.name} - Sep 14, 2026 903 PM - pca.py",
        "OrgDefinedId,Last Name,First Name,Email,pca Points Grade <Numeric MaxPoints:20>"
        + _others("Quiz {number} Points Grade <Numeric MaxPoints:10>")
        + ",End-of-Line Indicator",
        lambda one: f"#{one.number},{one.last},{one.first},{one.email},{_others('7')},#",
    ),
    "Gradescope": System(lambda one: f"submission_{one.number}/pca.py"),
}
GRADESCOPE_RECORD = """submission_{0.number}:
  :submitters:
  - :name: {0.name}
    :sid: '7{0.number}'
    :email: {0.email}
  :created_at: 2026-09-14 19:03:55.123456000 Z
"""


def write_download(file, system, persons, code):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for one in persons:
            archive.writestr(SYSTEMS[system].file_name(one), f"{code}\nSTUDENT = {one.number}\n")
        if system == "Gradescope":
            archive.writestr("submission_metadata.yml", "".join(map(GRADESCOPE_RECORD.format, persons)))
    return file


def write_sheet(file, system, persons):
    lines = [SYSTEMS[system].heading, *map(SYSTEMS[system].row, persons)]
    file.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return file
