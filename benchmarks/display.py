"""What the bridge display and the incident report cost. Run: python benchmarks/display.py

The traffic is synthetic. The browser's figures need Playwright and Chromium.
"""

import random
import resource
import shutil
import tempfile
import time
from pathlib import Path

import msgspec
from playwright.sync_api import sync_playwright

from forepeak import NM, Alert, Finding, Particulars, Vessel, View, iso_time, moved, velocity_ms
from forepeak.api.vessel import TRAIL_POINT
from forepeak.report import Report
from forepeak_plugins.display.scene import Scene
from forepeak_plugins.display.server import Server

START_UTC = 1_800_000_000
REPORTS_PER_S = 50
DAY_S = 86_400


class Traffic:
    """Ships that circle within 12 NM of own ship. It stands in for the daemon's bridge."""

    def __init__(self, targets: int, trail_points: int = 20) -> None:
        chance = random.Random(1)
        self.now, self.alerts, self._turn, self._trail_points = 0.0, [], 0, trail_points
        self._vessels = [
            Vessel(
                244_000_000 + number, "class_a", 0, *moved(50, -1, chance.gauss(0, 5 * NM), chance.gauss(0, 5 * NM)),
                sog_kn=chance.uniform(3, 18), cog_deg=chance.uniform(0, 360),
                particulars=Particulars(name=f"VESSEL {number}", ship_type=70, length_m=120, beam_m=18),
            )
            for number in range(targets + 1)
        ]  # fmt: skip
        self._predictions = {}
        for _ in range(trail_points):
            self.advance(30, len(self._vessels))

    def advance(self, seconds: float, reports: int) -> None:
        self.now += seconds
        for _ in range(reports):
            self._turn = (self._turn + 1) % len(self._vessels)
            old = self._vessels[self._turn]
            east, north = velocity_ms(old.sog_kn, old.cog_deg)
            elapsed = self.now - old.fix_time
            lat, lon = moved(old.lat, old.lon, east * elapsed, north * elapsed)
            trail = (old.packed_trail + TRAIL_POINT.pack(self.now, lat, lon))[-self._trail_points * TRAIL_POINT.size :]
            course = (old.cog_deg + elapsed / 30) % 360
            self._vessels[self._turn] = msgspec.structs.replace(
                old, fix_time=self.now, lat=lat, lon=lon, cog_deg=course, packed_trail=trail
            )
            self._predictions[old.mmsi] = [
                {"after_s": after_s, "lat": round(lat, 5), "lon": round(lon, 5), "radius_m": after_s}
                for after_s in (60, 180, 300, 600)
            ]

    def view(self) -> View:
        return View(
            now=self.now, utc=START_UTC + self.now, utc_trusted=True, own_ship=self._vessels[0],
            targets=self._vessels[1:], alerts=self.alerts, facts={"prediction": self._predictions},
            entry_fields=[], entries={}, plugins=[], reports=0, dropped={},
        )  # fmt: skip


def cpu_ms(work) -> float:
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started)


def script_ms(page, work) -> float:
    """The processor time of the page's main thread: scripts, layout and drawing orders."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    work()
    metrics = session.send("Performance.getMetrics")["metrics"]
    return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


def measure_idle() -> None:
    server = Server("127.0.0.1", 0, None, Traffic(0))
    server.open()
    time.sleep(1)  # The threads that numpy starts spin for a moment.
    print(f"Display with no client: {cpu_ms(lambda: time.sleep(5)) / 50:.3f}% of a core\n")
    server.close()


def alert_delay_ms(page, server: Server, traffic: Traffic, number: int) -> float:
    """Wall time from the daemon's word to the output until the alert is on the page."""
    time.sleep(random.random())
    traffic.alerts = [Alert(number, "drill", Finding("test", "alarm", "TEST"), "alarm", iso_time(START_UTC), 0)]
    started = time.monotonic()
    server.feed.hurry()
    page.wait_for_function("number => document.querySelector(`.alert[data-key='${number}']`)", arg=number)
    return 1000 * (time.monotonic() - started)


def measure_frames(targets: int, page) -> None:
    traffic, scene = Traffic(targets), Scene(first_frame=1)
    first_ms = cpu_ms(lambda: (scene.update(traffic.view(), ()), scene.since(0)))
    first_kb, later_ms = len(scene.since(0)) / 1000, 0.0
    for _ in range(20):
        traffic.advance(1, REPORTS_PER_S)
        later_ms += cpu_ms(lambda: (scene.update(traffic.view(), ()), scene.since(scene.frame - 1))) / 20
    later_kb = len(scene.since(scene.frame - 1)) / 1000
    server = Server("127.0.0.1", 0, None, traffic)
    server.open()
    page.goto(server.url)
    page.wait_for_selector("#targets tbody tr")
    browser_ms = script_ms(page, lambda: page.wait_for_timeout(10_000)) / 10
    alert_ms = max(alert_delay_ms(page, server, traffic, number) for number in range(20))
    page.goto("about:blank")
    server.close()
    print(
        f"{targets:7,} {first_ms:9.0f} ms {first_kb:6.0f} kB {later_ms:9.1f} ms {later_kb:6.0f} kB"
        f" {browser_ms:6.0f} ms {alert_ms:9.0f} ms"
    )


def measure_report(targets: int, page, folder: Path) -> None:
    """A day in which every vessel has a new position at every look, with an alert every ten minutes."""
    traffic, report, watch_ms = Traffic(targets, trail_points=1), Report("A day"), 0.0
    for look in range(DAY_S // 10):
        traffic.advance(10, targets + 1)
        if look % 60 == 0:
            finding = Finding("collision", "warning", "Close", 244_000_001 + look // 60 % targets)
            traffic.alerts = [Alert(look, "collision", finding, "warning", iso_time(START_UTC + traffic.now), 0)]
            event = {"event": "raised", "time": traffic.alerts[0].since, "alert": look}
            report.note(msgspec.structs.asdict(finding) | event)
        watch_ms += cpu_ms(lambda: report.watch(traffic.view()))
    path = folder / "report.html"
    write_ms = cpu_ms(lambda: report.write(path))
    peak_mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    page.goto(path.as_uri())
    page.wait_for_selector(".chosen")
    open_ms = script_ms(page, lambda: (page.reload(), page.wait_for_selector(".chosen")))
    step_ms = script_ms(page, lambda: [page.press("#time", "PageUp") for _ in range(5)]) / 5
    print(
        f"{targets:7,} {watch_ms / 1000:7.1f} s {write_ms / 1000:6.1f} s {peak_mib:5.0f} MiB"
        f" {path.stat().st_size / 1e6:5.1f} MB {open_ms:6.0f} ms {step_ms:6.0f} ms"
    )


def main() -> None:
    measure_idle()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        offline = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        print("Report of a day\ntargets   collect    write      peak     file      open    slider")
        for targets in (50, 500):
            measure_report(targets, page, Path(folder))
        print("\nDisplay\ntargets            first frame           later frames   browser  worst alert")
        for targets in (100, 1000, 10_000):
            measure_frames(targets, page)


if __name__ == "__main__":
    main()
