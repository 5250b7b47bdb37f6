"""CPU time and memory of the anomaly analyser alone, in empty water and in a lane that it knows well.

Given the data folder, it also counts the alerts on the real incidents and on the logs made aboard.
"""

import csv
import sys
import time
import tracemalloc
from collections import Counter
from pathlib import Path

from forepeak import KNOT, Picture, Vessel, moved
from forepeak.testing import replay
from forepeak_plugins.anomaly.analyser import Anomaly, AnomalySettings
from forepeak_plugins.anomaly.chart import plot
from forepeak_plugins.anomaly.lanes import MAX_POINTS, MAX_TRAILS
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


def count_spans(incidents: Path) -> None:
    events = replay(incidents / "merchant-anomalies.csv.xz", only=["anomaly"]).events("anomaly")
    cleared = {event["alert"]: event["time"] for event in events if event["event"] == "cleared"}
    alerts = [(e["mmsi"], e["time"], cleared.get(e["alert"], "9999")) for e in events if e["event"] == "raised"]
    with (incidents / "merchant-anomaly-spans.csv").open() as file:
        spans = [(int(row["mmsi"]), row["start"], row["end"]) for row in csv.DictReader(file)]
    standing = [(a, s) for a in alerts for s in spans if a[0] == s[0] and a[1] <= s[2] and a[2] >= s[1]]
    raised = [(alert, span) for alert, span in standing if alert[1] >= span[1]]
    for name, pairs in ("standing during", standing), ("raised within", raised):
        inside, flagged = (len(set(column)) for column in zip(*pairs, strict=True))
        print(f"an alert {name} {flagged} of {len(spans)} spans; {len(alerts) - inside} of {len(alerts)} outside")


def list_alerts(data: Path) -> None:
    for log in sorted(data.glob("incidents/*.nmea")):
        print(log.name, [(alert["kind"], alert["time"]) for alert in replay(log, only=["anomaly"]).alerts("anomaly")])
    for log in sorted(data.glob("onboard/*.nmea")):
        outcome = replay(log)
        alerts = outcome.alerts("anomaly") + outcome.alerts("converging")
        print(log.name, dict(Counter(f"{alert['kind']} {alert['priority']}" for alert in alerts)))


def main() -> None:
    lane = with_lane(12, 2100)
    print(f"{'vessels due':>12} {'empty water':>14} {'known lane':>14} {'lying still':>14}   (microseconds a run)")
    for vessels in 1, 10, 100, 1000, 10_000:
        figures = run_us(vessels, None), run_us(vessels, lane), run_us(vessels, None, 0.0)
        print(f"{vessels:>12,}", *(f"{figure:>14,.0f}" for figure in figures))
    full, analyser = with_lane(MAX_TRAILS, MAX_POINTS // MAX_TRAILS), Anomaly(AnomalySettings())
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
    analyser = Anomaly(AnomalySettings())
    before = tracemalloc.get_traced_memory()[0]
    for now in range(0, 660, 2):
        due = convoy(now, 1000, 3000)
        analyser.analyse(picture(now, {mmsi: v for mmsi, v in due.items() if mmsi % 10 == now // 2 % 10}))
    print(f"1,000 moving vessels: {(tracemalloc.get_traced_memory()[0] - before) / 1e6:.1f} MB in memory")
    tracemalloc.stop()


if __name__ == "__main__":
    main()
    for data in map(Path, sys.argv[1:]):
        count_spans(data / "incidents")
        list_alerts(data)
