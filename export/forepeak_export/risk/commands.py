"""`forepeak train risk` and `forepeak evaluate risk`."""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from forepeak import Config, InputError, configured
from forepeak_export.options import out_option
from forepeak_export.risk import evaluation, graph
from forepeak_export.risk.accidents import check_learnable, check_words, read_accidents
from forepeak_export.risk.ensemble import MIN_COLLISIONS, fit
from forepeak_export.risk.evaluation import BOOSTING, FULL_METHOD, IN_USE, scores
from forepeak_plugins.risk.analyser import RiskAnalyser
from forepeak_plugins.risk.severity import LEVELS, NOTE, Severity

FOLDS = 5

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("tables", nargs=-1, required=True, type=_FILE)
@out_option("risk.onnx")
@click.option("--update", is_flag=True, help="Fold the records into the model in use, instead of starting afresh.")
@configured
def train(config: Config, tables: Sequence[Path], out: Path, update: bool) -> None:
    """Train the severity ELM on accident records.

    Each table has the column level, from 1 to 5. Every other column but year, event and cause is offered as a factor.
    """
    accidents = read_accidents(tables)
    if update:
        ensemble = graph.load(config.plugin_settings(RiskAnalyser).model)
        check_words(accidents, ensemble.factors)
        ensemble = ensemble.updated(accidents)
    else:
        ensemble = fit(accidents)
    graph.save(ensemble, out)
    learned = f"{ensemble.level_counts[0].sum():,.0f} accidents, by {', '.join(one.name for one in ensemble.factors)}"
    click.echo(f"Wrote {out}: {learned}. The setting risk.model puts it to use.")


@click.command()
@click.argument("records", type=_FILE)
@click.argument("test", required=False, type=_FILE)
@click.option("--from", "since", type=int, metavar="YEAR", help="Score this year and later, and learn the rest.")
@click.option("--plots", type=Path, metavar="DIR", help="Write a calibration plot to this folder.")
@configured
def evaluate(config: Config, records: Path, test: Path | None, since: int | None, plots: Path | None) -> None:
    """Show what each part of the severity ELM adds, beside an SVM and gradient boosting.

    Every method learns from RECORDS and is scored on TEST, as is the model in use. With RECORDS alone they are
    cross-validated on it.
    """
    if test and since:
        raise click.UsageError("Give TEST or --from, not both.")
    accidents = read_accidents([records])
    check_learnable(accidents)
    click.echo(NOTE)
    if test:
        title, unseen = f"{test.name}, learned from {records.name}", read_accidents([test])
        chances = _hold_out(accidents, unseen, Severity(config.plugin_settings(RiskAnalyser).model), title)
    elif since:
        if "year" not in accidents or (unseen := accidents[accidents["year"] >= since]).empty:
            raise InputError(f"{records} has no accident with a 'year' of {since} or later")
        check_learnable(earlier := accidents[accidents["year"] < since])
        title = f"{records.name} from {since}, learned from the years before"
        chances = _hold_out(earlier, unseen, None, title)
    else:
        title, unseen = f"{records.name}, cross-validated in {FOLDS} folds", accidents
        chances = _cross_validate(accidents, title)
    if plots:
        evaluation.draw(chances, unseen["level"].to_numpy(), title, plots / f"risk-{(test or records).stem}.png")


def rebuild(data: Path, out: Path) -> None:
    graph.save(fit(read_accidents([data / "accidents" / "korea-2011-2019.csv"])), out)
    click.echo(f"Wrote {out}")


def _hold_out(learn: pd.DataFrame, test: pd.DataFrame, severity: Severity | None, title: str) -> dict[str, np.ndarray]:
    tried, ensemble = evaluation.try_methods(learn, test)
    if severity:
        tried[IN_USE] = evaluation.try_model(severity, test)
    _print(f"{title}: {len(test):,} accidents", scores(tried, test["level"].to_numpy()))
    if len(collisions := test[test["collision"]]) >= MIN_COLLISIONS:
        table = scores(evaluation.try_collisions(ensemble, collisions), collisions["level"].to_numpy())
        _print(f"Its {len(collisions):,} collisions", table.dropna(axis=1, how="all"))
    return {"improved ELM": tried[FULL_METHOD].chances[0], BOOSTING: tried[BOOSTING].chances[0]}


def _cross_validate(accidents: pd.DataFrame, title: str) -> dict[str, np.ndarray]:
    tables, chances = [], {name: np.zeros((len(accidents), LEVELS)) for name in ("improved ELM", BOOSTING)}
    for number, (learn, test) in enumerate(KFold(FOLDS, shuffle=True, random_state=0).split(accidents), 1):
        click.echo(f"Fold {number} of {FOLDS}", err=True)
        tried, _ = evaluation.try_methods(accidents.iloc[learn], accidents.iloc[test])
        tables.append(scores(tried, accidents["level"].to_numpy()[test]))
        for given, method in zip(chances.values(), (FULL_METHOD, BOOSTING), strict=True):
            given[test] = tried[method].chances[0]
    _print(f"{title}: {len(accidents):,} accidents", pd.concat(tables).groupby(level=0, sort=False).mean())
    return chances


def _print(title: str, table: pd.DataFrame) -> None:
    click.echo(f"\n{title}\n{table.to_string(float_format='{:.3f}'.format, na_rep='')}")
