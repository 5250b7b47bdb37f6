"""Rows of a track table packed into bytes that sort by time, and unpacked again as positions.

Every value is part of the bytes, so rows of one instant get an order that does not depend on the file's.
"""

import functools
import math
import re
from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forepeak.api.messages import Position
from forepeak.api.vessel import Particulars
from forepeak.recordings.sorting import Strings
from forepeak.recordings.track_layouts import CODES, HULL_OFFSETS, STATIONS, is_noaa
from forepeak.tables import Chunk, Table

# Big-endian numbers that are not negative sort as their bytes do.
_FIELDS = {"time": ">f8", "mmsi": ">u4"}
_FIELDS |= dict.fromkeys(("lat", "lon", "sog", "cog", "heading", "rot"), "f8")
_FIELDS |= dict.fromkeys(("nav_status", "class", "msgid"), "i1")
_TEXTS = {"name": "S34", "callsign": "S8", "destination": "S20"}
_LARGEST_M = {"length": 1022, "beam": 126, "draught": 25.5} | dict(zip(HULL_OFFSETS, (511, 511, 63, 63), strict=True))
_STATIC_FIELDS = _TEXTS | {"imo": "i4", "ship_type": "i1"} | dict.fromkeys(_LARGEST_M, "f4")
_SHORTENED = re.compile(r"\s*\d[.,]\d{1,5}E")
_NO_CODE = -1
_NOAA_COG_WRAP_DEG = 409.6  # Its older files read the 12 bits as signed; this is the cure in its FAQ.
_LATEST_UTC = 7_258_118_400  # The year 2200.
_REMEMBERED_PARTICULARS = 50_000


class RowPacker:
    """Packs only the columns that its table has."""

    def __init__(self, table: Table) -> None:
        self._fields = [(name, kind) for name, kind in _FIELDS.items() if name in table]
        self._static = np.dtype([(name, kind) for name, kind in _STATIC_FIELDS.items() if name in table])
        self._cog_wraps = is_noaa(table)
        self._particulars = functools.lru_cache(_REMEMBERED_PARTICULARS)(self._unpack_particulars)

    def pack(self, chunk: Chunk) -> Strings:
        """The good rows. The others are noted in the chunk's faults."""
        rows = np.empty(len(chunk), self._fields + self._static.descr * bool(self._static.names))
        for name in rows.dtype.names or ():
            rows[name] = _column(chunk, name, self._cog_wraps)
        unplaced = np.isnan(rows["lat"]) | np.isnan(rows["lon"])
        rows["lat"][unplaced] = rows["lon"][unplaced] = np.nan
        return np.delete(rows.view(f"S{rows.itemsize}"), list(chunk.faults))

    def unpack(self, packed: Strings) -> Iterator[tuple[float, Position]]:
        static = [("static", f"V{self._static.itemsize}")] if self._static.names else []
        rows = packed.view(self._fields + static)

        def values(name: str) -> Any:
            return _with_none(rows[name]) if name in (rows.dtype.names or ()) else repeat(None)

        positions = map(
            Position,
            rows["mmsi"].tolist(),
            map((dict(enumerate(STATIONS)) | {None: "class_a"}).get, values("class")),
            *map(values, ("lat", "lon", "sog", "cog", "heading", "rot", "nav_status", "second", "msgid")),
            repeat(False),
            map(self._particulars, rows["static"].tolist()) if static else repeat(None),
        )
        return zip(rows["time"].tolist(), positions, strict=True)

    def _unpack_particulars(self, packed: bytes) -> Particulars | None:
        row = dict(zip(self._static.names or (), np.frombuffer(packed, self._static)[0].item(), strict=True))
        known: dict[str, Any] = {name: row[name].decode(errors="ignore") for name in _TEXTS if row.get(name)}
        known |= {name: row[name] for name in ("imo", "ship_type") if row.get(name, 0) > 0}
        sizes_m = {name: round(row[name], 2) for name in _LARGEST_M if not math.isnan(row.get(name, math.nan))}
        for whole, ends in (("length", HULL_OFFSETS[:2]), ("beam", HULL_OFFSETS[2:])):
            if (total := sum(sizes_m.get(end, math.nan) for end in ends)) > 0:
                sizes_m[whole] = sizes_m.get(whole) or total
                known |= {f"{end}_m": sizes_m[end] for end in ends}
        known |= {f"{name}_m": sizes_m[name] for name in ("length", "beam", "draught") if sizes_m.get(name)}
        return Particulars(**known) if known else None


def _column(chunk: Chunk, name: str, cog_wraps: bool) -> Any:
    """One column's values, with NaN or `_NO_CODE` where AIS says "not available"."""
    if name in CODES:
        return chunk.converted(name, lambda cell: _NO_CODE if (code := CODES[name](cell)) is None else code)
    if name in _TEXTS:
        return chunk.converted(name, _text)
    if name == "time":
        times = chunk.times(name)
        chunk.refuse((times < 0) | (times > _LATEST_UTC), name, "is not between 1970 and 2200")
        return times
    values = chunk.numbers(name)
    match name:
        case "mmsi":
            good = (values >= 1) & (values < 10**9) & (values == np.floor(values))
            chunk.refuse(~good, name, "is not an MMSI")
            if "E" in "".join(chunk.cells(name)):
                shortened = np.array([bool(_SHORTENED.match(cell)) for cell in chunk.cells(name)])
                chunk.refuse(shortened, name, "has lost digits, as when a spreadsheet shortens a long number")
            return np.where(good, values, 0)
        case "lat" | "lon":
            limit = 90 if name == "lat" else 180
            good = np.abs(values) <= limit
            chunk.refuse(~good & (values != limit + 1), name, f"is not between -{limit} and {limit} degrees")
        case "sog":
            good = (values >= 0) & (values < 102.25)
        case "cog" | "heading":
            if name == "cog" and cog_wraps:
                values = np.where(values < 0, np.round(values + _NOAA_COG_WRAP_DEG, 1), values)
            good = (values >= 0) & (values < 360)
        case "rot":
            good = (np.abs(values) <= 720) & (values != -128)
        case _:
            good = (values >= 0) & (values <= _LARGEST_M[name])
    return np.where(good, values, np.nan)


def _text(cell: str) -> bytes:
    """AIS pads text with @."""
    text = "".join(filter(str.isprintable, " ".join(cell.split()))).rstrip("@ ")
    return b"" if text in ("Unknown", "NA") else text.encode()


def _with_none(values: NDArray[Any]) -> Any:
    unknown = values == _NO_CODE if values.dtype.kind == "i" else np.isnan(values)
    if not unknown.any():
        return values.tolist()
    objects = values.astype(object)
    objects[unknown] = None
    return objects.tolist()
