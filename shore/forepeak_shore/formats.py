"""Records as tables and as GeoJSON, for the API and for `pull`."""

import io
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from forepeak import Record, csv_writer, iso_time, signed_deg
from forepeak_shore.batch import time_of
from forepeak_shore.summary import Fix, Summary, part


class Layout(NamedTuple):
    columns: Sequence[str]
    rows: Callable[[Record], Iterable[Record]]
    geometry: Callable[[Record], dict[str, Any] | None]

    def csv_header(self) -> str:
        return ",".join(self.columns) + "\n"

    def csv_lines(self, records: Iterable[Record]) -> str:
        """Each row is one line, so that a file of them can be resumed from its last."""
        text = io.StringIO()
        rows = (row for record in records for row in self.rows(record))
        csv_writer(text).writerows([_cell(row.get(column)) for column in self.columns] for row in rows)
        return text.getvalue()

    def features(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            row = next(iter(self.rows(record)), record)
            properties = {column: row.get(column) for column in self.columns if column not in ("lat", "lon")}
            yield {"type": "Feature", "geometry": self.geometry(record), "properties": properties}


def _cell(value: object) -> object:
    if isinstance(value, dict | list):
        return msgspec.json.encode(value).decode() if value else None
    return " ".join(value.replace("\0", "").splitlines()) if isinstance(value, str) else value


def _fix(record: Record) -> Fix | None:
    return part(record, "position", Fix, None) or part(record, "evidence", Fix, None)


def _point(record: Record) -> dict[str, Any] | None:
    return {"type": "Point", "coordinates": [fix.lon, fix.lat]} if (fix := _fix(record)) else None


def _with_position(record: Record) -> list[Record]:
    return [record | (msgspec.structs.asdict(fix) if (fix := _fix(record)) else {})]


def _any_record(record: Record) -> list[Record]:
    details = {key: value for key, value in record.items() if key not in RECORDS.columns or key == "details"}
    return [_with_position(record)[0] | {"details": details}]


def _summary(record: Record) -> list[Record]:
    summary = Summary.of(record)
    figures = {
        "vessels": sum(summary.vessels.values()),
        "gt": round(summary.tonnage.gt),
        "dwt": round(summary.tonnage.dwt),
        "alerts_raised": sum(summary.raised.values()),
        "alerts_open": len(summary.open_alerts),
        "close_passes": summary.close_pass_count,
        "closest_nm": min((close.distance_nm for close in summary.close_passes), default=None),
        "safety_level": summary.risk.level,
        "worst_level": summary.risk.worst_level,
        "faults": " ".join(summary.health.faults),
        "off": " ".join(summary.health.off),
    }
    return [_with_position(record)[0] | figures]


def track_points(record: Record) -> list[Record]:
    time = time_of(record)
    return [
        {"cursor": record["cursor"], "ship": record["ship"], "time": time and iso_time(time - before_s)}
        | {"lat": lat, "lon": lon}
        for before_s, lat, lon in Summary.of(record).track
    ]


def _track_line(record: Record) -> dict[str, Any] | None:
    """Cut where it crosses 180 degrees, as RFC 7946, 3.1.9 asks, or maps draw it round the world."""
    points = [[lon, lat] for _, lat, lon in Summary.of(record).track]
    if len(points) < 2:
        return {"type": "Point", "coordinates": points[0]} if points else None
    lines = [[points[0]]]
    for (lon0, lat0), (lon, lat) in itertools.pairwise(points):
        if abs(lon - lon0) > 180:
            edge, step = (180 if lon0 > 0 else -180), signed_deg(lon - lon0)
            edge_lat = round(lat0 + (lat - lat0) * (edge - lon0) / step, 5) if step else lat0
            lines[-1].append([edge, edge_lat])
            lines.append([[-edge, edge_lat]])
        lines[-1].append([lon, lat])
    if len(lines) == 1:
        return {"type": "LineString", "coordinates": points}
    return {"type": "MultiLineString", "coordinates": lines}


_HEAD = ("cursor", "ship", "id", "time")
_ALERT = (*_HEAD, "event", "kind", "priority", "mmsi", "text")
_MOTION = ("lat", "lon", "sog_kn", "cog_deg")

RECORDS = Layout((*_ALERT, "lat", "lon", "details"), _any_record, _point)
ALERTS = Layout((*_ALERT, "alert", "since", "reason", "lat", "lon", "evidence"), _with_position, _point)
SUMMARIES = Layout(
    (*_HEAD, "period_s", "mmsi", "name", *_MOTION, "distance_nm", "coverage_h", "vessels", "gt", "dwt",
     "alerts_raised", "alerts_open", "close_passes", "closest_nm", "safety_level", "worst_level", "faults", "off"),
    _summary,
    _point,
)  # fmt: skip
TRACKS = Layout(("cursor", "ship", "time", "lat", "lon"), track_points, _track_line)
SHIPS = Layout(
    ("ship", "condition", "last_contact", "name", "mmsi", *_MOTION, "position_time", "safety_level", "open_alerts",
     "faults", "off", "waiting", "bytes_30_days", "watched_nm_30_days", "close_passes_30_days"),
    lambda ship: [_with_position(ship)[0] | {"open_alerts": len(ship["open_alerts"])}],
    _point,
)  # fmt: skip
