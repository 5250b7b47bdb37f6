"""Own ship's sensors: RMC, GGA, GLL, VTG, HDT and ZDA. A malformed field raises ValueError."""

import functools
from collections.abc import Callable
from datetime import UTC, datetime

from forepeak.api.messages import Fix
from forepeak.intake.sentences import DroppedError

_NO_FIX_MODES = ("N",)
_GGA_QUALITIES_WITHOUT_FIX = ("", "0")


def _rmc(talker: str, fields: list[str]) -> Fix:
    clock, status, lat, north, lon, east, sog, cog, date = fields[:9]
    if status != "A" or (len(fields) > 11 and fields[11] in _NO_FIX_MODES):
        raise DroppedError("no GNSS fix")
    time_of_day = _time_of_day(clock)
    utc = _midnight(date[4:], date[2:4], date[:2]) + time_of_day if date and time_of_day is not None else None
    return Fix(talker, *_place(lat, north, lon, east), _speed(sog), _angle(cog), None, utc, time_of_day)


def _gga(talker: str, fields: list[str]) -> Fix:
    clock, lat, north, lon, east, quality = fields[:6]
    if quality in _GGA_QUALITIES_WITHOUT_FIX:
        raise DroppedError("no GNSS fix")
    return Fix(talker, *_place(lat, north, lon, east), time_of_day_s=_time_of_day(clock))


def _gll(talker: str, fields: list[str]) -> Fix:
    lat, north, lon, east = fields[:4]
    clock, status, mode = [*fields[4:], "", "", ""][:3]  # Old receivers stop after the position.
    if status == "V" or mode in _NO_FIX_MODES:
        raise DroppedError("no GNSS fix")
    return Fix(talker, *_place(lat, north, lon, east), time_of_day_s=_time_of_day(clock))


def _vtg(talker: str, fields: list[str]) -> Fix:
    cog, _, _, _, sog = fields[:5]
    if len(fields) > 8 and fields[8] in _NO_FIX_MODES:
        raise DroppedError("no GNSS fix")
    return Fix(talker, sog_kn=_speed(sog), cog_deg=_angle(cog))


def _hdt(talker: str, fields: list[str]) -> Fix:
    return Fix(talker, heading_deg=_angle(fields[0]))


def _zda(talker: str, fields: list[str]) -> Fix:
    clock, day, month, year = fields[:4]
    time_of_day = _time_of_day(clock)
    if time_of_day is None or not day:
        raise DroppedError("no GNSS fix")
    return Fix(talker, utc=_midnight(year, month, day) + time_of_day, time_of_day_s=time_of_day)


PARSERS: dict[str, Callable[[str, list[str]], Fix]] = {
    "RMC": _rmc,
    "GGA": _gga,
    "GLL": _gll,
    "VTG": _vtg,
    "HDT": _hdt,
    "ZDA": _zda,
}


def _place(lat: str, north: str, lon: str, east: str) -> tuple[float, float]:
    if not (lat and lon):
        raise DroppedError("no GNSS fix")
    return _degrees(lat, 90, ("N", "S").index(north)), _degrees(lon, 180, ("E", "W").index(east))


def _degrees(field: str, limit: int, negative: int) -> float:
    whole, minutes = divmod(float(field), 100)
    degrees = whole + minutes / 60
    if not (0 <= degrees <= limit and minutes <= 60):
        raise ValueError(field)
    return -degrees if negative else degrees


def _speed(field: str) -> float | None:
    return speed if field and 0 <= (speed := float(field)) < 102 else None


def _angle(field: str) -> float | None:
    return angle % 360 if field and 0 <= (angle := float(field)) <= 360 else None


def _time_of_day(field: str) -> float | None:
    if not field:
        return None
    hours, minutes, seconds = int(field[:2]), int(field[2:4]), float(field[4:])
    if not (0 <= hours < 24 and 0 <= minutes < 60 and 0 <= seconds < 61):
        raise ValueError(field)
    return hours * 3600 + minutes * 60 + seconds


@functools.lru_cache(maxsize=8)
def _midnight(year: str, month: str, day: str) -> float:
    full_year = int(year) if len(year) == 4 else 1980 + (int(year) - 80) % 100  # GPS time began in 1980.
    if not (1980 <= full_year < 2100 and len(month) <= 2 and len(day) <= 2):
        raise ValueError(year)
    return datetime(full_year, int(month), int(day), tzinfo=UTC).timestamp()
