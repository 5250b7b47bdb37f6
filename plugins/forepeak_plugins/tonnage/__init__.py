"""Gross tonnage, deadweight and tonnage class from a ship's type and dimensions, by nearest neighbours."""

from forepeak import Plugin, hookimpl


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    from forepeak_plugins.tonnage.analyser import TonnageAnalyser

    return [TonnageAnalyser]
