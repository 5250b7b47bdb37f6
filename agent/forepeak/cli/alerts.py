"""`forepeak alerts`."""

import re
import sqlite3
import sys
import time
from pathlib import Path

import click
import msgspec

import forepeak
from forepeak.api.errors import InputError
from forepeak.api.findings import PRIORITIES, Priority, iso_time
from forepeak.cli.options import stored
from forepeak.cli.printing import record_line
from forepeak.config import Config
from forepeak.store.database import connect_to_read
from forepeak.store.log import ALERT_EVENTS, Log

CSV_COLUMNS = ("time", "event", "alert", "kind", "priority", "mmsi", "text", "reason")
SHOWN_TO_PEOPLE = 50
_SECONDS = {"m": 60, "h": 3600, "d": 86_400}


@click.command()
@click.option("--json", "form", flag_value="json", help="Print one JSON object a line.")
@click.option("--csv", "form", flag_value="csv", help="Print a table for a spreadsheet.")
@click.option("--since", metavar="TIME", help="From a UTC time, or from so long ago: 30m, 12h, 7d.")
@click.option("--until", metavar="TIME", help="Up to a time, likewise.")
@click.option("--kind", help="Only this kind and its sub-kinds, such as collision or anomaly.")
@click.option("--priority", type=click.Choice(PRIORITIES, case_sensitive=False), help="Only this priority and above.")
@click.option("--mmsi", type=click.IntRange(0, 999_999_999), metavar="MMSI", help="Only this vessel's.")
@click.option("--last", type=click.IntRange(1, 10**9), metavar="N", help="Only the latest N events.")
@click.option("--shadow", is_flag=True, help="What plugins in shadow mode would have raised, instead.")
@click.option("--all", "everything", is_flag=True, help="Summaries and crew entries too.")
@stored
def alerts(
    config: Config,
    state_dir: Path,
    form: str | None,
    since: str | None,
    until: str | None,
    kind: str | None,
    priority: Priority | None,
    mmsi: int | None,
    last: int | None,
    shadow: bool,
    everything: bool,
) -> None:
    """Print the events of the local log in time order. On a terminal, with no filter, it shows the latest 50."""
    if not (form or since or until or kind or priority or mmsi or last) and sys.stdout.isatty():
        last = SHOWN_TO_PEOPLE
    events = [*(["shadow"] if shadow else ALERT_EVENTS), *(["summary", "entry", "gap"] if everything else [])]
    log = Log(connect_to_read(state_dir))
    try:
        period = {"since": _moment(since), "until": _moment(until)}
        lines = log.search(events, kind=kind, priority=priority, mmsi=mmsi, last=last, number=None, **period)
        if form == "json":
            sys.stdout.buffer.writelines(line + b"\n" for line in lines)
        elif form == "csv":
            table = forepeak.csv_writer(sys.stdout)
            table.writerow(CSV_COLUMNS)
            table.writerows(list(map(msgspec.json.decode(line).get, CSV_COLUMNS)) for line in lines)
        else:
            colour = sys.stdout.isatty()
            sys.stdout.writelines(record_line(msgspec.json.decode(line), colour) + "\n" for line in lines)
    except (sqlite3.Error, msgspec.DecodeError) as error:
        raise InputError(f"the log in {state_dir} is damaged: {error}") from error


def _moment(text: str | None) -> str | None:
    if text is None:
        return None
    ago = re.fullmatch(r"(\d{1,5}) ?([mhd])", text)
    return iso_time(time.time() - int(ago[1]) * _SECONDS[ago[2]] if ago else forepeak.parse_time(text))
