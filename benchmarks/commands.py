"""Whole commands, as users call them: python benchmarks/commands.py DATA

The year's log is the records of channel.nmea over and over, with ten times its alerts, and none of it sent.
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from forepeak import Config, iso_time, parse_time, read_reports, replay_records
from forepeak.store.database import connect
from forepeak.store.log import Log

FOREPEAK = [sys.executable, "-m", "forepeak"]
YEAR_S = 365 * 86_400


def measure(*arguments: str | Path, shown: str = "", recorded_s: float = 0) -> None:
    started = time.monotonic()
    command = subprocess.Popen([*FOREPEAK, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with command:
        _, status, usage = os.wait4(command.pid, 0)
    wall_s = time.monotonic() - started
    assert not status or arguments[0] == "status", arguments  # It has no transponder, and so is unhealthy.
    speed = f"  {recorded_s / wall_s:,.0f} times real time" if recorded_s else ""
    print(f"{shown or arguments[0]:44}{wall_s:8.2f}{usage.ru_utime + usage.ru_stime:8.2f}{speed}", flush=True)


def write_year(state_dir: Path, recording: Path) -> int:
    records = list(replay_records([recording], Config()))
    records += [record for record in records if "alert" in record] * 9
    times = [parse_time(record["time"]) for record in records]
    first, span_s, log = min(times), max(times) - min(times), Log(connect(state_dir))
    starts = range(int(time.time()) - YEAR_S, int(time.time() - span_s), int(span_s))
    for start in starts:
        log.append([r | {"time": iso_time(start + at - first)} for r, at in zip(records, times, strict=True)])
    return len(starts) * len(records)


def main(data: Path, folder: Path) -> None:
    print(f"{'':44}{'wall s':>8}{'CPU s':>8}")
    measure("--help")
    for name in "onboard/channel.nmea", "onboard/markermeer.nmea", "stations/worldwide.nmea":
        times = [utc for utc, _ in read_reports([data / name])]
        measure("replay", data / name, "--json", shown=f"replay {name}", recorded_s=times[-1] - times[0])
        measure("decode", data / name, shown=f"decode {name}")
    print(f"\nOn a year's log, of {write_year(folder, data / 'onboard/channel.nmea'):,} records:")
    for options in ["--last=50"], ["--since=7d"], ["--kind=collision", "--priority=alarm"], ["--json"], ["--csv"], []:
        measure("alerts", *options, "--state-dir", folder, shown=" ".join(["alerts", *options]))
    (folder / "token").write_text("unheard")
    dead_link = socket.create_server(("127.0.0.1", 0))
    shore = [f"--set=shore.url=http://127.0.0.1:{dead_link.getsockname()[1]}", f"--set=shore.token_file={folder}/token"]
    run = ["run", "--port", folder / "absent", "--state-dir", folder, "--set=display.port=0", *shore]
    with dead_link, subprocess.Popen([*FOREPEAK, *run], stderr=subprocess.PIPE) as daemon:
        assert any(b"Keeping watch" in line for line in daemon.stderr)
        measure("status", "--state-dir", folder)
        daemon.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
