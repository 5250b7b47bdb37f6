"""The findings by which the engine says that it cannot see."""

from collections.abc import Iterator

from forepeak.api.findings import Finding
from forepeak.engine.situation import Situation

FIRST_FIX_S = 60.0
"""How long after the first report own position may take to come."""
OVERLOAD_HOLD_S = 600.0


def blind_spots(situation: Situation, listening_for_s: float, now: float) -> Iterator[Finding]:
    """`listening_for_s` is 0 while nothing is heard. That is the inputs' alert to raise, and one is enough."""
    own = situation.own
    if own.vessel is None and listening_for_s > (5 if own.ever_known else FIRST_FIX_S):
        text = "Own position is lost" if own.ever_known else "No own position (VDO, RMC, GGA or GLL) is being heard"
        # When the whole input fails, own position is missed a moment before the silence is.
        yield Finding("agent.no_position", "warning", f"{text}: there is no collision watch", onset_s=3, hold_s=10)
    if now - situation.overflowed_at < OVERLOAD_HOLD_S:
        text = f"Over {situation.tracks.capacity:,} targets are being heard: the furthest are left out"
        yield Finding("agent.overload", "caution", text)
