import contextlib
import socket
import subprocess

import pytest

from daemon import until


class Broker:
    """A real mosquitto, read with its own client."""

    def __init__(self, program, folder, port):
        self._program, self._folder, self.port = program, folder, port
        self._login = []
        self.processes = []

    def start(self, *settings, login=()):
        self._login = list(login)
        config = self._folder / "mosquitto.conf"
        # Started by root it would become the user mosquitto, who cannot read the test's folder.
        lines = ["user root", f"listener {self.port} 127.0.0.1", *(settings or ["allow_anonymous true"])]
        config.write_text("\n".join(lines) + "\n")
        self.processes.append(subprocess.Popen([self._program("mosquitto"), "-c", config], stderr=subprocess.DEVNULL))
        until(self._listening)

    def read(self, topic, *options, count=1):
        command = [self._program("mosquitto_sub"), "-h", "127.0.0.1", "-p", str(self.port), "-t", topic, *self._login]
        limit = ["-C", str(count), "-W", "30"] if count else ["-E"]
        return subprocess.check_output([*command, *limit, *options], text=True).splitlines()

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def _listening(self):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True


@pytest.fixture
def broker(program, tmp_path, free_port):
    broker = Broker(program, tmp_path, free_port())
    yield broker
    broker.stop()
