"""What a ship's link carries in a month: python benchmarks/link.py ../shared/data/onboard/channel.nmea

The recording is replayed with the default settings, and its records are repeated for 30 days of a simulated clock. The
real schedule and courier send them over TLS to a real shore. That happens in a network namespace with Ethernet's
packet size, and the kernel counts the bytes: IP packets both ways, with their headers.
"""

import argparse
import contextlib
import itertools
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
import psutil
import signalk_peer

sys.path.pop(0)  # In this folder `shore` is a benchmark, which would hide the tests' rig.
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from forepeak import Record, iso_time, parse_time
from forepeak.recordings.reader import read_reports
from forepeak.store.database import connect
from forepeak.store.log import Log
from forepeak.uplink.client import LinkError
from forepeak.uplink.courier import DAY_S, Courier
from forepeak.uplink.outbox import Outbox
from forepeak.uplink.schedule import Schedule
from forepeak.uplink.settings import USUAL_DAILY_KB, ShoreSettings
from forepeak_shore.web import access
from shore import rig

HOUR_S, MONTH_S = 3600, 30 * DAY_S
ETHERNET_HEADER_BYTES = 14
CLOSED_PORT = "https://127.0.0.1:1"


def replayed(recording: Path, folder: Path) -> list[Record]:
    """With two weeks of made-up traffic counts before it, since a summary is larger once it holds a forecast."""
    start = next(iter(read_reports([recording], Counter())))[0] // HOUR_S * HOUR_S
    counts = np.random.default_rng(0).poisson(10 + 4 * np.sin(np.arange(14 * 24) * 2 * np.pi / 24))
    rows = [f"{iso_time(start + (hour - len(counts)) * HOUR_S)},{count}\n" for hour, count in enumerate(counts)]
    (history := folder / "counts.csv").write_text("time,count\n" + "".join(rows))
    setting = f'flow.history={{"around own ship" = "{history}"}}'
    replay = subprocess.run([*rig.FOREPEAK, "replay", recording, "--json", "--set", setting], stdout=-1, check=True)
    return [msgspec.json.decode(line) for line in replay.stdout.splitlines()]


def repeated(records: list[Record]) -> Iterator[tuple[float, Record]]:
    """For ever, from time 0."""
    times = [parse_time(record["time"]) for record in records]
    for lap in itertools.count():
        for time, record in zip(times, records, strict=True):
            elapsed_s = time - times[0] + lap * (times[-1] - times[0] + 1)
            yield elapsed_s, record | {"time": iso_time(times[0] + elapsed_s)}


def wire_bytes() -> int:
    loopback = psutil.net_io_counters(pernic=True)["lo"]
    return loopback.bytes_sent - ETHERNET_HEADER_BYTES * loopback.packets_sent


class Ship:
    """Does what the daemon's sender does, on a clock that jumps from one event to the next."""

    def __init__(self, name: str, shore: rig.Shore, tls: Path, records: list[Record]) -> None:
        self.name, self.now, self.calls, self.logged = name, 0.0, 0, 0
        self.settings = ShoreSettings(shore.url, str(shore.enrol(name)), str(tls / "ca.pem"), daily_kb=USUAL_DAILY_KB)
        self.log = Log(connect(shore.folder / name))
        self.outbox, self.schedule = Outbox(self.log.connection), Schedule(self.settings.every_s, 0, random.Random(0))
        self.records = repeated(records)
        self.coming = next(self.records)

    def courier(self, **changes: str) -> Courier:
        return Courier(msgspec.structs.replace(self.settings, **changes), lambda: self.now)

    def sail(self, until: float, courier: Courier | None) -> None:
        """Without a courier each call gets a new one, which has no TLS session to resume."""
        while (due := min(self.coming[0], self.schedule.due(self.outbox.backlog()))) < until:
            self.now = max(self.now, due)
            if due == self.coming[0]:
                self._store(self.coming[1])
                self.coming = next(self.records)
            else:
                self._call(courier or self.courier())
        self.now = until

    def _store(self, record: Record) -> None:
        self.log.append([record])
        self.schedule.stored(self.now, record)
        self.logged += 1

    def _call(self, courier: Courier) -> None:
        self.calls += 1
        try:
            courier.deliver(self.outbox)
        except LinkError as error:
            self.schedule.failed(self.now, error)
        else:
            self.schedule.succeeded(self.now)


def month(ship: Ship, shore: rig.Shore, courier: Courier | None) -> None:
    before = wire_bytes()
    ship.sail(MONTH_S, courier)
    counted, spent = wire_bytes() - before, ship.outbox.ledger().spent.values()
    assert len(shore.records(ship=ship.name)) == ship.logged - ship.outbox.backlog().records > 0.99 * ship.logged
    figures = f"{counted / 1e6:>10.2f}{sum(spent) / 1e6:>10.2f}{max(spent) / 1e3:>15.0f}"
    print(f"{ship.name:<30}{ship.logged:>8,}{ship.calls:>7,}{figures}")


def outage(ship: Ship, shore: rig.Shore) -> None:
    ship.sail(MONTH_S, ship.courier(url=CLOSED_PORT))
    backlog, courier, ashore = ship.outbox.backlog(), ship.courier(), []
    waiting = {id_ for (id_,) in ship.log.connection.execute("SELECT id FROM records")}
    while waiting - {record["id"] for record in ashore}:
        ship.sail(ship.now + HOUR_S, courier)
        ashore += shore.records(ship=ship.name, after=ashore[-1]["cursor"] if ashore else 0)
    alarms = itertools.takewhile(lambda record: record.get("priority") in ("alarm", "emergency"), ashore)
    print(f"\nAfter 30 days without a link, {backlog.records:,} records wait, {backlog.alarms} of them alarms.")
    print(f"The first {len(list(alarms))} to arrive are alarms, and all are ashore {(ship.now - MONTH_S) / HOUR_S:.0f}"
          f" h after midnight. The dearest day costs {max(ship.outbox.ledger().spent.values()) / 1e3:.0f} kB"
          f" of {USUAL_DAILY_KB}.")  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path, help="raw NMEA with own ship")
    recording = parser.parse_args().recording
    if not signalk_peer.is_isolated():
        os.execvp("unshare", signalk_peer.isolated(sys.executable, *sys.argv))
    environment = {"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"}
    subprocess.run(["ip", "link", "set", "lo", "mtu", "1500", "gso_max_segs", "1"], env=environment, check=True)
    access.RATES["ship"] = (1e6, 10**6)  # A month of calls comes within a minute.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        records = replayed(recording, folder)
        tls = rig.certificates("openssl", folder / "tls")
        events = Counter(record["event"] for record in records)
        print(f"{recording.name} gives {', '.join(f'{count} {event}' for event, count in events.items())}\n")
        print(f"{'30 days':<30}{'Records':>8}{'Calls':>7}{'Wire, MB':>10}{'Meter, MB':>10}{'Worst day, kB':>15}")
        with contextlib.closing(rig.Shore(str(folder / "shore.db"), folder, tls)) as shore:
            month(ship := Ship("TLS sessions resumed", shore, tls, records), shore, ship.courier())
            month(Ship("A full handshake each call", shore, tls, records), shore, None)
            outage(Ship("Outage", shore, tls, records), shore)


if __name__ == "__main__":
    main()
