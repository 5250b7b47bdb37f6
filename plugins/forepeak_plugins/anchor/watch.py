"""Sets a circle about the anchor, and raises an alarm when own ship leaves it."""

from collections.abc import Iterator
from typing import Annotated, Literal

import msgspec

from forepeak import NM, Analyser, EntryField, Fact, Finding, Picture, Settings, Vessel, range_bearing

AT_ANCHOR = 1
BROUGHT_UP_KN, STEAMING_KN = 0.5, 5.0
BASE_RADIUS_M, RADIUS_PER_LENGTH, ASSUMED_LENGTH_M = 50.0, 1.5, 12.0
"""Cable, hull and the error of the fix: 68 m for a 12 m yacht, and 350 m for a 200 m ship."""
ONSET_S, HOLD_S = 15.0, 60.0
BACK_INSIDE = 0.9
_DECIMALS = r"(\.\d+)?"
POSITION_PATTERN = rf"[-+]?[0-8]?\d{_DECIMALS}[ ,]+[-+]?(1[0-7]\d|0?\d?\d){_DECIMALS}"


class AnchorSettings(Settings, frozen=True):
    automatic: bool = True
    radius_m: Annotated[float, msgspec.Meta(ge=10, le=5000)] | None = None
    lat: Annotated[float, msgspec.Meta(ge=-90, le=90)] | None = None
    lon: Annotated[float, msgspec.Meta(ge=-180, le=180)] | None = None

    def __post_init__(self) -> None:
        if (self.lat is None) != (self.lon is None):
            raise ValueError("the anchor's position needs both lat and lon")


class Memory(msgspec.Struct):
    version: Literal[1] = 1
    order: str | None = None
    """What set the watch: a position entered, the crew's "down", the "config" or the transponder's "status"."""
    position: tuple[float, float] = (0.0, 0.0)
    weighed: bool = False
    spent: list[str] = []
    """The orders that stood when the crew said "up". They count again only once they have lapsed."""


class AnchorWatch(Analyser):
    name = "anchor"
    settings: AnchorSettings
    wakes_on = ("own_ship",)
    needs_own_ship = True
    gives = ("anchor",)
    save_every_s = 5.0
    entries = (
        EntryField("anchor", "Anchor", choices=("down", "up")),
        EntryField("anchor_position", "Anchor position (decimal lat, lon)", pattern=POSITION_PATTERN),
        EntryField("anchor_radius_m", "Anchor watch radius (m)", pattern=r"[1-9]\d{1,3}"),
    )

    def __init__(self, settings: AnchorSettings) -> None:
        super().__init__(settings)
        self._memory = Memory()

    def analyse(self, picture: Picture) -> Iterator[Fact | Finding]:
        if (own := picture.own_ship) is None:
            return
        circle = self._circle(picture, own)
        if circle != picture.fact("anchor"):
            yield Fact("anchor", circle)
        if circle is None:
            return
        range_nm, bearing_deg = range_bearing(circle["lat"], circle["lon"], own.lat, own.lon)
        distance_m, radius_m = range_nm * NM, circle["radius_m"]
        if distance_m > radius_m * (BACK_INSIDE if picture.alert("anchor.drag") else 1):
            text = f"Anchor dragging: {distance_m:.0f} m from the anchor towards {bearing_deg:03.0f}"
            evidence = circle | {"distance_m": round(distance_m), "bearing_deg": round(bearing_deg)}
            text += f", limit {radius_m:.0f} m"
            yield Finding("anchor.drag", "alarm", text, None, evidence, onset_s=ONSET_S, hold_s=HOLD_S)

    def _circle(self, picture: Picture, own: Vessel) -> dict[str, float] | None:
        memory, orders, weighed = self._memory, self._orders(picture, own), picture.entries.get("anchor") == "up"
        just_weighed, memory.weighed = weighed and not memory.weighed, weighed
        memory.spent = [order for order in orders if just_weighed or order in memory.spent]
        order = next((order for order in orders if order not in memory.spent), None)
        if order and (order != memory.order or order == "config"):
            memory.position = orders[order]
        memory.order = order
        if order is None:
            return None
        radius_m = BASE_RADIUS_M + RADIUS_PER_LENGTH * (own.particulars.length_m or ASSUMED_LENGTH_M)
        if order == "status":
            radius_m *= 2  # She was already lying to her cable, and may swing to the far side of the anchor.
        radius_m = float(picture.entries.get("anchor_radius_m") or self.settings.radius_m or radius_m)
        return {"lat": memory.position[0], "lon": memory.position[1], "radius_m": radius_m}

    def _orders(self, picture: Picture, own: Vessel) -> dict[str, tuple[float, float]]:
        """Every reason to keep a watch, the strongest first, with where it would put the anchor."""
        orders, settings, said = {}, self.settings, picture.entries.get("anchor")
        if entered := picture.entries.get("anchor_position"):
            lat, lon = map(float, entered.replace(",", " ").split())
            orders[entered] = lat, lon
        if said == "down":
            orders["down"] = own.lat, own.lon
        if said is None and settings.lat is not None and settings.lon is not None:
            orders["config"] = settings.lat, settings.lon
        brought_up = self._memory.order == "status" or "status" in self._memory.spent
        slow = (own.sog_kn or 0) < (STEAMING_KN if brought_up else BROUGHT_UP_KN)
        if settings.automatic and own.nav_status == AT_ANCHOR and slow:
            orders["status"] = own.lat, own.lon
        return orders

    def save(self) -> bytes:
        return msgspec.msgpack.encode(self._memory)

    def restore(self, state: bytes) -> None:
        self._memory = msgspec.msgpack.decode(state, type=Memory)
