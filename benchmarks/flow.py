"""The cost of `forepeak flow` on small and large synthetic tables, and of counting aboard: python benchmarks/flow.py"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from forepeak.testing import Scenario

GATE = {"name": "gate", "ends": [[50.0, -1.05], [50.0, -0.95]]}


def write_counts(path: Path, hours: int) -> None:
    steps = np.arange(hours)
    counts = np.random.default_rng(0).poisson(10 + 6 * np.sin(steps * 2 * np.pi / 24))
    with path.open("w") as file:
        print("time,count", file=file)
        for part in np.array_split(steps, hours // 10_000 + 1):
            times = np.datetime_as_string(np.datetime64("2000-01-01T00:00:00") + part * 3600)
            file.writelines(f"{time}Z,{count}\n" for time, count in zip(times, counts[part], strict=True))


def command(label: str, *arguments: object) -> None:
    """Prints the CPU time and the peak memory of a run of `forepeak`."""
    words = [sys.executable, "-m", "forepeak", *map(str, arguments)]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    outcome = "  (refused)" if status else ""
    print(f"{label:<36}{usage.ru_utime + usage.ru_stime:>7.2f} s{usage.ru_maxrss / 1024:>6.0f} MiB{outcome}")


def aboard(targets: int) -> None:
    scenario = Scenario()
    scenario.own_ship(sog_kn=10)
    for number in range(targets):
        scenario.target(244000000 + number, range_nm=0.5 + number % 10, bearing_deg=number * 7, sog_kn=10)
    (health,) = scenario.run(2, settings={"flow.gates": [GATE]}, only=["flow"]).view.plugins
    print(f"{f'aboard, {targets:,} targets and a gate':<36}{health.mean_ms:>7.2f} ms every 5 s, by the wall clock")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for hours in (10, 100, 100_000, 1_000_000):
            write_counts(path := Path(folder, "counts.csv"), hours)
            command(f"forecast from {hours:,} rows", "flow", path)
            if hours > 100:
                command(f"backtest of {hours:,} rows", "flow", path, "--backtest-from", "2000-01-01")
    for targets in (100, 1000):
        aboard(targets)
