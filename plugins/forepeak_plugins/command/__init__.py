"""Runs a program when an alert should sound, and another when all is quiet again: enough to work a buzzer."""

import os
import subprocess
from typing import Annotated

import msgspec

from forepeak import PRIORITIES, Alert, Bridge, InputError, Output, Plugin, Priority, Record, Settings, hookimpl


class CommandSettings(Settings, frozen=True):
    run: tuple[str, ...] = ()
    run_when_quiet: tuple[str, ...] = ()
    from_priority: Priority = "alarm"
    timeout_s: Annotated[float, msgspec.Meta(gt=0, le=600)] = 10.0


class Command(Output):
    name = "command"
    on_by_default = False
    settings: CommandSettings

    def __init__(self, settings: CommandSettings) -> None:
        super().__init__(settings)
        if not settings.run:
            raise InputError('command.run is empty: give a program and its arguments, as in ["aplay", "alarm.wav"]')

    def start(self, bridge: Bridge) -> None:
        self._bridge = bridge
        self._sounding: set[tuple[int, Priority]] | None = None  # Nobody knows how the buzzer was left.
        self._follow()

    def send(self, record: Record) -> None:
        self._follow()

    def _follow(self) -> None:
        """Goes by what stands now, so that a slow program never sounds for an alert that is already dealt with."""
        loud = PRIORITIES[PRIORITIES.index(self.settings.from_priority) :]
        alerts = [alert for alert in self._bridge.view().alerts if alert.priority in loud and not alert.acknowledged]
        before, self._sounding = self._sounding, {(alert.number, alert.priority) for alert in alerts}
        for alert in alerts:
            if (alert.number, alert.priority) not in (before or ()):
                self._run(self.settings.run, _described(alert))
        if not alerts and before != set() and self.settings.run_when_quiet:
            self._run(self.settings.run_when_quiet, {})

    def _run(self, arguments: tuple[str, ...], variables: dict[str, str]) -> None:
        """There is no shell, and radio text reaches the program only in variables, so it cannot become a command."""
        inherited = {name: os.environ[name] for name in ("PATH", "HOME", "LANG") if name in os.environ}
        subprocess.run(
            arguments,
            env=inherited | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            timeout=self.settings.timeout_s,
            check=True,
        )


def _described(alert: Alert) -> dict[str, str]:
    finding = alert.finding
    return {
        "FOREPEAK_ALERT": str(alert.number),
        "FOREPEAK_KIND": finding.kind,
        "FOREPEAK_PRIORITY": alert.priority,
        "FOREPEAK_MMSI": f"{finding.mmsi:09d}" if finding.mmsi else "",
        "FOREPEAK_TEXT": finding.text.replace("\0", " "),
    }


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    return [Command]
