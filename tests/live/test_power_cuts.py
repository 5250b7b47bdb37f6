import contextlib
import random
import re
import sqlite3
import time

from daemon import until
from forepeak.testing import Scenario

KILLS = 200
SPEED = 50
BUSY_PLUGIN = """
from forepeak import Analyser, Finding, hookimpl

class Busy(Analyser):
    name = "busy"

    def analyse(self, picture):
        yield Finding("busy", "warning", "A new alert at every tick", subject=str(picture.now))

@hookimpl
def forepeak_plugins():
    return [Busy]
"""


def test_kills_at_random_moments_lose_no_shown_alert_and_damage_no_file(daemon):
    (daemon.folder / "busy.py").write_text(BUSY_PLUGIN)
    scenario = Scenario(start=int(time.time()))
    scenario.own_ship(sog_kn=10, sentences=("VDO",))
    for number in range(5):
        scenario.target(244000010 + number, range_nm=2, bearing_deg=70 * number, sog_kn=10, length_m=100)
    settings = {"plugins.folder": str(daemon.folder), "busy.enabled": True, "summary.every_min": 0.05}
    daemon.sail(scenario, SPEED)
    started = time.monotonic()
    daemon.start(settings, "--clock-speed", SPEED)
    start_up_s, chance = time.monotonic() - started, random.Random(0)
    for kill in range(KILLS):
        if kill % 2:
            time.sleep(chance.uniform(0, start_up_s))
        else:
            until(lambda: daemon.standing("busy"), what=lambda: daemon.stderr[-2000:])
            time.sleep(chance.uniform(0, 0.3))
        daemon.kill()
        daemon.restart(wait=False)
    until(daemon.view)
    daemon.stop()

    shown = re.findall(r"^\S+ [A-Z]+ (\w+) #(\d+) (\S+):", daemon.stderr, re.MULTILINE)
    logged = [(record["event"], str(record["alert"]), record["kind"]) for record in daemon.logged()]
    assert len(shown) > KILLS
    assert set(shown) <= set(logged)
    assert len(set(logged)) == len(logged)
    assert {kind for _, _, kind in logged if kind.startswith("agent")} <= {"agent.restart", "agent.clock"}
    assert not (daemon.state_dir / "damaged").exists()
    with contextlib.closing(sqlite3.connect(daemon.state_dir / "forepeak.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
