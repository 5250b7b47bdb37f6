"""`forepeak train tonnage` and `forepeak evaluate tonnage`."""

from collections.abc import Sequence
from pathlib import Path

import click
import pandas as pd

from forepeak import Config, InputError, configured
from forepeak_export.options import out_option
from forepeak_export.tonnage import evaluation, training
from forepeak_export.tonnage.ships import class_tables, read_design_ships, read_ships
from forepeak_plugins.tonnage.analyser import TonnageAnalyser
from forepeak_plugins.tonnage.estimator import Estimator

OUTER_FOLDS = 10

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_CLASSES = click.option("--classes", type=_FILE, help="Tonnage classes with their design ships. See the model card.")


@click.command()
@click.argument("tables", nargs=-1, required=True, type=_FILE)
@out_option("tonnage.onnx")
@_CLASSES
@configured
def train(config: Config, tables: Sequence[Path], out: Path, classes: Path | None) -> None:
    """Train the tonnage KNN on registers of ships.

    Each table has the columns ship_type, length, beam and gt, and optionally dwt, subtype, draught and depth.
    """
    _train(tables, classes, out)


@click.command()
@click.argument("register", type=_FILE)
@click.argument("tests", nargs=-1, type=_FILE)
@_CLASSES
@click.option("--plots", type=Path, metavar="DIR", help="Write a plot for each table to this folder.")
@configured
def evaluate(config: Config, register: Path, tests: Sequence[Path], classes: Path | None, plots: Path | None) -> None:
    """Set the tonnage KNN beside the published methods.

    With REGISTER alone, the whole training is cross-validated on it, with sister ships kept in one fold. With TESTS,
    the model in use is scored on each, beside baselines that learn from REGISTER.
    """
    ships = read_ships([register], ["gt"])
    if not tests:
        designs = read_design_ships(classes) if classes else None
        folds = []
        for number, (learn, test) in enumerate(training.split(training.learnable(ships), OUTER_FOLDS), 1):
            click.echo(f"Fold {number} of {OUTER_FOLDS}", err=True)
            folds.append(evaluation.estimate_all(training.fit(learn, designs).estimator(), learn, test))
        _report(pd.concat(folds), register, "cross-validated, with sister ships kept in one fold", plots)
    for path in tests:
        estimator = Estimator(config.plugin_settings(TonnageAnalyser).model)
        _report(evaluation.estimate_all(estimator, ships, read_ships([path])), path, "the model in use", plots)


def rebuild(data: Path, out: Path) -> None:
    _train([data / "ships" / "train.csv"], data / "ships" / "jts165-classes.csv", out)


def _train(tables: Sequence[Path], classes: Path | None, out: Path) -> None:
    ships = read_ships(tables, ["gt"])
    designs = read_design_ships(classes) if classes else None
    trained = training.fit(ships, designs)
    if left_out := sorted(set(ships["category"]) - set(trained.prototypes["category"])):
        click.echo(f"Left out for having under {training.MIN_HULLS} sizes of ship: {', '.join(left_out)}", err=True)
    trained.save(out, Estimator().details.class_tables if designs is None else class_tables(designs))
    choices = ", ".join(f"{name} {value:g}" for name, value in trained.choices._asdict().items())
    click.echo(f"Cross-validation chose {choices}", err=True)
    counted = f"{len(trained.prototypes):,} prototypes of {trained.prototypes['ships'].sum():,} ships"
    click.echo(f"Wrote {out}: {counted}, {out.stat().st_size / 1000:.0f} KB. The setting tonnage.model puts it to use.")


def _report(estimates: pd.DataFrame, path: Path, method: str, plots: Path | None) -> None:
    scores = evaluation.scores(estimates)
    if scores.empty:
        raise InputError(f"{path} has too few ships with a 'gt' or a 'dwt' to score")
    title = f"{path.name}: {method}"
    click.echo(f"{title}\n{scores.set_index(['ships', 'tonnage', 'method']).to_string()}\n")
    if plots:
        evaluation.draw(estimates, title, plots / f"tonnage-{path.stem}.png")
