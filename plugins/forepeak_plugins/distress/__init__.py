"""Distress beacons, live or in test, and safety messages."""

from forepeak import Plugin, hookimpl


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    from forepeak_plugins.distress.watch import DistressWatch

    return [DistressWatch]
