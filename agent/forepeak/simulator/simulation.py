"""A situation at sea, second by second, as NMEA."""

import copy
import itertools
import math
import random
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from forepeak.api.geometry import NM, moved
from forepeak.intake.sentences import frame_sentence
from forepeak.recordings.stamps import stamped
from forepeak.simulator.encoding import position_report, rmc_sentence, static_report
from forepeak.simulator.ship import Ship

STATIC_EVERY_S = 360


class Simulation:
    def __init__(
        self,
        lat: float = 50.0,
        lon: float = -1.0,
        *,
        start: str | float = "2027-01-02T12:00:00Z",
        noise_m: float = 0.0,
        seed: int = 0,
    ) -> None:
        """Own ship starts at the position given. `noise_m` is the error of each fix, drawn from the seed."""
        self.lat, self.lon = lat, lon
        self.start_utc = datetime.fromisoformat(start).timestamp() if isinstance(start, str) else start
        self._noise_m, self._seed = noise_m, seed
        self._own: Ship | None = None
        self._own_sentences: tuple[str, ...] = ()
        self._targets: list[Ship] = []
        self._said: defaultdict[int, list[bytes]] = defaultdict(list)

    def own_ship(self, mmsi: int = 235000001, *, sentences: tuple[str, ...] = ("RMC", "VDO"), **ship: Any) -> Ship:
        """It gives the `sentences` named every second. The other arguments are fields of `Ship`."""
        self._own, self._own_sentences = Ship(mmsi, self.lat, self.lon, **ship), sentences
        return self._own

    def target(self, mmsi: int, *, range_nm: float, bearing_deg: float, **ship: Any) -> Ship:
        """It is placed from where own ship starts. The other arguments are fields of `Ship`."""
        bearing = math.radians(bearing_deg)
        east_m, north_m = range_nm * NM * math.sin(bearing), range_nm * NM * math.cos(bearing)
        self._targets.append(Ship(mmsi, *moved(self.lat, self.lon, east_m, north_m), **ship))
        return self._targets[-1]

    def say(self, at_s: int, sentence: str | bytes) -> None:
        """Put a line on the wire. A text without `$` or `!`, such as "WIMWV,20,T,35,N,A", gets its frame."""
        if isinstance(sentence, str):
            sentence = sentence.encode() if sentence.startswith(("$", "!")) else frame_sentence(sentence)
        self._said[at_s].append(sentence.rstrip() + b"\r\n")

    def seconds(self) -> Iterator[tuple[float, bytes]]:
        """The UTC and the bytes of each second, without end. Each call starts from the beginning."""
        noise = random.Random(self._seed)
        ships = copy.deepcopy([self._own, *self._targets] if self._own else self._targets)
        reported_at, described_at = [-math.inf] * len(ships), [-math.inf] * len(ships)
        for second in itertools.count():
            utc, wire = self.start_utc + second, []
            for index, ship in enumerate(ships):
                own = index == 0 and self._own is not None
                if (own or second - reported_at[index] >= ship.interval_s) and not ship.is_silent(second):
                    reported_at[index] = second
                    lat, lon = moved(ship.lat, ship.lon, noise.gauss(0, self._noise_m), noise.gauss(0, self._noise_m))
                    if own and "RMC" in self._own_sentences:
                        wire.append(rmc_sentence(lat, lon, ship.sog_kn, ship.cog_deg, utc))
                    if not own or "VDO" in self._own_sentences:
                        wire.append(position_report(ship, lat, lon, utc, own))
                        if second - described_at[index] >= STATIC_EVERY_S:
                            described_at[index] = second
                            wire.append(static_report(ship, own))
                ship.sail(second)
            yield utc, b"".join([*wire, *self._said.get(second, ())])

    def log(self, seconds: int) -> Iterator[bytes]:
        """The first so many seconds as the lines of a raw log, each with its time in a tag block."""
        for utc, wire in itertools.islice(self.seconds(), seconds + 1):
            yield from (stamped(line, utc) for line in wire.splitlines())
