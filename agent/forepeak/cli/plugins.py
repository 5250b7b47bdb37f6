"""`forepeak plugins`."""

import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import click
import msgspec

from forepeak.api.bridge import PluginHealth
from forepeak.api.errors import InputError
from forepeak.api.plugin import API_VERSION, Analyser, Input
from forepeak.cli.options import configured, stored
from forepeak.config import Config
from forepeak.daemon.control import NotRunningError, RemoteBridge
from forepeak.plugins.registry import Registry

TEMPLATES = {
    "pyproject.toml": "pyproject.toml.in",
    "README.md": "README.md.in",
    "src/forepeak_$name/__init__.py": "plugin.py.in",
    "tests/test_$name.py": "test_plugin.py.in",
}


class Listed(msgspec.Struct):
    name: str
    version: str
    state: str
    role: str | None = None
    """Unknown for a module that was not loaded, as are its settings."""
    settings: dict[str, Any] = {}
    runs: int | None = None
    mean_ms: float | None = None
    worst_ms: float | None = None
    last_error: str | None = None


@click.group(invoke_without_command=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each plugin.")
@stored
def plugins(config: Config, state_dir: Path, as_json: bool) -> None:
    """List each plugin with its settings and, while the daemon runs, its state, timing and last error."""
    if click.get_current_context().invoked_subcommand:
        return
    listed = {row.name: row for row in _from_config(config)}
    try:
        running = RemoteBridge(state_dir).status().view.plugins
    except NotRunningError:
        running = []
        click.echo(f"No daemon is running in {state_dir}, so this is what the config says.", err=True)
    for health in running:
        listed[health.name] = _with_health(listed.get(health.name), health)
    if as_json:
        click.echo(msgspec.json.Encoder().encode_lines(list(listed.values())), nl=False)
    else:
        _show(list(listed.values()))


@plugins.command()
@click.argument("name")
@configured
def new(config: Config, name: str) -> None:
    """Write a plugin package with a test, in the new folder forepeak-NAME."""
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
        raise InputError(f"{name!r} cannot name a plugin: use small letters, digits and _, as in shallow_water")
    if name in (*config.sources(), *Config.__struct_fields__, "agent", "export", "test"):
        raise InputError(f"the name {name} is taken")
    folder = Path(f"forepeak-{name}")
    words = {"name": name, "title": name.title().replace("_", ""), "api_version": API_VERSION}
    try:
        folder.mkdir()
    except OSError as error:
        raise InputError(f"cannot make {folder}: {error.strerror}") from error
    for target, template in TEMPLATES.items():
        path = folder / Template(target).substitute(words)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = (files(__package__) / "plugin_template" / template).read_text("utf-8")
        path.write_text(Template(text).substitute(words), "utf-8")
        click.echo(path)
    click.echo(f"\nNext: cd {folder} && pip install -e '.[test]' && pytest", err=True)


def _from_config(config: Config) -> Iterator[Listed]:
    registry = Registry.load(config)
    for entry in registry.loaded:
        plugin = entry.plugin
        role = "analyser" if issubclass(plugin, Analyser) else "input" if issubclass(plugin, Input) else "output"
        state = "off" if not entry.enabled else "shadow" if entry.shadow else "enabled"
        yield Listed(entry.name, entry.source.version, state, role, msgspec.to_builtins(entry.settings))
    for name, why in registry.failed.items():
        yield Listed(name, config.sources()[name].version, "failed to load", last_error=why)
    for source in registry.switched_off:
        yield Listed(source.name, source.version, "off")


def _with_health(row: Listed | None, health: PluginHealth) -> Listed:
    """The daemon may run on another config than ours, so what it says comes first."""
    return Listed(**msgspec.structs.asdict(health), settings=row.settings if row else {})


def _show(listed: list[Listed]) -> None:
    width = max(len(row.name) for row in listed) + 2
    for row in listed:
        timing = f"{row.runs:,} runs, mean {row.mean_ms:.2f} ms, worst {row.worst_ms:.1f} ms" if row.runs else ""
        troubled = row.state in ("failing", "quarantined", "failed to load")
        columns = f"{row.name:{width}}{row.role or '':10}{row.version:8} {row.state:12} {timing}"
        click.secho(columns.rstrip(), bold=row.state != "off", fg="red" if troubled else None)
        if row.last_error:
            click.echo(f"    last error: {row.last_error}")
        given = [f"{key}={_as_typed(value)}" for key, value in row.settings.items() if value is not None]
        if given and row.state != "off":
            click.echo(click.wrap_text("  ".join(given), 100, initial_indent="    ", subsequent_indent="    "))


def _as_typed(value: Any) -> str:
    return msgspec.json.encode(value).decode()
