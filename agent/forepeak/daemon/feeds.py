"""Each input port: its thread, its decoder, and what its silence or noise means."""

import functools
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from forepeak.api.bridge import InputHealth
from forepeak.api.errors import InputError
from forepeak.api.findings import Finding, Priority
from forepeak.daemon.inbox import Inbox
from forepeak.intake.decoder import Decoder
from forepeak.intake.lines import LineSplitter
from forepeak.plugins.guard import describe
from forepeak.plugins.registry import Registry

REOPEN_AFTER_S = 1.0
EMPTY_SEA_S = 600.0
"""A bare receiver has nothing to say while no ship is in range. Beside a port that is alive, it is given this long."""
_BLOCKS_IN_FLIGHT = 2
_KINDS = {"closed": "agent.input", "silent": "agent.no_data", "unreadable": "agent.unreadable"}


class Feed:
    def __init__(self, port: str, registry: Registry, dropped: Counter[str]) -> None:
        self.port = port
        self.decoder = Decoder(dropped)
        self.gives_own_ship = False
        self._plugin = registry.input_for(port)
        self._dropped = dropped
        self._splitter = LineSplitter(dropped)
        self._room = threading.Semaphore(_BLOCKS_IN_FLIGHT)
        self._error: str | None = None
        self._started_at = time.monotonic()
        self._bytes_at = self._good_at = -math.inf
        self._sentences = 0

    def start(self, inbox: Inbox, take: Callable[["Feed", list[bytes]], None]) -> None:
        """`take` is called on the engine's thread with the lines of each block."""
        threading.Thread(target=self._read_for_ever, args=(inbox, take), name=self.port, daemon=True).start()

    def health(self, silent_after_s: float) -> InputHealth:
        now = time.monotonic()
        state: Any
        if self._error is not None:
            state, detail = "closed", self._error
        elif now - self._good_at < silent_after_s:
            state, detail = "ok", "good sentences are arriving"
        elif now - self._started_at < silent_after_s:
            state, detail = "waiting", "no good sentence yet"
        elif now - self._bytes_at < silent_after_s / 2:
            state, detail = "unreadable", "bytes arrive, but no good sentence: check the baud rate and the wiring"
        else:
            state, detail = "silent", "no data arrives: check the transponder's power and the cable"
        return InputHealth(self.port, state, detail, self.decoder.sentences)

    def _read_for_ever(self, inbox: Inbox, take: Callable[["Feed", list[bytes]], None]) -> None:
        while True:
            try:
                for block in self._plugin.create().read(self.port):
                    self._error = None
                    if block:
                        self._room.acquire()  # A fast source waits here, and not in memory.
                        inbox.post(functools.partial(self._take_block, bytes(block), take))
            except BaseException as fault:
                known = isinstance(fault, OSError | InputError)
                self._error = (getattr(fault, "strerror", None) or str(fault)) if known else describe(fault)
                inbox.post(self._drop_half_line)
                time.sleep(REOPEN_AFTER_S)
            else:
                self._error = "it has ended"
                return

    def _take_block(self, block: bytes, take: Callable[["Feed", list[bytes]], None]) -> None:
        self._room.release()
        take(self, self._splitter.feed(block))
        self._bytes_at = time.monotonic()
        if self.decoder.sentences > self._sentences:
            self._sentences, self._good_at = self.decoder.sentences, self._bytes_at

    def _drop_half_line(self) -> None:
        self._splitter = LineSplitter(self._dropped)


def feed_health(feeds: list[Feed], silent_after_s: float) -> list[InputHealth]:
    healths = [feed.health(silent_after_s) for feed in feeds]
    if any(health.state == "ok" for health in healths):
        for index, feed in enumerate(feeds):
            if healths[index].state == "silent" and feed.decoder.sentences and not feed.gives_own_ship:
                healths[index] = feed.health(max(EMPTY_SEA_S, silent_after_s))
    return healths


def feed_findings(healths: list[InputHealth], standing: Callable[[str, str], Finding | None]) -> Iterator[Finding]:
    """`standing` gives the finding of the alert of a kind and subject, which lasts until a good sentence ends it."""
    blind = not any(health.state in ("ok", "waiting") for health in healths)
    priority: Priority = "alarm" if blind else "warning"
    for health in healths:
        if health.state == "waiting":
            yield from filter(None, (standing(kind, health.port) for kind in _KINDS.values()))
        elif health.state != "ok":
            text = f"{'The watch is blind. ' if blind else ''}Input {health.port}: {health.detail}"
            yield Finding(_KINDS[health.state], priority, text, None, {"port": health.port}, health.port, 2, 3)
