"""The columns of track tables and their words: the plain layout, and those of NOAA, Denmark and HELCOM."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from forepeak.api.vessel import Station
from forepeak.tables import Table
from forepeak.tables.header import plain_name
from forepeak.tables.numbers import parse_number

REQUIRED = ("mmsi", "time", "lat", "lon")
HULL_OFFSETS = ("to_bow", "to_stern", "to_port", "to_starboard")
_ALIASES = {
    "time": ("BaseDateTime", "timestamp", "datetime", "epoch"),
    "lat": ("latitude",),
    "lon": ("longitude", "long", "lng"),
    "sog": ("speed over ground", "speed"),
    "cog": ("course over ground", "course"),
    "heading": ("true heading", "hdg"),
    "rot": ("rate of turn",),
    "nav_status": ("navigational status", "navigation status", "status"),
    "class": ("TransceiverClass", "transceiver", "type of mobile", "targetType"),
    "msgid": ("message type",),
    "name": ("vessel name", "ship name"),
    "callsign": (),
    "imo": (),
    "ship_type": ("vessel type",),
    "length": ("loa",),
    "beam": ("width", "breadth"),
    "draught": ("draft",),
    "destination": (),
    "to_bow": ("dimBow", "size A", "A"),
    "to_stern": ("dimStern", "size B", "B"),
    "to_port": ("dimPort", "size C", "C"),
    "to_starboard": ("dimStarboard", "size D", "D"),
}
_UNITS = {"time": "utc", "sog": "kn"}
_UNITS |= dict.fromkeys(("lat", "lon", "cog", "heading"), "deg")
_UNITS |= dict.fromkeys(("length", "beam", "draught", *HULL_OFFSETS), "m")

STATIONS: tuple[Station, ...] = ("class_a", "class_b", "base_station", "aid", "aircraft")
# Each word stands for any text that starts with it. The first that fits counts.
_STATIONS = {"basestation": 2, "classb": 1, "b": 1, "aton": 3, "sarairborne": 4}
_NAV_STATUSES = {
    "underwayusingengine": 0, "atanchor": 1, "anchored": 1, "notundercommand": 2, "restricted": 3, "constrained": 4,
    "moored": 5, "aground": 6, "engagedinfishing": 7, "underwaysailing": 8, "powerdrivenvesseltowing": 11,
    "powerdrivenvesselpushing": 12, "aissart": 14,
}  # fmt: skip
_SHIP_TYPES = {
    "wig": 20, "fishing": 30, "towinglong": 32, "towing": 31, "dredging": 33, "diving": 34, "military": 35,
    "sailing": 36, "pleasure": 37, "hsc": 40, "highspeed": 40, "pilot": 50, "sar": 51, "tug": 52, "porttender": 53,
    "antipollution": 54, "lawenforcement": 55, "medical": 58, "passenger": 60, "cargo": 70, "tanker": 80, "other": 90,
}  # fmt: skip


def track_table(path: Path) -> Table:
    optional = [name for name in _ALIASES if name not in REQUIRED]
    return Table(path, REQUIRED, optional, aliases=_ALIASES, units=_UNITS, lenient=True)


def settle_layout(table: Table) -> None:
    """What the header says beyond the names of the columns."""
    if "typeofmobile" in map(plain_name, table.header):
        table.day_first = True  # The Danish Maritime Authority's way.
    if not all(name in table for name in HULL_OFFSETS):  # A lone column "A" is something else.
        for name in HULL_OFFSETS:
            table.places.pop(name, None)


def is_noaa(table: Table) -> bool:
    return "basedatetime" in map(plain_name, table.header)


def _coded(words: dict[str, int], codes: range) -> Callable[[str], int | None]:
    """Reads a code or its word. Publishers add words freely, so any other is unknown and the row stays."""

    def code(cell: str) -> int | None:
        with suppress(ValueError):
            number = parse_number(cell.upper().removeprefix("IMO"), None)
            return int(number) if number.is_integer() and int(number) in codes else None
        text = plain_name(cell)
        return next((code for word, code in words.items() if text.startswith(word)), None)

    return code


CODES = {
    "class": _coded(_STATIONS, range(0)),
    "msgid": _coded({}, range(1, 28)),
    "nav_status": _coded(_NAV_STATUSES, range(16)),
    "ship_type": _coded(_SHIP_TYPES, range(1, 100)),
    "imo": _coded({}, range(1, 10**9)),
}
"""How to read each column of whole numbers or words."""
