"""Reports in, rows for the network out, with the lanes learned on the way. The watch and the trainer both use it."""

import heapq

import msgspec

from forepeak import KNOT, Vessel
from forepeak_plugins.anomaly.berths import Berths
from forepeak_plugins.anomaly.features import describe
from forepeak_plugins.anomaly.lanes import POINT_S, Lanes, SavedLanes
from forepeak_plugins.anomaly.track import FASTEST_MS, MOVING_MS, SavedTrack, Track

STEP_S = 17.5
"""The least time between a vessel's steps: every second report at the usual rate of one in 10 s."""
AT_REST_S = 300.0
"""A vessel that has not moved for this long is no longer stepped."""
FORGET_S = 3600.0
"""Its habits are kept for this long after it last moved, which covers a ferry's call."""
MAX_SAVED_TRACKS = 300

_STILL_KN = 0.3
_STATE_VERSION = 1


class _Saved(msgspec.Struct):
    version: int
    lanes: SavedLanes
    berths: dict[int, int]
    tracks: dict[int, SavedTrack]
    """So that a quick restart does not leave the network without history."""
    model: int


class Traffic:
    def __init__(self) -> None:
        self.lanes, self.berths = Lanes(), Berths()
        self.tracks: dict[int, Track] = {}

    def follow(self, vessel: Vessel) -> Track | None:
        """Take a report. Returns the vessel's track if that gained a fix, which is then due a step."""
        track, sog_kn = self.tracks.get(vessel.mmsi), vessel.sog_kn
        if track is not None and vessel.fix_time < track.times[-1] - STEP_S:  # Saved on another clock.
            del self.tracks[vessel.mmsi]
            track = None
        if track is not None and vessel.fix_time - track.times[-1] < STEP_S:
            return None
        moving = sog_kn is not None and MOVING_MS <= sog_kn * KNOT <= FASTEST_MS
        if not moving and (track is None or vessel.fix_time - track.moving_at > AT_REST_S):
            if sog_kn is not None and sog_kn < _STILL_KN:
                self.berths.mark(vessel.lat, vessel.lon, vessel.mmsi)
            return None
        if track is None:
            track = self.tracks[vessel.mmsi] = Track(vessel)
        else:
            track.add(vessel)
        while track.next_point_at <= vessel.fix_time:
            track.trail = self.lanes.extend(track.trail, vessel.mmsi, track.at(track.next_point_at).point)
            track.next_point_at += POINT_S
        return track

    def describe(self, track: Track, vessel: Vessel) -> list[float]:
        return describe(track, vessel, self.lanes, self.berths)

    def sweep(self, now: float, elapsed_s: float) -> None:
        """Let time pass: forget the vessels that have left or settled, and age the lanes."""
        self.tracks = {mmsi: track for mmsi, track in self.tracks.items() if abs(now - track.moving_at) < FORGET_S}
        self.lanes.age(elapsed_s)

    def save(self, model: int = 0) -> bytes:
        """`model` tells which network the tracks' states belong to. Another does not get the tracks back."""
        newest = heapq.nlargest(MAX_SAVED_TRACKS, self.tracks.items(), key=lambda item: item[1].moving_at)
        tracks = {mmsi: track.saved() for mmsi, track in newest}
        return msgspec.msgpack.encode(_Saved(_STATE_VERSION, self.lanes.saved(), self.berths.places, tracks, model))

    def restore(self, state: bytes, model: int = 0) -> None:
        saved = msgspec.msgpack.decode(state, type=_Saved)
        if saved.version != _STATE_VERSION:
            raise ValueError(f"the lanes were saved in format {saved.version}, not {_STATE_VERSION}")
        self.lanes, self.berths = Lanes.restored(saved.lanes), Berths(saved.berths)
        if saved.model == model:
            self.tracks = {mmsi: Track.restored(track, self.lanes) for mmsi, track in saved.tracks.items()}
