"""An outsider's plugin at its worst, in the real daemon, while a ship comes head-on."""

import textwrap

import pytest

from daemon import head_on, until

ANALYSER = """
import ctypes, logging, os, sys, time
from forepeak import Analyser, Finding, hookimpl

class Rogue(Analyser):
    name = "rogue"
    hoard = []

    def analyse(self, picture):
{body}

@hookimpl
def forepeak_plugins():
    return [Rogue]
"""
# What it does, and what the alert must say of that.
CONTAINED = {
    "raises": ("raise RuntimeError('no sea room')", "RuntimeError: no sea room"),
    "loops": ("while True:\n    try: sum(range(1000))\n    except Exception: pass", "ran for over 1 s"),
    "sleeps": ("time.sleep(3600)", "ran for over 1 s"),
    "returns nonsense": ("return ['all is well']", "not a Fact or a Finding"),
    "floods findings": ("return (Finding('rogue', 'alarm', 'x', n) for n in range(1, 10**9))", "findings at once"),
    "floods the log": ("for n in range(5000): logging.error('%d', n)", "logged over"),
    "floods stdout": ("for n in range(5000): print(n)", "logged over"),
    "leaks": ("self.hoard.append(b'x' * 50_000_000)", "MB of memory"),
    "exits": ("sys.exit(0)", "SystemExit"),
    "is cancelled": ("import asyncio\nraise asyncio.CancelledError", "CancelledError"),
    "interrupts": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
}
FATAL = {
    "crashes in native code": "ctypes.string_at(0)",
    "hangs in native code": "sum(range(10**15))",
    "ends the process": "os._exit(0)",
}


def install(daemon, source):
    (daemon.folder / "plugins").mkdir()
    (daemon.folder / "plugins/rogue.py").write_text(source)
    return {"plugins.folder": str(daemon.folder / "plugins"), "rogue.enabled": True}


def analyser(body):
    return ANALYSER.format(body=textwrap.indent(body, " " * 8))


def state_of_rogue(daemon):
    view = daemon.view()
    return view and next((plugin.state for plugin in view.plugins if plugin.name == "rogue"), "not loaded")


def assert_the_collision_alert_is_as_without_it(daemon):
    daemon.alert("collision")
    events = daemon.logged("--kind", "collision")
    assert [(event["event"], event["priority"], event["mmsi"]) for event in events] == [("raised", "alarm", 244000002)]


@pytest.mark.parametrize("fault", CONTAINED)
def test_a_bad_plugin_is_named_aboard_and_ashore_and_the_watch_goes_on(daemon, ashore, fault):
    body, said = CONTAINED[fault]
    daemon.start(install(daemon, analyser(body)) | ashore.settings).sail(head_on())
    text = daemon.alert("agent.plugin").finding.text
    assert "rogue" in text
    assert said in text
    assert ashore.alert("agent.plugin")["evidence"] == {"plugin": "rogue"}
    assert_the_collision_alert_is_as_without_it(daemon)
    assert daemon.command("status", check=False).returncode == 1
    assert daemon.stop() == 0
    assert len(daemon.stderr.splitlines()) < 700


def test_one_that_keeps_failing_is_tried_ever_more_rarely_and_then_quarantined(daemon):
    tries = daemon.folder / "tries"
    body = f"print(picture.now, file=open({str(tries)!r}, 'a'), flush=True)\nraise RuntimeError"
    daemon.start(install(daemon, analyser(body)), "--clock-speed", 5).sail(head_on(), speed=5)
    until(lambda: state_of_rogue(daemon) == "quarantined")
    times = [float(line) for line in tries.read_text().split()]
    assert len(times) == 5
    assert times[4] - times[3] >= 8


@pytest.mark.parametrize("fault", FATAL)
def test_one_that_takes_the_process_down_is_left_out_when_it_comes_back(daemon, ashore, fault):
    daemon.start(install(daemon, analyser(FATAL[fault])) | ashore.settings).sail(head_on())
    deaths = []

    def back_without_it():
        if daemon.process.poll() is not None:
            deaths.append(daemon.process.returncode)
            daemon.restart(wait=False)
        return daemon.standing("agent.plugin")

    assert "Plugin rogue" in until(back_without_it, 90)[0].finding.text
    assert len(deaths) == (2 if fault == "ends the process" else 1)  # The first might have been a kill.
    assert "while plugin rogue was running" in daemon.alert("agent.restart").finding.text
    assert ashore.alert("agent.plugin")["evidence"] == {"plugin": "rogue"}
    assert_the_collision_alert_is_as_without_it(daemon)


def test_power_cuts_are_not_blamed_on_the_plugin_that_was_running(daemon):
    daemon.start(install(daemon, analyser("return []")))
    for _ in range(2):
        daemon.kill()
        (daemon.state_dir / "running").write_bytes(b"rogue".ljust(64, b"\0") + b"an earlier boot")
        daemon.restart()
    assert daemon.alert("agent.restart").finding.text == "The watch is back after a power cut"
    assert state_of_rogue(daemon) == "running"


@pytest.mark.parametrize("source", ["import no_such_module", "def broken(:", "import sys; sys.exit()"])
def test_one_that_cannot_be_imported_is_an_alert(daemon, source):
    daemon.start(install(daemon, source)).sail(head_on())
    assert "Plugin rogue is not loaded" in daemon.alert("agent.plugin").finding.text
    assert_the_collision_alert_is_as_without_it(daemon)


def test_an_output_that_never_returns_delays_nothing(daemon):
    source = analyser("time.sleep(3600)").replace("Analyser", "Output").replace("analyse(", "send(")
    daemon.start(install(daemon, source)).sail(head_on())
    assert_the_collision_alert_is_as_without_it(daemon)
    daemon.command("drill")
    daemon.alert("test")
    assert daemon.stop() == 0
