import re
from datetime import UTC, datetime

import pytest

from grader.errors import GraderError
from grader.intake.collect import collect
from grader.lms import group_key
from tests.downloads import CANVAS_CLASS, MOODLE_CLASS, messy_canvas, messy_moodle, write, zipped
from tests.intake.samples import PCA, RIGHT, STARTER, WRONG, verdict, verdicts

PACKINGS = {
    "zip": lambda root, files: [write(root / "download.zip", files)],
    "folder": lambda root, files: [write(root, files)],
    "with the starter": lambda root, files: [write(root, files | {"pca.py": STARTER, "grades.csv": ""})],
    "zipped folder": lambda root, files: [
        write(root / "d.zip", {f"d/{n}": text for n, text in files.items()})
    ],
    "zip in a folder": lambda root, files: [write(root, {"download.zip": zipped(files)})],
    "shell pattern": lambda root, files: sorted(write(root, files).iterdir()),
}


def read(tmp_path, files):
    return list(collect([write(tmp_path / "download.zip", files)], PCA))


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize(("build", "expected"), [(messy_canvas, CANVAS_CLASS), (messy_moodle, MOODLE_CLASS)])
def test_a_messy_class(tmp_path, packing, build, expected):
    batch = collect(PACKINGS[packing](tmp_path, build(RIGHT, WRONG)), PCA)
    latest = {hand_in.students[0].key: verdict(hand_in) for hand_in in batch}
    assert latest == {key: outcome for key, (_, outcome) in expected.items()}


def test_moodle_names_are_spelled_right(tmp_path):
    students = [hand_in.students[0] for hand_in in read(tmp_path, messy_moodle(RIGHT, WRONG))]
    assert {s.key: s.name for s in students} == {key: name for key, (name, _) in MOODLE_CLASS.items()}


def test_canvas_attempts_have_their_own_helpers(tmp_path):
    hand_ins = read(tmp_path, messy_canvas(RIGHT, WRONG))
    kari = [hand_in for hand_in in hand_ins if hand_in.students[0].key == "48213"]
    assert [(verdict(h), h.source.files["helpers.py"]) for h in kari] == [
        ("wrong", b"ATTEMPT = 1\n"),
        ("right", b"ATTEMPT = 2\n"),
    ]
    assert [h.students[0].key for h in hand_ins if h.flagged_late] == ["48214"]


@pytest.mark.parametrize(
    ("uploads", "attempts"),
    [
        ({10: "pca-3.py", 11: "helpers.py"}, [[10, 11]]),
        ({9: "pca.py", 500: "helpers.py", 501: "pca-1.py"}, [[9], [500, 501]]),
        ({9: "pca.py", 10: "helpers.py", 501: "pca-1.py"}, [[9, 10], [501]]),
        ({1: "pca.py", 50: "helpers.py", 60: "pca-1.py", 61: "helpers-1.py"}, [[1, 50], [60, 61]]),
        ({1: "pca.py", 2: "helpers.py", 3: "helpers-1.py"}, [[1, 2], None]),
        ({1: "pca.py", 2: "fig-1.png", 3: "fig-2.png"}, [[1]]),
        ({1: "pca.py", 2: "pca (1).py"}, [None]),
    ],
)
def test_canvas_files_are_split_into_attempts(tmp_path, uploads, attempts):
    files = {
        f"ada_7_{number}_{name}": f"{number}\n" + (f"import helpers\n{RIGHT}" if "pca" in name else "")
        for number, name in uploads.items()
    }
    found = [
        h.source and sorted(int(content.split()[0]) for content in h.source.files.values())
        for h in read(tmp_path, files)
    ]
    assert found == attempts


def test_canvas_anonymous_and_underscored_names(tmp_path):
    files = {"LATE_anon_aB3xZ_991_pca.py": RIGHT, "van_der_berg_12_992_hw_1_2_pca.py": RIGHT}
    found = [(h.students[0].key, h.students[0].name, h.flagged_late) for h in read(tmp_path, files)]
    assert found == [("anon_aB3xZ", "anon_aB3xZ", True), ("12", "van_der_berg", False)]


def test_dates_in_file_names_are_not_canvas_ids(tmp_path):
    root = write(tmp_path, {"ada_2026_10_pca.py": RIGHT, "bob_2026_10_pca.py": WRONG})
    assert verdicts(root) == [("ada_2026_10_pca", "right"), ("bob_2026_10_pca", "wrong")]


def test_blackboard(tmp_path):
    first, second = (f"PCA_Lab_k_nordmann_attempt_2026-09-{day}-21-03-55" for day in (14, 15))
    receipt = "Name: Kari Nordmann (k_nordmann)\r\n\r\nFiles:\r\n\tOriginal filename: løsning.py\r\n"
    files = {
        f"{second}.txt": receipt + f"\tFilename: {second}_l-c3-b8sning.py\r\n",
        f"{second}_l-c3-b8sning.py": RIGHT,
        f"{first}_pca.py": WRONG,
        "PCA_Lab_o_nordmann_attempt_2026-09-14-10-00-00.txt": "Name: Ola Nordmann (o_nordmann)\n",
    }
    early, late, ola = read(tmp_path, files)
    assert [h.students[0].key for h in (early, late, ola)] == ["k_nordmann", "k_nordmann", "o_nordmann"]
    assert (late.students[0].name, late.source.entry) == ("Kari Nordmann", "løsning.py")
    assert late.submitted_at == datetime(2026, 9, 15, 21, 3, 55)
    assert [verdict(h) for h in (early, late, ola)] == ["wrong", "right", "unreadable"]


@pytest.mark.parametrize(
    "time", ["14 Eylül 2026 2103", "14. september 2026 21_03", "2026-09-14 2103", "Sep 14, 2026 9.03 p.m."]
)
def test_brightspace_dates_in_other_languages(tmp_path, time):
    [hand_in] = read(tmp_path, {f"10001-500001 - Kari - {time} - pca.py": RIGHT})
    assert hand_in.submitted_at == datetime(2026, 9, 14, 21, 3)


def test_brightspace(tmp_path):
    files = {
        "10001-500001 - Kari Nord-Mann - Sep 14, 2026 1003 PM - my - pca.py": RIGHT,
        "10001-500001 - Kari Nord-Mann - Sep 14, 2026 903 PM/pca.py": WRONG,
        "10002-500001 - Ola Hansen - 14 September, 2026 1205 AM - pca.py": RIGHT,
        "index.html": "",
    }
    found = [
        (h.students[0].key, h.students[0].name, h.submitted_at, verdict(h)) for h in read(tmp_path, files)
    ]
    assert found == [
        ("10001", "Kari Nord-Mann", datetime(2026, 9, 14, 21, 3), "wrong"),
        ("10001", "Kari Nord-Mann", datetime(2026, 9, 14, 22, 3), "right"),
        ("10002", "Ola Hansen", datetime(2026, 9, 14, 0, 5), "right"),
    ]


def test_attempts_whose_order_is_unknown_are_not_guessed(tmp_path):
    files = {f"1-5 - Ada - {day} syyskuuta 2026 2103 - pca.py": RIGHT for day in (9, 14)}
    with pytest.raises(GraderError, match="attempts of Ada"):
        read(tmp_path, files)


GRADESCOPE = """---
submission_12:
  :submitters:
  - :name: Işıl Öztürk
    :sid: 0012
    :email: Isil@example.edu
  - :name: No
    :email: no@example.edu
  :created_at: 2026-09-14 12:03:55.123456000 -07:00
"""


def test_gradescope(tmp_path):
    files = {"export/submission_12/pca.py": RIGHT, "export/submission_13/pca.py": WRONG}
    group, unknown = read(tmp_path, files | {"export/submission_metadata.yml": GRADESCOPE})
    assert [(s.key, s.name, s.student_number) for s in group.students] == [
        ("isil@example.edu", "Işıl Öztürk", "0012"),
        ("no@example.edu", "No", None),
    ]
    assert group.submitted_at == datetime(2026, 9, 14, 19, 3, 55, 123456, UTC)
    assert (unknown.students[0].key, verdict(unknown)) == ("submission_13", "wrong")
    with pytest.raises(GraderError, match="students are unknown"):
        read(tmp_path, files | {"export/submission_metadata.yml": "a: ["})


def students(tmp_path, *names):
    return [hand_in.students[0] for hand_in in read(tmp_path, dict.fromkeys(names, RIGHT))]


@pytest.mark.parametrize(
    "expected",
    [
        {"team_1_48215_9912360_pca.py": "48215", "bergper_48216_9912361_pca.py": "48216"},
        {"team_1_48215_9912360_pca.py": "48215", "team_2_LATE_48216_9912361_pca.py": "48216"},
        {"team_1_48215_9912360_pca.py": "48215", "team_2_48216_9912361_pca.py": "48216"},
        {"team_1_9900000_9912360_pca.py": "9900000", "red_9900007_9912361_pca.py": "9900007"},
        {"ml_2026_48215_9912360_pca.py": "48215", "red_48216_9912361_pca.py": "48216"},
        {"team_1_48215_9912360_pca.py": "48215"},
        # Students put their own numbers in front of a file's name.
        {"berg_48216_9912361_9912300_pca.py": "48216", "lie_48217_9912300_pca.py": "48217"},
        {"berg_12_9912361_2026001_pca.py": "12", "lie_48217_9912300_pca.py": "48217"},
        {"berg_48216_9912361_20260001_pca.py": "48216", "lie_48217_9912300_20260002_pca.py": "48217"},
        {"berg_7_991_20260001_pca.py": "7", "lie_8_992_20260002_pca.py": "8"},
    ],
)
def test_a_canvas_group_with_a_number_is_not_the_user_with_that_id(tmp_path, expected):
    found = {student.key: student.name for student in students(tmp_path, *expected)}
    assert found == {key: re.split(f"(?:_LATE)?_{key}_", file)[0] for file, key in expected.items()}


@pytest.mark.parametrize(
    ("names", "anonymous"),
    [
        (["anon_aB3x9_9912345_pca.py"], True),
        (["Katılımcı_301_assignsubmission_file/pca.py"], True),
        ([f"Teilnehmer_{number}_assignsubmission_file/pca.py" for number in (1, 2)], True),
        ([f"Kari Nordmann_{number}_assignsubmission_file/pca.py" for number in (1, 2)], False),
        (["Red_41_assignsubmission_file/pca.py"], False),
    ],
)
def test_a_label_is_not_taken_for_a_name(tmp_path, names, anonymous):
    assert [student.anonymous for student in students(tmp_path, *names)] == [anonymous] * len(names)


def test_moodle_groups_are_named_as_in_the_worksheet(tmp_path):
    folders = {
        "Default group": "Default group",
        "A__43": "A*",
        "Kari amp; Ola_42": "Kari & Ola",
        "a b_4": "a_b",
    }
    found = students(tmp_path, *(f"{folder}_assignsubmission_file/pca.py" for folder in folders))
    assert {group_key(group.name) for group in found} == set(map(group_key, folders.values()))
    assert {group.key for group in found} == {"0", "43", "42", "4"}
