"""Publishes records and the standing alerts to an MQTT broker."""

from __future__ import annotations

import queue
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec

from forepeak import Alert, Bridge, InputError, Output, Plugin, Record, Settings, hookimpl

if TYPE_CHECKING:
    from paho.mqtt.client import Client
    from paho.mqtt.reasoncodes import ReasonCode

ANSWER_TIMEOUT_S = 10
KEEPALIVE_S = 20
AT_LEAST_ONCE = 1


class MqttSettings(Settings, frozen=True):
    host: str = "127.0.0.1"
    port: Annotated[int, msgspec.Meta(ge=1, le=65_535)] = 1883
    topic: Annotated[str, msgspec.Meta(pattern=r"^[^#+$][^#+]*$")] = "forepeak"
    username: str | None = None
    password_file: str | None = None
    tls: bool = False
    ca_file: str | None = None


class Mqtt(Output):
    """It never reconnects by itself: it fails, so that the bridge hears of it, and the host starts it again."""

    name = "mqtt"
    on_by_default = False
    every_s = 5.0
    settings: MqttSettings

    def __init__(self, settings: MqttSettings) -> None:
        super().__init__(settings)
        self._client = self._new_client()

    def start(self, bridge: Bridge) -> None:
        self._bridge = bridge
        self._standing = b""
        client = self._client
        answers: queue.SimpleQueue[ReasonCode] = queue.SimpleQueue()
        client.on_connect = lambda _client, _data, _flags, reason, _properties: answers.put(reason)
        client.connect(self.settings.host, self.settings.port, KEEPALIVE_S)
        client.loop_start()
        try:
            answer = answers.get(timeout=ANSWER_TIMEOUT_S)
        except queue.Empty:
            raise TimeoutError("the broker did not answer: check mqtt.port and mqtt.tls") from None
        if answer.is_failure:
            raise ConnectionRefusedError(f"the broker refused the connection: {answer}")
        self._publish("status", b"online", retain=True)
        self.poll()

    def send(self, record: Record) -> None:
        if record["event"] == "summary":
            self._publish("summary", msgspec.json.encode(record), retain=True)
        else:
            self._publish("events", msgspec.json.encode(record), retain=False)
            self.poll()

    def poll(self) -> None:
        if not self._client.is_connected():
            raise ConnectionError("the connection to the broker was lost")
        standing = msgspec.json.encode([_outline(alert) for alert in self._bridge.view().alerts])
        if standing != self._standing:
            self._publish("alerts", standing, retain=True)
            self._standing = standing

    def stop(self) -> None:
        # The broker sends the will only for a connection that breaks.
        self._client.publish(f"{self.settings.topic}/status", b"offline", retain=True)
        self._client.disconnect()
        self._client.loop_stop()

    def _new_client(self) -> Client:
        try:
            from paho.mqtt.client import Client
            from paho.mqtt.enums import CallbackAPIVersion
        except ModuleNotFoundError:
            raise InputError("MQTT needs paho-mqtt. Install Forepeak with its extra, as in '.[mqtt]'") from None
        settings = self.settings
        client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        client.will_set(f"{settings.topic}/status", b"offline", AT_LEAST_ONCE, retain=True)
        if settings.username:
            password = settings.password_file and Path(settings.password_file).read_text("utf-8-sig").strip()
            client.username_pw_set(settings.username, password)
        if settings.tls or settings.ca_file:
            client.tls_set(settings.ca_file)
        return client

    def _publish(self, subtopic: str, payload: bytes, retain: bool) -> None:
        message = self._client.publish(f"{self.settings.topic}/{subtopic}", payload, AT_LEAST_ONCE, retain)
        message.wait_for_publish(ANSWER_TIMEOUT_S)
        if not message.is_published():
            raise TimeoutError("the broker did not confirm a message")


def _outline(alert: Alert) -> Record:
    return {
        "alert": alert.number,
        "kind": alert.finding.kind,
        "priority": alert.priority,
        "mmsi": alert.finding.mmsi,
        "text": alert.finding.text,
        "since": alert.since,
        "acknowledged": alert.acknowledged,
    }


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    return [Mqtt]
