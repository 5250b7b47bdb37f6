"""The ways in which loggers write a time beside a sentence."""

import functools
import re
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime

from forepeak.api.errors import InputError
from forepeak.api.messages import Sentence
from forepeak.intake.sentences import checksum
from forepeak.tables.times import DayOrMonthError, read_time, shows_day_first

_TAG = re.compile(rb"[\\,]c:(\d{9,10}(?:\.\d+)?|\d{12,13})[,*]")
# Seconds, or their thousandths and so on, from 2001 on. Nine digits are more likely an MMSI.
_EPOCH = rb"([1-3]\d{9}(?:\.\d+|(?:\d{3}){0,3}))(?![\d.])"
_LEADING_EPOCH = re.compile(rb"\W*" + _EPOCH)  # Also Signal K's "ms;N;".
_TRAILING_EPOCH = re.compile(rb"[,;\s]" + _EPOCH)  # Also the US Coast Guard's fields.
_DATED = re.compile(
    rb"""(?<!\w)(?P<date>
        \d{4}[-/.]\d\d?[-/.]\d\d? | 20\d{6} | \d\d?[-/.]\d\d?[-/.]\d{4} | \d\d?[/.]\d\d?[/.]\d\d
        | \d\d?[ -][A-Za-z]{3,9}[ -]\d{4} | [A-Za-z]{3,9}[ ]\d\d?,?[ ]\d{4}
    )(?:[-T_,;"\s]{1,4}|(?<=\d{8}))
    (?P<hour>\d\d?)[:.]?(?P<minute>\d\d)[:.]?(?P<second>[0-6]\d(?:\.\d+|,\d{3})?)(?!\d)
    (?P<half>[ ]?[AaPp][Mm]\b)?(?:[ ]?(?:UTC|GMT))?
    (?:(?P<offset>[ ]?[+-][01]\d:?\d\d|[+-][01]\d)(?!\d)|[ ](?P<zone>[A-Z]{2,3}T)\b)?""",
    re.VERBOSE,
)
_YEAR_2100 = 4_102_444_800
_LIKE_A_STAMP = re.compile(rb"[^!$\\\w]*\d[\d\WE]{5}[^!$\\]*")


class Stamps:
    """Reads the stamps of one log. One without a zone is taken as UTC."""

    def __init__(self, name: str, opening: Iterable[bytes] = (), dropped: Counter[str] | None = None) -> None:
        """The opening lines show whether the day or the month comes first."""
        self._name, self._dropped = name, Counter() if dropped is None else dropped
        self._day_first = shows_day_first(found["date"].decode() for found in map(_DATED.search, opening) if found)

    def read(self, before: bytes, after: bytes) -> float | None:
        """The time in the text before or after a sentence."""
        if found := (before and (_TAG.search(before) or _LEADING_EPOCH.match(before))) or (
            after and _TRAILING_EPOCH.search(after)
        ):
            number = float(found[1])
            while number > 1e11:
                number /= 1000
            return number
        if (found := _DATED.search(before + after)) and (utc := self._dated(found)):
            return utc
        if found or _LIKE_A_STAMP.fullmatch(before):
            self._dropped["unreadable time stamp"] += 1
        return None

    def read_alone(self, line: bytes) -> float | None:
        """The time in a line without a sentence. A date among other words is a heading or a comment."""
        is_stamp = _TAG.search(line) or _LEADING_EPOCH.match(line) or _DATED.fullmatch(line.strip(b" []"))
        return self.read(line, b"") if is_stamp else None

    def _dated(self, found: re.Match[bytes]) -> float | None:
        date, hour, minute, second, half, offset, zone = found.groups(b"")
        if zone:
            problem = f"is in {zone.decode()}, which is no clear offset. Write the times in UTC, or end them as +02:00"
            raise InputError(f"{self._name}: {found[0].decode()!r} {problem}")
        try:
            whole_minute = _minute(date, hour, minute, half + offset.strip(), self._day_first)
        except DayOrMonthError as error:
            raise InputError(f"{self._name}: {found[0].decode()!r} {error}") from error
        except ValueError:
            return None
        return whole_minute + float(second.replace(b",", b"."))


@functools.lru_cache(maxsize=8)
def _minute(date: bytes, hour: bytes, minute: bytes, rest: bytes, day_first: bool | None) -> float:
    utc = read_time((b"%s %02d:%s%s" % (date, int(hour), minute, rest)).decode(), day_first)
    if not 0 <= utc < _YEAR_2100:
        raise ValueError(date)
    return utc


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
        if kind == 1 and 1970 <= year < 2100 and 0 <= seconds <= 60 and 0 <= millis < 1000:
            return datetime(year, month, day, hours, minutes, tzinfo=UTC).timestamp() + seconds + millis / 1000
    except (ValueError, OverflowError):
        pass
    return None
