"""Run by test_signalk.py in a network namespace. Prints what the real server holds after each step."""

import json
import sys
from pathlib import Path

import signalk_peer

from forepeak_plugins.signalk import SignalK, SignalKSettings
from outputs.watch import Watch

UDP_PORT = 4123


def shown(path, **wanted):
    """The notification, once it has the wanted values. UDP may be sent before the server listens, hence the poll."""

    def look():
        value = signalk_peer.get(f"vessels/self/notifications/forepeak/{path}/value")
        if value and wanted.items() <= value.items():
            return value
        return watch.output.poll()

    return signalk_peer.wait_for(look, f"{path} to have {wanted}", timeout_s=30)


watch = Watch()
watch.raise_alert(1, "caution", text='ÆGIR "2"')
with (
    watch.running(SignalK(SignalKSettings(to=f"udp://127.0.0.1:{UDP_PORT}"))),
    signalk_peer.running(Path(sys.argv[1]), "SignalK", {"type": "udp", "port": UDP_PORT}),
):
    seen = {"standing before the server started": shown("collision/244000001")}
    watch.escalate(1, "alarm")
    seen["escalated"] = shown("collision/244000001", state="alarm")
    watch.acknowledge(1)
    seen["acknowledged"] = shown("collision/244000001", method=["visual"])
    watch.clear(1)
    seen["cleared"] = shown("collision/244000001", state="normal")
    watch.raise_alert(2, "warning", kind="agent.no_data", mmsi=None, subject="a.b")
    seen["with a subject"] = shown("agent/no_data/a_2eb")
print(json.dumps(seen))
