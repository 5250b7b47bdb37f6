"""Where plugins come from. Finding them runs none of their code."""

import functools
import importlib
import importlib.metadata
import importlib.util
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import pluggy

from forepeak.api import plugin as contract
from forepeak.api.errors import InputError
from forepeak.api.plugin import API_VERSION, Analyser, Input, Output, Plugin

ENTRY_POINT_GROUP = "forepeak.plugins"


@dataclass(frozen=True)
class Source:
    """A module with a `forepeak_plugins` hook, named by its entry point or by its file."""

    name: str
    module: str
    version: str
    built_in: bool = False
    file: Path | None = None

    def load(self) -> list[type[Plugin]]:
        hooks = pluggy.PluginManager("forepeak")  # One for each module, so that its exception discards no other.
        hooks.add_hookspecs(contract)
        hooks.register(self._import())
        plugins = [plugin for result in hooks.hook.forepeak_plugins() for plugin in result]
        if not plugins:
            raise TypeError("it registers nothing: it needs a forepeak_plugins function marked with @hookimpl")
        for plugin in plugins:
            if not (isinstance(plugin, type) and issubclass(plugin, Analyser | Input | Output)):
                raise TypeError(f"{plugin!r} is not a subclass of Analyser, Input or Output")
            if plugin.api_version != API_VERSION:
                raise TypeError(f"{plugin.name} is written for API version {plugin.api_version}, not {API_VERSION}")
        return plugins

    def _import(self) -> ModuleType:
        if self.file is None:
            return importlib.import_module(self.module)
        spec = importlib.util.spec_from_file_location(self.module, self.file)
        assert spec is not None and spec.loader is not None
        module = sys.modules[self.module] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module


def find_sources(folder: str | None) -> dict[str, Source]:
    """The installed plugins, then the single files in the folder."""
    sources = dict(_installed())
    if folder is not None:
        if not Path(folder).is_dir():
            raise InputError(f"setting plugins.folder: {folder} is not a folder")
        for file in sorted(Path(folder).glob("[!_.]*.py")):
            if file.stem.startswith("test_"):
                continue
            if file.stem in sources:
                raise InputError(f"{file} has the name of an installed plugin: rename it")
            sources[file.stem] = Source(file.stem, f"forepeak_file_{file.stem}", "file", file=file)
    return sources


@functools.cache
def _installed() -> dict[str, Source]:
    ours = importlib.metadata.distribution("forepeak")
    version = ours.version
    points = ours.entry_points.select(group=ENTRY_POINT_GROUP)
    sources = {point.name: Source(point.name, point.module, version, built_in=True) for point in points}
    for point in importlib.metadata.entry_points(group=ENTRY_POINT_GROUP):
        if point.name not in sources and point.dist is not None:
            sources[point.name] = Source(point.name, point.module, point.dist.version)
    return sources
