"""What the commands share."""

import functools
import pkgutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click


class LazyGroup(click.Group):
    """A group whose commands are given as name -> ("module:attribute", one line of help)."""

    def __init__(self, *args: Any, lazy: Mapping[str, tuple[str, str]], **options: Any) -> None:
        super().__init__(*args, **options)
        self._lazy = lazy

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._lazy)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return pkgutil.resolve_name(self._lazy[cmd_name][0]) if cmd_name in self._lazy else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in self._lazy.items()])


def config_options(command: Callable[..., None]) -> Callable[..., None]:
    overrides = click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Override one setting.")
    return click.option("--config", "config_file", type=Path, metavar="FILE", help="The config file.")(
        overrides(command)
    )


def configured(command: Callable[..., None]) -> Callable[..., None]:
    """Add --config and --set to a click command, which gets the checked result as `config`."""

    @config_options
    @functools.wraps(command)
    def with_config(*args: Any, config_file: Path | None, overrides: tuple[str, ...], **options: Any) -> None:
        from forepeak.config import Config

        command(*args, config=Config.load(config_file, overrides), **options)

    return with_config


def stored(command: Callable[..., None]) -> Callable[..., None]:
    """Like `configured`, and add --state-dir, which the command gets as `state_dir` with its default filled in."""

    @configured
    @click.option("--state-dir", type=Path, metavar="DIR", help="Where the log and the learned state are kept.")
    @functools.wraps(command)
    def with_state_dir(*args: Any, state_dir: Path | None, **options: Any) -> None:
        command(*args, state_dir=state_dir or options["config"].state_dir, **options)

    return with_state_dir
