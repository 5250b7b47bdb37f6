"""One alert for each live beacon, a notice for a test, and a notice for each safety message."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import msgspec

from forepeak import Analyser, Finding, Picture, Position, Priority, SafetyText, Settings, range_bearing

DEVICES = {970: "AIS-SART", 972: "Man overboard beacon", 974: "EPIRB"}
LIVE, TEST = 14, 15
"""Navigational statuses. The MMSI alone proves nothing, as radio noise makes those too."""
STATE_TEXT = re.compile(r"(?:SART|MOB|EPIRB) (ACTIVE|TEST|OFF)")
URGENT = re.compile(r"\b(MAYDAY|PAN[ -]?PAN)\b")
SYMBOL, NOISE_SHARE = re.compile(r"[^A-Z0-9 .,:/'()!?-]"), 0.2
QUIET_S = 180.0
"""A beacon sends every minute, but from the water it is often hidden by the waves."""
FORGET_S = 3 * 3600.0
TEST_HOLD_S, TEXT_HOLD_S = 300.0, 1800.0
MOST_BEACONS, MOST_TEXTS = 50, 20


class DistressSettings(Settings, frozen=True):
    remind_min: Annotated[float, msgspec.Meta(ge=1, le=1440)] = 15.0


class Beacon(msgspec.Struct):
    heard_at: float
    position: tuple[float, float] | None = None


class Memory(msgspec.Struct):
    version: Literal[1] = 1
    live: dict[int, Beacon] = {}


class DistressWatch(Analyser):
    name = "distress"
    settings: DistressSettings
    wakes_on = ("beacon", "safety_text")
    save_every_s = 5.0

    def __init__(self, settings: DistressSettings) -> None:
        super().__init__(settings)
        self._memory = Memory()

    def analyse(self, picture: Picture) -> Iterator[Finding]:
        notices = [self._hear(m, picture) for m in picture.messages if isinstance(m, Position | SafetyText)]
        recent = [item for item in self._memory.live.items() if picture.now - item[1].heard_at < FORGET_S]
        recent.sort(key=lambda item: _describe(item[0], item[1], picture)[1].get("range_nm", 0))
        self._memory.live = dict(recent[:MOST_BEACONS])
        for mmsi, beacon in self._memory.live.items():
            text, evidence = _describe(mmsi, beacon, picture)
            remind_s, rank = self.settings.remind_min * 60, -evidence.get("range_nm", 0)
            yield Finding("distress", "emergency", text, mmsi, evidence, remind_s=remind_s, rank=rank)
        yield from list({notice.key: notice for notice in notices if notice}.values())[:MOST_TEXTS]

    def _hear(self, message: Position | SafetyText, picture: Picture) -> Finding | None:
        """Take in a live beacon. Anything else gives at most a notice."""
        mmsi, live, state = message.mmsi, self._memory.live, _beacon_state(message)
        beacon = Beacon(picture.now, live[mmsi].position if mmsi in live else None)
        if isinstance(message, Position) and message.lat is not None and message.lon is not None:
            beacon.position = message.lat, message.lon
        if state == "ACTIVE":
            live[mmsi] = beacon
        elif state == "TEST" and mmsi not in live:
            if beacon.position is None and picture.alert("beacon_test", mmsi):
                return None
            text, evidence = _describe(mmsi, beacon, picture)
            return Finding(
                "beacon_test", "caution", f"Test, not a distress: {text}", mmsi, evidence, hold_s=TEST_HOLD_S
            )
        elif isinstance(message, SafetyText):
            if state == "OFF":
                live.pop(mmsi, None)
            return _safety_notice(message, picture)
        return None

    def save(self) -> bytes:
        return msgspec.msgpack.encode(self._memory)

    def restore(self, state: bytes) -> None:
        self._memory = msgspec.msgpack.decode(state, type=Memory)


def _beacon_state(message: Position | SafetyText) -> str | None:
    if message.mmsi // 10**6 not in DEVICES:
        return None
    if isinstance(message, Position):
        return "ACTIVE" if message.nav_status == LIVE else "TEST" if message.nav_status == TEST else None
    said = STATE_TEXT.match(message.text)
    return said[1] if said else None


def _describe(mmsi: int, beacon: Beacon, picture: Picture) -> tuple[str, dict[str, Any]]:
    device, own, age_s = DEVICES[mmsi // 10**6], picture.own_ship, round(picture.now - beacon.heard_at)
    evidence: dict[str, Any] = {"device": device, "age_s": age_s}
    parts = []
    if beacon.position and own:
        range_nm, bearing_deg = range_bearing(own.lat, own.lon, *beacon.position)
        evidence |= {"range_nm": round(range_nm, 2), "bearing_deg": round(bearing_deg) % 360}
        parts.append(f"bearing {evidence['bearing_deg']:03d}, range {range_nm:.2f} NM")
    if beacon.position:
        lat, lon = evidence["lat"], evidence["lon"] = beacon.position
        parts.append(f"at {_minutes(lat, 2, 'NS')} {_minutes(lon, 3, 'EW')}")
    else:
        parts.append("no position yet")
    if age_s > QUIET_S:
        parts.append(f"last heard {age_s // 60} min ago")
    return f"{device} {mmsi}: {', '.join(parts)}", evidence


def _minutes(angle_deg: float, digits: int, hemispheres: str) -> str:
    """Degrees and minutes, as a position is read out on the radio."""
    degrees, minutes = divmod(round(abs(angle_deg) * 60, 3), 60)
    return f"{degrees:0{digits}.0f} {minutes:06.3f} {hemispheres[angle_deg < 0]}"


def _is_noise(text: str) -> bool:
    """Random bits make a symbol of over a quarter of the characters, and a space of very few."""
    symbols, has_word = len(SYMBOL.findall(text)), any(len(word) > 1 and word.isalpha() for word in text.split())
    garbled = symbols > len(text) * NOISE_SHARE or (symbols and not has_word) or sum(map(str.isalnum, text)) < 2
    return bool(garbled) and not URGENT.search(text)


def _safety_notice(message: SafetyText, picture: Picture) -> Finding | None:
    own_mmsi, text = picture.own_ship.mmsi if picture.own_ship else 0, message.text.strip()
    sender = picture.targets.get(message.mmsi)
    if message.own or not text or (sender is None and _is_noise(text)):
        return None
    to_us = bool(own_mmsi) and message.to_mmsi == own_mmsi
    priority: Priority = "warning" if to_us or URGENT.search(text) else "caution"
    to = "all ships" if message.to_mmsi is None else "own ship" if to_us else f"MMSI {message.to_mmsi:09d}"
    words = f"{sender.label if sender else f'MMSI {message.mmsi:09d}'} to {to}: {text}"
    evidence = {"message": text, "to_mmsi": message.to_mmsi}
    return Finding("safety_text", priority, words, message.mmsi, evidence, subject=text, hold_s=TEXT_HOLD_S)
