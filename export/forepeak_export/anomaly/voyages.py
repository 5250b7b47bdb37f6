"""Recordings as one cleaned run of reports for each vessel."""

import heapq
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import forepeak
from forepeak import KNOT, InputError, Position, Vessel
from forepeak_plugins.anomaly.chart import WIDTH, lat_lon, plot
from forepeak_plugins.anomaly.track import FASTEST_MS, JUMP_M

Array = NDArray[Any]
_FEWEST_REPORTS = 10
_STALE_ABOVE_KN = 2.0  # At this speed, a position that was reported before is a copy.


class Voyage(NamedTuple):
    """One vessel's reports in time order. Unknown is NaN."""

    mmsi: int
    time: Array
    point: Array
    """On the chart, running on across 180 degrees."""
    scale_m: Array
    sog_kn: Array
    cog_deg: Array
    heading_deg: Array
    smoothed: bool = False
    """Its motion comes from a curve through sparse positions, and so gives away the next of them."""

    def take(self, chosen: Array | slice) -> "Voyage":
        return Voyage(self.mmsi, *(column[chosen] for column in self[1:-1]), self.smoothed)  # type: ignore[call-arg, arg-type]

    def stepped_velocity(self) -> Array:
        """Metres a second from each report's predecessor to it."""
        return np.asarray(np.r_[0, np.diff(self.point) / np.diff(self.time)] * self.scale_m)

    def speed_kn(self) -> Array:
        return np.where(np.isnan(self.sog_kn), np.abs(self.stepped_velocity()) / KNOT, self.sog_kn)

    def reports(self) -> Iterator[Vessel]:
        """As the tracker would give them, with motion worked out from positions where it was not reported."""
        derived = np.isnan(self.sog_kn + self.cog_deg)
        cog_deg = np.where(derived, np.angle(self.stepped_velocity(), deg=True) % 360, self.cog_deg)
        heading = np.where(np.isnan(self.heading_deg), None, self.heading_deg)  # type: ignore[call-overload]
        columns = self.time, *lat_lon(self.point, np), self.speed_kn(), cog_deg, heading, derived
        for *motion, was_derived in zip(*(column.tolist() for column in columns), strict=True):
            yield Vessel(self.mmsi, "class_a", *motion, motion_derived=was_derived)  # type: ignore[misc]


def in_time_order(voyages: Iterable[Voyage]) -> Iterator[Vessel]:
    return heapq.merge(*map(Voyage.reports, voyages), key=attrgetter("fix_time"))


def recordings_in(paths: Sequence[Path]) -> list[Path]:
    """The files named, and those in the folders named."""
    files = []
    for path in paths:
        found = sorted(filter(Path.is_file, path.glob("[!.]*"))) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path} holds no recordings")
        files += found
    return files


def read_voyages(paths: Sequence[Path]) -> list[Voyage]:
    """From raw logs or track tables."""
    rows: dict[int, array[float]] = defaultdict(lambda: array("d"))
    for time, report in forepeak.read_reports(paths):
        if not isinstance(report, Position) or report.station not in ("class_a", "class_b"):
            continue
        if report.lat is not None and report.lon is not None:
            point, scale_m = plot(report.lat, report.lon)
            motion = (
                np.nan if value is None else value for value in (report.sog_kn, report.cog_deg, report.heading_deg)
            )
            rows[report.mmsi].extend((time, point.real, point.imag, scale_m, *motion))
    voyages = [cleaned(mmsi, np.array(values).reshape(-1, 7)) for mmsi, values in rows.items()]
    voyages = [voyage for voyage in voyages if len(voyage.time) >= _FEWEST_REPORTS]
    if not voyages:
        raise InputError(f"{', '.join(map(str, paths))}: no vessel has {_FEWEST_REPORTS} position reports or more")
    return voyages


def cleaned(mmsi: int, rows: Array) -> Voyage:
    """Without impossible speeds, and without the stale copies and lone wild fixes that the tracker drops aboard."""
    time, north, east, scale_m, sog_kn, cog_deg, heading_deg = rows[np.unique(rows[:, 0], return_index=True)[1]].T
    sog_kn = np.where(sog_kn * KNOT > FASTEST_MS, np.nan, sog_kn)
    voyage = Voyage(mmsi, time, north + 1j * np.unwrap(east, period=WIDTH), scale_m, sog_kn, cog_deg, heading_deg)
    fresh = ~(sog_kn > _STALE_ABOVE_KN)
    fresh[np.unique(voyage.point, return_index=True)[1]] = True
    voyage = voyage.take(fresh)
    leap = np.abs(np.diff(voyage.point)) * voyage.scale_m[1:] > FASTEST_MS * np.diff(voyage.time) + JUMP_M
    return voyage.take(~(np.r_[False, leap] & np.r_[leap, False]))
