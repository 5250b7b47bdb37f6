"""`forepeak tonnage`."""

import sys
from pathlib import Path

import click
import msgspec

from forepeak import Chunk, Config, configured, csv_writer
from forepeak_plugins.tonnage.analyser import TonnageAnalyser
from forepeak_plugins.tonnage.estimator import Estimator, Tonnage
from forepeak_plugins.tonnage.register import IDENTITIES, Register, read_identities
from forepeak_plugins.tonnage.tables import read_hulls, ship_table

ADDED = ("est_gt", "gt_low", "gt_high", "est_dwt", "dwt_low", "dwt_high", "tonnage_class", "tonnage_source")


@click.command()
@click.argument("ships", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@configured
def tonnage(config: Config, ships: Path) -> None:
    """Estimate the tonnage of the ships in a CSV file.

    SHIPS has the columns ship_type (an AIS code or a word), length and beam, and optionally draught and depth, in
    metres. Each row is printed with gross tonnage, deadweight, their 90% ranges and the JTS 165 tonnage class added.
    The last column says "estimate", "register", or why there is no estimate.
    """
    settings = config.plugin_settings(TonnageAnalyser)
    estimator, register = Estimator(settings.model), Register(settings.register)
    writer = csv_writer(sys.stdout)
    with ship_table(ships, ["ship_type", "length", "beam"], ["draught", "depth", *IDENTITIES]) as table:
        writer.writerow([*table.header, *ADDED])
        for chunk in table:
            cells = map(_cells, _tonnages(chunk, estimator, register))
            writer.writerows(chunk.rows(*zip(*cells, strict=True)))


def _tonnages(chunk: Chunk, estimator: Estimator, register: Register) -> list[Tonnage | str]:
    categories, hulls = read_hulls(chunk)
    results = estimator.estimate(categories, hulls)
    for row, identities in enumerate(read_identities(chunk) if register else ()):
        if registered := register.find(*identities):
            results[row] = estimator.registered(registered, categories[row], hulls[row])
    return results


def _cells(result: Tonnage | str) -> tuple[object, ...]:
    if isinstance(result, str):
        return *[None] * (len(ADDED) - 1), f"withheld: {result}"
    return msgspec.structs.astuple(result)
