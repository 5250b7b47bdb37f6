"""The real Signal K server with its CPA plugin, for the output's test and for the benchmark.

Run this file to install it under build/signalk, which needs micromamba for Node 22.

Left to itself the server listens on every interface, advertises by mDNS and looks for updates. So it starts only in
a network namespace that has nothing but loopback: run its user through `isolated`.
"""

import contextlib
import json
import os
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parents[1] / "build" / "signalk"
NODE_BIN = FOLDER / "node" / "bin"
MODULES = FOLDER / "node_modules"
PACKAGES = {"signalk-server": "2.23.0", "signalk-derived-data": "1.45.0"}
HTTP_PORT = 3000
NAMESPACE_MARK = "SIGNALK_PEER_NAMESPACE"
CPA_PLUGIN = {
    "enabled": True,
    "configuration": {
        "traffic": {
            "CPA": True,
            "distanceToSelf": True,
            "range": -1,
            "timelimit": 1800,
            "sendNotifications": True,
            "notificationZones": [{"range": 1852, "timeLimit": 600, "level": "alert", "active": True}],
        }
    },
}
"""The plugin's own defaults, with one alarm zone as its form fills it in."""


def installed() -> bool:
    manifests = {MODULES / name / "package.json": version for name, version in PACKAGES.items()}
    return all(path.exists() and json.loads(path.read_text())["version"] == want for path, want in manifests.items())


def install() -> None:
    if not (NODE_BIN / "node").exists():
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", NODE_BIN.parent, "-c", "conda-forge", "nodejs=22"], check=True
        )
    if not installed():
        pinned = [f"{name}@{version}" for name, version in PACKAGES.items()]
        npm = [NODE_BIN / "npm", "install", "--prefix", FOLDER, "--ignore-scripts", "--no-audit", "--no-fund", *pinned]
        subprocess.run(npm, env=os.environ | {"PATH": f"{NODE_BIN}:{os.environ['PATH']}"}, check=True)


def isolated(*command: str | Path) -> list[str | Path]:
    """The same command, in a new network namespace with loopback alone."""
    unshare = ["unshare", "-n"] if os.geteuid() == 0 else ["unshare", "-rn"]
    return [
        *unshare,
        "env",
        f"{NAMESPACE_MARK}=1",
        "sh",
        "-c",
        'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"',
        "sh",
        *command,
    ]


def is_isolated() -> bool:
    return NAMESPACE_MARK in os.environ and [name for _, name in socket.if_nameindex()] == ["lo"]


@contextlib.contextmanager
def running(home: Path, data_type: str, connection: dict[str, Any]) -> Iterator[subprocess.Popen[bytes]]:
    """The server, with one data connection, once it answers."""
    if not is_isolated():
        raise RuntimeError("Signal K may run only in a network namespace with loopback alone")
    _configure(home, data_type, connection)
    command = [NODE_BIN / "node", MODULES / "signalk-server" / "bin" / "signalk-server", "-c", home]
    variables = {"PATH": str(NODE_BIN), "HOME": str(home), "SIGNALK_DISABLE_SERVER_UPDATES": "1"}
    with (home / "server.log").open("wb") as log:
        server = subprocess.Popen(command, env=variables, stdout=log, stderr=log)
    try:
        wait_for(lambda: server.poll() is not None or get("self"), "Signal K to answer")
        if server.poll() is not None:
            raise RuntimeError(f"Signal K stopped:\n{(home / 'server.log').read_text()}")
        yield server
    finally:
        server.kill()
        server.wait()


def get(path: str) -> Any:
    """A part of the server's data model, or None."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(f"http://127.0.0.1:{HTTP_PORT}/signalk/v1/api/{path}", timeout=120) as answer:
            return json.load(answer)
    except OSError:
        return None


def wait_for(look: Callable[[], Any], what: str, every_s: float = 0.25, timeout_s: float = 180) -> Any:
    deadline = time.monotonic() + timeout_s
    while not (found := look()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout_s} s for {what}")
        time.sleep(every_s)
    return found


def _configure(home: Path, data_type: str, connection: dict[str, Any]) -> None:
    element = {"type": "providers/simple", "options": {"logging": False, "type": data_type, "subOptions": connection}}
    settings = {
        "port": HTTP_PORT,
        "mdns": False,
        "interfaces": {"appstore": False, "mfd_webapp": False},
        "pipedProviders": [{"id": "feed", "enabled": True, "pipeElements": [element]}],
    }
    for folder in ("plugin-config-data", "node_modules"):
        (home / folder).mkdir(parents=True)
    (home / "settings.json").write_text(json.dumps(settings))
    (home / "plugin-config-data" / "derived-data.json").write_text(json.dumps(CPA_PLUGIN))
    (home / "node_modules" / "signalk-derived-data").symlink_to(MODULES / "signalk-derived-data")


if __name__ == "__main__":
    install()
