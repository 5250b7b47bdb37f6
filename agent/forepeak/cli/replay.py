"""`forepeak replay`."""

import logging
import math
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

import click
import msgspec

from forepeak.api.errors import InputError
from forepeak.api.findings import Record
from forepeak.api.plugin import Output
from forepeak.cli.options import configured
from forepeak.cli.printing import print_counts, progress_bar, record_line
from forepeak.config import Config
from forepeak.daemon.watch import Watch
from forepeak.engine.engine import SWEEP_S, Engine
from forepeak.engine.saved_state import SavedState
from forepeak.plugins.registry import Registry
from forepeak.recordings.reader import read_reports
from forepeak.replay import Replay, with_own_ship
from forepeak.report import Report
from forepeak.report.crew_entries import obeying_entries
from forepeak.store.keeper import Keeper

REPORT_STEP_S = 10.0


@click.command()
@click.argument("files", nargs=-1, required=True, type=Path)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--own", type=click.IntRange(1, 999_999_999), metavar="MMSI", help="Take this vessel as own ship.")
@click.option("--facts", multiple=True, metavar="NAME", help="Also print this fact, such as prediction. Repeatable.")
@click.option(
    "--speed", type=click.FloatRange(0, min_open=True), metavar="N", help="Show it on the display, N times as fast."
)
@click.option("--report", "report_path", type=Path, metavar="FILE.html", help="Write a self-contained report.")
@click.option("--state-dir", type=Path, metavar="DIR", help="Keep the log and what is learned, as the daemon would.")
@configured
def replay(
    config: Config,
    files: tuple[Path, ...],
    as_json: bool,
    own: int | None,
    facts: tuple[str, ...],
    speed: float | None,
    report_path: Path | None,
    state_dir: Path | None,
) -> None:
    """Run the watch on raw NMEA logs or track tables, on their own clock. Several are merged by time."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    config, dropped = with_own_ship(config, own), Counter[str]()
    registry = Registry.load(config)
    _check_facts(facts, registry)
    if report_path:
        _check_report_path(report_path, files)
    report = Report(", ".join(file.name for file in files)) if report_path else None
    with ExitStack() as stack:
        reports = read_reports(files, dropped, stack.enter_context(progress_bar(files)))
        reports = obeying_entries(reports, lambda name, value: replayed.engine.enter(name, value), dropped)
        out = sys.stdout
        stack.enter_context(redirect_stdout(sys.stderr))  # What a plugin prints must not get among the results.
        keeper = Keeper(state_dir) if state_dir else None
        saved = SavedState(keeper.state) if keeper else None
        replayed: Replay = Replay(reports, config, registry, dropped=dropped, facts=facts, saved=saved)
        displays = [entry for entry in registry.enabled(Output) if speed and entry.name == "display"]
        watch = Watch(replayed.engine, displays, keeper, saved)
        watch.start()
        ticks = _paced(replayed.ticks(), watch, speed) if speed else replayed.ticks()
        for records in _reported(ticks, replayed.engine, report) if report else ticks:
            watch.publish(records)
            if records and as_json:
                out.write(_encoder.encode_lines(records).decode())
            elif records:
                click.echo("\n".join(map(record_line, records)), out)
            _check_keeper(keeper)
        watch.stop()
        if keeper is not None:
            keeper.close()
            _check_keeper(keeper)
    print_counts(replayed.engine.reports, dropped)
    if own and not replayed.engine.situation.own.ever_known:
        raise InputError(f"--own {own}: the recording has no position of that vessel")
    if report and report_path:
        report.write(report_path)


_encoder = msgspec.json.Encoder()


def _check_facts(facts: tuple[str, ...], registry: Registry) -> None:
    analysers = registry.analysers()
    given = sorted({name for entry in analysers for name in entry.plugin.gives})
    if all(entry.source.built_in for entry in analysers) and (unknown := set(facts) - set(given)):
        raise InputError(f"no enabled analyser gives the fact {unknown.pop()!r}; there are {', '.join(given)}")


def _check_report_path(path: Path, files: tuple[Path, ...]) -> None:
    """Before the replay, which may be long."""
    if path.resolve() in [file.resolve() for file in files]:
        raise InputError(f"--report {path} would overwrite the recording")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"--report {path} must name a file in a folder that exists")


def _check_keeper(keeper: Keeper | None) -> None:
    if keeper is not None and keeper.fault is not None:
        raise InputError(f"cannot write the log in {keeper.state_dir}: {keeper.fault}")


def _paced(ticks: Iterator[list[Record]], watch: Watch, speed: float) -> Iterator[list[Record]]:
    """While any vessel is known, ticks are at most a sweep apart. So only the time on an empty sea is cut short."""
    shown, due = watch.engine.now, time.monotonic()
    for records in ticks:
        yield records
        due, shown = due + min(watch.engine.now - shown, SWEEP_S) / speed, watch.engine.now
        watch.inbox.serve(due - time.monotonic())
        for output in watch.outputs:
            if output.conduct.failing:
                hint = "If the daemon has that port, add --set display.port=8643"
                raise InputError(f"--speed needs the display: {output.conduct.last_error}. {hint}")


def _reported(ticks: Iterator[list[Record]], engine: Engine, report: Report) -> Iterator[list[Record]]:
    watched_at = -math.inf
    for records in ticks:
        for record in records:
            report.note(record)
        if engine.now - watched_at >= REPORT_STEP_S or any("alert" in record for record in records):
            watched_at = engine.now
            report.watch(engine.view())
        yield records
