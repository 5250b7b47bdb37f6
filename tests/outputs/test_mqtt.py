import json
import subprocess

import pytest

from daemon import until
from forepeak_plugins.mqtt import Mqtt, MqttSettings
from outputs.watch import Watch

KEPT_SESSION = ("-c", "-i", "reader", "-q", "1")


def test_mosquitto_gets_the_events_in_order_and_keeps_what_stands(broker):
    broker.start()
    broker.read("ship/events", *KEPT_SESSION, count=0)
    watch = Watch()
    with watch.running(Mqtt(MqttSettings(port=broker.port, topic="ship"))) as output:
        watch.raise_alert(1, text='A "B"\nC')
        watch.raise_alert(2)
        watch.acknowledge(1)
        watch.clear(2)
        output.send({"event": "summary", "distance_nm": 12.5})
        events = map(json.loads, broker.read("ship/events", *KEPT_SESSION, count=4))
        assert [(each["event"], each["alert"]) for each in events] == [
            ("raised", 1), ("raised", 2), ("acknowledged", 1), ("cleared", 2),
        ]  # fmt: skip
        (standing,) = json.loads(broker.read("ship/alerts")[0])
        assert (standing["text"], standing["acknowledged"]) == ('A "B"\nC', True)
        assert json.loads(broker.read("ship/summary")[0])["distance_nm"] == 12.5
        assert broker.read("ship/status") == ["online"]
    until(lambda: broker.read("ship/status") == ["offline"])


def test_a_lost_broker_is_a_fault_and_a_new_start_restates_the_alerts(broker):
    broker.start()
    watch, settings = Watch(), MqttSettings(port=broker.port)
    with watch.running(Mqtt(settings)) as output:
        watch.raise_alert(1)
        broker.stop()
        with pytest.raises(ConnectionError, match="lost"):
            until(output.poll)
    broker.start()
    with watch.running(Mqtt(settings)):
        assert json.loads(broker.read("forepeak/alerts")[0])[0]["alert"] == 1


def test_it_logs_in_and_says_so_when_the_password_is_wrong(broker, program, tmp_path):
    subprocess.run([program("mosquitto_passwd"), "-c", "-b", tmp_path / "users", "ship", "open sesame"], check=True)
    broker.start(f"password_file {tmp_path / 'users'}", login=["-u", "ship", "-P", "open sesame"])
    password = tmp_path / "password"
    settings = MqttSettings(port=broker.port, username="ship", password_file=str(password))
    password.write_text("\ufeffopen sesame\r\n", "utf-8")
    with Watch().running(Mqtt(settings)):
        assert broker.read("forepeak/status") == ["online"]
    password.write_text("wrong")
    with pytest.raises(ConnectionRefusedError, match="Not authorized"), Watch().running(Mqtt(settings)):
        pass


def test_tls_takes_only_a_broker_that_it_can_verify(broker, program, tmp_path):
    certificate, key = tmp_path / "broker.pem", tmp_path / "broker.key"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([program("openssl"), *request.split(), "-out", certificate, "-keyout", key], check=True)
    broker.start("allow_anonymous true", f"certfile {certificate}", f"keyfile {key}", login=["--cafile", certificate])
    with Watch().running(Mqtt(MqttSettings(port=broker.port, ca_file=str(certificate)))):
        assert broker.read("forepeak/status") == ["online"]
    unknown = Mqtt(MqttSettings(port=broker.port, tls=True))
    with pytest.raises(OSError, match="CERTIFICATE_VERIFY_FAILED"), Watch().running(unknown):
        pass
