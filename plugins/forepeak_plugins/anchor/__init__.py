"""The anchor watch."""

from forepeak import Plugin, hookimpl


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    from forepeak_plugins.anchor.watch import AnchorWatch

    return [AnchorWatch]
