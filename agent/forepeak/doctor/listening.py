"""Listening to several ports at once, through the same inputs and checks as the daemon."""

import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from forepeak.api.errors import InputError
from forepeak.api.messages import Fix, Position, Report, Static
from forepeak.doctor.devices import baud_of
from forepeak.intake.decoder import Decoder
from forepeak.intake.lines import LineSplitter
from forepeak.plugins.registry import Registry

SHORTEST_S = 3
"""Long enough for a GNSS receiver on another port to be heard too."""


@dataclass
class Heard:
    port: str
    error: OSError | InputError | None = None
    byte_count: int = 0
    sentences: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    baud: int | None = None
    stations: set[int] = field(default_factory=set)
    own_mmsi: int | None = None
    own_position: bool = False

    @property
    def ais(self) -> bool:
        return bool(self.stations or self.own_mmsi)

    def note(self, report: Report | None) -> None:
        if isinstance(report, Position | Static):
            if report.own:
                self.own_mmsi = report.mmsi
            else:
                self.stations.add(report.mmsi)
        if isinstance(report, Fix) or (isinstance(report, Position) and report.own):
            self.own_position |= report.lat is not None


def listen(ports: Sequence[str], registry: Registry, seconds: float) -> list[Heard]:
    """For so many seconds, or until other stations and own position have both been heard."""
    everything = [Heard(port) for port in ports]
    started = time.monotonic()

    def enough() -> bool:
        found = any(heard.stations for heard in everything) and any(heard.own_position for heard in everything)
        return time.monotonic() - started >= (min(SHORTEST_S, seconds) if found else seconds)

    def hear(heard: Heard) -> None:
        splitter, decoder = LineSplitter(heard.dropped), Decoder(heard.dropped)
        try:
            for block in registry.input_for(heard.port).create().read(heard.port):
                for line in splitter.feed(block):
                    heard.note(decoder.decode(line, time.monotonic()))
                if decoder.sentences and not heard.sentences:
                    heard.baud = baud_of(heard.port)
                    heard.dropped.clear()  # Of the rates that were tried first.
                heard.byte_count += len(block)
                heard.sentences = decoder.sentences
                if enough():
                    break
        except (OSError, InputError) as error:
            heard.error = error

    with ThreadPoolExecutor(len(ports) or 1) as threads:
        try:
            list(threads.map(hear, everything))
        finally:
            seconds = 0  # So that Ctrl-C need not wait.
    return everything
