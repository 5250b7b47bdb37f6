"""The CPU time of a full tick, with every analyser on: python benchmarks/ticks.py [TARGETS...]

Own ship steams through synthetic traffic, in which each target has 4 square miles. Every one is a class A ship under
way, which reports each 10 s. A tick's time includes taking in that second's reports, already decoded.
"""

import math
import statistics
import sys
import time
from collections.abc import Iterator

import numpy as np

from forepeak import KNOT, NM, Config, Particulars, Position, moved
from forepeak.plugins.registry import Registry
from forepeak.replay import Replay

START_UTC, LAT, LON = 1_800_000_000, 55.0, 3.0
REPORT_S, WARM_UP_S, MEASURED_S = 10, 360, 120
OWN_MMSI = 235_000_001


def traffic(count: int) -> Iterator[tuple[float, Position]]:
    rng = np.random.default_rng(count)
    reach_m = math.sqrt(count) * NM
    starts = rng.uniform((-reach_m, -reach_m, 4, 0, 60), (reach_m, reach_m, 18, 360, 300), (count, 5)).round(1).tolist()
    for second in range(WARM_UP_S + MEASURED_S):
        utc, own_place = START_UTC + second, moved(LAT, LON, 0, 12 * KNOT * second)
        yield utc, Position(OWN_MMSI, "class_a", *own_place, 12.0, 0.0, 0, nav_status=0, own=True)
        for index in range(second % REPORT_S, count, REPORT_S):
            east_m, north_m, sog_kn, cog_deg, length_m = starts[index]
            run_m, course = sog_kn * KNOT * second, math.radians(cog_deg)
            place = moved(LAT, LON, east_m + run_m * math.sin(course), north_m + run_m * math.cos(course))
            hull = Particulars(ship_type=70, length_m=length_m, beam_m=length_m / 6.5) if second < REPORT_S else None
            yield utc, Position(244_000_000 + index, "class_a", *place, sog_kn, cog_deg, nav_status=0, particulars=hull)


def main(counts: list[int]) -> None:
    print(f"{'targets':>8}{'mean ms':>9}{'99% ms':>8}{'worst ms':>10}  dearest analysers, in ms a tick")
    for count in counts:
        config = Config()
        replay = Replay(list(traffic(count)), config, Registry.load(config))
        clock = [time.process_time() for _ in replay.ticks()]
        ticks_ms = np.diff(clock[:-1])[-MEASURED_S:] * 1000
        view = replay.engine.view()
        assert len(view.targets) == count and all(plugin.state == "running" for plugin in view.plugins)
        costs = sorted((plugin.mean_ms * plugin.runs / len(clock), plugin.name) for plugin in view.plugins)[:-4:-1]
        figures = f"{statistics.mean(ticks_ms):9.1f}{np.quantile(ticks_ms, 0.99):8.1f}{max(ticks_ms):10.1f}"
        print(f"{count:8,}{figures}  {', '.join(f'{name} {ms:.1f}' for ms, name in costs)}", flush=True)


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [100, 1000, 10_000])
