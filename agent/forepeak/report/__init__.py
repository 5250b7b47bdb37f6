"""The incident report of `forepeak replay --report`: one HTML file that needs nothing else."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from forepeak.api.bridge import View
from forepeak.api.errors import InputError
from forepeak.api.findings import Record
from forepeak.report.document import document
from forepeak.report.tracks import LEAD_UP_S, Tracks

MOST_ALERTS = 5000
MOST_CAUTIONS = 4000
"""Cautions are left out first, so that a flood of them leaves room for what matters more."""
MOST_EVENTS_PER_ALERT = 20

_SPANS_PER_VESSEL = 20


class Report:
    """Give it a view every few seconds and every record, then write it."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._tracks: Tracks | None = None
        self._zones: Any = None
        self._alerts: dict[int, list[Record]] = {}
        self._alerts_left_out = 0
        self._spans: dict[int | None, list[list[float]]] = defaultdict(list)

    def watch(self, view: View) -> None:
        self._tracks = self._tracks or Tracks(origin_utc=int(view.utc))
        self._zones = view.facts.get("zones", {}).get(None) or self._zones
        now_s = view.utc - self._tracks.origin_utc
        for alert in view.alerts:
            if alert.number in self._alerts:
                self._extend_span(alert.finding.mmsi, now_s)
        self._tracks.watch(view, self._spans)

    def _extend_span(self, mmsi: int | None, now_s: float) -> None:
        spans = self._spans[mmsi]
        if spans and (abs(now_s - spans[-1][1]) <= LEAD_UP_S or len(spans) == _SPANS_PER_VESSEL):
            spans[-1][1] = now_s
        else:
            spans.append([now_s, now_s])

    def note(self, record: Record) -> None:
        if "alert" not in record or record["event"] == "shadow":
            return
        if events := self._alerts.get(record["alert"]):
            del events[MOST_EVENTS_PER_ALERT - 1 :]  # The last event says how the alert ended.
            events.append(record)
        elif len(self._alerts) < (MOST_CAUTIONS if record["priority"] == "caution" else MOST_ALERTS):
            self._alerts[record["alert"]] = [record]
            if record["event"] == "escalated" and self._alerts_left_out:
                self._alerts_left_out -= 1  # It was left out as a caution.
        elif record["event"] == "raised":
            self._alerts_left_out += 1

    def write(self, path: Path | str) -> None:
        tracks = self._tracks or Tracks(origin_utc=0)
        header = {
            "title": self._title,
            "origin_utc": tracks.origin_utc,
            "step_s": tracks.step_s,
            "crowded": tracks.crowded,
            "zones": self._zones,
            "alerts": list(self._alerts.values()),
            "alerts_left_out": self._alerts_left_out,
        }
        text = document(self._title, header, (track.describe() for track in tracks.all))
        try:
            Path(path).write_text(text, encoding="utf-8")
        except OSError as error:
            raise InputError(f"cannot write the report {path}: {error.strerror}") from error
