"""Counts vessels through gates, in zones and around own ship, and forecasts the counts."""

from forepeak import Plugin, hookimpl


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    from forepeak_plugins.flow.analyser import TrafficFlow

    return [TrafficFlow]
