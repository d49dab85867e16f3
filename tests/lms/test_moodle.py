import csv
import io
from datetime import UTC, datetime

import pytest

from grader.errors import GraderError
from grader.lms import feedback_file_name
from grader.lms.filling import fill
from grader.lms.sheets import read_sheet

MONDAY, FRIDAY = "Monday, 14 September 2026, 9:03 PM", "Friday, 18 September 2026, 11:59 PM"
KARI = {
    "Identifier": "Participant 1",
    "Full name": "Kari Nordmann",
    "Status": "Submitted for grading",
    "Grade": "",
    "Maximum grade": "20.00",
    "Grade can be changed": "Yes",
    "Last modified (submission)": MONDAY,
    "Last modified (grade)": "-",
    "Feedback comments": "",
}
OLA = {"Identifier": "Participant 2", "Full name": "Ola Hansen"}
TURKISH = """\
Tanımlayıcı;Tam adı;Durum;Not;Enyüksek not;"Not değiştirilebilir";"Son düzenleme (gönderim)";Son düzenleme (not);Yorum
Katılımcı1;"Işıl Öztürk";Not verilmesi için gönderildi;{};25,00;Evet;"14 Eylül 2026, Pazartesi, 21:00";-;"a;\nb"
Katılımcı3;"Can Ak";Gönderim yok;;25,00;Hayır;-;-;
"""


def worksheet(*changes, without=(), assignment="pca"):
    rows, text = [KARI | change for change in changes], io.StringIO()
    writer = csv.DictWriter(
        text, [heading for heading in rows[0] if heading not in without], extrasaction="ignore"
    )
    writer.writeheader()
    writer.writerows(rows)
    return read_sheet(text.getvalue().encode("utf-8-sig"), assignment)


def uploaded(filled):
    return list(csv.DictReader(io.StringIO(filled.content.decode("utf-8-sig"))))


@pytest.mark.parametrize(
    ("status", "state", "is_extended"),
    [
        ("Submitted for grading - 2 days 3 hours late - Graded", "submitted", False),
        (f"Submitted for grading - Extension granted until: {FRIDAY}", "submitted", True),
        ("No submission - Extension granted until: Friday, September 18, 2026, 11:59 PM", "absent", True),
        ("No submission - Assignment is overdue by: 3 days 1 hour", "absent", False),
        (f"Draft (not submitted) – Extension granted until: {FRIDAY}", "draft", True),
        (
            "Taslak (gönderilmedi) - Şu zamana kadar ek süre tanındı : Cuma, 18 Eylül 2026, 11:59 ÖS",
            "draft",
            True,
        ),
        ("Notlandırılması için gönderildi - Notlandırıldı", "submitted", False),
        ("Levert til vurdering - Utsettelse gitt til fredag 18. september 2026, 23:59", "submitted", True),
        ("Utkast (ikke levert)", "draft", False),
    ],
)
def test_the_status_column(status, state, is_extended):
    sheet = worksheet({"Status": status})
    assert (sheet.rows[0].state, sheet.rows[0].submitted_at, sheet.notes) == (
        state,
        datetime(2026, 9, 14, 21, 3),
        [],
    )
    assert sheet.rows[0].extended_until == (datetime(2026, 9, 18, 23, 59) if is_extended else None)


@pytest.mark.parametrize(
    ("change", "fact", "note"),
    [
        ({"Status": "Entwurf (nicht abgegeben)"}, "state", "Entwurf"),
        ({"Status": "Submitted - Prolongé : 18 septembre 2026, 23:59"}, "extended_until", "extension"),
        ({"Last modified (submission)": "01/02/2026 21:00"}, "submitted_at", "time of the hand-in"),
        ({"Status": "Reopened"}, "submitted_at", "reopened"),
    ],
)
def test_what_cannot_be_read_is_said(change, fact, note):
    sheet = worksheet(change, OLA)
    assert getattr(sheet.rows[0], fact) is None
    assert len(sheet.notes) == 1 and sheet.notes[0].startswith("Kari Nordmann: ") and note in sheet.notes[0]


def test_an_override_of_the_due_date_is_an_extension():
    rows = worksheet({"Due date": FRIDAY}, OLA | {"Due date": MONDAY}).rows
    assert [row.extended_until for row in rows] == [datetime(2026, 9, 18, 23, 59), None]


def test_an_anonymous_worksheet():
    sheet = worksheet({}, OLA, without=["Full name"]).matched({"moodle/pca:1": ""})
    assert [(row.name, row.keys) for row in sheet.rows] == [("", ["moodle/pca:1"]), ("", ["moodle/pca:2"])]
    sheet = worksheet({"Full name": "Participant 1"}, OLA | {"Full name": "Participant 2 (Ola Hansen)"})
    assert [row.name for row in sheet.rows] == ["", "Ola Hansen"]
    with pytest.raises(GraderError, match="--assignment"):
        worksheet({}, assignment="")


@pytest.mark.parametrize("name", ["Nordmann Kari", "", "Participant"])
def test_the_assignments_own_worksheet(name):
    sheet = worksheet({}, OLA)
    assert sheet.matched({"moodle/pca:1": name}).rows == sheet.matched({}).rows == sheet.rows


@pytest.mark.parametrize("handed_in", [{"moodle/pca:9": "Kari Nordmann"}, {"moodle/pca:1": "Ola Hansen"}])
def test_another_assignments_worksheet(handed_in):
    with pytest.raises(GraderError, match="numbers them anew"):
        worksheet({}, OLA).matched(handed_in)


@pytest.mark.parametrize("without", [[], ["Full name"]])
def test_a_groups_number_is_not_a_participants(without):
    sheet = worksheet({"Group": "A*"}, OLA | {"Group": "Ola & Per"}, without=without)
    kari, ola = sheet.matched({"moodle/pca:1": "Ola amp; Per", "moodle/pca:7": "A_"}).rows
    assert "moodle/pca:1" not in kari.keys
    assert (kari.group, ola.group, ola.keys) == ("A", "Ola Per", ["moodle/pca:2"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1254"])
def test_a_turkish_worksheet_changes_only_in_its_grades(encoding):
    sheet = read_sheet(TURKISH.format("").encode(encoding), "pca", needs_names=False)
    filled = fill(sheet.matched({"moodle/pca:1": "Işıl Öztürk"}), {1: 0.7, 2: 1}, 100)
    assert (filled.content, filled.keeps_everything) == (TURKISH.format("17,5").encode(encoding), True)
    assert filled.kept == {2: "locked in Moodle"}
    assert [(row.state, row.submitted_at) for row in sheet.rows] == [
        ("submitted", datetime(2026, 9, 14, 21)),
        ("absent", None),
    ]
    assert "Offline grading worksheet" in filled.notes[0] and "Allow updating records" in filled.notes[0]


def test_a_time_that_moodle_cannot_read_back_is_rewritten():
    sheet = worksheet(
        {"Last modified (grade)": "Cuma, 18 Eylül 2026, 9:00 ÖS"}, OLA | {"Last modified (grade)": FRIDAY}
    )
    rows = uploaded(fill(sheet, {1: 1, 2: 1}, 100))
    assert [row["Last modified (grade)"] for row in rows] == ["2026-09-18 21:00:00", FRIDAY]


def test_a_second_export_is_newer_than_the_first_upload_and_wipes_no_comments():
    sheet = worksheet({"Grade": "10.00"}, OLA)
    filled = fill(
        sheet, {1: 0.5}, 100, filled_before=["Grade"], now=datetime(2026, 9, 20, 8, 30, 5, tzinfo=UTC)
    )
    rows = uploaded(filled)
    assert [row["Last modified (grade)"] for row in rows] == ["2026-09-20 08:30:05 +0000", "-"]
    assert (list(rows[0]), filled.keeps_everything) == (list(KARI)[:-1], False)


def test_feedback_file_names():
    name = feedback_file_name("Kari_Nord mann/", "moodle/pca:70123", "pca")
    assert name == "Kari-Nord-mann_70123_assignsubmission_file_pca-feedback.html"
    for key in ("moodle/clustering:1", "canvas:1", "moodle/pca:1 (participant)", "moodle/pca:0"):
        assert feedback_file_name("Kari", key, "pca") is None
