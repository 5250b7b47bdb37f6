"""CPU time and memory of the anomaly analyser alone, in empty water and in a lane that it knows well."""

import time
import tracemalloc

from forepeak import KNOT, Picture, Vessel, moved
from forepeak_plugins.anomaly.analyser import Anomaly, AnomalySettings
from forepeak_plugins.anomaly.chart import plot
from forepeak_plugins.anomaly.lanes import MAX_POINTS
from forepeak_plugins.anomaly.traffic import Traffic

SPEED_KN, REPORT_S = 12.0, 20


def picture(now: float, fresh: dict[int, Vessel]) -> Picture:
    return Picture(now, now, True, True, None, None, fresh, {}, fresh, [], {}, {}, {}, None)


def convoy(now: float, vessels: int, abeam_m: float, sog_kn: float = SPEED_KN) -> dict[int, Vessel]:
    return {
        mmsi: Vessel(mmsi, "class_a", now, *moved(50, 0, mmsi * abeam_m, sog_kn * KNOT * now), sog_kn, 0.0)
        for mmsi in range(1, vessels + 1)
    }


def with_lane(trails: int, points: int) -> bytes:
    traffic = Traffic()
    for number in range(trails):
        trail = None
        for index in range(points):
            point = plot(*moved(50, 0, number * 20.0, SPEED_KN * KNOT * 30 * index))[0]
            trail = traffic.lanes.extend(trail, 10_000 + number, point)
    return traffic.save()


def run_us(vessels: int, lanes: bytes | None, sog_kn: float = SPEED_KN) -> float:
    analyser, runs = Anomaly(AnomalySettings()), max(60, 3000 // vessels)
    if lanes:
        analyser.restore(lanes)
    times = range(0, runs * REPORT_S, REPORT_S)
    pictures = [picture(now, convoy(now, vessels, 1 if lanes else 3000, sog_kn)) for now in times]
    start = time.process_time()
    for each in pictures:
        analyser.analyse(each)
    return (time.process_time() - start) / runs * 1e6


def main() -> None:
    lane = with_lane(12, 2100)
    print(f"{'vessels due':>12} {'empty water':>14} {'known lane':>14} {'lying still':>14}   (microseconds a run)")
    for vessels in 1, 10, 100, 1000, 10_000:
        figures = run_us(vessels, None), run_us(vessels, lane), run_us(vessels, None, 0.0)
        print(f"{vessels:>12,}", *(f"{figure:>14,.0f}" for figure in figures))
    full, analyser = with_lane(MAX_POINTS // 120, 120), Anomaly(AnomalySettings())
    start = time.process_time()
    analyser.restore(full)
    restored = time.process_time()
    analyser.save()
    saved = time.process_time()
    tracemalloc.start()
    analyser.restore(full)
    print(
        f"full lanes: {len(full) / 1e6:.1f} MB saved, {tracemalloc.get_traced_memory()[0] / 1e6:.1f} MB in memory, "
        f"{(restored - start) * 1e3:.0f} ms to restore, {(saved - restored) * 1e3:.0f} ms to save"
    )


if __name__ == "__main__":
    main()
