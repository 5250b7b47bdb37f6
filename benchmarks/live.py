"""The real daemon on a pseudo-terminal, with every default: python benchmarks/live.py DATA

delay     from the last byte of an urgent report until its alert is stored, with the line saturated at 38,400 baud
recovery  from SIGKILL until the watch is back and reading the port, with systemd's pause
writes    what reaches the disk in a day of channel.nmea, whose first six hours are sent at 200 times real time
"""

import contextlib
import itertools
import os
import pty
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
import tty
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import psutil

from forepeak import KNOT, NM, InputError, moved
from forepeak.daemon.control import RemoteBridge
from forepeak.testing import Scenario, ais_sentences

BYTES_PER_S = 3840
INTRUDERS, TARGETS, OWN_SOG_KN = 150, 800, 10
RESTART_PAUSE_S, KILLS = 0.5, 10
CHANNEL_S, CHANNEL_SPEED = 6 * 3600, 200


class Ship:
    def __init__(self, state_dir: str, *options: str) -> None:
        self.wire, far_end = pty.openpty()
        tty.setraw(far_end)
        self._bridge = RemoteBridge(Path(state_dir))
        run = ["run", "--config", os.devnull, "--port", os.ttyname(far_end), "--state-dir", state_dir]
        self._command = [sys.executable, "-m", "forepeak", *run, "--set", "display.port=0", *options]

    @contextlib.contextmanager
    def daemon(self, journal: Callable[[str], object] = len) -> Iterator[psutil.Process]:
        """Entered once it reads the port. An alert reaches the journal only after it is stored."""
        with subprocess.Popen(self._command, stderr=subprocess.PIPE, text=True) as process:
            threading.Thread(target=lambda: list(map(journal, process.stderr)), daemon=True).start()
            try:
                while not self._reading():
                    assert process.poll() is None
                    os.write(self.wire, b"$GPTXT,01*62\r\n")
                    time.sleep(0.02)
                yield psutil.Process(process.pid)
            finally:
                process.kill()

    def _reading(self) -> bool:
        with contextlib.suppress(InputError):
            return self._bridge.status().view.inputs[0].state == "ok"
        return False


def busy_seconds() -> Iterator[tuple[Scenario, list[bytes]]]:
    """More in each second than the line can carry, with own ship first."""
    sea, chance = Scenario(start=int(time.time())), random.Random(0)
    sea.own_ship(sog_kn=OWN_SOG_KN, length_m=100)
    for number in range(TARGETS):
        place = {"range_nm": chance.uniform(8, 30), "bearing_deg": chance.uniform(0, 360)}
        ship = sea.target(245_000_000 + number, **place, sog_kn=10, cog_deg=chance.uniform(0, 360), every_s=9)
        ship.go_silent(0, number % 9)
    return ((sea, wire.splitlines(keepends=True)) for _, wire in sea.seconds())


def measure_delay(ship: Ship) -> None:
    sent_at, stored_at, chance = {}, {}, random.Random(0)
    seconds = list(itertools.islice(busy_seconds(), INTRUDERS // 2 + 5))

    def note(line: str) -> None:
        if found := re.search(r"raised #\d+ collision: \D*(244\d{6})", line):
            stored_at[int(found[1])] = time.monotonic()

    with ship.daemon(note):
        started, sent_bytes = time.monotonic(), 0
        for second, (sea, lines) in enumerate(seconds):
            lines = lines[: BYTES_PER_S // len(lines[-1]) - 4]
            intruders = {}
            for number in range(2 if 2 <= second < len(seconds) - 3 else 0):
                mmsi = 244_000_000 + 2 * second + number
                lat, lon = moved(sea.lat, sea.lon, 0, OWN_SOG_KN * KNOT * second + 0.09 * NM)
                report = ais_sentences(type=1, mmsi=mmsi, lat=lat, lon=lon, speed=10, course=180, heading=180)
                intruders[report] = mmsi
                lines.insert(chance.randrange(2, len(lines)), report)
            for line in lines:
                sent_bytes += len(line)
                time.sleep(max(0, started + sent_bytes / BYTES_PER_S - time.monotonic()))
                os.write(ship.wire, line)
                if line in intruders:
                    sent_at[intruders[line]] = time.monotonic()
    median, high, worst = np.quantile([stored_at[mmsi] - at for mmsi, at in sent_at.items()], [0.5, 0.99, 1])
    print(f"delay     median {median:.2f} s, 99% {high:.2f} s, worst {worst:.2f} s, of {len(sent_at)} alerts")


def measure_recovery(ship: Ship) -> None:
    back_s = []
    for _ in range(KILLS):
        started = time.monotonic()
        with ship.daemon():
            back_s.append(time.monotonic() - started + RESTART_PAUSE_S)
    print(f"recovery  median {np.median(back_s):.2f} s, worst {max(back_s):.2f} s, of {KILLS} kills")


def measure_writes(ship: Ship, log: Path) -> None:
    with ship.daemon() as process, log.open("rb") as lines:
        started, before, first_s, elapsed_s = time.monotonic(), process.io_counters().write_bytes, None, 0
        for line in lines:
            if elapsed_s >= CHANNEL_S:
                break
            if clock := re.match(rb"\$..RMC,(\d\d)(\d\d)(\d\d)[.\d]*,A,", line):
                of_day_s = int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3])
                first_s = of_day_s if first_s is None else first_s
                if (since_s := (of_day_s - first_s) % 86_400) - elapsed_s < 600:
                    elapsed_s = since_s
                    time.sleep(max(0, started + elapsed_s / CHANNEL_SPEED - time.monotonic()))
            os.write(ship.wire, line)
        print(f"writes    {(process.io_counters().write_bytes - before) / elapsed_s * 86_400 / 1e6:.0f} MB a day")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory(dir=".") as busy,
        tempfile.TemporaryDirectory(dir=".") as coastal,
    ):  # On a real disk.
        measure_delay(Ship(busy))
        measure_recovery(Ship(busy))
        measure_writes(Ship(coastal, f"--clock-speed={CHANNEL_SPEED}"), Path(sys.argv[1], "onboard/channel.nmea"))
