"""`forepeak replay`."""

import sys
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path

import click
import msgspec

from forepeak.cli.options import configured
from forepeak.cli.printing import print_counts, progress_bar, record_line
from forepeak.config import Config
from forepeak.plugins.registry import Registry
from forepeak.recordings.reader import read_reports
from forepeak.replay import Replay, with_own_ship


@click.command()
@click.argument("files", nargs=-1, required=True, type=Path)
@click.option("--json", "as_json", is_flag=True)
@click.option("--own", type=int)
@click.option("--facts", multiple=True)
@configured
def replay(config: Config, files: tuple[Path, ...], as_json: bool, own: int | None, facts: tuple[str, ...]) -> None:
    config, dropped, out = with_own_ship(config, own), Counter[str](), sys.stdout
    with progress_bar(files) as progress, redirect_stdout(sys.stderr):
        r = Replay(read_reports(files, dropped, progress), config, Registry.load(config), dropped=dropped, facts=facts)
        for records in r.ticks():
            for record in records:
                click.echo(msgspec.json.encode(record).decode() if as_json else record_line(record), out)
    print_counts(r.engine.reports, dropped)
