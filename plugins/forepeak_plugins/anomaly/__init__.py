"""Predicts each moving vessel's track with a GRU and the lanes learned aboard, and flags abnormal movement."""

from forepeak import Plugin, hookimpl
from forepeak_plugins.anomaly.analyser import Anomaly


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    return [Anomaly]
