"""Collision alerts from plain geometry: one for each encounter, at limits that follow the waters."""

from forepeak import Plugin, hookimpl


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    from forepeak_plugins.collision.watch import CollisionWatch

    return [CollisionWatch]
