"""Records as text, for programs and for people."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
import msgspec

from forepeak.api.findings import Record

COLOURS = {"caution": "cyan", "warning": "yellow", "alarm": "red", "emergency": "magenta"}


def record_line(record: Record, colour: bool = True) -> str:
    """One line for people, coloured by priority."""
    time, event = record["time"].replace("T", " ").rstrip("Z"), record["event"]
    if "priority" in record:
        priority = f"{record['priority']:9}"
        if colour:
            priority = click.style(priority, fg=COLOURS[record["priority"]], dim=event in ("acknowledged", "cleared"))
        reason = f" ({record['reason']})" if record.get("reason", "ended") != "ended" else ""
        return f"{time}  {priority} {event:12} #{record['alert']:<4} {record['kind']}: {record['text']}{reason}"
    return f"{time}  {'':9} {event:12} {summary_text(record) if event == 'summary' else _details(record)}"


def summary_text(summary: Record) -> str:
    parts, plugins = [], summary["plugins"]
    parts.append(f"{summary['distance_nm']:.1f} NM run")
    parts.append(f"{_counted(summary['vessels'], 'vessel')} met")
    if "tonnage" in plugins:
        parts.append(f"an estimated {plugins['tonnage']['gt']:,.0f} GT")
    parts.append(_counted(summary["alerts"]["raised"], "alert"))
    if "risk" in plugins:
        parts.append(f"safety level {plugins['risk']['level']} of 5")
    for name, series in plugins.get("flow", {}).get("series", {}).items():
        if series.get("forecast"):
            parts.append(f"traffic forecast {series['forecast'][0]:.0f} ({name})")
    return ", ".join(parts)


def _counted(by_kind: dict[str, int], noun: str) -> str:
    count = sum(by_kind.values())
    return f"{count} {noun}{'s' * (count != 1)}"


def _details(record: Record) -> str:
    return msgspec.json.encode({key: record[key] for key in record if key not in ("event", "time", "id")}).decode()


def print_counts(reports: int, dropped: Counter[str]) -> None:
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in (+dropped).most_common())
    click.echo(f"{reports:,} reports. Left out: {reasons or 'nothing'}.", err=True)


@contextmanager
def progress_bar(paths: Sequence[Path]) -> Iterator[Callable[[Path, int], None]]:
    """On stderr, and only where a person is looking. Lines printed to the terminal meanwhile go above it."""
    if not sys.stderr.isatty():
        yield lambda path, done: None
        return
    import rich.console
    import rich.progress

    console = rich.console.Console(stderr=True, soft_wrap=True)
    with rich.progress.Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task("Reading", total=sum(path.stat().st_size for path in paths if path.is_file()) or None)
        read: dict[Path, int] = {}

        def advance(path: Path, done: int) -> None:
            bar.advance(task, done - read.get(path, 0))
            read[path] = done

        yield advance
