"""Read the ships to learn from and the tables of tonnage classes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import click
import numpy as np
import pandas as pd

from forepeak import InputError, Table
from forepeak_plugins.tonnage.estimator import ClassTable
from forepeak_plugins.tonnage.kinds import FAMILIES, family_of
from forepeak_plugins.tonnage.tables import DIMENSIONS, MAX_TONNAGE, read_hulls, ship_table

MAX_DIMENSION_M = 500
_BASES: dict[str, Literal["GT", "DWT"]] = {"GT": "GT", "DWT": "DWT"}


def read_ships(paths: Sequence[Path], required: Sequence[str] = ()) -> pd.DataFrame:
    """The rows that have a type, a length, a beam and the `required` columns. Any other unknown is NaN."""
    ships = pd.concat([_read(path, required) for path in paths], ignore_index=True)
    needed = ["category", "length", "beam", *required]
    usable = ships.dropna(subset=needed).reset_index(drop=True)
    names = ", ".join(["ship_type", *needed[1:]])
    if usable.empty:
        raise InputError(f"no row of {', '.join(map(str, paths))} has all of {names}")
    if len(usable) < len(ships):
        click.echo(f"Left out {len(ships) - len(usable):,} of {len(ships):,} rows that lack one of {names}", err=True)
    return usable


def _read(path: Path, required: Sequence[str]) -> pd.DataFrame:
    optional = [name for name in ("source", "subtype", "draught", "depth", "gt", "dwt") if name not in required]
    with ship_table(path, ["ship_type", "length", "beam", *required], optional) as table:
        chunk = table.whole()
    categories, hulls = read_hulls(chunk)
    for name, values in zip(DIMENSIONS, hulls.T, strict=True):
        chunk.refuse(values > MAX_DIMENSION_M, name, f"is above {MAX_DIMENSION_M} m, which no ship is")
    ships = pd.DataFrame(hulls, columns=list(DIMENSIONS))
    for name in ("gt", "dwt"):
        ships[name] = chunk.numbers(name, low=0, high=MAX_TONNAGE)
    subtypes = [subtype or word for subtype, word in zip(chunk.texts("subtype"), chunk.texts("ship_type"), strict=True)]
    kinds = list(zip(subtypes, categories, strict=True))
    families = {kind: family_of(*kind) or "" for kind in set(kinds)}
    return ships.replace(0, np.nan).assign(
        category=categories, source=chunk.texts("source"), family=[families[k] for k in kinds]
    )


def hulls_of(ships: pd.DataFrame, *dimensions: str) -> np.ndarray:
    """The model's input: length, beam and the further dimensions named, with 0 for the rest."""
    known = ships[["length", "beam", *dimensions]]
    return np.asarray(known.reindex(columns=list(DIMENSIONS)).fillna(0), dtype=np.float64)


def sisters(ships: pd.DataFrame) -> pd.Series:
    """A number for each group of ships that AIS cannot tell apart: one category, and one size to the metre."""
    return ships.groupby(["category", ships["length"].round(), ships["beam"].round()]).ngroup()


def read_design_ships(path: Path) -> pd.DataFrame:
    """A table of tonnage classes, each with its band and the dimensions of its design ship."""
    numbers = ["tonnage_class", "lo", "hi", "length", "beam", "draught"]
    with Table(path, ["ship_type", "basis", *numbers]) as table:
        chunk = table.whole()
    designs = pd.DataFrame({name: chunk.numbers(name, low=1) for name in numbers})
    designs["ship_type"] = chunk.choices("ship_type", {family: family for family in FAMILIES})
    designs["basis"] = chunk.choices("basis", _BASES)
    for name in designs:
        chunk.refuse(designs[name].isna().to_numpy(), name, "is missing")
    bands = designs.drop_duplicates(["ship_type", "tonnage_class", "lo", "hi"]).sort_values("lo")
    gaps = (bands["lo"] - bands.groupby("ship_type")["hi"].shift()).reindex(designs.index)
    chunk.refuse((gaps.notna() & (gaps != 1)).to_numpy(), "lo", "does not follow on from the class below")
    return designs.rename(columns={"ship_type": "family"})


def class_tables(designs: pd.DataFrame) -> dict[str, ClassTable]:
    bands = designs.drop_duplicates(["family", "tonnage_class"]).sort_values("lo")
    return {
        family: ClassTable(
            rows["basis"].iloc[0],
            float(rows["lo"].min()),
            rows["hi"].tolist(),
            rows["tonnage_class"].astype(int).tolist(),
        )
        for family, rows in bands.groupby("family")
    }
