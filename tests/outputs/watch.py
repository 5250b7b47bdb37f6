"""A stand-in for the host, so that a test can put one output through an alert's whole life."""

import contextlib

import msgspec

from forepeak import Alert, Finding, InputHealth, View, iso_time

NOON = 1_798_891_200.0


class Watch:
    def __init__(self, inputs=()):
        self.alerts = {}
        self.output = None
        self.inputs = [InputHealth(port, "ok", "", 7) for port in inputs]
        self.plugins = []

    def view(self):
        return View(
            now=0.0, utc=NOON, utc_trusted=True, own_ship=None, targets=[], alerts=list(self.alerts.values()),
            facts={}, entry_fields=[], entries={}, plugins=self.plugins, reports=12, dropped={"bad checksum": 3},
            inputs=self.inputs,
        )  # fmt: skip

    @contextlib.contextmanager
    def running(self, output):
        self.output = output
        try:
            output.start(self)
            yield output
        finally:
            self.output = None
            output.stop()

    def raise_alert(self, number, priority="warning", text="ALPHA: CPA 0.1 NM", kind="collision", **about):
        finding = Finding(kind, priority, text, **{"mmsi": 244_000_000 + number} | about)
        self.alerts[number] = Alert(number, "test", finding, priority, iso_time(NOON), 0.0)
        self._tell("raised", self.alerts[number])

    def escalate(self, number, priority):
        self._change("escalated", number, priority=priority, acknowledged_at=None)

    def acknowledge(self, number):
        self._change("acknowledged", number, acknowledged_at=1.0)

    def remind(self, number):
        self._change("reminded", number, acknowledged_at=None)

    def clear(self, number):
        self._tell("cleared", self.alerts.pop(number))

    def _change(self, event, number, **changes):
        self.alerts[number] = msgspec.structs.replace(self.alerts[number], **changes)
        self._tell(event, self.alerts[number])

    def _tell(self, event, alert):
        if self.output:
            self.output.send({"event": event, "alert": alert.number, "text": alert.finding.text})
