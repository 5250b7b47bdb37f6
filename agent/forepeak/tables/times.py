"""Dates and times in the spellings that tables use. A time without an offset is UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from forepeak.api.errors import InputError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = (
    r"(?:[ T,_]+(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[AP]M)?)?"
    r" ?(?:UTC|GMT|Z)?(?P<offset>[+-]\d\d(?::?\d\d)?)?"
)
_DATES = [
    re.compile(date + _CLOCK, re.ASCII)
    for date in (
        r"(?P<first>\d\d?)[/-](?P<second>\d\d?)[/-](?P<year>\d{4}|\d\d)",
        r"(?P<year>\d{4})[/.-](?P<month>\d\d?)[/.-](?P<day>\d\d?)",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4}|\d\d)",
        r"(?P<day>\d\d?)\.?[ -](?P<month>[A-Z]{3})[A-Z]*\.?[ -](?P<year>\d{4}|\d\d)",
        r"(?P<month>[A-Z]{3})[A-Z]*\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    )
]
_NUMERIC = re.compile(r"\d+(?:[.,]\d*)?(?:E\+?\d\d?)?", re.ASCII)
_EPOCH_S = (1e8, 1e10)  # From 1973 to 2286.
_NOT_A_TIME = "is not a date or time such as 2024-01-31T12:00:00Z"


class DayOrMonthError(ValueError):
    """The date can be read in two ways."""


def parse_time(text: str, day_first: bool | None = None) -> float:
    """Seconds since 1970. A date such as 01/02/2024 is refused unless `day_first` says how to read it."""
    try:
        return read_time(text, day_first)
    except ValueError as error:
        raise InputError(f"{text!r} {error}") from error


def read_time(cell: str, day_first: bool | None) -> float:
    """Its ValueError says what is wrong, in words that follow the value."""
    text = cell.strip().upper()
    if _NUMERIC.fullmatch(text):
        if not (text.isdigit() and len(text) in (8, 14)):
            return _from_epoch(text)
        text = f"{text[:8]}T{text[8:] or '00'}"
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _from_other_spelling(text, day_first)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def has_day_and_month(cells: Iterable[str]) -> bool:
    """Whether any is a date such as 01/02/2024."""
    return any(_DATES[0].match(cell.strip()) for cell in set(cells))


def shows_day_first(cells: Iterable[str]) -> bool | None:
    """What the first date with a number above 12 shows, if there is one."""
    for cell in dict.fromkeys(cells):
        if found := _DATES[0].match(cell.strip()):
            first, second = int(found["first"]), int(found["second"])
            if min(first, second) <= 12 < max(first, second) <= 31:
                return first > 12
    return None


def _from_epoch(text: str) -> float:
    number = float(text.replace(",", "."))
    if "E" in text and len(text.partition("E")[0]) < 10:
        raise ValueError("has lost digits, as when a spreadsheet shortens a long number. Export the times as text")
    for seconds in (number, number / 1000):
        if _EPOCH_S[0] <= seconds < _EPOCH_S[1]:
            return seconds
    raise ValueError(f"{_NOT_A_TIME}. If it is a spreadsheet's serial number, format the column as dates")


def _from_other_spelling(text: str, day_first: bool | None) -> datetime:
    found = next((match for date in _DATES if (match := date.fullmatch(text))), None)
    if not found:
        raise ValueError(_NOT_A_TIME)
    parts = found.groupdict("")
    day, month = _day_and_month(parts, day_first)
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 2000 if year < 70 else 1900
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "PM" else 0)
    try:
        return datetime.fromisoformat(f"{year:04}-{month:02}-{day:02}T{hour:02}{parts['rest']}{parts['offset']}")
    except ValueError as error:
        order = f", read with the {'day' if day_first else 'month'} first" if "first" in parts else ""
        raise ValueError(f"is not a real date or time{order}") from error


def _day_and_month(parts: dict[str, str], day_first: bool | None) -> tuple[int, int]:
    if "first" not in parts:
        month = parts["month"].lower()
        if month.isalpha() and month not in _MONTHS:
            raise ValueError(_NOT_A_TIME)
        return int(parts["day"]), _MONTHS.index(month) + 1 if month.isalpha() else int(month)
    first, second = int(parts["first"]), int(parts["second"])
    if day_first is None:
        if first != second and max(first, second) <= 12:
            raise DayOrMonthError("could have the day or the month first. Write the dates as 2024-01-31")
        day_first = first > 12
    return (first, second) if day_first else (second, first)
