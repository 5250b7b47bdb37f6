"""The parts of records that the shore makes use of. A part that is malformed is left out, and spoils no other."""

from datetime import datetime
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from forepeak import Priority, Record

Amount = Annotated[float, Meta(ge=0, le=1e12)]
Number = Annotated[int, Meta(ge=0, le=10**12)]
Tally = Annotated[int, Meta(ge=0, le=10_000)]
Lat = Annotated[float, Meta(ge=-90, le=90)]
Lon = Annotated[float, Meta(ge=-180, le=180)]
Angle = Annotated[float, Meta(ge=-360, le=360)]
Level = Annotated[int, Meta(ge=1, le=5)]
Seconds = Annotated[float, Meta(ge=0, le=1e7)]
Time = Annotated[datetime, Meta(tz=True)]

RAISE_NO_ALERTS = ("tonnage", "flow")
INPUT_FAULTS = ("agent.input", "agent.no_data", "agent.unreadable")

_T = TypeVar("_T")


class Fix(Struct, frozen=True, omit_defaults=True):
    lat: Lat
    lon: Lon
    sog_kn: Amount | None = None
    cog_deg: Angle | None = None


class AlertState(Struct, frozen=True, omit_defaults=True):
    """An alert as a summary lists it, or as one of its events leaves it."""

    kind: str
    priority: Priority = "caution"
    text: str = ""
    alert: int | None = None
    mmsi: int | None = None
    since: Time | None = None
    acknowledged: bool = False

    @property
    def is_blinding(self) -> bool:
        """A port that fails is only a warning aboard while another still gives data."""
        return self.kind in INPUT_FAULTS and self.priority == "alarm"


class Health(Struct, frozen=True):
    faults: list[str] = []
    off: list[str] = []
    reports: Number | None = None
    dropped: dict[str, Number] = {}
    time_trusted: bool = True
    version: str | None = None

    @property
    def watches_off(self) -> list[str]:
        return [name for name in self.off if name not in RAISE_NO_ALERTS]


class ClosePass(Struct, frozen=True):
    time: Time
    distance_nm: Amount
    mmsi: int | None = None
    name: str | None = None
    lat: Lat | None = None
    lon: Lon | None = None
    geometry: str | None = None
    bearing_deg: Angle | None = None
    own_cog_deg: Angle | None = None
    own_sog_kn: Amount | None = None
    target_cog_deg: Angle | None = None
    target_sog_kn: Amount | None = None
    alerted: bool = False


class Tonnage(Struct, frozen=True):
    gt: Amount = 0
    dwt: Amount = 0
    by_type: dict[str, Amount] = {}
    by_class: dict[str, Number] = {}


class Risk(Struct, frozen=True):
    level: Level | None = None
    worst_level: Level | None = None
    reasons: list[str] = []
    severity: Annotated[list[Annotated[float, Meta(ge=0, le=1)]], Meta(min_length=5, max_length=5)] | None = None
    """How bad an accident would be, if there were one: the shares of five levels."""


class Flow(Struct, frozen=True):
    last_count: Amount | None = None
    """In the step before `start`."""
    step_s: Seconds = 3600
    start: Time | None = None
    forecast: list[Amount] = []
    low: list[Amount] = []
    high: list[Amount] = []
    note: str = ""
    by_direction: dict[str, Number] = {}
    """In the summary's period."""


class Summary(Struct, frozen=True):
    period_s: float
    name: str | None
    mmsi: int | None
    fix: Fix | None
    track: list[tuple[float, float, float]]
    """Seconds before the summary's time, latitude and longitude, oldest first and ending with the fix."""
    distance_nm: float
    coverage_h: float
    vessels: dict[str, int]
    raised: dict[str, int]
    open_alerts: list[AlertState]
    health: Health
    profile: str | None
    close_passes: list[ClosePass]
    """The closest few."""
    close_pass_count: int
    tonnage: Tonnage
    risk: Risk
    flows: dict[str, Flow]

    @classmethod
    def of(cls, record: Record) -> "Summary":
        fix = part(record, "position", Fix, None)
        track = sorted(part(record, "track", list[tuple[Seconds, Lat, Lon]], []), reverse=True)
        if fix and not (track and track[-1][1:] == (fix.lat, fix.lon)):
            track.append((0, fix.lat, fix.lon))
        close_passes: list[ClosePass] = part(record, "plugins.collision.close_passes", list[ClosePass], [])
        return cls(
            period_s=part(record, "period_s", Seconds, 0.0),
            name=part(record, "name", str, None),
            mmsi=part(record, "mmsi", int, None),
            fix=fix,
            track=track,
            distance_nm=part(record, "distance_nm", Amount, 0.0),
            coverage_h=part(record, "coverage_h", Amount, 0.0),
            vessels=part(record, "vessels", dict[str, Number], {}),
            raised=part(record, "alerts.raised", dict[str, Number], {}),
            open_alerts=part(record, "alerts.open", list[AlertState], []),
            health=part(record, "health", Health, Health()),
            profile=part(record, "plugins.collision.profile", str, None),
            close_passes=close_passes,
            close_pass_count=part(record, "plugins.collision.close_pass_count", Tally, len(close_passes)),
            tonnage=part(record, "plugins.tonnage", Tonnage, Tonnage()),
            risk=part(record, "plugins.risk", Risk, Risk()),
            flows=part(record, "plugins.flow.series", dict[str, Flow], {}),
        )

    @property
    def watched_nm(self) -> float:
        """Miles run without the collision watch would flatter the rate of close passes."""
        return 0.0 if "collision" in self.health.off else self.distance_nm


def part(record: Record, path: str, kind: Any, default: _T) -> Any | _T:
    """The value at a dotted path, if it is there and of that type. The empty path is the record itself."""
    value: Any = record
    for key in filter(None, path.split(".")):
        value = value.get(key) if isinstance(value, dict) else None
    try:
        return default if value is None else msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return default
