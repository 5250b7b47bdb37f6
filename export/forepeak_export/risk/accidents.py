"""Read accident records, and work out from their columns which factors they offer."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import msgspec
import numpy as np
import pandas as pd

from forepeak import InputError
from forepeak_plugins.risk.factors import Amount, Choice, Conditions, Cycle, Factor
from forepeak_plugins.risk.hazards import HAZARDS
from forepeak_plugins.risk.severity import LEVELS
from forepeak_plugins.risk.tables import NUMBERS, conditions_table, plain_word, read_numbers, read_words

NOT_FACTORS = ("level", "year", "event", "cause")
"""Cause and event are known only afterwards. The event serves to pick out the collisions."""
MIN_ACCIDENTS = 30
MAX_WORDS = 30
"""A column with more is a name or a narrative."""
MIN_OF_MAIN_TYPE = 2000
"""Accidents of the commonest ship type, and of the rest, for each factor's effect to be learned apart for them."""

_KNOWN_COLUMNS = (*NUMBERS, "ship_type", "area", *HAZARDS, "event", "cause")
_PERIODS = {"month": 12, "hour": 24}
_KNOT_QUANTILES = (0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.87, 0.95, 0.995)


def read_accidents(paths: Sequence[Path]) -> pd.DataFrame:
    """Every column, as words or as numbers, and `collision`."""
    accidents = pd.concat(map(_read, paths), ignore_index=True)
    events = accidents["event"] if "event" in accidents else [None] * len(accidents)
    return accidents.assign(collision=["collision" in str(event) for event in events])


def _read(path: Path) -> pd.DataFrame:
    with conditions_table(path, ["level"], _KNOWN_COLUMNS) as table:
        others = [plain_word(title) for place, title in enumerate(table.header) if place not in table.places.values()]
    with conditions_table(path, ["level"], [*_KNOWN_COLUMNS, *filter(None, others)]) as table:
        chunk = table.whole()
    levels = chunk.numbers("level")
    chunk.refuse(~np.isin(levels, range(1, LEVELS + 1)), "level", f"is not a severity level from 1 to {LEVELS}")
    columns: dict[str, Any] = {"level": levels.astype(int)}
    for name in table.places.keys() - {"level"}:
        numeric = name in NUMBERS or (name != "ship_type" and _mostly_numbers(chunk.texts(name)))
        columns[name] = np.array(read_numbers(chunk, name), float) if numeric else read_words(chunk, name)
    return pd.DataFrame(columns).sort_index(axis=1)


def _mostly_numbers(cells: list[str]) -> bool:
    """So that one mistyped number is an error, and does not turn its column into words."""
    filled = [cell for cell in cells if plain_word(cell)]
    numbers = 0
    for cell in filled:
        with suppress(ValueError):
            float(cell.replace(",", "."))
            numbers += 1
    return numbers > 0.8 * len(filled)


def check_learnable(accidents: pd.DataFrame) -> None:
    if len(accidents) < MIN_ACCIDENTS:
        raise InputError(f"{len(accidents)} accidents are too few to learn from: at least {MIN_ACCIDENTS} are needed")
    if accidents["level"].nunique() < 2:
        raise InputError("column 'level' is the same in every row, so there is nothing to learn")


def check_words(accidents: pd.DataFrame, factors: Sequence[Factor]) -> None:
    """Records can be folded into a model only in its own terms."""
    if not any(factor.name in accidents for factor in factors):
        raise InputError(f"no column is a factor of the model: {', '.join(factor.name for factor in factors)}")
    for factor in factors:
        if isinstance(factor, Choice) and factor.name in accidents:
            for word in accidents[factor.name].dropna().unique():
                if word not in factor.words:
                    raise InputError(f"column {factor.name!r}: {word!r} is not one of: {', '.join(factor.words)}")


def offered_factors(accidents: pd.DataFrame) -> list[Factor]:
    names = [name for name in accidents if name not in (*NOT_FACTORS, "collision")]
    factors = {name: _factor(name, accidents[name].dropna()) for name in names}
    if unused := [name for name, factor in factors.items() if not factor]:
        click.echo(f"Left out for having one value, or more than {MAX_WORDS} words: {', '.join(unused)}", err=True)
    if not any(factors.values()):
        raise InputError("no column can serve as a factor. Add some, such as ship_type, gt, area or weather")
    return [factor for factor in factors.values() if factor]


def with_main_type(factors: Sequence[Factor], accidents: pd.DataFrame) -> list[Factor]:
    """Winter or open sea means one thing to a fishing boat and another to the rest."""
    if all(factor.name != "ship_type" for factor in factors):
        return list(factors)
    counts = accidents["ship_type"].value_counts()
    main_type = counts.index[0] if min(counts.iloc[0], counts.iloc[1:].sum()) >= MIN_OF_MAIN_TYPE else None
    return [msgspec.structs.replace(one, main_type=None if one.name == "ship_type" else main_type) for one in factors]


def _factor(name: str, values: pd.Series) -> Factor | None:
    if values.nunique() < 2:
        return None
    if name in _PERIODS:
        return Cycle(name, _PERIODS[name])
    if pd.api.types.is_numeric_dtype(values):
        knots = sorted(set(values.quantile(_KNOT_QUANTILES).tolist()))
        return Amount(
            name, knots if len(knots) > 1 else [float(values.min()), float(values.max())], float(values.max())
        )
    if not all(isinstance(value, str) for value in values):
        raise InputError(f"column {name!r} holds numbers in one table and words in another")
    return Choice(name, sorted(set(values))) if values.nunique() <= MAX_WORDS else None


def conditions_of(accidents: pd.DataFrame) -> Conditions:
    return {name: column.tolist() for name, column in accidents.items()}
