"""The config file and `--set`, checked against the settings types."""

from __future__ import annotations

import difflib
import inspect
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import msgspec
import tomli
from msgspec import Meta

from forepeak.api.errors import InputError
from forepeak.api.plugin import Plugin, Settings
from forepeak.plugins.sources import Source, find_sources
from forepeak.uplink.settings import ShoreSettings

SYSTEM_CONFIG = Path("/etc/forepeak/config.toml")
SYSTEM_STATE_DIR = Path("/var/lib/forepeak")

_S = TypeVar("_S", bound=msgspec.Struct)


class InputSettings(Settings, frozen=True):
    ports: Annotated[tuple[str, ...], Meta(min_length=1, max_length=32)] = ("/dev/forepeak-ais",)
    silent_after_s: Annotated[float, Meta(ge=2, le=3600)] = 30


class OwnShipSettings(Settings, frozen=True):
    mmsi: Annotated[int, Meta(ge=1, le=999_999_999)] | None = None
    name: str | None = None
    ship_type: Annotated[int, Meta(ge=1, le=99)] | None = None
    length_m: Annotated[float, Meta(gt=0, le=500)] | None = None
    beam_m: Annotated[float, Meta(gt=0, le=130)] | None = None


class TrackSettings(Settings, frozen=True):
    max_targets: Annotated[int, Meta(ge=100, le=100_000)] = 15_000


class StoreSettings(Settings, frozen=True):
    directory: str | None = None
    log_mb: Annotated[float, Meta(ge=1, le=100_000)] = 200
    raw_mb: Annotated[float, Meta(ge=0, le=100_000)] = 200


class SummarySettings(Settings, frozen=True):
    every_min: Annotated[float, Meta(ge=0.05, le=1440)] = 60


class PluginFolderSettings(Settings, frozen=True):
    folder: str | None = None


class Switches(Settings, frozen=True):
    """What the host adds to each plugin's table."""

    enabled: bool | None = None
    shadow: bool = False


class Config(msgspec.Struct, frozen=True):
    input: InputSettings = InputSettings()
    own_ship: OwnShipSettings = OwnShipSettings()
    tracks: TrackSettings = TrackSettings()
    store: StoreSettings = StoreSettings()
    summary: SummarySettings = SummarySettings()
    plugins: PluginFolderSettings = PluginFolderSettings()
    shore: ShoreSettings = ShoreSettings()
    plugin_tables: dict[str, dict[str, Any]] = {}
    file: Path | None = None
    overrides: tuple[str, ...] = ()

    @classmethod
    def load(cls, file: Path | None = None, overrides: Sequence[str] = ()) -> Config:
        """Read the given file, or the system's if there is one, and apply `key=value` overrides."""
        file = file or (SYSTEM_CONFIG if os.access(SYSTEM_CONFIG, os.R_OK) else None)
        config = cls.of(dict(map(_parse_override, overrides)), _read(file) if file else {})
        return msgspec.structs.replace(config, file=file, overrides=tuple(overrides))

    @classmethod
    def of(
        cls, settings: Mapping[str, Any], tables: dict[str, Any] | None = None, extra_names: Sequence[str] = ()
    ) -> Config:
        """From settings such as {"collision.cpa_nm": 1}, laid over a file's tables.

        `extra_names` are those of plugins that will be given as classes.
        """
        tables = dict(tables or {})
        for name, table in tables.items():
            if not isinstance(table, dict):
                raise InputError(f"setting {name} is outside any table: put it under a heading such as [input]")
        for key, value in settings.items():
            name, dot, field = key.partition(".")
            if not dot:
                raise InputError(f"setting {key} needs its table, as in collision.cpa_nm")
            tables[name] = tables.get(name, {}) | {field: value}
        core = {name: _convert(name, tables.pop(name, {}), kind) for name, kind in _core_tables().items()}
        config = cls(**core, plugin_tables=tables)
        config._check_plugin_tables(extra_names)
        return config

    def reloaded(self) -> Config:
        return self.load(self.file, self.overrides)

    @property
    def state_dir(self) -> Path:
        if chosen := self.store.directory or os.environ.get("STATE_DIRECTORY"):
            return Path(chosen)
        if SYSTEM_STATE_DIR.is_dir():
            return SYSTEM_STATE_DIR
        return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "forepeak")

    def sources(self) -> dict[str, Source]:
        return find_sources(self.plugins.folder)

    def switches(self, name: str) -> Switches:
        table = self.plugin_tables.get(name, {})
        return _convert(name, {key: table[key] for key in Switches.__struct_fields__ if key in table}, Switches)

    def plugin_settings(self, plugin: type[Plugin]) -> Any:
        """The plugin's table as its own settings type."""
        table = self.plugin_tables.get(plugin.name, {})
        own = {key: value for key, value in table.items() if key not in Switches.__struct_fields__}
        return _convert(plugin.name, own, _settings_type(plugin), Switches.__struct_fields__)

    def refuse_unknown_tables(self, plugin_names: Iterable[str]) -> None:
        known = [*_core_tables(), *plugin_names]
        for name, table in self.plugin_tables.items():
            if name not in known:
                key = f".{next(iter(table))}" if table else ""
                raise InputError(f"unknown setting {name}{key}: the nearest table is {_nearest(name, known)}")

    def _check_plugin_tables(self, extra_names: Sequence[str]) -> None:
        """Built-ins are checked at once. An outsider's code first runs, and is checked, when it is loaded."""
        if not self.plugin_tables:
            return
        sources = self.sources()
        switched_on = [name for name in self.plugin_tables if self.switches(name).enabled]
        if all(sources[name].built_in for name in switched_on if name in sources):
            self.refuse_unknown_tables([*sources, *extra_names])
        for name, table in self.plugin_tables.items():
            if table and name in sources and sources[name].built_in:
                for plugin in sources[name].load():
                    self.plugin_settings(plugin)


def sample_config() -> str:
    """The commented defaults: the agent's own tables, then each built-in plugin's."""
    samples = [files("forepeak") / "sample.toml", files("forepeak.uplink") / "sample.toml"]
    samples += [files(source.module) / "sample.toml" for source in find_sources(None).values() if source.built_in]
    return "\n".join(sample.read_text("utf-8") for sample in samples)


def _core_tables() -> dict[str, Any]:
    defaults = zip(Config.__struct_fields__, Config.__struct_defaults__, strict=True)
    return {name: type(default) for name, default in defaults if isinstance(default, Settings)}


def _settings_type(plugin: type[Plugin]) -> Any:
    """Only this annotation is evaluated, since a plugin's others may name libraries that it imports late."""
    declaring = next(base for base in plugin.__mro__ if "settings" in inspect.get_annotations(base))
    declared = inspect.get_annotations(declaring)["settings"]
    return attrgetter(declared)(sys.modules[declaring.__module__]) if isinstance(declared, str) else declared


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomli.loads(file.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text: save it as UTF-8") from error
    except tomli.TOMLDecodeError as error:
        found = error.doc[error.pos : error.pos + 1]  # Pasted text brings curly quotes and spaces that look right.
        culprit = "" if found.isascii() else f". The character there is a {unicodedata.name(found, ascii(found))}"
        raise InputError(f"{file} is not valid TOML: {error}{culprit}") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{file} is not valid TOML: a value is too long or too deeply nested") from error


def _parse_override(override: str) -> tuple[str, Any]:
    key, equals, text = override.partition("=")
    if not equals:
        raise InputError(f"--set {override} needs a value, as in --set collision.cpa_nm=0.5")
    try:
        return key.strip(), tomli.loads(f"value = {text}")["value"]
    except tomli.TOMLDecodeError:
        return key.strip(), text  # The shell has taken the quotes off a string.


def _convert(name: str, table: dict[str, Any], kind: type[_S], also_valid: Sequence[str] = ()) -> _S:
    valid = [*kind.__struct_encode_fields__, *also_valid]
    for key in table:
        if key not in valid:
            raise InputError(f"unknown setting {name}.{key}: the nearest is {name}.{_nearest(key, valid)}")
    choices = {field.encode_name: _choices(field.type) for field in msgspec.structs.fields(kind)} if table else {}
    try:
        return msgspec.convert({key: _chosen(table[key], choices[key]) for key in table}, kind, strict=False)
    except msgspec.ValidationError as error:
        located = re.fullmatch(r"(.*) - at `\$\.((\w+).*)`", str(error), re.DOTALL)
        if located is None:
            raise InputError(f"settings [{name}]: {error}") from error
        problem, path, key = located.groups()
        if problem.startswith("Invalid enum value") and choices[key]:
            problem = f"the choices are {', '.join(map(repr, choices[key]))}"
        raise InputError(f"setting {name}.{path} = {table[key]!r}: {problem}") from error


def _choices(declared: Any) -> list[Any]:
    if get_origin(declared) is Literal:
        return list(get_args(declared))
    return [choice for part in get_args(declared) for choice in _choices(part)]


def _chosen(value: Any, choices: list[Any]) -> Any:
    """A choice in its own spelling, as "open_sea" for "Open sea"."""
    if isinstance(value, list):
        return [_chosen(item, choices) for item in value]
    typed = isinstance(value, str) and re.sub("[ -]", "_", value.strip().casefold())
    return next((choice for choice in choices if str(choice).casefold() == typed), value)


def _nearest(word: str, valid: Sequence[str]) -> str:
    return difflib.get_close_matches(word.lower(), valid, n=1, cutoff=0)[0]
