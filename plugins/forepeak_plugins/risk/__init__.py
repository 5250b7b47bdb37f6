"""How bad an accident would be, by an extreme learning machine, and a five-step safety level built on that."""

from forepeak import Plugin, hookimpl


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    from forepeak_plugins.risk.analyser import RiskAnalyser

    return [RiskAnalyser]
