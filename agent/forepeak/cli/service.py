"""`forepeak service`."""

from collections.abc import Iterator
from pathlib import Path

import click

from forepeak.api.errors import InputError
from forepeak.cli.options import config_options
from forepeak.service.installation import Installation

_root_option = click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default="/",
    help="Work on a system image in this folder, which has Forepeak in /opt/forepeak. Nothing is started or stopped.",
)


@click.group()
def service() -> None:
    """Install or remove the systemd service."""


@service.command()
@click.option("--port", type=Path, metavar="DEVICE", help="The transponder's port, to be named /dev/forepeak-ais.")
@_root_option
@config_options
def install(port: Path | None, root: Path, config_file: Path | None, overrides: tuple[str, ...]) -> None:
    """Write the unit, the user, a config unless there is one, and a udev rule; then start the watch.

    The new config is a copy of --config, or else the commented defaults, with each --set written in.
    """
    _report(Installation(root).install(port, config_file, overrides))


@service.command()
@_root_option
def uninstall(root: Path) -> None:
    """Stop the watch and remove the service. The config and the log are kept."""
    _report(Installation(root).uninstall())


def _report(steps: Iterator[str]) -> None:
    try:
        for step in steps:
            click.echo(step)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from error
