"""All six at once, on the real process, from a sentence on the wire."""

import json
import socket

import httpx
import pytest
from pynmeagps import NMEAReader

from daemon import daemon, head_on, until  # noqa: F401
from forepeak import Config, InputError


def test_a_collision_alarm_reaches_every_output_and_death_shows_at_the_broker(daemon, broker, free_port, tmp_path):
    broker.start()
    relay_port, metrics_port, buzzer = free_port(), free_port(), tmp_path / "buzzer"
    with socket.socket(type=socket.SOCK_DGRAM) as signalk, socket.socket(type=socket.SOCK_DGRAM) as alert_system:
        for receiver in (signalk, alert_system):
            receiver.bind(("127.0.0.1", 0))
            receiver.settimeout(40)
        settings = {
            "signalk.to": f"udp://127.0.0.1:{signalk.getsockname()[1]}",
            "nmea_alerts.to": f"udp://127.0.0.1:{alert_system.getsockname()[1]}",
            "nmea_relay.to": [f"tcp://127.0.0.1:{relay_port}"],
            "mqtt.port": broker.port,
            "command.run": ["touch", str(buzzer)],
            "prometheus.port": metrics_port,
        }
        daemon.start(settings | {f"{key.partition('.')[0]}.enabled": True for key in settings}).sail(head_on())
        until(buzzer.exists)
        until(lambda: b'forepeak.collision.244000002","value":{"state":"alarm"' in signalk.recv(9999))
        until(lambda: "ALPHA" in getattr(NMEAReader.parse(alert_system.recv(999)), "alarmtext", ""))
    with socket.create_connection(("127.0.0.1", relay_port), timeout=40) as plotter:
        assert plotter.makefile("rb").readline().startswith((b"$GPRMC", b"!AIVD"))
    metrics = httpx.get(f"http://127.0.0.1:{metrics_port}/metrics", trust_env=False).text
    assert 'forepeak_alerts_by_kind{kind="collision"} 1' in metrics
    until(lambda: "collision" in [alert["kind"] for alert in json.loads(broker.read("forepeak/alerts")[0])])
    assert daemon.standing("agent.plugin") == []
    daemon.kill()
    until(lambda: broker.read("forepeak/status") == ["offline"])


def test_a_missing_broker_is_reported_and_used_once_it_is_there(daemon, broker):
    daemon.start({"mqtt.enabled": True, "mqtt.port": broker.port})
    assert "mqtt" in daemon.alert("agent.plugin").finding.text
    broker.start()
    assert broker.read("forepeak/status") == ["online"]


@pytest.mark.parametrize(
    "setting",
    [{"nmea_relay.to": ["localhost:10110"]}, {"nmea_alerts.to": "/dev/x?baud=fast"}, {"signalk.to": "udp://boat"}],
)
def test_a_malformed_address_is_refused_with_the_config(setting):
    with pytest.raises(InputError, match="HOST"):
        Config.of(setting)
