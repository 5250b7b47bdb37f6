"""The read-only situation that an analyser is given."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from forepeak.api.findings import Alert, AlertKey
from forepeak.api.messages import Message
from forepeak.api.vessel import Vessel

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Columns(NamedTuple):
    """Every target and twin as read-only arrays, one row each, with NaN for unknown. Rows move between ticks."""

    vessels: Sequence[Vessel]
    mmsi: NDArray[np.float64]
    fix_time: NDArray[np.float64]
    lat: NDArray[np.float64]
    lon: NDArray[np.float64]
    sog_kn: NDArray[np.float64]
    cog_deg: NDArray[np.float64]
    heading_deg: NDArray[np.float64]
    length_m: NDArray[np.float64]
    beam_m: NDArray[np.float64]


class Picture(msgspec.Struct, frozen=True):
    """Valid during one call of `analyse`. The vessels in it never change, so those may be kept."""

    now: float
    """Steady seconds, for ages. They never step back, and run on across restarts."""
    utc: float
    """Seconds since 1970, for the time of day. It steps when GNSS corrects it."""
    utc_trusted: bool
    listening: bool
    """Good sentences are arriving, so that a silence means something."""
    own_ship: Vessel | None
    own_report_time: float | None
    """When the transponder last gave own ship's report (VDO)."""
    targets: Mapping[int, Vessel]
    twins: Mapping[int, Vessel]
    """The second place of an MMSI that is heard in two, or whose jump is not yet confirmed."""
    fresh: Mapping[int, Vessel]
    """The targets with news since this analyser last ran, under its topics "position" and "particulars"."""
    messages: Sequence[Message]
    """What came under this analyser's other topics since it last ran."""
    facts: Mapping[str, Mapping[int | None, Any]]
    entries: Mapping[str, str]
    """The crew's entries that have not expired."""
    alerts: Mapping[AlertKey, Alert]
    columns: Callable[[], Columns]
    """Call it for the targets as arrays. Only the rows that changed are written."""

    def fact(self, name: str, mmsi: int | None = None) -> Any:
        """A fact's latest value, or None."""
        values = self.facts.get(name)
        return values.get(mmsi) if values else None

    def alert(self, kind: str, mmsi: int | None = None, subject: str = "") -> Alert | None:
        """The standing alert for a situation, if any: the way to give it a wider exit than entry."""
        return self.alerts.get((kind, mmsi, subject))
