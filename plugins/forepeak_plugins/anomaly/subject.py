"""What the watch holds about one moving vessel, and which of its behaviour is abnormal now."""

import math
from collections.abc import Iterator

from forepeak import Picture, Vessel
from forepeak_plugins.anomaly.explanation import Explanation, explain, onset
from forepeak_plugins.anomaly.features import KINDS, guides_at
from forepeak_plugins.anomaly.lingering import Drift, Loiter
from forepeak_plugins.anomaly.network import EPISODE_S, JUDGES_AFTER_S, KIND_LOGITS, LOG_ODDS
from forepeak_plugins.anomaly.paths import Path
from forepeak_plugins.anomaly.track import Track
from forepeak_plugins.anomaly.traffic import Traffic

DRIFTING, LOITERING = "anomaly.drifting", "anomaly.loitering"
_RETOLD_S = 300.0  # The text follows the manoeuvre for this long, and then stands.


class Episode:
    """A run of abnormal steps. It keeps its first kind, so that it stays one alert."""

    __slots__ = ("before", "explanation", "flagged_at", "kind")

    def __init__(self, track: Track, kind: str) -> None:
        self.kind, self.before = kind, onset(track, kind)
        self.flagged_at = track.times[-1]
        self.explanation: Explanation | None = None


class Subject:
    __slots__ = ("_drift", "_loiter", "checked_at", "episode", "path", "state")

    def __init__(self, state: bytes) -> None:
        self.state = state
        """The GRU's."""
        self.path: Path | None = None
        self.episode: Episode | None = None
        self.checked_at = -math.inf
        self._drift, self._loiter = Drift(), Loiter()

    def judge(self, mmsi: int, track: Track, answers: list[float], threshold: float, traffic: Traffic) -> None:
        """Take the network's answers for the latest step."""
        time, log_odds = track.times[-1], answers[LOG_ODDS]
        if log_odds <= threshold or track.age_s < JUDGES_AFTER_S:
            return
        odds = [math.exp(logit) for logit in answers[KIND_LOGITS]]
        episode = self.episode = self.episode or Episode(track, KINDS[odds.index(max(odds))])
        episode.flagged_at = time
        if episode.explanation is None or time - episode.before.time < _RETOLD_S:
            guides = guides_at(episode.before, track, mmsi, traffic.lanes)
            text, evidence = explain(track, episode.kind, episode.before, guides)
            share = 1 / (1 + math.exp(-log_odds)) / sum(odds)
            probabilities = {kind: round(share * its_odds, 2) for kind, its_odds in zip(KINDS, odds, strict=True)}
            episode.explanation = Explanation(text, evidence | {"probabilities": probabilities})

    def anomalies(self, vessel: Vessel, picture: Picture, traffic: Traffic) -> Iterator[tuple[str, Explanation]]:
        """Each kind of alert that holds for the vessel now."""
        self.checked_at = vessel.fix_time
        if self.episode and vessel.fix_time - self.episode.flagged_at >= EPISODE_S:
            self.episode = None
        if self.episode and self.episode.explanation:
            yield f"anomaly.{self.episode.kind}", self.episode.explanation
        drifting, loitering = (picture.alert(kind, vessel.mmsi) is not None for kind in (DRIFTING, LOITERING))
        loiter = self._loiter.check(vessel, traffic.berths, loitering)
        if drift := self._drift.check(vessel, drifting):
            yield DRIFTING, drift
        if loiter and (loitering or not drifting):  # A drifting ship is getting nowhere too, and that is no more news.
            yield LOITERING, loiter
