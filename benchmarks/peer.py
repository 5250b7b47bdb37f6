"""Forepeak beside Signal K with its CPA plugin, on the same feeds, with bare pyais as the floor.

Each side is started afresh for each feed, alone, and reads it from the same TCP server. Neither has a browser attached.

    start   CPU until it has read its first vessel and has gone quiet
    flood   CPU for the recording sent at once: the mean of two passes, after one pass to warm up
    live    CPU while the rest of the recording arrives at 50 sentences a second, with every vessel still known
    memory  the highest resident size in all that

The warm passes repeat the first, and Forepeak leaves out reports that it knows as copies. So the first pass, cold for
both and with nothing repeated, is shown as well.

A pass is over when the side has gone quiet and shows that it read everything: Signal K by a marker vessel sent last,
Forepeak by its count of lines. The CPU of that question is not counted.
Run it on an idle machine. The exit status is 1 if a ratio misses its target.
"""

import argparse
import contextlib
import itertools
import os
import re
import socket
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import feeds
import sides
import signalk_peer
from pyais import IterMessages
from pyais.exceptions import AISBaseException

FLOOD_PASSES = 3
LIVE_S, QUICK_LIVE_S, QUICK_FEED = 30, 10, "denmark"
QUIET_WINDOW_S, QUIET_SHARE = 1.2, 0.1  # Longer than Forepeak's tick, so that the work that a pass causes is counted.
MARKER_MMSIS = itertools.count(299_000_001)

# Each measure's heading, and the share of Signal K's that Forepeak may use.
TARGETS = {
    "flood_s": ("flood, CPU s", 1 / 2),
    "live_percent": ("live, % of a core", 1 / 3),
    "memory_mib": ("peak memory, MiB", 1 / 2),
    "start_s": ("start, CPU s", 1 / 4),
    "first_s": ("first pass, CPU s", None),
}


@dataclass(frozen=True)
class Figures:
    start_s: float
    first_s: float
    flood_s: float
    live_percent: float
    memory_mib: float
    census: str


@dataclass
class Trial:
    """One side, and the connection that feeds it."""

    side: sides.Side
    wire: socket.socket
    lines_sent: int = 0

    def flood(self, lines: list[bytes], since_start: bool = False) -> float:
        """The CPU seconds that these lines and a marker vessel cost."""
        marker, before = next(MARKER_MMSIS), 0 if since_start else self.cpu_s()
        self._send([*lines, feeds.position_report(marker, lat=-40, lon=-120)])

        def cpu_s_once_done() -> float | None:
            window_start = self.cpu_s()
            time.sleep(QUIET_WINDOW_S)
            used = self.cpu_s()
            quiet = used - window_start < QUIET_SHARE * QUIET_WINDOW_S
            return used if quiet and self.side.has_read(marker, self.lines_sent) else None

        return signalk_peer.wait_for(cpu_s_once_done, "the whole pass to be read", every_s=0) - before

    def live(self, lines: list[bytes]) -> float:
        started, before = time.monotonic(), self.cpu_s()
        for count, line in enumerate(lines, 1):
            self._send([line])
            time.sleep(max(0, started + count / feeds.LIVE_PER_S - time.monotonic()))
        return 100 * (self.cpu_s() - before) / (time.monotonic() - started)

    def cpu_s(self) -> float:
        """Of all its threads, to the nanosecond: this is the clock that clock_getcpuclockid(3) names."""
        return time.clock_gettime(~self.side.pid << 3 | 2)

    def peak_mib(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.side.pid}/status").read_text())[0]) / 1024

    def _send(self, lines: list[bytes]) -> None:
        self.wire.sendall(b"".join(lines))
        self.lines_sent += len(lines)


def measure(start: Callable[[Path, int], contextlib.AbstractContextManager[sides.Side]], feed: feeds.Feed) -> Figures:
    with (
        tempfile.TemporaryDirectory() as home,
        socket.create_server(("127.0.0.1", 0)) as server,
        start(Path(home), server.getsockname()[1]) as side,
    ):
        server.settimeout(60)
        with server.accept()[0] as wire:
            wire.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            trial = Trial(side, wire)
            start_s = trial.flood([], since_start=True)
            first_s, *warm = [trial.flood(feed.flood) for _ in range(FLOOD_PASSES)]
            live_percent, memory_mib = trial.live(feed.live), trial.peak_mib()
            trial.flood([])
            return Figures(start_s, first_s, statistics.mean(warm), live_percent, memory_mib, side.census())


def decoded(lines: list[bytes]) -> Iterator[Any]:
    """By bare pyais, with no checks."""
    for message in IterMessages(line for line in lines if line.startswith(b"!")):
        with contextlib.suppress(AISBaseException):
            yield message.decode()


def describe(name: str, feed: feeds.Feed) -> str:
    before = time.process_time()
    messages = sum(1 for _ in decoded(feed.flood))
    floor_s = time.process_time() - before
    stations = {each.mmsi for each in decoded(feed.flood + feed.live) if abs(getattr(each, "lat", None) or 91) <= 90}
    return (
        f"{name}: {len(feed.flood):,} lines a pass, and {len(stations):,} stations with a position.\n"
        f"The floor: bare pyais decodes the {messages:,} AIS messages of a pass in {floor_s:.2f} CPU s."
    )


def report(name: str, feed: feeds.Feed, figures: dict[str, Figures]) -> bool:
    """Print one feed's table, and say whether every target is met."""
    print(f"\n{describe(name, feed)}")
    compared, met = len(figures) == len(sides.SIDES), True
    print(" " * 20 + "".join(f"{side:>10}" for side in figures) + ("     ratio    target" if compared else ""))
    for key, (heading, target) in TARGETS.items():
        row = f"  {heading:18}" + "".join(f"{getattr(each, key):10.2f}" for each in figures.values())
        if compared:
            ratio = getattr(figures["forepeak"], key) / getattr(figures["signalk"], key)
            row += f"{ratio:10.2f}"
            if target:
                row += f"{target:10.2f}  {'met' if ratio <= target else 'MISSED'}"
                met &= ratio <= target
        print(row)
    for side, each in figures.items():
        print(f"  {side} {each.census}", flush=True)
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of recordings")
    parser.add_argument("--feed", choices=feeds.RECORDINGS, action="append", help="only this feed")
    parser.add_argument("--side", choices=sides.SIDES, action="append", help="only this side")
    parser.add_argument("--quick", action="store_true", help=f"{QUICK_LIVE_S} s live, and {QUICK_FEED} unless --feed")
    options = parser.parse_args()
    chosen = options.side or list(sides.SIDES)
    if "signalk" in chosen and not signalk_peer.installed():
        parser.error("Signal K is not installed: run benchmarks/signalk_peer.py")
    if not signalk_peer.is_isolated():
        command = signalk_peer.isolated(sys.executable, *sys.argv)
        os.execvp(command[0], command)
    verdicts = []
    for name in options.feed or ([QUICK_FEED] if options.quick else feeds.RECORDINGS):
        feed, figures = feeds.load(options.data, name, QUICK_LIVE_S if options.quick else LIVE_S), {}
        for side in chosen:
            print(f"Running {side} on {name}...", file=sys.stderr)
            figures[side] = measure(sides.SIDES[side], feed)
        verdicts.append(report(name, feed, figures))
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
