"""`forepeak status`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click
import msgspec
from rich.console import Console
from rich.table import Table
from rich.text import Text

from forepeak.api.bridge import View
from forepeak.api.findings import iso_time
from forepeak.cli.options import stored
from forepeak.cli.printing import COLOURS
from forepeak.config import Config
from forepeak.daemon.control import RemoteBridge, Status

TARGETS_SHOWN = 8


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@stored
def status(config: Config, state_dir: Path, as_json: bool) -> None:
    """Show the running watch. Exits with 1 if no daemon answers, or if it is blind or has a fault."""
    found = RemoteBridge(state_dir).status()
    faults = list(_faults(found.view))
    if as_json:
        fields = msgspec.to_builtins(found.view) | {"target_count": found.target_count}
        fields["facts"] = {name: {str(k or "all"): v for k, v in by.items()} for name, by in fields["facts"].items()}
        click.echo(msgspec.json.encode({"healthy": not faults, "faults": faults, **fields}))
    else:
        console = Console(highlight=False, markup=False, width=None if sys.stdout.isatty() else 200)
        with console.capture() as shown:
            _show(console, found, faults)
        click.echo("\n".join(map(str.rstrip, shown.get().splitlines())))
    sys.exit(1 if faults else 0)


def _faults(view: View) -> Iterator[str]:
    yield from (f"input {port.port} is {port.state}" for port in view.inputs if port.state != "ok")
    if view.own_ship is None:
        yield "no own position"
    yield from (f"{p.name} is {p.state}" for p in view.plugins if p.state in ("failing", "quarantined"))
    for alert in view.alerts:
        if alert.finding.kind in ("agent.storage", "agent.config", "agent.plugin") and alert.priority != "caution":
            yield f"alert #{alert.number}"


def _show(console: Console, found: Status, faults: list[str]) -> None:
    view = found.view
    console.print(Text(f"UNHEALTHY: {'; '.join(faults)}", "bold red") if faults else Text("Healthy", "bold green"))
    overview = Table.grid(padding=(0, 2))
    overview.add_column(style="bold", no_wrap=True)
    for label, text in _overview(found):
        overview.add_row(label, Text(text))
    console.print(overview)
    alerts = Table("#", "Priority", "State", "Alert", box=None, padding=(0, 2, 0, 0))
    for alert in view.alerts:
        state = "unconfirmed" if alert.unconfirmed else "acknowledged" if alert.acknowledged else "new"
        alerts.add_row(
            str(alert.number), Text(alert.priority, COLOURS[alert.priority]), state, Text(alert.finding.text)
        )
    targets = Table("Target", "Bearing", "Range", "CPA", "TCPA", "Geometry", "Tonnage", box=None, padding=(0, 2, 0, 0))
    for row in _ranked(view):
        targets.add_row(*map(Text, row))
    console.print("", alerts if alerts.rows else "No alerts.", sep="\n")
    if targets.rows:
        console.print("", targets, sep="\n")


def _overview(found: Status) -> Iterator[tuple[str, str]]:
    view, own = found.view, found.view.own_ship
    yield "Time", iso_time(view.utc) + ("" if view.utc_trusted else " (not confirmed by GNSS)")
    for port in view.inputs:
        yield "Input", f"{port.port}: {port.detail} ({port.sentences:,} so far)"
    if view.dropped:
        yield "Left out", ", ".join(f"{count:,} {reason}" for reason, count in view.dropped.items())
    if own is None:
        yield "Own ship", "position unknown"
    else:
        motion = f"{_shown(own.sog_kn, '.1f')} kn on {_shown(own.cog_deg, '03.0f')}"
        yield "Own ship", f"{own.label} at {own.lat:.4f}, {own.lon:.4f}, {motion}; {_tonnage(view, own.mmsi)}"
    if profile := view.facts["profile"].get(None):
        limits = f"CPA {profile['cpa_nm']:g} NM within {profile['tcpa_min']:g} min"
        yield "Profile", f"{profile['name']} ({profile['reason']}): {limits}"
    if risk := view.facts["risk"].get(None):
        yield "Safety level", f"{risk['level']} of 5, {risk['label']}: {_listed(risk['reasons'])}. {risk['note']}"
    for name, series in view.facts["flow"].get(None, {}).items():
        yield "Traffic", f"{name}: {_forecast(series)}"
    if view.entries:
        yield "Entries", _listed(f"{name} {entry.value}" for name, entry in view.entries.items())
    yield "Targets", f"{found.target_count:,}"
    yield "Plugins", _listed(p.name if p.state == "running" else f"{p.name} ({p.state})" for p in view.plugins)
    yield "Outbox", view.link["text"] if view.link else "No shore is set, so nothing leaves the ship."


def _ranked(view: View) -> Iterator[list[str]]:
    labels = {target.mmsi: target.label for target in view.targets}
    for mmsi, cpa in list(view.facts["cpa"].get(None, {}).items())[:TARGETS_SHOWN]:
        closing = (cpa["tcpa_min"] or 0) > 0
        approach = [f"{cpa['cpa_nm']:.2f} NM", f"{cpa['tcpa_min']:.0f} min"] if closing else ["-", "opening"]
        where = [f"{cpa['bearing_deg']:03.0f}", f"{cpa['range_nm']:.2f} NM"]
        yield [labels.get(mmsi, str(mmsi)), *where, *approach, cpa["geometry"] or "-", _tonnage(view, mmsi)]


def _tonnage(view: View, mmsi: int) -> str:
    tonnage = view.facts["tonnage"].get(mmsi)
    if tonnage is None:
        return "tonnage unknown"
    if tonnage["source"] == "register":
        return f"{_shown(tonnage['gt'], ',.0f')} GT"
    return f"est. {tonnage['gt']:,.0f} GT ({tonnage['gt_low']:,.0f} to {tonnage['gt_high']:,.0f})"


def _forecast(series: dict[str, Any]) -> str:
    if not series["forecast"]:
        return str(series["note"])
    step = "hour" if series["step_s"] == 3600 else "day"
    middle, low, high = (round(series[key][0]) for key in ("forecast", "low", "high"))
    return f"{middle} vessels forecast for the {step} ({low} to {high})"


def _shown(value: float | None, form: str) -> str:
    return "?" if value is None else format(value, form)


def _listed(items: Iterable[str]) -> str:
    return ", ".join(items) or "nothing of note"
