"""The ways in which loggers write a time beside a sentence."""

import functools
import re
from datetime import UTC, datetime

from forepeak.api.errors import InputError
from forepeak.api.messages import Sentence
from forepeak.intake.sentences import checksum

_EPOCH = rb"(\d{9,10}(?:\.\d+)?|\d{12,13})"  # Seconds or milliseconds, from 1973 on.
_TAG = re.compile(rb"[\\,]c:" + _EPOCH + rb"[,*]")
_LEADING_EPOCH = re.compile(rb"\W*" + _EPOCH + rb"(?![\d.])")  # Also Signal K's "ms;N;".
_TRAILING_EPOCH = re.compile(rb"[,;\s]" + _EPOCH + rb"(?![\d.])")  # Also the US Coast Guard's fields.
_CLOCK = rb"[T _,-]\s*(\d\d?):?(\d\d):?(\d\d(?:\.\d+)?)"
_YEAR_FIRST = re.compile(rb"(?<!\d)(\d{4})[-/.]?(\d\d)[-/.]?(\d\d)" + _CLOCK + rb"(?: ?([+-])(\d\d):?(\d\d))?")
_YEAR_LAST = re.compile(rb"(?<!\d)(\d\d?)([-/.])(\d\d?)\2(\d{4})" + _CLOCK + rb"(?: ?([AaPp])[Mm])?")


class Stamps:
    """Reads the stamps of one log. One without a zone is taken as UTC."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._day_first: bool | None = None

    def learn_date_order(self, lines: list[bytes]) -> None:
        for found in filter(None, map(_YEAR_LAST.search, lines)):
            if found[2] == b"." or max(int(found[1]), int(found[3])) > 12:
                self._day_first = int(found[3]) <= 12
                return

    def read(self, before: bytes, after: bytes) -> float | None:
        """The time in the text before or after a sentence."""
        if found := (before and (_TAG.search(before) or _LEADING_EPOCH.match(before))) or (
            after and _TRAILING_EPOCH.search(after)
        ):
            number = float(found[1])
            return number / 1000 if number > 1e11 else number
        around = before + after
        try:
            if found := _YEAR_FIRST.search(around):
                return _year_first(*found.groups())
            if found := _YEAR_LAST.search(around):
                return self._year_last(found)
        except InputError:
            raise
        except ValueError:
            pass
        return None

    def _year_last(self, found: re.Match[bytes]) -> float:
        first, _, second, year, hours, minutes, seconds, half = found.groups()
        if self._day_first is None and int(first) != int(second):
            raise InputError(
                f"{self._name}: the date in {found[0].decode()!r} could be day first or month first. "
                "Write it as year-month-day."
            )
        day, month = (first, second) if self._day_first else (second, first)
        hour = int(hours) % 12 + (12 if half in b"Pp" else 0) if half else int(hours)
        return _minute(int(year), int(month), int(day), hour, int(minutes)) + float(seconds)


def stamped(line: bytes, utc: float) -> bytes:
    """A line of a log as Forepeak writes one: the time in a tag block, in milliseconds."""
    return b"%s%s\n" % (_tag_block(utc), line)


@functools.lru_cache(maxsize=1)
def _tag_block(utc: float) -> bytes:
    tag = b"c:%d" % round(utc * 1000)
    return b"\\%s*%02X\\" % (tag, checksum(tag))


def gatehouse_time(sentence: Sentence) -> float | None:
    """The time that a $PGHP,1 line gives to the sentence after it."""
    try:
        kind, year, month, day, hours, minutes, seconds, millis = map(int, sentence.fields[:8])
        valid = kind == 1 and 0 <= seconds <= 60 and 0 <= millis < 1000
        return _minute(year, month, day, hours, minutes) + seconds + millis / 1000 if valid else None
    except (ValueError, OverflowError):
        return None


def _year_first(*fields: bytes) -> float:
    *to_the_minute, seconds, sign, zone_hours, zone_minutes = fields
    zone_s = int(sign + b"1") * (int(zone_hours) * 3600 + int(zone_minutes) * 60) if sign else 0
    return _minute(*map(int, to_the_minute)) + float(seconds) - zone_s


@functools.lru_cache(maxsize=8)
def _minute(year: int, month: int, day: int, hours: int, minutes: int) -> float:
    if not 1970 <= year < 2100:
        raise ValueError(year)
    return datetime(year, month, day, hours, minutes, tzinfo=UTC).timestamp()
