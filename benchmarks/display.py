"""What the bridge display and the incident report cost. Run: python benchmarks/display.py [LOG]

The display is timed on the real daemon, in simulated traffic at 50 reports a second. The report is timed on the real
replay of a log, by default ../shared/data/onboard/channel.nmea, and alone on two busier, simulated days.
Times are processor time, except the alert's delay. It needs Playwright and Chromium.
"""

import contextlib
import math
import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import msgspec
from playwright.sync_api import Page, sync_playwright

from forepeak import Alert, Finding, InputError, Vessel, View, iso_time
from forepeak.daemon.control import RemoteBridge
from forepeak.report import Report
from forepeak.testing import Scenario, ais_sentences

FOREPEAK = [sys.executable, "-m", "forepeak"]
LOG = Path(__file__).parents[2] / "shared/data/onboard/channel.nmea"
REPORTS_PER_S = 50
WATCH_S = 10
NOTICES = 7
DAY_S = 86_400

UNWATCHED = """
import time, forepeak.daemon.loop, numpy
def used():
    return time.process_time(), int(open("/proc/self/statm").read().split()[1]) / 256
before = used()
from forepeak_plugins.display import Display, DisplaySettings
Display(DisplaySettings(port=0)).start(None)
started = used()
time.sleep(3)
print(f"With no browser: {1000 * (started[0] - before[0]):.0f} ms to start, {started[1] - before[1]:.1f} MiB,", end=" ")
print(f"{(used()[0] - started[0]) / 0.03:.3f}% of a core")
"""


def traffic(targets: int) -> Scenario:
    """Every ship is under way, and most are within 12 NM. A few safety messages give alerts to acknowledge."""
    chance, sea = random.Random(1), Scenario(start=int(time.time()))
    sea.own_ship(sog_kn=10, name="WAYFARER", length_m=135, beam_m=21)
    mean_s = targets // REPORTS_PER_S
    for number in range(targets):
        place = {"range_nm": 1 + abs(chance.gauss(0, 6)), "bearing_deg": chance.uniform(0, 360)}
        motion = {"sog_kn": chance.uniform(3, 15), "cog_deg": chance.uniform(0, 360)}
        hull = {"name": f"VESSEL {number}", "length_m": 120, "beam_m": 18}
        sea.target(244_000_000 + number, **place, **motion, **hull, every_s=chance.randint(1, 2 * mean_s) + mean_s // 4)
    for number in range(NOTICES):
        sea.say(1, ais_sentences(type=14, mmsi=244_000_000 + number, text=f"LOGS ADRIFT {number}"))
    return sea


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def cpu_s(pid: int) -> float:
    return time.clock_gettime((~pid << 3) | 2)  # Linux's id of a process's CPU clock, as clock_getcpuclockid makes it.


@contextlib.contextmanager
def load_of(pid: int, percents: list[float]) -> Iterator[None]:
    """Adds the share of a core that a process took meanwhile."""
    started_s, started_at = cpu_s(pid), time.monotonic()
    yield
    percents.append(100 * (cpu_s(pid) - started_s) / (time.monotonic() - started_at))


def script_ms(page: Page, work: Callable[[], object]) -> float:
    """The processor time of the page's main thread: scripts, layout and drawing orders."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    work()
    metrics = session.send("Performance.getMetrics")["metrics"]
    session.detach()
    return 1000 * float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))


@contextlib.contextmanager
def daemon(targets: int, folder: Path) -> Iterator[tuple[int, RemoteBridge, str]]:
    """A daemon that holds all the targets and goes on hearing them. Yields its pid, its bridge and its display."""
    sea, port, state_dir = traffic(targets), free_port(), folder / str(targets)
    with socket.create_server(("127.0.0.1", 0)) as feed, (folder / "journal").open("w") as journal:
        run = ["run", "--config", os.devnull, "--state-dir", state_dir, f"--set=display.port={port}"]
        process = subprocess.Popen([*FOREPEAK, *run, f"--port=tcp://127.0.0.1:{feed.getsockname()[1]}"], stderr=journal)
        try:
            feed.settimeout(120)
            threading.Thread(target=sail, args=(sea, feed.accept()[0]), daemon=True).start()
            bridge = RemoteBridge(state_dir)
            while target_count(bridge) < targets:
                if process.poll() is not None:
                    raise RuntimeError((folder / "journal").read_text())
                time.sleep(1)
            time.sleep(6)  # Until the slower analysers have had their first look.
            yield process.pid, bridge, f"http://127.0.0.1:{port}/"
        finally:
            process.kill()
            process.wait()


def target_count(bridge: RemoteBridge) -> int:
    try:
        return bridge.status().target_count
    except InputError:
        return 0


def sail(sea: Scenario, wire: socket.socket) -> None:
    with wire, contextlib.suppress(OSError):
        for utc, sentences in sea.seconds():
            time.sleep(max(0, utc - time.time()))
            wire.sendall(sentences)


def delay_s(page: Page, change: Callable[[], object], shown: str) -> float:
    """From asking the daemon to change an alert until the page shows it. The pause varies the phase of the frames."""
    time.sleep(random.random())
    started = time.monotonic()
    change()
    page.wait_for_function(f"() => {shown}")
    return time.monotonic() - started


def measure_display(targets: int, page: Page, folder: Path) -> None:
    with daemon(targets, folder) as (pid, bridge, url):
        percents: list[float] = []
        with load_of(pid, percents):
            time.sleep(WATCH_S)
        page.goto(url)
        page.wait_for_selector("#targets tbody tr")
        with load_of(pid, percents):
            browser_ms = script_ms(page, lambda: page.wait_for_timeout(1000 * WATCH_S)) / WATCH_S
        frames = "() => performance.getEntriesByType('resource').filter(({name}) => name.includes('frame?'))"
        first, *later = (size / 1000 for size in page.evaluate(f"{frames}.map((frame) => frame.encodedBodySize)"))
        page.get_by_role("button", name="Log", exact=True).click()
        logged = "document.querySelector('#log').textContent.includes"
        delays = [delay_s(page, bridge.drill, f"{logged}('TEST')")]
        for number in [alert.number for alert in bridge.status().view.alerts][:NOTICES]:
            delays.append(delay_s(page, partial(bridge.acknowledge, number), f"{logged}('#{number} acknowledged')"))
        page.goto("about:blank")
    print(
        f"{targets:7,} {percents[0]:10.1f}% {percents[1]:8.1f}% {first:9,.0f} kB {sum(later) / len(later):8.0f} kB"
        f" {browser_ms:6.0f} ms/s {max(delays):7.2f} s of {len(delays)}"
    )


def print_report(name: str, seconds: float, path: Path, page: Page) -> None:
    page.goto(path.as_uri())
    ready = "#period:not(:empty)"
    page.wait_for_selector(ready)
    open_ms = script_ms(page, lambda: (page.reload(), page.wait_for_selector(ready)))
    step_ms = script_ms(page, lambda: [page.press("#time", "PageUp") for _ in range(5)]) / 5
    print(f"{name:38} {seconds:6.1f} s {path.stat().st_size / 1e6:5.2f} MB {open_ms:5.0f} ms {step_ms:5.0f} ms")


def measure_replay(log: Path, page: Page, folder: Path) -> None:
    def replay_s(*options: str | Path) -> float:
        before = os.times()
        subprocess.run([*FOREPEAK, "replay", log, "--config", os.devnull, *options], check=True, capture_output=True)
        return sum(os.times()[2:4]) - sum(before[2:4])

    print(f"{f'{log.name}, replay alone':38} {replay_s():6.1f} s")
    path = folder / "replay.html"
    print_report(f"{log.name}, replay and report", replay_s("--report", path), path, page)


def circling(number: int, now: int) -> Vessel:
    angle, lat, lon = number + now / 900, 50 + math.sin(number) / 8, -1 + math.cos(3 * number) / 6
    lat, lon, cog_deg = lat + math.cos(angle) / 30, lon + math.sin(angle) / 20, (math.degrees(angle) + 90) % 360
    return Vessel(244_000_000 + number, "class_a", now, lat, lon, sog_kn=8.0, cog_deg=cog_deg)


def measure_day(targets: int, page: Page, folder: Path) -> None:
    """Every vessel has a new position at every look, and there is an alert every ten minutes."""
    report, spent_s, start_utc, path = Report("A day"), 0.0, 1_800_000_000, folder / "day.html"
    for now in range(0, DAY_S, 10):
        own_ship, *others = (circling(number, now) for number in range(targets + 1))
        if now % 600 == 0:
            finding = Finding("collision", "warning", "Close", others[now // 600 % targets].mmsi)
            alert = Alert(now, "collision", finding, "warning", iso_time(start_utc + now), 0)
            report.note(msgspec.structs.asdict(finding) | {"event": "raised", "time": alert.since, "alert": now})
        view = View(
            now=now, utc=start_utc + now, utc_trusted=True, own_ship=own_ship, targets=others, alerts=[alert],
            facts={}, entry_fields=[], entries={}, plugins=[], reports=0, dropped={},
        )  # fmt: skip
        spent_s -= time.process_time()
        report.watch(view)
        spent_s += time.process_time()
    spent_s -= time.process_time()
    report.write(path)
    print_report(f"A day of {targets} targets, report alone", spent_s + time.process_time(), path, page)


def main(log: Path) -> None:
    subprocess.run([sys.executable, "-c", UNWATCHED], check=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        offline = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(120_000)
        print("\ntargets  the daemon   watched  first frame later frames     browser  worst delay")
        for targets in (100, 1000, 10_000):
            measure_display(targets, page, Path(folder))
        print(f"\n{'':38} {'making':>8} {'file':>8} {'opening':>8} {'slider':>8}")
        measure_replay(log, page, Path(folder))
        for targets in (50, 500):
            measure_day(targets, page, Path(folder))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else LOG)
