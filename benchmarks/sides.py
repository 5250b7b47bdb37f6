"""The two programs that peer.py compares: how each is started, and asked what it has taken in."""

import contextlib
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import signalk_peer

from forepeak import InputError
from forepeak.daemon.control import RemoteBridge


@dataclass(frozen=True)
class Forepeak:
    pid: int
    bridge: RemoteBridge

    def has_read(self, marker: int, lines_sent: int) -> bool:
        """It counts every line, as a good sentence or as a damaged one."""
        try:
            view = self.bridge.status().view
        except InputError:
            return False
        damaged = view.dropped.get("bad checksum", 0) + view.dropped.get("not a sentence", 0)
        return view.inputs[0].sentences + damaged == lines_sent

    def census(self) -> str:
        status = self.bridge.status()
        view = status.view
        runs = {plugin.name: plugin.runs for plugin in view.plugins if plugin.state == "running"}
        faults = [alert.finding.text for alert in view.alerts if alert.finding.kind == "agent.plugin"]
        if faults or not runs.get("collision") or "display" not in runs:
            raise RuntimeError(f"Forepeak did not keep a full watch: {faults or runs}")
        dropped = ", ".join(f"{count:,} {reason}" for reason, count in view.dropped.items()) or "nothing"
        return (
            f"counted every line, and holds {status.target_count:,} stations with a position.\n"
            f"    Running: {', '.join(runs)}.\n    Left out in all passes: {dropped}."
        )


@dataclass(frozen=True)
class SignalK:
    pid: int

    def has_read(self, marker: int, lines_sent: int) -> bool:
        """TCP keeps its order, so whatever came before the marker has been read."""
        return bool(signalk_peer.get(f"vessels/urn:mrn:imo:mmsi:{marker}/navigation/position"))

    def census(self) -> str:
        model = signalk_peer.get("")
        stations = len(set(re.findall(r'"urn:mrn:imo:mmsi:(\d+)', json.dumps(model))))
        vessels = model["vessels"].values()
        with_cpa = sum(bool(each.get("navigation", {}).get("closestApproach", {}).get("value")) for each in vessels)
        if not with_cpa:
            raise RuntimeError("Signal K's CPA plugin did not run")
        return f"showed every marker, and holds {stations:,} stations, {with_cpa:,} with a CPA."


Side = Forepeak | SignalK


@contextlib.contextmanager
def forepeak(home: Path, feed_port: int) -> Iterator[Side]:
    """With an empty config, so every default: all analysers, the display, the log and the raw record."""
    (config := home / "config.toml").touch()
    run = ["run", "--config", config, "--state-dir", home, "--port", f"tcp://127.0.0.1:{feed_port}"]
    with (home / "journal").open("wb") as journal:
        daemon = subprocess.Popen([sys.executable, "-m", "forepeak", *run], stderr=journal)
    try:
        yield Forepeak(daemon.pid, RemoteBridge(home))
    finally:
        if daemon.poll() is not None:
            print((home / "journal").read_text()[-2000:], file=sys.stderr)
        daemon.kill()
        daemon.wait()


@contextlib.contextmanager
def signalk(home: Path, feed_port: int) -> Iterator[Side]:
    connection = {"type": "tcp", "host": "127.0.0.1", "port": feed_port, "validateChecksum": True}
    with signalk_peer.running(home, "NMEA0183", connection) as server:
        yield SignalK(server.pid)


SIDES = {"forepeak": forepeak, "signalk": signalk}
