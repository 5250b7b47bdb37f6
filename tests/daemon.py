"""The real `forepeak run` on a pseudo-terminal. Use it with `from daemon import daemon  # noqa: F401`."""

import json
import os
import pty
import signal
import subprocess
import sys
import threading
import time
import tty

import pytest

from forepeak import InputError
from forepeak.daemon.control import RemoteBridge
from forepeak.testing import Scenario

FOREPEAK = [sys.executable, "-m", "forepeak"]


def forepeak(*arguments, check=True, prefix=(), **options):
    """Run a command as a user would."""
    command = [*prefix, *FOREPEAK, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert not check or done.returncode == 0, done.stderr
    return done


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def until(condition, seconds=40, what=None):
    """The first true result of a condition. The patience is for a loaded machine."""
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, f"gave up waiting for {what() if what else condition}"
        time.sleep(0.05)
    return result


def head_on(name="ALPHA"):
    """A ship dead ahead, so near that its alarm comes at once and stands for minutes."""
    scenario = Scenario(start=int(time.time()))
    scenario.own_ship(sog_kn=5, name="WAYFARER", length_m=90)
    scenario.target(244000002, name=name, range_nm=0.5, bearing_deg=0, sog_kn=5, cog_deg=180, length_m=120, every_s=2)
    return scenario


class Daemon:
    def __init__(self, folder):
        self.folder, self.state_dir, self.port = folder, folder / "state", folder / "ais"
        self.bridge = RemoteBridge(self.state_dir)
        self.process = self._wire = None
        self._sailing = threading.Event()
        self.plug_in()

    def plug_in(self):
        """The port is a link to the terminal, as a udev rule makes one."""
        self._wire, self._far_end = pty.openpty()
        tty.setraw(self._far_end)
        os.set_blocking(self._wire, False)
        self.port.symlink_to(os.ttyname(self._far_end))

    def unplug(self):
        wire, self._wire = self._wire, None
        self.port.unlink()
        os.close(wire)
        os.close(self._far_end)

    def start(self, settings=None, *arguments, env=None, prefix=(), wait=True):
        """Settings are given as {"display.port": 1234}. The display is off unless they say otherwise."""
        settings = {"display.enabled": "display.port" in (settings or {}), **(settings or {})}
        overrides = [part for key, value in settings.items() for part in ("--set", f"{key}={json.dumps(value)}")]
        run = ["run", "--port", self.port, "--state-dir", self.state_dir, *overrides, *arguments]
        self._command = [*prefix, *FOREPEAK, *map(str, run)], os.environ | (env or {})
        return self.restart(wait)

    def restart(self, wait=True):
        """Start it again as before, as systemd would."""
        command, env = self._command
        with (self.folder / "stderr").open("ab") as stderr:
            self.process = subprocess.Popen(command, env=env, stderr=stderr, stdin=subprocess.DEVNULL)
        if wait:
            until(self.view, what=lambda: f"the daemon to start: {self.stderr}")
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(30)

    def kill(self):
        self.stop(signal.SIGKILL)

    def write(self, data):
        """Wait for the daemon to read it all."""
        while data:
            try:
                data = data[os.write(self._wire, data) :]
            except BlockingIOError:
                assert self.process.poll() is None, self.stderr
                time.sleep(0.002)

    def sail(self, scenario, speed=1):
        """Send a scenario in the background. As on a real wire, what nobody reads is lost."""
        self.fall_silent()
        sailing = self._sailing = threading.Event()

        def send():
            started = time.monotonic()
            for second, (_, wire) in enumerate(scenario.seconds()):
                if sailing.wait(started + second / speed - time.monotonic()):
                    return
                try:
                    os.write(self._wire, wire)
                except (OSError, TypeError):
                    continue

        threading.Thread(target=send, daemon=True).start()

    def fall_silent(self):
        self._sailing.set()

    @property
    def stderr(self):
        return (self.folder / "stderr").read_text()

    def view(self):
        """None while it does not answer. It holds only the ranked targets."""
        try:
            return self.bridge.status().view
        except InputError:
            return None

    def standing(self, kind):
        view = self.view()
        return [alert for alert in view.alerts if alert.finding.kind == kind] if view else []

    def alert(self, kind, seconds=40):
        """Wait for an alert of this kind to stand."""
        return until(lambda: self.standing(kind), seconds, lambda: f"{kind}: {self.stderr}")[0]

    def command(self, *arguments, check=True):
        return forepeak(*arguments, "--state-dir", self.state_dir, check=check)

    def logged(self, *filters):
        return json_lines(self.command("alerts", "--json", *filters).stdout)

    def close(self):
        self.fall_silent()
        if self.process is not None and self.process.poll() is None:
            self.kill()
        if self._wire is not None:
            self.unplug()


@pytest.fixture
def daemon(tmp_path):
    """Not yet started: call `daemon.start(settings)`, then `daemon.sail(scenario)` or `daemon.write(bytes)`."""
    harness = Daemon(tmp_path)
    yield harness
    harness.close()
