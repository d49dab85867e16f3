"""Times as people type them, and as Moodle writes them in English, Turkish and Norwegian."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from grader.errors import Advice, GraderError, Remedy
from grader.identity import folded
from grader.messages import LANGUAGES

END_OF_DAY = time(23, 59)
_CLOCK = re.compile(
    r"(?<![\d.:/-])(?P<hour>\d\d?)"
    r"(?:[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?|(?= ?[ap]\.?m))"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?"
    r"(?P<zone>z|(?:utc|gmt)?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?|utc|gmt|[a-z]+/[\w/+-]+)?$"
)
# Turkish for AM and PM, which may stand before the time or after it.
_TURKISH_HALF = re.compile(r"(?<![a-z])(?:(?P<am>o\.?o\b\.?|ogleden once)|o\.?s\b\.?|ogleden sonra)")
_FILLERS = {"at", "of", "kl", "klokken", "saat", "den", "st", "nd", "rd", "th"}


def zone_named(name: str) -> ZoneInfo:
    """The time zone with this name, in any case."""
    known = {zone.lower(): zone for zone in available_timezones()}
    if name.strip().lower() not in known:
        raise GraderError(f"{name!r} is not a time zone. Write one like Europe/Oslo or Europe/Istanbul.")
    return ZoneInfo(known[name.strip().lower()])


@cache
def _calendar_words() -> tuple[dict[str, int], set[str]]:
    """Months by name, and the words that say nothing more."""
    from babel.dates import get_day_names, get_month_names

    months, days = {"sept": 9}, set(_FILLERS)
    for language in LANGUAGES:
        for width in ("wide", "abbreviated"):
            names = get_month_names(width, locale=language).items()
            months.update((folded(name).rstrip("."), number) for number, name in names)
            days.update(folded(name).rstrip(".") for name in get_day_names(width, locale=language).values())
    return months, days


def _date(text: str) -> date:
    months, fillers = _calendar_words()
    words = [word for word in re.findall(r"[^\W\d_]+", text) if word not in fillers]
    digits = re.findall(r"\d+", text)
    numbers = [int(number) for number in digits]
    if len(words) == 1 and words[0] in months and len(numbers) == 2 and max(numbers) > 1900:
        return date(max(numbers), months[words[0]], min(numbers))
    if words or len(numbers) != 3:
        raise ValueError("it is not a year, a month and a day, with or without a time")
    first, second, third = numbers
    if len(digits[0]) == 4:
        return date(first, second, third)
    if re.search(r"\d\. ?\d+\. ?\d", text):  # With dots, the day comes first everywhere.
        return date(third + 2000 if third < 100 else third, second, first)
    if len(digits[2]) != 4 or (first != second and max(first, second) <= 12):
        raise ValueError("it does not say which number is the month")
    return date(third, min(first, second), max(first, second))


def _clock(found: re.Match[str]) -> time:
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    zone: tzinfo | None = None
    if found["sign"]:
        offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        zone = timezone(-offset if found["sign"] == "-" else offset)
    elif found["zone"]:
        zone = zone_named(found["zone"]) if "/" in found["zone"] else UTC
    clock = END_OF_DAY if (hour, minute, second) == (24, 0, 0) else time(hour, minute, second)
    return clock.replace(tzinfo=zone)


def _plain(text: str) -> str:
    plain = re.sub(r"(?<=\d)t(?=\d)", " ", folded(text[:200]))
    if half := _TURKISH_HALF.search(plain):
        plain = f"{plain[: half.start()]} {plain[half.end() :]} {'am' if half['am'] else 'pm'}"
    return " ".join(plain.split())


def _in_abbreviated_zone(text: str, zone: str) -> datetime | None:
    """`2027-01-15 23:59 CET`, if that is what `zone` is called at that time. Alone, many such names are unclear."""
    rest, _, abbreviation = text.strip().rpartition(" ")
    if abbreviation.isalpha():
        with suppress(GraderError):
            naive = parse_time(rest, day_alone=False)
            for fold in () if naive.tzinfo else (0, 1):
                moment = naive.replace(tzinfo=ZoneInfo(zone), fold=fold)
                if moment.tzname() == abbreviation.upper():
                    return moment.replace(tzinfo=timezone(moment.utcoffset() or timedelta()), fold=0)
    return None


def parse_time(text: str, *, day_alone: bool = True, zone: str | None = None) -> datetime:
    """Naive unless the text names a zone. A day alone means its last minute. Never guesses.

    With `zone`, the text may end in that zone's abbreviation.
    """
    if zone and (moment := _in_abbreviated_zone(text, zone)):
        return moment
    plain = _plain(text)
    found = _CLOCK.search(plain)
    try:
        if found and found.start():
            return datetime.combine(_date(plain[: found.start()]), _clock(found))
        day = _date(plain)
        if not day_alone:
            raise ValueError("it has no time of day")
        return datetime.combine(day, END_OF_DAY)
    except (ValueError, OverflowError) as error:
        raise GraderError(
            f"The time {text!r} cannot be read: {error}. Write it like 2026-09-14 23:59, "
            "or with its zone like 2026-09-14 23:59 +02:00."
        ) from error


def deadline_at(when: str | date, zone: str | None) -> datetime:
    """One instant, from what an instructor wrote."""
    if isinstance(when, str):
        when = parse_time(when, zone=zone)
    moment = when if isinstance(when, datetime) else datetime.combine(when, END_OF_DAY)
    if not 2000 <= moment.year < 3000:
        raise GraderError(f"The year {moment.year} cannot be meant.")
    if not moment.tzinfo:
        if not zone:
            raise GraderError(Advice(f"The time {moment:%Y-%m-%d %H:%M} has no zone.", Remedy.SET_TIME_ZONE))
        moment = moment.replace(tzinfo=ZoneInfo(zone))
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise GraderError(f"The clocks change at {moment:%Y-%m-%d %H:%M}. Add an offset such as +02:00.")
    return moment
