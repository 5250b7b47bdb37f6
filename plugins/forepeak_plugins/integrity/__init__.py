"""Whether what vessels claim can be true, and signs of interference with GNSS."""

from forepeak import Plugin, hookimpl


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    from forepeak_plugins.integrity.watch import IntegrityWatch

    return [IntegrityWatch]
