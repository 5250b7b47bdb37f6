"""The plugins that a config enables, each with its checked settings."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from forepeak.api.errors import InputError
from forepeak.api.plugin import Analyser, Input, Plugin
from forepeak.config import Config
from forepeak.plugins.guard import Guard, describe, pass_on_ctrl_c
from forepeak.plugins.sources import Source

P = TypeVar("P", bound=Plugin)


@dataclass(frozen=True)
class Registered(Generic[P]):
    plugin: type[P]
    source: Source
    settings: Any
    enabled: bool
    shadow: bool

    @property
    def name(self) -> str:
        return self.plugin.name

    def create(self) -> P:
        return self.plugin(self.settings)


@dataclass
class Registry:
    loaded: list[Registered[Any]] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    """Why each enabled module that could not be loaded was not."""
    switched_off: list[Source] = field(default_factory=list)
    """Outsiders' modules that are not enabled, and so were not even imported."""

    @classmethod
    def load(
        cls,
        config: Config,
        guard: Guard | None = None,
        extra: Sequence[type[Plugin]] = (),
        only: Collection[str] | None = None,
    ) -> "Registry":
        """A module that fails is noted and left out. Bad settings raise InputError.

        Tests add `extra` classes, which take the place of installed ones of their name, and may load `only` some.
        """
        registry, sources = cls(), config.sources()
        replaced = [plugin.name for plugin in extra]
        for source in sources.values():
            if source.name in replaced or (only is not None and source.name not in only):
                continue
            if not (source.built_in or config.switches(source.name).enabled):
                registry.switched_off.append(source)
                continue
            try:
                plugins = (guard or Guard()).call(source.name, source.built_in, source.load, starting=True)
                registry.loaded += [_register(plugin, source, config) for plugin in plugins]
            except InputError:
                raise
            except BaseException as fault:
                pass_on_ctrl_c(fault)
                registry.failed[source.name] = describe(fault)
        registry.loaded += [_register(plugin, Source(plugin.name, plugin.__module__, ""), config) for plugin in extra]
        if not registry.failed:
            config.refuse_unknown_tables([*sources, *(entry.name for entry in registry.loaded)])
        return registry

    def enabled(self, role: type[P]) -> list[Registered[P]]:
        return [entry for entry in self.loaded if entry.enabled and issubclass(entry.plugin, role)]

    def input_for(self, port: str) -> Registered[Input]:
        scheme, inputs = port.partition("://")[0] if "://" in port else "", self.enabled(Input)
        for entry in inputs:
            if scheme in entry.plugin.schemes:
                return entry
        known = ", ".join(f"{other}://" for entry in inputs for other in entry.plugin.schemes if other)
        raise InputError(f"no enabled input reads {port}; there are paths and {known}")

    def analysers(self) -> list[Registered[Analyser]]:
        """In running order: collision, the other built-ins, then outsiders, each after those whose facts it needs."""
        waiting = sorted(
            self.enabled(Analyser), key=lambda entry: (entry.name != "collision", not entry.source.built_in)
        )
        ordered: list[Registered[Analyser]] = []
        while waiting:
            ready = (entry for entry in waiting if not _waits(entry, waiting))
            ordered.append(next(ready, waiting[0]))  # In a circle of needs, one gets the last tick's facts.
            waiting.remove(ordered[-1])
        return ordered

    def built_in_analysers(self) -> list[str]:
        """The names of all that should be keeping watch, whether or not they are."""
        loaded = [e.name for e in self.loaded if e.source.built_in and issubclass(e.plugin, Analyser)]
        return [*loaded, *self.failed]

    def reserved_names(self) -> set[str]:
        """Alert kinds and facts that only built-ins may give, so that no outsider can mask a collision."""
        built_ins = [entry.plugin for entry in self.enabled(Analyser) if entry.source.built_in]
        return {"agent", *(name for plugin in built_ins for name in (plugin.name, *plugin.gives))}


def _waits(entry: Registered[Analyser], others: list[Registered[Analyser]]) -> bool:
    return any(set(entry.plugin.needs) & set(other.plugin.gives) for other in others if other is not entry)


def _register(plugin: type[Plugin], source: Source, config: Config) -> Registered[Any]:
    switches = config.switches(plugin.name)
    enabled = plugin.on_by_default if switches.enabled is None else switches.enabled
    return Registered(plugin, source, config.plugin_settings(plugin), enabled, switches.shadow)
