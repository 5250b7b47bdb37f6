"""One alert for each fault that the transponder reports, and two for faults that it cannot know of."""

from collections.abc import Iterator
from typing import Literal

import msgspec

from forepeak import Analyser, Finding, Picture, Sentence, Settings, Vessel
from forepeak_plugins.transponder.faults import Faults

UNDER_WAY_KN = 3.0
STALE_S = 600.0
"""Three of the longest reporting intervals, and a margin."""
STALE_UNDER_WAY_S = 200.0
STOPPED_STATUSES = {1: "at anchor", 5: "moored", 6: "aground"}
STATUS_ONSET_S = 180.0


class Memory(msgspec.Struct):
    version: Literal[1] = 1
    faults: Faults = msgspec.field(default_factory=Faults)


class TransponderWatch(Analyser):
    name = "transponder"
    wakes_on = ("ALR", "ALF", "ALC", "TXT", "own_ship")
    save_every_s = 5.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._memory = Memory()

    def analyse(self, picture: Picture) -> Iterator[Finding]:
        faults = self._memory.faults
        for message in picture.messages:
            if isinstance(message, Sentence):
                faults.hear(message, picture.now)
        if faults.active and picture.listening:
            faults.expire(picture.now)
        for key, fault in faults.active.items():
            yield Finding("transponder", fault.priority, f"Transponder: {fault.text}", None, {"id": key}, subject=key)
        # A plain receiver never reports own ship, and that is no fault.
        if picture.own_ship and picture.own_report_time is not None:
            yield from _own_report(picture, picture.own_ship, picture.now - picture.own_report_time)

    def save(self) -> bytes:
        return msgspec.msgpack.encode(self._memory)

    def restore(self, state: bytes) -> None:
        self._memory = msgspec.msgpack.decode(state, type=Memory)


def _own_report(picture: Picture, own: Vessel, age_s: float) -> Iterator[Finding]:
    sog_kn = own.sog_kn or 0.0
    soon = sog_kn > UNDER_WAY_KN or picture.alert("transponder.stale")
    if age_s > (STALE_UNDER_WAY_S if soon else STALE_S):
        text = f"The transponder has not reported own ship for {age_s / 60:.0f} min: others may not see us"
        # After a gap in the input, the first sentence back is seldom the transponder's.
        if picture.listening or picture.alert("transponder.stale"):
            yield Finding("transponder.stale", "warning", text, None, {"age_s": round(age_s)}, onset_s=40)
    elif own.nav_status in STOPPED_STATUSES and sog_kn > UNDER_WAY_KN:
        text = f'The transponder says "{STOPPED_STATUSES[own.nav_status]}" at {sog_kn:.0f} kn: set its status'
        evidence = {"nav_status": own.nav_status, "sog_kn": sog_kn}
        yield Finding("transponder.status", "caution", text, None, evidence, onset_s=STATUS_ONSET_S, hold_s=120)
