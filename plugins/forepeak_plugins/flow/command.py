"""`forepeak flow`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click
import msgspec
import numpy as np

from forepeak import Config, InputError, configured, csv_writer, parse_time
from forepeak_plugins.flow.analyser import TrafficFlow
from forepeak_plugins.flow.counts import DAY_S, MAX_STEPS, STEP_WORDS, STEPS_S, Counts, Floats, read_counts
from forepeak_plugins.flow.forecaster import Forecast, Forecaster, lack_of_history

COLUMNS = ("time", "count", "forecast", "low", "high")
_TALLY_COLUMNS = ("seen", "coverage", "gt", "dwt", "without_gt")
_BATCH_ROWS = 20_000


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--backtest-from", metavar="DATE", help="Forecast each step from this date on from earlier counts alone.")
@click.option("--gate", metavar="LAT,LON,LAT,LON", help="Count the vessels that cross this line in recordings.")
@click.option("--place", metavar="NAME", help='Count in recordings at a configured gate or zone, or "around own ship".')
@click.option("--own", "own_mmsi", type=int, metavar="MMSI", help="Take this vessel of the recordings as own ship.")
@configured
def flow(
    config: Config,
    files: tuple[Path, ...],
    backtest_from: str | None,
    gate: str | None,
    place: str | None,
    own_mmsi: int | None,
) -> None:
    """Forecast traffic for the next 24 hours or 7 days, with a 90% range.

    FILES is one CSV file with the columns time and count, and a row for each hour or day. With --gate or --place they
    are raw logs or track tables, and the counts made from them are printed ahead of the forecast. Times are in UTC. An
    empty count is unknown.
    """
    forecaster = Forecaster(config.plugin_settings(TrafficFlow).model)
    since = parse_time(backtest_from) if backtest_from else None
    if gate and place:
        raise click.UsageError("Give --gate or --place, not both.")
    if gate or place:
        series, details = _count_recordings(files, _counting_config(config, gate, place), place or "gate", own_mmsi)
    elif len(files) == 1 and ".nmea" not in files[0].suffixes:
        series, details = read_counts(files[0]), {}
    else:
        raise click.UsageError("Give one table of counts, or recordings with --gate or --place.")

    if since is not None:
        first = series.steps_before(since)
        forecast = _backtest(forecaster, series, first, files[0])
    else:
        first = 0 if details else len(series.values)
        if (lack := lack_of_history(series)) and not details:
            raise InputError(f"{files[0]} has {lack}")
        if lack:
            click.echo(f"No forecast: {lack}.", err=True)
        ahead = np.empty((len(Forecast._fields), 0)) if lack else np.array(forecaster.ahead(series))
        forecast = Forecast(*np.pad(ahead, ((0, 0), (len(series.values) - first, 0)), constant_values=np.nan))
        series = series.extended(ahead.shape[1])
    writer = csv_writer(sys.stdout)
    writer.writerow([*COLUMNS, *details])
    writer.writerows(_rows(series, first, forecast, details))


def _backtest(forecaster: Forecaster, series: Counts, first: int, path: Path) -> Forecast:
    if first == len(series.values):
        raise InputError(f"{path} ends at {_time_cells(series.times()[-1:], series)[0]}, before --backtest-from")
    forecast = forecaster.backtest(series, first)
    if (lacking := np.isnan(forecast.likely)).all():
        raise InputError(f"{path} has {lack_of_history(series._replace(values=series.values[:-1]))}")
    if lacking.any():
        click.echo(f"No forecast for {lacking.sum()} {STEP_WORDS[series.step_s]}s with too little history.", err=True)
    return forecast


def _counting_config(config: Config, gate: str | None, place: str | None) -> Config:
    """The user's config with only the analysers that counting needs."""
    table = config.plugin_tables.get("flow", {}) | {"enabled": True, "shadow": False, "history": {}}
    if gate:
        try:
            lat_1, lon_1, lat_2, lon_2 = map(float, gate.split(","))
        except ValueError as error:
            raise InputError(f"--gate {gate} is not four numbers, as in 51.97,4.08,51.99,4.09") from error
        table |= {"gates": [{"name": "gate", "ends": [[lat_1, lon_1], [lat_2, lon_2]]}], "zones": [], "around_nm": 0}
    tables = {name: {"enabled": False} for name in config.sources()}
    tables |= {"flow": table, "tonnage": config.plugin_tables.get("tonnage", {})}
    config = msgspec.structs.replace(config, plugin_tables=tables)
    names = config.plugin_settings(TrafficFlow).place_names
    if place and place not in names:
        raise InputError(f"--place {place} is none of the configured places: {', '.join(names)}")
    return config


def _count_recordings(
    files: Sequence[Path], config: Config, place: str, own_mmsi: int | None
) -> tuple[Counts, dict[str, list[object]]]:
    """The counts, and further columns about them by name."""
    from forepeak import replay_records  # Tables of counts do without the engine.

    step_s = STEPS_S[config.plugin_settings(TrafficFlow).step]
    tallies: dict[str, dict[str, Any]] = {}
    for record in replay_records(files, config, own_mmsi=own_mmsi, facts=("flow",)):
        if record["event"] == "fact":
            fact = record["value"][place]
            tallies[fact["start"]] = fact["so_far"]
            if finished := fact["finished"]:
                tallies[finished["time"]] = finished
    by_step = {round(parse_time(time) / step_s): tally for time, tally in tallies.items()}
    if not any(tally["coverage"] or tally["seen"] for tally in by_step.values()):
        raise InputError(f"no vessel was heard at the {place!r}, or it was out of range. Latitude comes first.")
    if max(by_step) - min(by_step) > MAX_STEPS:
        raise InputError(f"the recordings span over {MAX_STEPS:,} {STEP_WORDS[step_s]}s")
    steps = [by_step.get(step, {"coverage": 0}) for step in range(min(by_step), max(by_step) + 1)]
    details: dict[str, list[object]] = {name: [tally.get(name) for tally in steps] for name in _TALLY_COLUMNS}
    for group, prefix in (("by_direction", ""), ("by_type", "type_")):
        for name in sorted({name for tally in by_step.values() for name in tally[group]}):
            details[prefix + name] = [tally[group].get(name, 0) if group in tally else None for tally in steps]
    return Counts(min(by_step) * step_s, step_s, np.array([tally.get("count") for tally in steps], float)), details


def _rows(
    series: Counts, first: int, forecast: Forecast, details: dict[str, list[object]]
) -> Iterator[tuple[object, ...]]:
    times, counts = series.times()[first:], series.values[first:]
    further = [(column + [None] * series.season)[first : len(series.values)] for column in details.values()]
    for start in range(0, len(times), _BATCH_ROWS):
        part = slice(start, start + _BATCH_ROWS)
        numbers = [counts[part], *(column[part].round(1) for column in forecast[:3])]
        columns = [_time_cells(times[part], series), *map(_number_cells, numbers), *(one[part] for one in further)]
        yield from zip(*columns, strict=True)


def _time_cells(times: Floats, series: Counts) -> list[str]:
    whole_days = series.step_s == DAY_S and series.start_utc % DAY_S == 0
    moments = times.astype(np.int64).astype("datetime64[s]")
    cells: list[str] = np.datetime_as_string(moments, "D" if whole_days else "s", "UTC").tolist()
    return cells


def _number_cells(values: Floats) -> list[str]:
    """Few values are distinct, and formatting is most of the cost of a long table."""
    distinct, places = np.unique(values, return_inverse=True)
    cells = ["" if np.isnan(value) else f"{value:.15g}" for value in distinct.tolist()]
    return [cells[place] for place in places.tolist()]
