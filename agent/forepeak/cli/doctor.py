"""`forepeak doctor`."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from forepeak.api.errors import InputError
from forepeak.cli.options import stored
from forepeak.config import Config
from forepeak.daemon.control import RemoteBridge, Status
from forepeak.doctor import advice
from forepeak.doctor.devices import holders, identity, serial_ports
from forepeak.doctor.listening import Heard, listen
from forepeak.plugins.registry import Registry


@click.command()
@click.argument("named", nargs=-1, metavar="[DEVICE_OR_URL]...")
@click.option("--seconds", type=click.FloatRange(1, 3600), default=30, help="The longest that it listens. [30]")
@stored
def doctor(config: Config, state_dir: Path, named: tuple[str, ...], seconds: float) -> None:
    """Listen to the ports named, or to every serial port and configured input, and say what to do.

    It never writes to a port. Exits with 1 unless both AIS and own ship's position are heard.
    """
    expected = named or config.input.ports
    ports = {identity(port): port for port in (*(() if named else serial_ports()), *expected)}
    status = _running_watch(state_dir)
    inputs = status.view.inputs if status else []
    watched = [health for health in inputs if ports.pop(identity(health.port), None) or not named]
    for health in watched:
        _show(health.port, [f"The running daemon has this port: {health.detail}."])
    for port in [port for port in ports.values() if port not in expected]:
        if programs := holders(port):  # Listening would change its baud rate and take their bytes.
            _show(ports.pop(identity(port)), [advice.in_use(programs)])
    if ports:
        click.echo(f"Listening for up to {seconds:g} s...", err=True)
    everything = listen(list(ports.values()), Registry.load(config), seconds)
    for heard in everything:
        _show(heard.port, advice.about_port(heard))
    working = [health.port for health in watched if health.state == "ok"]
    sys.exit(0 if _conclude(config, everything, status if working else None, working) else 1)


def _conclude(config: Config, everything: Sequence[Heard], status: Status | None, working: list[str]) -> bool:
    """What the daemon hears on the `working` ports counts too."""
    ais, own_position = any(heard.ais for heard in everything), any(heard.own_position for heard in everything)
    if status:
        own_ship = status.view.own_ship
        ais |= bool(status.target_count or (own_ship and own_ship.mmsi))
        own_position |= own_ship is not None
    if useful := [heard.port for heard in everything if heard.ais or heard.own_position]:
        if {*map(identity, useful)} <= {*map(identity, config.input.ports)}:
            click.echo("The config already names these ports.")
        else:
            click.echo(advice.config_lines([*working, *useful]))
    click.echo(advice.verdict(ais, own_position))
    return ais and own_position


def _running_watch(state_dir: Path) -> Status | None:
    try:
        return RemoteBridge(state_dir).status()
    except InputError:
        return None


def _show(port: str, sentences: Iterable[str]) -> None:
    click.secho(port, bold=True)
    click.echo("".join(f"  {sentence}\n" for sentence in sentences))
