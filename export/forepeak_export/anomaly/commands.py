"""`forepeak train anomaly` and `forepeak evaluate anomaly`."""

import functools
from collections.abc import Sequence
from pathlib import Path

import click
import msgspec
import numpy as np

from forepeak import Config, InputError, configured
from forepeak_export.anomaly import scoring
from forepeak_export.anomaly.curriculum import Curriculum, prepared
from forepeak_export.anomaly.evaluation import Comparison
from forepeak_export.anomaly.graph import step_graph, weights_in
from forepeak_export.anomaly.network import initial_weights
from forepeak_export.anomaly.samples import Samples, sampled
from forepeak_export.anomaly.training import FINE_TUNING_RATE, FRESH_RATE, fitted
from forepeak_export.anomaly.voyages import in_time_order, read_voyages, recordings_in
from forepeak_export.onnx_file import save_model
from forepeak_export.options import out_option
from forepeak_plugins.anomaly.analyser import Anomaly
from forepeak_plugins.anomaly.features import FEATURES
from forepeak_plugins.anomaly.network import SHIPPED, Network
from forepeak_plugins.anomaly.traffic import Traffic

MOST_STEPS = 6_000_000
"""Of all recordings together, which keeps training within 6 GB and half an hour."""
_MOST_UPDATES, _FEWEST_UPDATES, _STEPS_PER_UPDATE = 36_000, 500, 70
_FEWEST_CALIBRATION_HOURS = 100
_RIVAL_UPDATES = 6_000

_RECORDINGS = click.argument("recordings", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
_say = functools.partial(click.echo, err=True)


@click.command()
@_RECORDINGS
@out_option(None, "The file to write.  [default: anomaly.onnx, or lanes.bin]")
@click.option("--fine-tune", is_flag=True, help="Start from the model in use, not from scratch.")
@click.option("--updates", type=click.IntRange(30), help="How long to train. By default it follows the amount of data.")
@click.option("--lanes-only", is_flag=True, help="Train no model, but write the lanes of these recordings.")
@configured
def train(
    config: Config, recordings: Sequence[Path], out: Path | None, fine_tune: bool, updates: int | None, lanes_only: bool
) -> None:
    """Train the GRU on raw logs, track tables, or folders of them.

    Each file is replayed by itself, starting with no lanes. One vessel in five is kept back to set the thresholds
    and the radii. Under some thousands of vessel-hours, use --fine-tune.
    """
    files, out = recordings_in(recordings), out or Path("lanes.bin" if lanes_only else "anomaly.onnx")
    if lanes_only:
        _write_lanes(files, out)
    else:
        _train(files, out, _model_in_use(config) if fine_tune else None, updates)


@click.command()
@_RECORDINGS
@click.option(
    "--fit-on", multiple=True, type=click.Path(exists=True, path_type=Path), help="Recordings for the rivals."
)
@click.option(
    "--updates", type=click.IntRange(30), default=_RIVAL_UPDATES, help="How long to train each rival network."
)
@click.option("--plots", type=Path, metavar="DIR", help="Write plots to this folder.")
@configured
def evaluate(
    config: Config, recordings: Sequence[Path], fit_on: Sequence[Path], updates: int, plots: Path | None
) -> None:
    """Set the model in use beside dead reckoning, a threshold rule, a plain RNN and an SVM.

    The rivals learn from --fit-on, and all of RECORDINGS is scored. Without it they learn from RECORDINGS, and only
    the vessels that `train` keeps back are scored. The anomalies are synthetic, laid over the real tracks.
    """
    model, files = _model_in_use(config), recordings_in(recordings)
    calibration = Network(model).calibration
    curriculum = _curriculum(recordings_in(fit_on) or files)
    rng = np.random.default_rng(1)
    tests = {_name(file): sampled(read_voyages([file]), rng, MOST_STEPS // len(files)) for file in files if fit_on}
    tests = _scorable(tests or curriculum.validation)
    if not any(len(samples.manoeuvre_ends()) for samples in tests.values()):
        raise InputError("too few of the vessels to be scored are under way for 15 minutes or more")
    comparison = Comparison(tests, weights_in(model), calibration)
    comparison.add_rivals(curriculum.training, updates, _say)
    threshold = calibration.threshold(config.plugin_settings(Anomaly).false_alerts_per_100h)
    for title, table in comparison.tables(threshold).items():
        click.echo(f"{title}\n{table.to_string(float_format='{:.2f}'.format, na_rep='-')}\n")
    if plots:
        comparison.draw(plots)


def rebuild(data: Path, out: Path) -> None:
    _train(recordings_in([data / "tracks" / "train"]), out, None, None)


def _train(files: Sequence[Path], out: Path, start: Path | None, updates: int | None) -> None:
    earlier = Network(start).calibration if start else None
    curriculum = _curriculum(files)
    validation = list(_scorable(curriculum.validation).values())
    hours = sum(samples.under_way_s.sum() for samples in validation) / 3600
    if hours < _FEWEST_CALIBRATION_HOURS and earlier is None:
        raise InputError(
            f"the vessels kept back were under way for {hours:.0f} hours, and it takes {_FEWEST_CALIBRATION_HOURS} "
            "to measure a rate of false alerts: add recordings, or use --fine-tune"
        )
    updates = updates or min(max(len(curriculum.training.time) // _STEPS_PER_UPDATE, _FEWEST_UPDATES), _MOST_UPDATES)
    weights, rate = (weights_in(start), FINE_TUNING_RATE) if start else (initial_weights(0), FRESH_RATE)
    weights = fitted(weights, curriculum.training, updates, rate, _say)
    if earlier and hours < _FEWEST_CALIBRATION_HOURS:
        _say(f"Only {hours:.0f} vessel-hours were kept back, so the thresholds and radii stay as they were")
        calibration = earlier
    else:
        calibration = scoring.calibrated(weights, validation)
        _say(f"Thresholds and radii were set on {hours:,.0f} vessel-hours")
    save_model(step_graph(weights), out, "anomaly", FEATURES, msgspec.to_builtins(calibration))
    click.echo(f"Wrote {out}: {out.stat().st_size / 1000:.0f} KB. The setting anomaly.model puts it to use.")


def _write_lanes(files: Sequence[Path], out: Path) -> None:
    traffic = Traffic()
    for vessel in in_time_order(read_voyages(files)):
        traffic.follow(vessel)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(traffic.save())
    held = f"{len(traffic.lanes.trails):,} trails and {len(traffic.berths.places):,} places where vessels lie"
    click.echo(f"Wrote {out}: {held}. The setting anomaly.lanes puts it to use.")


def _curriculum(files: Sequence[Path]) -> Curriculum:
    return prepared(((_name(file), read_voyages([file])) for file in files), MOST_STEPS // max(len(files), 4), _say)


def _scorable(recordings: dict[str, Samples]) -> dict[str, Samples]:
    return {name: samples for name, samples in recordings.items() if scoring.predictable(samples).any()}


def _model_in_use(config: Config) -> Path:
    return Path(config.plugin_settings(Anomaly).model or SHIPPED)


def _name(file: Path) -> str:
    return f"{file.parent.name}/{file.name}".lstrip("/")
