"""What the watch holds about one moving vessel, and which of its behaviour is abnormal now."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from forepeak import KNOT, Picture, Vessel
from forepeak_plugins.anomaly.berths import Berths
from forepeak_plugins.anomaly.explanation import Explanation, explain, onset
from forepeak_plugins.anomaly.features import KINDS, guides_at
from forepeak_plugins.anomaly.lanes import Lanes
from forepeak_plugins.anomaly.lingering import Drift, Loiter, at_work
from forepeak_plugins.anomaly.network import EPISODE_S, JUDGES_AFTER_S, KIND_LOGITS, LOG_ODDS
from forepeak_plugins.anomaly.paths import Path
from forepeak_plugins.anomaly.radii import Trial
from forepeak_plugins.anomaly.track import MOVING_MS, Fix, Track

DRIFTING, LOITERING = "anomaly.drifting", "anomaly.loitering"
_HOLD_S = 400.0  # A finding is restated at each report, and a slow vessel may lose one of those, three minutes apart.
_STOPPED_FOR_S = 3000.0  # A sudden stop has not ended while she lies there, for up to an hour in all.
_MADE_FAST = (1, 5)  # At anchor, moored.
_TURNS = ("deviation", "erratic")
_TURN_SHOWS_S = 110.0  # Any sooner, a turn to a new course, a circle and a zigzag all look alike.
_BRIEF_WAIT_S = 45.0  # When reports are further apart than this, the alert does not wait for the next.
_RETOLD_S = 330.0  # The text follows the manoeuvre for this long, and then stands.
_RESTLESS_S = 7200.0


class Thresholds(NamedTuple):
    usual: float
    restless: float
    """For a vessel that manoeuvres for a living, or that was flagged within _RESTLESS_S."""


class Episode:
    """A run of abnormal steps. Once it has a kind it keeps it, so that it stays one alert."""

    __slots__ = ("before", "explanation", "flagged_at", "kind", "probability")

    def __init__(self) -> None:
        self.flagged_at = self.probability = 0.0
        self.kind = ""
        self.before: Fix | None = None
        self.explanation: Explanation | None = None

    def tell(self, mmsi: int, track: Track, kind_logits: list[float], lanes: Lanes) -> None:
        """Name and explain the manoeuvre, as far as it has gone."""
        time, odds = track.times[-1], [math.exp(logit - max(kind_logits)) for logit in kind_logits]
        if self.before is None:
            kind = KINDS[odds.index(1.0)]
            before = onset(track, kind)
            if kind in _TURNS and time - before.time < _TURN_SHOWS_S and time - track.times[-2] < _BRIEF_WAIT_S:
                return
            self.kind, self.before = kind, before
        elif time - self.before.time > _RETOLD_S or time > self.flagged_at:
            return
        text, evidence = explain(track, self.kind, self.before, guides_at(self.before, track, mmsi, lanes))
        shares = {kind: round(self.probability * own / sum(odds), 2) for kind, own in zip(KINDS, odds, strict=True)}
        self.explanation = Explanation(text, evidence | {"probabilities": shares})


class Subject:
    __slots__ = ("_drift", "_loiter", "checked_at", "episode", "flagged_at", "path", "stepped_at", "trial")

    def __init__(self) -> None:
        self.path: Path | None = None
        self.trial: Trial | None = None
        self.episode: Episode | None = None
        self.checked_at = self.stepped_at = self.flagged_at = -math.inf
        self._drift, self._loiter = Drift(), Loiter()

    def judge(self, vessel: Vessel, track: Track, answers: list[float], thresholds: Thresholds, lanes: Lanes) -> None:
        """Take the network's answers for the latest step."""
        time, log_odds = track.times[-1], answers[LOG_ODDS]
        self.stepped_at = time
        if log_odds > thresholds.usual and track.age_s >= JUDGES_AFTER_S:
            restless = at_work(vessel) or time - self.flagged_at < _RESTLESS_S
            if self.episode or not restless or log_odds > thresholds.restless:
                self.episode = self.episode or Episode()
                self.flagged_at = self.episode.flagged_at = time
                self.episode.probability = 1 / (1 + math.exp(-log_odds))
        if self.episode and len(track.times) > 1:
            self.episode.tell(vessel.mmsi, track, answers[KIND_LOGITS], lanes)

    def anomalies(self, vessel: Vessel, picture: Picture, berths: Berths) -> Iterator[tuple[str, Explanation, float]]:
        """Each kind of alert that holds for the vessel now, and for how long it stands if no more is heard."""
        self.checked_at = vessel.fix_time
        if episode := self.episode:
            left_s = episode.flagged_at + EPISODE_S - vessel.fix_time
            if episode.kind == "deceleration" and left_s > -_STOPPED_FOR_S and _stopped_in_fairway(vessel, berths):
                left_s = max(left_s, _HOLD_S)
            if left_s <= 0:
                self.episode = None
            elif episode.explanation:
                yield f"anomaly.{episode.kind}", episode.explanation, left_s
        drifting = bool(picture.alerts) and picture.alert(DRIFTING, vessel.mmsi) is not None
        loitering = bool(picture.alerts) and picture.alert(LOITERING, vessel.mmsi) is not None
        loiter = self._loiter.check(vessel, berths, loitering)
        # A drifting ship is getting nowhere too, and that is no more news.
        if drift := self._drift.check(vessel, drifting):
            yield DRIFTING, drift, _HOLD_S
        if loiter and (loitering or not (drift or drifting)):
            yield LOITERING, loiter, 0.0 if self._loiter.on_passage(vessel) else self._loiter.hold_s


def _stopped_in_fairway(vessel: Vessel, berths: Berths) -> bool:
    stopped = (vessel.sog_kn or 0.0) * KNOT < MOVING_MS and vessel.nav_status not in _MADE_FAST
    return stopped and not berths.near(vessel.lat, vessel.lon, vessel.mmsi)[0]
