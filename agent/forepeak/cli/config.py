"""`forepeak config`."""

from pathlib import Path

import click

from forepeak.api.errors import InputError
from forepeak.cli.options import config_options
from forepeak.config import Config, sample_config
from forepeak.daemon.config_check import check_config


@click.group()
def config() -> None:
    """Check a config file, or print the commented defaults."""


@config.command()
@click.argument("file", required=False, type=Path)
@config_options
def check(file: Path | None, config_file: Path | None, overrides: tuple[str, ...]) -> None:
    """Exit with an error that names the setting, unless the daemon would start and load every plugin."""
    loaded = Config.load(file or config_file, overrides)
    registry = check_config(loaded)
    for name, why in registry.failed.items():
        raise InputError(f"plugin {name} cannot be loaded: {why}")
    click.echo(f"Good. Enabled: {', '.join(entry.name for entry in registry.loaded if entry.enabled)}.")


@config.command()
def sample() -> None:
    """Print a config file with every setting, its default and what it does."""
    click.echo(sample_config(), nl=False)
