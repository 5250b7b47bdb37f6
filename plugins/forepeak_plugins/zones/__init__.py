"""Entry, exit and speed limits for areas drawn in a GeoJSON file."""

from forepeak import Plugin, hookimpl


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    from forepeak_plugins.zones.watch import ZoneWatch

    return [ZoneWatch]
