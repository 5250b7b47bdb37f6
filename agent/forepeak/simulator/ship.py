"""One simulated vessel: its script, its motion, and when it reports."""

import math
from dataclasses import dataclass, field
from typing import Literal, Self

from forepeak.api.geometry import moved, signed_deg, velocity_ms


@dataclass(frozen=True)
class Alteration:
    at_s: float
    over_s: float
    sog_kn: float | None
    cog_deg: float | None


@dataclass
class Ship:
    """Its position and motion are those at the start until the scenario runs."""

    mmsi: int
    lat: float
    lon: float
    sog_kn: float = 0.0
    cog_deg: float = 0.0
    name: str | None = None
    ship_type: int = 70
    length_m: float | None = None
    beam_m: float | None = None
    to_bow_m: float | None = None
    """The antenna is amidships unless this says otherwise."""
    draught_m: float = 0.0
    heading_deg: float | None = None
    """The course unless given."""
    nav_status: int = 0
    station: Literal["class_a", "class_b"] = "class_a"
    every_s: int | None = None
    """The interval between reports, if not the standard's."""
    reports_motion: bool = True
    alterations: list[Alteration] = field(default_factory=list)
    jumps: dict[int, tuple[float, float]] = field(default_factory=dict)
    silences: list[tuple[float, float]] = field(default_factory=list)

    def alter(
        self, at_s: float, *, sog_kn: float | None = None, cog_deg: float | None = None, over_s: float = 1
    ) -> Self:
        """Change speed or course evenly over a time, turning the shorter way."""
        self.alterations.append(Alteration(at_s, max(over_s, 1), sog_kn, cog_deg))
        return self

    def go_silent(self, at_s: float, until_s: float = math.inf) -> Self:
        self.silences.append((at_s, until_s))
        return self

    def jump(self, at_s: int, east_m: float, north_m: float) -> Self:
        self.jumps[at_s] = east_m, north_m
        return self

    def is_silent(self, second: int) -> bool:
        return any(start <= second < end for start, end in self.silences)

    @property
    def interval_s(self) -> int:
        """ITU-R M.1371's reporting intervals, on a steady course."""
        if self.every_s is not None:
            return self.every_s
        if self.station == "class_b":
            return 30 if self.sog_kn > 2 else 180
        if self.nav_status in (1, 5) and self.sog_kn <= 3:
            return 180
        return 10 if self.sog_kn <= 14 else 6 if self.sog_kn <= 23 else 2

    def sail(self, second: int) -> None:
        """Go on from this second to the next."""
        for alteration in self.alterations:
            left_s = alteration.at_s + alteration.over_s - second
            if alteration.at_s <= second and left_s > 0:
                if alteration.sog_kn is not None:
                    self.sog_kn += (alteration.sog_kn - self.sog_kn) / max(left_s, 1)
                if alteration.cog_deg is not None:
                    self.cog_deg = (self.cog_deg + signed_deg(alteration.cog_deg - self.cog_deg) / max(left_s, 1)) % 360
        east, north = velocity_ms(self.sog_kn, self.cog_deg)
        jump_east, jump_north = self.jumps.get(second + 1, (0, 0))
        self.lat, self.lon = moved(self.lat, self.lon, east + jump_east, north + jump_north)
