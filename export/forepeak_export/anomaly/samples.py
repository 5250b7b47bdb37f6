"""Replay voyages through the plugin's own feature code, and note what each vessel did next."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from forepeak import KNOT, Vessel
from forepeak_export.anomaly.manoeuvres import LASTS_S, manoeuvred
from forepeak_export.anomaly.voyages import Array, Voyage, in_time_order
from forepeak_plugins.anomaly.features import FEATURES, GUIDE, HORIZONS_S, KINDS, MOTION
from forepeak_plugins.anomaly.radii import UNDER_WAY_MS
from forepeak_plugins.anomaly.track import PASSAGE_MS, SOFTENING_MS, Track
from forepeak_plugins.anomaly.traffic import STEP_S, Traffic

REAL = -1
_ON_PASSAGE_S = 450.0  # A manoeuvre is laid only on a vessel that has been on passage for this long.
_UNBROKEN_S = 200.0
_SWEEP_S = 600.0


class Samples(NamedTuple):
    """One row for each step. A manoeuvre is a branch: its first row follows a real one, which also goes on."""

    features: Array
    previous: Array
    """The vessel's row before this one, or -1."""
    mmsi: Array
    time: Array
    age_s: Array
    speed_ms: Array
    kind: Array
    """An index into KINDS, or REAL."""
    onset: Array
    outcome: Array
    """The run beyond dead reckoning at each horizon, as ahead + starboard * j. NaN where it is not known."""

    @property
    def real(self) -> Array:
        return np.asarray(self.kind == REAL)

    @property
    def under_way_s(self) -> Array:
        """The time under way that each real row stands for."""
        gap_s = self.time - self.time[self.previous]
        counts = self.real & (self.previous >= 0) & (gap_s <= _UNBROKEN_S) & (self.speed_ms > UNDER_WAY_MS)
        return np.where(counts, gap_s, 0)

    @property
    def metres_per_run(self) -> Array:
        return np.outer(self.speed_ms + SOFTENING_MS, HORIZONS_S)

    def feature(self, name: str) -> Array:
        return self.features[:, FEATURES.index(name)].astype(np.float32)

    def eventfulness(self) -> Array:
        """Higher for the real rows at which a vessel has just turned or changed speed, or is about to."""
        past = np.maximum(np.abs(self.feature("pace_gained_240s")), np.abs(self.feature("turned_starboard_240s_rad")))
        stir = past + np.nan_to_num(np.abs(self.outcome[:, 2]))
        return np.where(self.real, 0.08 + np.minimum(stir, 0.7, dtype=float), 0)

    def manoeuvre_ends(self) -> Array:
        ends = ~self.real
        ends[self.previous[self.previous >= 0]] = False
        return np.flatnonzero(ends)

    def windows(self, ends: Array, steps: int) -> Array:
        """The rows that lead up to each of `ends`, oldest first, with -1 before a vessel's first."""
        rows = [ends]
        for _ in range(steps - 1):
            rows.append(np.where(rows[-1] < 0, -1, self.previous[rows[-1]]))
        return np.stack(rows[::-1])

    def of_vessels(self, chosen: Array) -> "Samples":
        """`chosen` marks rows, and must take all of a vessel's or none."""
        part = Samples(*(column[chosen] for column in self))
        return part._replace(previous=np.where(part.previous < 0, -1, (np.cumsum(chosen) - 1)[part.previous]))


def joined(parts: Sequence[Samples]) -> Samples:
    starts = np.cumsum([0] + [len(part.time) for part in parts])
    shifted = [
        part._replace(previous=np.where(part.previous < 0, -1, part.previous + start))
        for part, start in zip(parts, starts, strict=False)
    ]
    return Samples(*map(np.concatenate, zip(*shifted, strict=True)))


def sampled(voyages: Sequence[Voyage], rng: np.random.Generator, most_steps: int) -> Samples:
    """One sea area, heard in time order by a watch that starts with no lanes."""
    replay = _Replay({voyage.mmsi: voyage for voyage in voyages if len(voyage.time) > 1}, rng)
    for vessel in in_time_order(replay.voyages.values()):
        replay.hear(vessel)
        if replay.rows >= most_steps:
            break
    return replay.samples()


class _Replay:
    def __init__(self, voyages: dict[int, Voyage], rng: np.random.Generator) -> None:
        self.voyages, self.rows, self._rng = voyages, 0, rng
        self._speeds_kn = {mmsi: voyage.speed_kn() for mmsi, voyage in voyages.items()}
        self._traffic, self._swept_at = Traffic(), 0.0
        self._features, self._notes = array("f"), array("d")
        self._latest: dict[int, int] = {}

    def hear(self, vessel: Vessel) -> None:
        if vessel.fix_time - self._swept_at > _SWEEP_S:
            self._traffic.sweep(vessel.fix_time, _SWEEP_S)
            self._swept_at = vessel.fix_time
        known = vessel.mmsi in self._traffic.tracks
        if (track := self._traffic.follow(vessel)) is None:
            return
        self._latest[vessel.mmsi] = self._note(track, vessel, self._latest[vessel.mmsi] if known else -1, REAL, 0.0)
        on_passage_s = vessel.fix_time - track.slow_at
        if on_passage_s >= _ON_PASSAGE_S:
            gap_s = track.times[-1] - track.times[-2]
            # More often early in a track, since from a moving ship a target is seldom heard for long.
            if self._rng.random() < gap_s / min(300 + on_passage_s / 4, 2400):
                self._branch(track.fork(), vessel.mmsi, vessel.fix_time + self._rng.uniform(0, min(gap_s, 60)))

    def _branch(self, track: Track, mmsi: int, onset: float) -> None:
        """Step through a manoeuvre, which reads the lanes but leaves no trail in them."""
        voyage = self.voyages[mmsi]
        first, last = np.searchsorted(voyage.time, [track.times[-1], onset + LASTS_S])
        if last >= len(voyage.time) or np.diff(voyage.time[first : last + 1]).max() > _UNBROKEN_S:
            return
        if np.median(self._speeds_kn[mmsi][(first + last) // 2 : last + 1]) * KNOT < PASSAGE_MS:
            return
        kind, row = int(self._rng.integers(len(KINDS))), self._latest[mmsi]
        in_channel = _in_channel(self._features[-len(FEATURES) :])
        for vessel in manoeuvred(voyage, onset, KINDS[kind], in_channel, self._rng).reports():
            if vessel.fix_time > onset and vessel.fix_time - track.times[-1] >= STEP_S:
                track.add(vessel)
                row = self._note(track, vessel, row, kind, onset)

    def _note(self, track: Track, vessel: Vessel, previous: int, kind: int, onset: float) -> int:
        self._features.fromlist(self._traffic.describe(track, vessel))
        notes = [previous, vessel.mmsi, vessel.fix_time, track.age_s, track.speed_ms, kind, onset]
        self._notes.fromlist([*notes, track.fixes[-1].course_rad])
        self.rows += 1
        return self.rows - 1

    def samples(self) -> Samples:
        previous, mmsi, time, age_s, speed_ms, kind, onset, course = np.array(self._notes).reshape(-1, 8).T
        run_m = np.full((self.rows, len(HORIZONS_S)), np.nan, complex)
        real = np.flatnonzero(kind == REAL)
        real = real[np.argsort(mmsi[real], kind="stable")]
        for rows in np.split(real, np.flatnonzero(np.diff(mmsi[real])) + 1) if len(real) else []:
            run_m[rows] = _runs_m(self.voyages[int(mmsi[rows[0]])], time[rows])
        ahead_ms = run_m / np.exp(1j * course)[:, None] / HORIZONS_S
        outcome = (ahead_ms - speed_ms[:, None]) / (speed_ms[:, None] + SOFTENING_MS)
        features = np.frombuffer(self._features, np.float32).reshape(-1, len(FEATURES)).clip(-100, 100)
        return Samples(
            features.astype(np.float16), previous.astype(int), mmsi.astype(int), time, age_s.astype(np.float32),
            speed_ms.astype(np.float32), kind.astype(np.int8), onset, outcome.astype(np.complex64),
        )  # fmt: skip


def _in_channel(row: Sequence[float]) -> bool:
    """Whether at least three earlier ships passed close by, and all went on the same way."""
    guides = dict(zip(GUIDE, np.reshape(row[len(MOTION) :], (-1, len(GUIDE))).T, strict=True))
    known = guides["known_ahead_share"] > 0.5
    if known.sum() < 3:
        return False
    abeam_km, spread = np.abs(guides["lies_starboard_km"][known]), np.ptp(guides["next_300s_starboard_run"][known])
    return bool(abeam_km.max() < 0.15 and spread < 0.2)


def _runs_m(voyage: Voyage, times: Array) -> Array:
    """Metres north + east * j from each time to each horizon, where the vessel was heard throughout."""
    later = times[:, None] + HORIZONS_S
    now = np.searchsorted(voyage.time, times)
    breaks = np.r_[0, np.cumsum(np.diff(voyage.time) > _UNBROKEN_S), -1]
    run_m = (np.interp(later, voyage.time, voyage.point) - voyage.point[now, None]) * voyage.scale_m[now, None]
    unbroken = breaks[np.searchsorted(voyage.time, later)] == breaks[now, None]
    given_away = voyage.smoothed & np.less(HORIZONS_S, _UNBROKEN_S)
    return np.where(unbroken & ~given_away, run_m, np.nan)
