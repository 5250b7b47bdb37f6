"""The tracks of a recording, within a fixed budget of points. Detail is kept longest around alerts."""

import math
from array import array
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forepeak.api.bridge import View
from forepeak.api.vessel import Vessel, ship_category

MOST_POINTS = 400_000
MOST_TRACKS = 20_000
"""Past this, only own ship and vessels with an alert get a track."""
LEAD_UP_S = 1200
"""How long before and after an alert its vessel's track keeps its detail."""
DETAIL = 16
"""How many times closer the points of such a stretch stay."""

_FIELDS = 6  # Seconds, latitude and longitude in 0.00001 degrees, speed in 0.1 kn, course, heading. -1 is unknown.
_BREAK_S = 900
_CLOCK_STEP_S = 60

Spans = Mapping[int | None, Sequence[Sequence[float]]]
"""For each MMSI, the first and last second of each of its alerts."""


class Track:
    """One unbroken stay of a vessel in the picture."""

    __slots__ = ("latest", "own", "points", "until_s")

    def __init__(self, vessel: Vessel, own: bool, offset_s: float) -> None:
        self.own, self.until_s = own, 0.0
        self.points = array("q")
        self.add(vessel, offset_s)

    def add(self, vessel: Vessel, offset_s: float) -> None:
        self.latest = vessel
        sog, cog, heading = vessel.sog_kn, vessel.cog_deg, vessel.heading_deg
        self.points.extend((
            round(vessel.fix_time + offset_s), round(vessel.lat * 1e5), round(vessel.lon * 1e5),
            -1 if sog is None else round(sog * 10),
            -1 if cog is None else round(cog),
            -1 if heading is None else round(heading),
        ))  # fmt: skip

    def rows(self) -> NDArray[np.int64]:
        return np.array(self.points, dtype=np.int64).reshape(-1, _FIELDS)

    def thin(self, step_s: int, spans: Sequence[Sequence[float]]) -> None:
        """Keep both ends and one point in each step, with shorter steps for own ship and near the spans."""
        if len(self.points) <= 2 * _FIELDS:
            return
        rows = self.rows()
        seconds = rows[:, 0]
        detailed = np.full(len(rows), self.own)
        for first_s, last_s in spans:
            detailed |= (seconds >= first_s - LEAD_UP_S) & (seconds <= last_s + LEAD_UP_S)
        slot = seconds - seconds % np.where(detailed, step_s // DETAIL, step_s)
        keep = np.ones(len(rows), dtype=bool)
        keep[1:-1] = slot[1:-1] > slot[:-2]
        self.points = array("q", rows[keep].tobytes())

    def describe(self) -> dict[str, Any]:
        """Each column is given as differences, which compress to a fraction."""
        vessel = self.latest
        return {
            "mmsi": vessel.mmsi,
            "label": vessel.label,
            "station": vessel.station,
            "category": ship_category(vessel.particulars.ship_type),
            "particulars": vessel.particulars,
            "own": self.own,
            "until_s": round(self.until_s),
            "columns": np.diff(self.rows(), axis=0, prepend=0).T.tolist(),
        }


class Tracks:
    """Times are seconds after `origin_utc`."""

    def __init__(self, origin_utc: int) -> None:
        self.origin_utc = origin_utc
        self.all: list[Track] = []
        self.step_s = 0
        """The spacing of points away from alerts, or 0 while none has been dropped."""
        self.crowded = False
        """Whether some vessel went without a track."""
        self._current: dict[int | None, Track] = {}
        self._points = 0
        self._now_s = self._offset_s = -math.inf

    def watch(self, view: View, spans: Spans) -> None:
        now_s = view.utc - self.origin_utc
        offset_s = now_s - view.now
        unbroken = now_s - self._now_s < _BREAK_S and abs(offset_s - self._offset_s) < _CLOCK_STEP_S
        if not unbroken:
            self._current, self._offset_s = {}, offset_s
        before, self._current, self._now_s = self._current, {}, now_s
        if view.own_ship:
            self._follow(None, view.own_ship, before.get(None), spans)
        for target in view.targets:
            self._follow(target.mmsi, target, before.get(target.mmsi), spans)
        if self._points > MOST_POINTS:
            self._thin(spans)

    def _follow(self, key: int | None, vessel: Vessel, track: Track | None, spans: Spans) -> None:
        if track is None:
            # Even the wanted tracks have a limit, for a position that comes and goes without end.
            if len(self.all) >= MOST_TRACKS * (2 if key is None or key in spans else 1):
                self.crowded = True
                return
            track = Track(vessel, key is None, self._offset_s)
            self.all.append(track)
            self._points += 1
        elif vessel.fix_time > track.latest.fix_time:
            track.add(vessel, self._offset_s)
            self._points += 1
        else:
            track.latest = vessel
        track.until_s = self._now_s
        self._current[key] = track

    def _thin(self, spans: Spans) -> None:
        """The latest stretch of every track counts as near an alert, since one may yet follow."""
        present = [self._now_s, self._now_s]
        self.step_s = self.step_s or 2 * DETAIL
        while True:
            for track in self.all:
                track.thin(self.step_s, [present, *spans.get(track.latest.mmsi, ())])
            self._points = sum(len(track.points) for track in self.all) // _FIELDS
            if self._points <= MOST_POINTS * 3 // 4:
                return
            self.step_s *= 2
