"""`forepeak ack`, `enter` and `drill`: what the crew does to the running watch."""

from pathlib import Path

import click

from forepeak.api.errors import InputError
from forepeak.cli.options import stored
from forepeak.config import Config
from forepeak.daemon.control import RemoteBridge


@click.command()
@click.argument("numbers", nargs=-1, type=click.IntRange(1, 2**53))
@click.option("--all", "everything", is_flag=True, help="Every standing alert, as when no number is given.")
@stored
def ack(config: Config, state_dir: Path, numbers: tuple[int, ...], everything: bool) -> None:
    """Acknowledge the alerts with these numbers, or all. One that escalates asks again."""
    bridge = RemoteBridge(state_dir)
    standing = {alert.number: alert for alert in bridge.status().view.alerts}
    if unknown := set(numbers) - set(standing):
        raise InputError(f"no alert #{min(unknown)} stands; `forepeak status` lists those that do")
    changed = [
        done for number in (standing if everything or not numbers else numbers) for done in bridge.acknowledge(number)
    ]
    for number in changed:
        click.echo(f"Acknowledged #{number}: {standing[number].finding.text}")
    if not changed:
        click.echo("Nothing was waiting to be acknowledged.")


@click.command()
@click.argument("entries", nargs=-1, metavar="[NAME=VALUE]...")
@stored
def enter(config: Config, state_dir: Path, entries: tuple[str, ...]) -> None:
    """Make crew entries, then list them all. NAME= with no value withdraws one."""
    bridge = RemoteBridge(state_dir)
    for entry in entries:
        name, equals, value = entry.partition("=")
        if not equals:
            raise InputError(f"{entry!r} is not NAME=VALUE, as in visibility=poor")
        bridge.enter(name, value or None)
    view = bridge.status().view
    for field in view.entry_fields:
        made = view.entries.get(field.name)
        lasts = f" for {(made.expires_at - view.now) / 3600:.1f} h" if made and made.expires_at else ""
        choices = f": {', '.join(field.choices)}" if field.choices else ""
        click.echo(f"{field.name:18} {(made.value if made else '-') + lasts:24} {field.label}{choices}")


@click.command()
@stored
def drill(config: Config, state_dir: Path) -> None:
    """Raise a labelled test alarm on the display and every output. It clears after a minute."""
    RemoteBridge(state_dir).drill()
    click.echo("The test alarm is raised.")
