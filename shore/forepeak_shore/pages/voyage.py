"""What a ship's page shows of a period."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from statistics import fmean, median
from typing import Any

import msgspec

from forepeak import PRIORITIES, Priority, Record
from forepeak_shore.batch import ALERT_EVENTS
from forepeak_shore.glance import is_muted
from forepeak_shore.pages.charts import Axis, Chart, Mark, joined
from forepeak_shore.pages.wording import CONDITIONS, SAFETY_LEVELS, moment
from forepeak_shore.store.reading import Passage
from forepeak_shore.summary import AlertState, Flow, Summary, part

MOST_BARS = 120
MOST_LANES = 12
MOST_TYPES = 20
MOST_CLASSES = 6
MOST_TRACK_POINTS = 20_000
MOST_FORECAST_STEPS = 168
FLOW_HISTORY_STEPS = 48


class Episode(msgspec.Struct):
    """One alert, from its first event to its last."""

    since: int
    kind: str
    number: int | None
    priority: Priority
    text: str
    acknowledged_at: int | None = None
    cleared_at: int | None = None
    reason: str | None = None
    is_blinding: bool = False


class Voyage:
    def __init__(self, history: list[tuple[int, Record]], axis: Axis) -> None:
        self.axis = axis
        self.summaries = [(time, Summary.of(record)) for time, record in history if record["event"] == "summary"]
        self.episodes = _episodes((time, record) for time, record in history if record["event"] in ALERT_EVENTS)
        self.losses = [(time, record) for time, record in history if record["event"] in ("gap", "unreadable")]
        self._stood_at = {(a.kind, a.alert): time for time, summary in self.summaries for a in summary.open_alerts}
        summaries = [summary for _, summary in self.summaries]
        self.close_passes = sorted((c for s in summaries for c in s.close_passes), key=lambda c: c.distance_nm)
        self.passage = Passage(sum(s.watched_nm for s in summaries), sum(s.close_pass_count for s in summaries))
        self.distance_nm = sum(summary.distance_nm for summary in summaries)
        self.coverage_h = sum(summary.coverage_h for summary in summaries)
        self.reported_h = sum(summary.period_s for summary in summaries) / 3600
        self.period_s = median(summary.period_s for summary in summaries) if summaries else 3600
        self.worst = max(reversed(self.summaries), key=lambda timed: timed[1].risk.worst_level or 0, default=None)

    def lanes(self) -> dict[str, list[Mark]]:
        """The timeline: how well the ship was watched, its safety level, then a lane for each family of alerts."""
        watch = [Mark(time - summary.period_s, time, *_watch(summary)) for time, summary in self.summaries]
        safety = [
            Mark(time - summary.period_s, time, f"Level {level}, {SAFETY_LEVELS[level - 1]}", f"level-{level}")
            for time, summary in self.summaries
            if (level := summary.risk.worst_level)
        ]
        # A summary tells only how its period ended, so a blind spell within it is laid over that.
        blind = [
            Mark(alert.since, self._end_of(alert), CONDITIONS["ais_dead"], "ais_dead")
            for alert in self.episodes
            if alert.is_blinding
        ]
        families = defaultdict(list)
        for alert in sorted(self.episodes, key=lambda episode: PRIORITIES.index(episode.priority)):
            mark = Mark(alert.since, self._end_of(alert), alert.text, f"alert {alert.priority}")
            family = alert.kind.partition(".")[0]
            families["Own faults" if family == "agent" else family.capitalize()].append(mark)
        alerts = dict(sorted(families.items(), key=lambda lane: (lane[0] != "Collision", -len(lane[1])))[:MOST_LANES])
        slack_s = self.period_s / 10
        return {"AIS watch": joined(watch, slack_s) + blind, "Safety level": joined(safety, slack_s)} | alerts

    def _end_of(self, episode: Episode) -> int:
        """One that has not cleared reaches as far as it is known to have stood."""
        return episode.cleared_at or max(self._stood_at.get((episode.kind, episode.number), 0), episode.since)

    def track(self) -> list[list[tuple[float, float]]]:
        """Broken where reports are missing, so that the line crosses no water that the ship did not."""
        legs: list[list[tuple[float, float]]] = []
        last_time = -math.inf
        for time, summary in self.summaries:
            for before_s, lat, lon in summary.track:
                if time - before_s - last_time > 1.5 * summary.period_s:
                    legs.append([])
                legs[-1].append((lat, lon))
                last_time = time - before_s
        stride = 1 + sum(map(len, legs)) // MOST_TRACK_POINTS
        return [[*leg[:-1:stride], leg[-1]] for leg in legs]

    def pass_marks(self) -> list[dict[str, Any]]:
        return [
            {"lat": close.lat, "lon": close.lon, "label": close.name or f"MMSI {close.mmsi}"}
            | {"note": f"{close.distance_nm:.2f} NM, {moment(close.time)}"}
            for close in self.close_passes
            if close.lat is not None and close.lon is not None
        ]

    def by_type(self) -> list[tuple[str, float, float]]:
        """Vessels and gross tonnage in an average period. Sums would count a vessel again in each period."""
        vessels, tonnage = self._mean(lambda s: s.vessels), self._mean(lambda s: s.tonnage.by_type)
        kinds = sorted(vessels | tonnage, key=lambda kind: -vessels.get(kind, 0))[:MOST_TYPES]
        return [(kind.replace("_", " ").capitalize(), vessels.get(kind, 0), tonnage.get(kind, 0)) for kind in kinds]

    def by_class(self) -> list[tuple[str, float]]:
        """The commonest tonnage classes, with their vessels in an average period."""
        return sorted(self._mean(lambda s: s.tonnage.by_class).items(), key=lambda item: -item[1])[:MOST_CLASSES]

    def traffic(self) -> Chart:
        """A bar for each summary, or for the mean of several if they are too many."""
        step_s = max(self.period_s, (self.axis.until - self.axis.since) / MOST_BARS)
        counts = defaultdict(list)
        for time, summary in self.summaries:
            span = time - summary.period_s, summary.period_s
            if len(self.summaries) > MOST_BARS:
                span = (time - summary.period_s / 2) // step_s * step_s, step_s
            if summary.coverage_h:
                counts[span].append(sum(summary.vessels.values()))
        return Chart(self.axis, [_bar(*span, fmean(values), "vessels") for span, values in counts.items()])

    def flows(self) -> list[tuple[str, str, Chart, list[tuple[str, float]]]]:
        """For each place: its name, the ship's note on the forecast, the chart, and the vessels by direction."""
        latest = self.summaries[-1][1].flows if self.summaries else {}
        places = list(latest.items())[:MOST_LANES]
        return [(name, flow.note, self._flow(name, flow), self._directions(name)) for name, flow in places]

    def _directions(self, name: str) -> list[tuple[str, float]]:
        means = self._mean(lambda summary: summary.flows.get(name, Flow()).by_direction)
        return sorted(means.items(), key=lambda item: -item[1])[:MOST_LANES]

    def _flow(self, name: str, flow: Flow) -> Chart:
        """The latest forecast, after the counts that led up to it."""
        step_s, end = flow.step_s or 3600, self.summaries[-1][0]
        start = flow.start.timestamp() if flow.start and abs(flow.start.timestamp() - end) <= 2 * step_s else end
        steps = list(zip(flow.forecast, flow.low, flow.high, strict=False))[:MOST_FORECAST_STEPS]
        axis = Axis(
            max(start - FLOW_HISTORY_STEPS * step_s, self.axis.since - step_s), start + (len(steps) + 2) * step_s
        )
        counts = {}
        for _, summary in self.summaries:
            earlier = summary.flows.get(name, Flow())
            if earlier.start and earlier.last_count is not None:
                counts[earlier.start.timestamp() - step_s] = earlier.last_count
        bars = [_bar(begin, step_s, count, "counted") for begin, count in counts.items() if axis.since <= begin < start]
        return Chart(axis, bars, tuple((start + (n + 0.5) * step_s, *step) for n, step in enumerate(steps)))

    def _mean(self, counts_of: Callable[[Summary], Mapping[str, float]]) -> dict[str, float]:
        watched = [summary for _, summary in self.summaries if summary.coverage_h]
        total: Counter[str] = Counter()
        for summary in watched:
            total.update(counts_of(summary))
        return {kind: amount / len(watched) for kind, amount in total.items()}


def _bar(start: float, step_s: float, value: float, unit: str) -> Mark:
    return Mark(start + 0.1 * step_s, start + 0.9 * step_s, f"{value:,.0f} {unit}, {moment(start)}", value=value)


def _watch(summary: Summary) -> tuple[str, str]:
    faults = summary.health.faults
    if any(alert.is_blinding for alert in summary.open_alerts):
        return CONDITIONS["ais_dead"], "ais_dead"
    if is_muted(summary.health.watches_off, faults):
        return f"Switched off: {', '.join(summary.health.watches_off)}", "alerts_off"
    return (f"Fault: {', '.join(faults)}", "fault") if faults else ("Watching", "quiet")


def _episodes(events: Iterable[tuple[int, Record]]) -> list[Episode]:
    """The latest first."""
    episodes: dict[object, Episode] = {}
    for time, record in events:
        if not (alert := part(record, "", AlertState, None)):
            continue
        since = int(alert.since.timestamp()) if alert.since and 0 <= alert.since.timestamp() < time else time
        key = (alert.kind, alert.alert, alert.mmsi, alert.since)
        episode = episodes.setdefault(key, Episode(since, alert.kind, alert.alert, alert.priority, alert.text))
        if PRIORITIES.index(alert.priority) > PRIORITIES.index(episode.priority):
            episode.priority, episode.text = alert.priority, alert.text
        episode.is_blinding |= alert.is_blinding
        if record["event"] == "acknowledged":
            episode.acknowledged_at = episode.acknowledged_at or time
        elif record["event"] == "cleared":
            episode.cleared_at, episode.reason = time, part(record, "reason", str, None)
    return sorted(episodes.values(), key=lambda episode: -episode.since)
