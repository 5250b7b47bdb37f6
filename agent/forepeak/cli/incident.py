"""`forepeak incident`."""

import itertools
from pathlib import Path
from typing import BinaryIO

import click
import msgspec

import forepeak
from forepeak.api.errors import InputError
from forepeak.api.findings import iso_time
from forepeak.cli.options import stored
from forepeak.config import Config
from forepeak.store.database import connect_to_read
from forepeak.store.log import Log
from forepeak.store.raw import lines_between

_MINUTES = click.FloatRange(0, 10_080)


@click.command()
@click.argument("alert", metavar="NUMBER_OR_TIME")
@click.option("--before", default=30.0, type=_MINUTES, show_default=True, help="Minutes before it was raised.")
@click.option("--after", default=20.0, type=_MINUTES, show_default=True, help="Minutes after it was raised.")
@click.option("--out", default="-", type=click.File("wb"), help="Write to this file, not to stdout.")
@stored
def incident(config: Config, state_dir: Path, alert: str, before: float, after: float, out: BinaryIO) -> None:
    """Export the raw input around an alert, or around a UTC time, as a log that `forepeak replay` reads."""
    utc = forepeak.parse_time(_raised_at(state_dir, int(alert.lstrip("#"))) if _is_number(alert) else alert)
    lines = lines_between(state_dir, utc - before * 60, utc + after * 60)
    first = next(lines, None)
    if first is None:
        raise InputError(f"the raw record in {state_dir} holds nothing from around {iso_time(utc)}")
    out.writelines(itertools.chain([first], lines))


def _is_number(text: str) -> bool:
    return text.lstrip("#").isdecimal() and len(text) < 9


def _raised_at(state_dir: Path, number: int) -> str:
    for line in Log(connect_to_read(state_dir)).search(["raised"], number=number, last=1):
        return str(msgspec.json.decode(line)["time"])
    raise InputError(f"the log has no alert #{number}; `forepeak alerts` lists them")
