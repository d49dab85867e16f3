import pytest

from grader.errors import GraderError
from grader.gradebook.policy_file import read_policies
from grader.gradebook.times import parse_time
from tests.books import POINTS


def read(text):
    return read_policies(text.encode(), {"pca": POINTS})


@pytest.mark.parametrize(
    "deadline",
    ['"2026-09-14 23:59"', "2026-09-14", "2026-09-14 23:59:00", "2026-09-14T21:59:00Z", '"14.09.2026 24:00"'],
)
def test_deadlines(deadline):
    policy = read(f'\ufefftimezone = "europe/oslo"\r\n[pca]\r\ndeadline = {deadline}')["pca"]
    assert policy.show_time(policy.deadline) == "2026-09-14 23:59 CEST"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[pac]", "Did you mean pca"),
        ("[pca]\ndeadlin = 1", "Did you mean deadline"),
        ("[pca.points]\ncovarience = 1", "Did you mean covariance"),
        ("late.per_day = 1", "Did you mean percent_per_day"),
        ("deadline = 2026-09-14", "belongs under an assignment"),
        ("[pca]\ndeadline = 2026-09-14", "has no zone"),
        ("timezone = 'Oslo'", "not a time zone"),
        ("timezone = 'Europe/Oslo'\n[pca]\ndeadline = '2026-10-25 02:30'", "clocks change"),
        ("credit.mistake = 50", "credit.mistake = 50"),
        ("late.percent = nan", "late.percent"),
        ("late = 10", "late = 10"),
        ("credit.mistake = 0,5", "not valid TOML"),
        ("[pca]\ndrop = ['covariance', 'reconstruct']", "no points"),
    ],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(GraderError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "Monday, September 14, 2026, 9:00 PM",
        "Monday, 14 September 2026, 9:00\u202fpm",
        "14 Eylül 2026, Pazartesi, 21:00",
        "mandag 14. september 2026, kl. 21.00",
        "Sept 14th, 2026 at 9pm",
        "14-Sep-2026 21:00",
        "14.09.26 21:00",
        "9/14/2026 21:00",
        "14/09/2026 21:00:00",
        "2026-09-14T21:00:00.000",
    ],
)
def test_spellings_of_a_time(text):
    assert parse_time(text).isoformat() == "2026-09-14T21:00:00"


@pytest.mark.parametrize("zone", ["+02:00", " +0200", " UTC+2", " Europe/Oslo"])
def test_zones(zone):
    assert parse_time(f"2026-09-14 12:00 am{zone}").isoformat() == "2026-09-14T00:00:00+02:00"


@pytest.mark.parametrize(
    "text",
    ["01/02/2026", "14 September", "2026-09-14 21:00 EST", "2026-02-30", "21:00", "14/09/26", "friday", ""],
)
def test_an_unclear_time_is_refused(text):
    with pytest.raises(GraderError, match="cannot be read"):
        parse_time(text)
