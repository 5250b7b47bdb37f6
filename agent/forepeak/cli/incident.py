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
from forepeak.plugins.registry import Registry
from forepeak.report.crew_entries import changes_from, with_entries
from forepeak.store.database import connect_to_read
from forepeak.store.log import Log
from forepeak.store.raw import lines_between

_MINUTES = click.FloatRange(0, 10_080)


@click.command()
@click.argument("alert", metavar="NUMBER_OR_TIME")
@click.option("--before", default=30.0, type=_MINUTES, show_default=True, help="Minutes before it was raised.")
@click.option("--after", default=20.0, type=_MINUTES, show_default=True, help="Minutes after it last escalated.")
@click.option("--out", default="-", type=click.File("wb"), help="Write to this file, not to stdout.")
@stored
def incident(config: Config, state_dir: Path, alert: str, before: float, after: float, out: BinaryIO) -> None:
    """Export the raw input and crew entries around an alert, or a UTC time, as a log that `forepeak replay` reads."""
    log = Log(connect_to_read(state_dir))
    times = _times_of(log, int(alert.lstrip("#"))) if _is_number(alert) else [alert]
    raised_utc, worst_utc = forepeak.parse_time(times[0]), forepeak.parse_time(times[-1])
    start_utc, end_utc = raised_utc - before * 60, worst_utc + after * 60
    lines = lines_between(state_dir, start_utc, end_utc)
    first = next(lines, None)
    if first is None:
        raise InputError(f"the raw record in {state_dir} holds nothing from around {iso_time(raised_utc)}")
    fields = [field for analyser in Registry.load(config).analysers() for field in analyser.plugin.entries]
    entered = map(msgspec.json.decode, log.search(["entry"], until=iso_time(end_utc + 1)))
    changes = changes_from(start_utc, entered, {field.name: field.lasts_s for field in fields})
    out.writelines(with_entries(itertools.chain([first], lines), changes))


def _is_number(text: str) -> bool:
    return text.lstrip("#").isdecimal() and len(text) < 9


def _times_of(log: Log, number: int) -> list[str]:
    """When an alert was raised, and each time that it escalated. After a log was set aside, a number may recur."""
    for line in log.search(["raised"], number=number, last=1):
        events = log.search(["raised", "escalated"], number=number, since=msgspec.json.decode(line)["time"])
        return [msgspec.json.decode(event)["time"] for event in events]
    raise InputError(f"the log has no alert #{number}; `forepeak alerts` lists them")
