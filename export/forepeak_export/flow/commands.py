"""`forepeak train flow` and `forepeak evaluate flow`."""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from forepeak import Config, InputError, configured, iso_time, parse_time
from forepeak_export.flow.graph import svr_graph
from forepeak_export.flow.scores import MODEL, RIVAL, Backtest, has_statsforecast
from forepeak_export.flow.training import train_svr
from forepeak_export.onnx_file import save_model
from forepeak_export.options import out_option
from forepeak_export.plots import GREY, plot
from forepeak_plugins.flow.analyser import TrafficFlow
from forepeak_plugins.flow.counts import STEP_WORDS, Counts, read_counts
from forepeak_plugins.flow.features import FEATURES, LEAST_SEASONS
from forepeak_plugins.flow.forecaster import Forecaster

SHIPPED_UNTIL = "2025-01-01"
"""The shipped model leaves everything from here on for evaluation."""
_PLOTTED_STEPS = 168

_data = click.argument("data", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))


@click.command("flow")
@_data
@out_option("flow.onnx")
@click.option("--until", metavar="DATE", help="Train only on counts before this date.")
@configured
def train(config: Config, data: tuple[Path, ...], out: Path, until: str | None) -> None:
    """Train the SVR on time,count tables, or on folders of them. Point the setting flow.model at the result."""
    _train(data, out, until)


def rebuild(data: Path, out: Path) -> None:
    _train([data / "flow"], out, SHIPPED_UNTIL)


@click.command("flow")
@_data
@click.option("--from", "since", metavar="DATE", help="The first date to forecast. Default: where training ended.")
@click.option("--plots", type=Path, metavar="DIR", help="Write plots to this folder.")
@configured
def evaluate(config: Config, data: tuple[Path, ...], since: str | None, plots: Path | None) -> None:
    """Backtest the SVR beside its baselines on time,count tables, or on folders of them.

    Each step is forecast from earlier counts alone. The setting flow.model chooses the model.
    """
    forecaster = Forecaster(config.plugin_settings(TrafficFlow).model)
    trained_until = forecaster.details["until"]
    since_utc = parse_time(since or trained_until)
    if since_utc < parse_time(trained_until):
        click.echo(f"The model was trained on counts until {trained_until}, so it may have seen these.", err=True)
    if not has_statsforecast():
        click.echo("AutoETS is left out. Install the extra 'baselines' for it.", err=True)
    backtests = []
    for path in _tables(data):
        series = read_counts(path)
        first = max(series.steps_before(since_utc), LEAST_SEASONS * series.season)
        if first >= len(series.values) or not (test := Backtest(path.stem, series, first, forecaster)).judged.any():
            raise InputError(f"{path} has no counts to forecast from {iso_time(since_utc)} on, with enough before them")
        backtests.append(test)
        _print_scores(test)
    if plots:
        _plot_backtests(backtests, plots)


def _tables(data: Sequence[Path]) -> list[Path]:
    paths = [found for path in data for found in (sorted(path.glob("*.csv*")) if path.is_dir() else [path])]
    if not paths:
        raise InputError(f"there is no CSV file in {data[0]}")
    return paths


def _train(data: Sequence[Path], out: Path, until: str | None) -> None:
    all_series: dict[Path, Counts] = {}
    for path in _tables(data):
        series = read_counts(path)
        if steps := series.steps_before(parse_time(until)) if until else len(series.values):
            all_series[path] = series._replace(values=series.values[:steps])
        click.echo(f"{path.name}: {steps:,} {STEP_WORDS[series.step_s]}s", err=True)
    if not all_series:
        raise InputError(f"there are no counts before {until}")
    trained = train_svr(list(all_series.values()))
    end_utc = max(series.times()[-1] + series.step_s for series in all_series.values())
    details = trained.details | {"until": iso_time(end_utc), "series": [path.name for path in all_series]}
    save_model(svr_graph(trained.svr, trained.features), out, "flow", FEATURES, details)
    for name, value in details.items():
        click.echo(f"{name}: {value}")
    click.echo(f"Wrote {out}", err=True)


def _print_scores(test: Backtest) -> None:
    series, word = test.series, STEP_WORDS[test.series.step_s]
    click.echo(f"{test.name}: {test.judged.sum()} {word}s from {iso_time(series.times()[test.first])}")
    click.echo(f"  {f'one {word} ahead':<26}{'error':>7}{'share':>7}{'equality':>10}{'in range':>10}")
    far = f"{MODEL}, {series.season} {word}s ahead"
    held = {MODEL: f"{test.held(test.near):.1%}", far: f"{test.held(test.far):.1%}"}
    for method, forecast in (test.forecasts | {far: test.far.likely}).items():
        error, share, equality = test.score(forecast)
        click.echo(f"  {method:<26}{error:7.3f}{share:7.3f}{equality:10.3f}{held.get(method, ''):>10}".rstrip())
    if RIVAL in test.forecasts:
        excess, doubt = test.excess_error(test.forecasts[RIVAL])
        click.echo(f"  {MODEL} less {RIVAL}: {excess:+.3f}, with a standard error of {doubt:.3f}")
    if collapse := test.collapse():
        time = iso_time(series.times()[collapse.step])
        click.echo(f"  Fell from {collapse.before:.0f} to {collapse.after:.0f} at {time}. Followed after ({word}s):")
        click.echo("    " + ", ".join(f"{name} {steps or 'never'}" for name, steps in collapse.steps_to_follow.items()))
    click.echo()


def _plot_backtests(backtests: Sequence[Backtest], folder: Path) -> None:
    last = slice(-_PLOTTED_STEPS, None)
    with plot(folder / "flow-forecasts.png", len(backtests), inches=(11, 2.4)) as axes:
        for panel, test in zip(axes, backtests, strict=True):
            times = test.series.times()[test.first :][last].astype(np.int64).astype("datetime64[s]")
            panel.fill_between(times, test.near.low[last], test.near.high[last], alpha=0.2, lw=0, label="90% range")
            panel.plot(times, test.near.likely[last], label="forecast, one step ahead")
            panel.plot(times, test.counts[last], ".", color=GREY, markersize=4, label="count")
            panel.set(title=test.name, ylabel=f"vessels per {STEP_WORDS[test.series.step_s]}")
        axes[0].legend(ncols=3, loc="lower right", bbox_to_anchor=(1, 0.97))
    methods = list(backtests[0].forecasts)
    with plot(folder / "flow-errors.png", inches=(9, 4)) as (panel,):
        width = 0.8 / len(methods)
        for place, method in enumerate(methods):
            shares = [test.score(test.forecasts[method]).share for test in backtests]
            bars = panel.bar(np.arange(len(backtests)) - 0.4 + (place + 0.5) * width, shares, width, label=method)
            panel.bar_label(bars, fmt="%.3f", fontsize=7)
        panel.set_xticks(range(len(backtests)), [test.name for test in backtests])
        panel.set(title="Mean error one step ahead, as a share of the seasonal guess's", ylim=(0, 1.2))
        panel.legend(ncols=len(methods), loc="upper center")
