"""A month of dense synthetic traffic through the engine, the log and the raw record: python benchmarks/soak.py [DAYS]

Own ship steams round a circle 1,700 NM long, with an escort that never leaves her. 3,334 strangers a day pass within
6 NM, each heard for 15 minutes. There is no shore, and the caps are cut to 2 MB so that they are reached. The exit
status is 1 if memory grows by a twentieth after the first day, or if the disk passes its cap.
"""

import math
import random
import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import msgspec
import psutil

from forepeak import KNOT, NM, Config, Particulars, Position, moved
from forepeak.daemon.watch import Watch
from forepeak.engine.saved_state import SavedState
from forepeak.plugins.registry import Registry
from forepeak.replay import Replay
from forepeak.store.keeper import Keeper
from forepeak.store.raw import FLUSH_EVERY_S, RawRecord

START_UTC, DAY_S = 1_800_000_000, 86_400
STRANGERS_A_DAY, HEARD_S, REPORT_S, OWN_REPORT_S = 3334, 900, 30, 10
SOG_KN, RADIUS_M = 10.0, 270 * NM
CAP_BYTES = 2e6
UNCAPPED_BYTES = 25e6
"""What analysers have learned, and SQLite's journal, have bounds of their own."""


def traffic(days: int) -> Iterator[tuple[float, Position]]:
    chance, strangers, met = random.Random(0), deque(), 0
    for second in range(0, days * DAY_S + REPORT_S, OWN_REPORT_S):
        utc, angle = START_UTC + second, SOG_KN * KNOT * second / RADIUS_M
        here = moved(0, -25, RADIUS_M * math.sin(angle), RADIUS_M * math.cos(angle))
        course = (math.degrees(angle) + 90) % 360
        yield utc, Position(235_000_001, "class_a", *here, SOG_KN, course, nav_status=0, own=True)
        if second % REPORT_S:
            continue
        yield utc, Position(235_000_002, "class_a", *moved(*here, 2 * NM, 0), SOG_KN, course, nav_status=0)
        while met < STRANGERS_A_DAY * second / DAY_S:
            met += 1
            place = moved(*here, chance.uniform(-6, 6) * NM, chance.uniform(-6, 6) * NM)
            length_m = chance.randrange(60, 300)
            hull = Particulars(name=f"SHIP {met}", ship_type=70, length_m=length_m, beam_m=length_m // 6.5)
            strangers.append((second, 244_000_000 + met, place, chance.uniform(6, 18), chance.uniform(0, 360), hull))
        while strangers and second - strangers[0][0] > HEARD_S:
            strangers.popleft()
        for since, mmsi, place, sog_kn, cog_deg, hull in strangers:
            run_m, heading = sog_kn * KNOT * (second - since), math.radians(cog_deg)
            lat, lon = moved(*place, run_m * math.sin(heading), run_m * math.cos(heading))
            news = hull if second == since else None
            yield utc, Position(mmsi, "class_a", lat, lon, sog_kn, cog_deg, nav_status=0, particulars=news)


def recorded(reports: Iterator[tuple[float, Position]], raw: RawRecord) -> Iterator[tuple[float, Position]]:
    """Encoding real sentences would take longer than the watch does, so lines of a like size stand in for them."""
    for utc, report in reports:
        raw.add([msgspec.json.encode([report.mmsi, report.lat, report.lon])], utc)
        yield utc, report


def main(days: int, state_dir: Path) -> bool:
    config, keeper, raw, process = Config(), Keeper(state_dir), RawRecord(state_dir, CAP_BYTES), psutil.Process()
    saved = SavedState(keeper.state)
    replay = Replay(recorded(traffic(days), raw), config, Registry.load(config), saved=saved)
    watch, engine = Watch(replay.engine, [], keeper, saved), replay.engine
    kept_at, written, memory, disk = 0.0, process.io_counters().write_chars, [], []
    print(f"{'day':>4}{'MiB':>8}{'disk MB':>9}{'written MB':>12}{'alerts':>8}")
    for records in replay.ticks():
        watch.publish(records)
        if engine.now - kept_at >= FLUSH_EVERY_S:
            kept_at = engine.now
            raw.flush()
            keeper.trim(CAP_BYTES, engine.now)
        if engine.now >= START_UTC + (len(memory) + 1) * DAY_S:
            memory.append(process.memory_info().rss / 2**20)
            disk.append(sum(path.stat().st_size for path in state_dir.rglob("*")))
            before, written = written, process.io_counters().write_chars
            figures = f"{memory[-1]:8.1f}{disk[-1] / 1e6:9.1f}{(written - before) / 1e6:12.0f}"
            print(f"{len(memory):4}{figures}{engine.alerts.last_number:8,}", flush=True)
    assert keeper.fault is None and all(plugin.state == "running" for plugin in engine.view().plugins)
    return max(memory) <= 1.05 * memory[0] and max(disk) <= 2 * CAP_BYTES + UNCAPPED_BYTES


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:  # On a disk, each save would wait for it.
        sys.exit(not main(int(sys.argv[1]) if len(sys.argv) > 1 else 30, Path(folder)))
