import pytest

from grader.errors import GraderError
from grader.lms.times import deadline_at, parse_time


@pytest.mark.parametrize(
    "text",
    [
        "Monday, September 14, 2026, 9:00 PM",
        "Monday, 14 September 2026, 9:00\u202fpm",
        "14 Eylül 2026, Pazartesi, 21:00",
        "mandag 14. september 2026, kl. 21.00",
        "Pazartesi, 14 Eylül 2026, 9:00 ÖS",
        "Pazartesi, 14 Eylül 2026, 9:00 Öğleden Sonra",
        "14 Eylül 2026 Pazartesi ö.s. 9:00",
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


@pytest.mark.parametrize("half", ["ÖÖ", "Öğleden Önce"])
def test_a_turkish_midnight(half):
    assert parse_time(f"14 Ağustos 2026, 12:05 {half}").isoformat() == "2026-08-14T00:05:00"


@pytest.mark.parametrize(
    ("text", "zone", "moment"),
    [
        ("2027-01-15 23:59 CET", "Europe/Oslo", "2027-01-15T23:59:00+01:00"),
        ("2026-10-25 02:30 CEST", "Europe/Oslo", "2026-10-25T02:30:00+02:00"),
        ("2026-10-25 02:30 CET", "Europe/Oslo", "2026-10-25T02:30:00+01:00"),
        ("2027-01-15 23:59 +03", "Europe/Istanbul", "2027-01-15T23:59:00+03:00"),
        ("2027-01-15 11:59 PM", "Europe/Oslo", "2027-01-15T23:59:00+01:00"),
    ],
)
def test_a_time_as_we_print_it(text, zone, moment):
    assert deadline_at(text, zone).isoformat() == moment


@pytest.mark.parametrize(
    ("text", "zone", "cause"),
    [
        ("2027-01-15 23:59 CST", "Europe/Oslo", "cannot be read"),
        ("2027-01-15 23:59 CET", None, "cannot be read"),
        ("2026-10-25 02:30", "Europe/Oslo", "clocks change"),
        ("2027-01-15", None, "no zone"),
    ],
)
def test_a_deadline_that_is_not_one_instant(text, zone, cause):
    with pytest.raises(GraderError, match=cause):
        deadline_at(text, zone)
