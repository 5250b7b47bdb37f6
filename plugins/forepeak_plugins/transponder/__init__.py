"""The transponder's own faults, and whether what it says of own ship is fresh and true."""

from forepeak import Plugin, hookimpl


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    from forepeak_plugins.transponder.watch import TransponderWatch

    return [TransponderWatch]
