"""`forepeak incident`."""

import math
from pathlib import Path
from typing import BinaryIO

import click
import msgspec

import forepeak
from forepeak.api.errors import InputError
from forepeak.api.findings import iso_time
from forepeak.cli.options import stored
from forepeak.config import Config
from forepeak.intake.sentences import frame_sentence
from forepeak.plugins.registry import Registry
from forepeak.recordings.stamps import stamped
from forepeak.report.crew_entries import Change, changes_from, with_entries
from forepeak.store.database import connect_to_read
from forepeak.store.log import Log
from forepeak.store.raw import FLUSH_EVERY_S, lines_between

RUN_ON_S = 10
"""A record may end just before its alert's tick, as after a power cut. A last line takes the replay's clock past it."""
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
    changes, first_utc, last_utc = _entries(config, log, start_utc, end_utc), math.inf, -math.inf
    for utc, line in with_entries(lines_between(state_dir, start_utc, end_utc), changes):
        out.write(line)
        first_utc, last_utc = min(first_utc, utc), max(last_utc, utc)
    if first_utc > last_utc:
        raise InputError(f"the raw record in {state_dir} holds nothing from around {iso_time(raised_utc)}")
    if _is_number(alert) and last_utc < worst_utc + RUN_ON_S:
        out.write(stamped(frame_sentence("PFPKEND,1").rstrip(), worst_utc + RUN_ON_S))
    click.echo(f"Exported the input from {iso_time(first_utc)} to {iso_time(last_utc)}.", err=True)
    if last_utc < end_utc - FLUSH_EVERY_S:
        click.echo("The record holds no more of that time. A running daemon adds to it once a minute.", err=True)


def _entries(config: Config, log: Log, start_utc: float, end_utc: float) -> list[Change]:
    fields = [field for analyser in Registry.load(config).analysers() for field in analyser.plugin.entries]
    records = map(msgspec.json.decode, log.search(["entry"], until=iso_time(end_utc + 1)))
    return changes_from(start_utc, records, {field.name: field.lasts_s for field in fields})


def _is_number(text: str) -> bool:
    return text.lstrip("#").isdecimal() and len(text) < 9


def _times_of(log: Log, number: int) -> list[str]:
    """When an alert was raised, and each time that it escalated. After a log was set aside, a number may recur."""
    for line in log.search(["raised"], number=number, last=1):
        events = log.search(["raised", "escalated"], number=number, since=msgspec.json.decode(line)["time"])
        return [msgspec.json.decode(event)["time"] for event in events]
    raise InputError(f"the log has no alert #{number}; `forepeak alerts` lists them")
