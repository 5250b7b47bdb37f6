"""The closest passes of each summary period, for the fleet office."""

import msgspec

from forepeak import NM, iso_time, moved
from forepeak_plugins.collision.approach import Approach, Geometry

MOST_PASSES = 5


class ClosePass(msgspec.Struct):
    time: str
    mmsi: int
    name: str | None
    lat: float
    lon: float
    distance_nm: float
    geometry: Geometry
    bearing_deg: int
    own_cog_deg: int | None
    own_sog_kn: float | None
    target_cog_deg: int | None
    target_sog_kn: float | None
    alerted: bool


class Passes(msgspec.Struct):
    """A pass is counted once its target has left the limit again, so each is told once, at its closest."""

    under_way: dict[int, ClosePass] = {}
    done: list[ClosePass] = []
    count: int = 0

    def note(self, passing: Approach, held: Geometry | None, alerted: bool, utc: float) -> None:
        own, target, distance_nm = passing.own.vessel, passing.target.vessel, round(passing.range_m / NM, 3)
        earlier = self.under_way.get(target.mmsi)
        if earlier:
            earlier.alerted |= alerted
            # The range hardly changes around its least, while the bearing swings fastest there.
            if distance_nm > earlier.distance_nm or (distance_nm == earlier.distance_nm and passing.tcpa_s < 0):
                return
        lat, lon = moved(own.lat, own.lon, passing.own.place.imag, passing.own.place.real)
        self.under_way[target.mmsi] = ClosePass(
            time=iso_time(utc),
            mmsi=target.mmsi,
            name=target.particulars.name,
            lat=round(lat, 4),
            lon=round(lon, 4),
            distance_nm=distance_nm,
            geometry=held or (earlier.geometry if earlier else passing.geometry),
            bearing_deg=round(passing.bearing_deg) % 360,
            own_cog_deg=None if own.cog_deg is None else round(own.cog_deg) % 360,
            own_sog_kn=None if own.sog_kn is None else round(own.sog_kn, 1),
            target_cog_deg=None if target.cog_deg is None else round(target.cog_deg) % 360,
            target_sog_kn=None if target.sog_kn is None else round(target.sog_kn, 1),
            alerted=earlier.alerted if earlier else alerted,
        )

    def finish_all_but(self, still_near: set[int]) -> None:
        for mmsi in self.under_way.keys() - still_near:
            self.count += 1
            self.done.append(self.under_way.pop(mmsi))
            self.done = sorted(self.done, key=lambda close: close.distance_nm)[:MOST_PASSES]

    def take(self) -> tuple[int, list[ClosePass]]:
        """How many there were since the last call, and the closest of them."""
        taken, self.count, self.done = (self.count, self.done), 0, []
        return taken
