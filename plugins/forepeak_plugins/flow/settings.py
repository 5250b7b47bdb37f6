"""The `[flow]` table."""

from typing import Annotated, Literal

from msgspec import Meta, field

from forepeak import Settings, range_bearing

AROUND = "around own ship"
MAX_PLACES = 20
_LENGTH_NM = (0.005, 100)

Point = tuple[Annotated[float, Meta(ge=-90, le=90)], Annotated[float, Meta(ge=-180, le=180)]]
"""Latitude and longitude."""
Name = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f\x7f]{1,40}\Z")]


class GateSettings(Settings, frozen=True):
    name: Name
    ends: tuple[Point, Point]

    def __post_init__(self) -> None:
        _check_size(self.name, self.ends)


class ZoneSettings(Settings, frozen=True):
    name: Name
    corners: Annotated[tuple[Point, ...], Meta(min_length=3, max_length=100)]

    def __post_init__(self) -> None:
        _check_size(self.name, self.corners)


class FlowSettings(Settings, frozen=True):
    step: Literal["hour", "day"] = "hour"
    around_nm: Annotated[float, Meta(ge=0, le=50)] = 6
    range_nm: Annotated[float, Meta(gt=0, le=200)] = 20
    gates: Annotated[tuple[GateSettings, ...], Meta(max_length=MAX_PLACES)] = ()
    zones: Annotated[tuple[ZoneSettings, ...], Meta(max_length=MAX_PLACES)] = ()
    history: dict[str, str] = field(default_factory=dict)
    model: str | None = None

    @property
    def place_names(self) -> list[str]:
        names = [gate.name for gate in self.gates] + [zone.name for zone in self.zones]
        return [*names, AROUND] if self.around_nm else names

    def __post_init__(self) -> None:
        names = self.place_names
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two places are named {twice[0]!r}")
        if unknown := self.history.keys() - set(names):
            raise ValueError(f"history names {unknown.pop()!r}, which is none of {names}")


def _check_size(name: str, points: tuple[Point, ...]) -> None:
    across_nm = max(range_bearing(*points[0], *point)[0] for point in points)
    if not _LENGTH_NM[0] <= across_nm <= _LENGTH_NM[1]:
        raise ValueError(f"{name} is {across_nm:.3g} NM across, not between {_LENGTH_NM[0]} and {_LENGTH_NM[1]}")
