"""`forepeak risk`."""

import math
import sys
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import click
import numpy as np

from forepeak import Chunk, Config, configured, csv_writer
from forepeak_plugins.risk.analyser import RiskAnalyser
from forepeak_plugins.risk.factors import Choice, Conditions
from forepeak_plugins.risk.hazards import HAZARDS, Declared, declared
from forepeak_plugins.risk.level import safety_level, severity_reason
from forepeak_plugins.risk.severity import NOTE, SERIOUS, Severity
from forepeak_plugins.risk.tables import conditions_table, read_numbers, read_words

ADDED = ("p1", "p2", "p3", "p4", "p5", "p_serious", "serious_low", "serious_high", "safety_level", "label", "reasons")
WITHHELD = "severity withheld: type and tonnage are unknown or unlike any on record"
_PARTS = 100_000


@click.command()
@click.argument("conditions", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@configured
def risk(config: Config, conditions: Path) -> None:
    """Estimate how bad an accident would be, never how likely one is, for each row of a CSV file.

    CONDITIONS has any of the columns ship_type, gt, area, weather, month and hour, and of the crew's entries, such as
    visibility and lookout. An empty cell is unknown. Each row is printed with these added: p1 to p5, the chance of
    each severity level; p_serious, that of level 3 or above, with its 90% range; and the safety level with its reasons.
    """
    severity = Severity(config.plugin_settings(RiskAnalyser).model)
    names = list(dict.fromkeys([*severity.factors, *HAZARDS]))
    writer = csv_writer(sys.stdout)
    with conditions_table(conditions, [], names) as table:
        click.echo(NOTE, err=True)
        if absent := [name for name in severity.factors if name not in table]:
            click.echo(f"Taken as unknown, for want of a column: {', '.join(absent)}", err=True)
        writer.writerow([*table.header, *ADDED])
        for chunk in table:
            columns = {name: _read(chunk, name, severity) for name in names if name in table}
            writer.writerows(chunk.rows(*_assess(columns, len(chunk), severity)))


def _read(chunk: Chunk, name: str, severity: Severity) -> list[Any]:
    factor = severity.factors.get(name)
    if factor and not isinstance(factor, Choice):
        return read_numbers(chunk, name)
    words = read_words(chunk, name)
    allowed = dict.fromkeys([*HAZARDS.get(name, ()), *(factor.words if isinstance(factor, Choice) else ())])
    if name == "ship_type":
        known_as = {word: word and (severity.ship_type(word) or word) for word in set(words)}
        words = [known_as[word] for word in words]
    if strange := set(words) - {None, *allowed}:
        raise chunk.error(min(map(words.index, strange)), name, f"is not one of: {', '.join(allowed)}")
    return words


def _assess(conditions: Conditions, count: int, severity: Severity) -> list[Iterable[object]]:
    """The columns `ADDED`."""
    names = tuple(name for name in conditions if name in HAZARDS)
    words = zip(*(conditions[name] for name in names), strict=True) if names else [()] * count
    known = [_declared(names, row) for row in words]
    estimates = severity.estimate(conditions)
    serious = estimates[:, SERIOUS].astype(float)
    # In fair weather with no entry that the model has learned from, there is nothing to guard against.
    is_plain = severity.factors.keys() & names == {"weather"}
    weathers = conditions["weather"] if is_plain else [""] * count
    if rows := [row for row, one in enumerate(known) if one.weathers != {weathers[row]}]:
        some = {name: [column[row] for row in rows] for name, column in conditions.items()}
        serious[rows] = severity.guarded(some, [known[row].weathers for row in rows])[:, SERIOUS]
    shares = [None if math.isnan(share) else share for share in serious.round(4).tolist()]
    levels = map(_level, shares, [severity.usual_serious] * count, known)
    parts = np.rint(np.nan_to_num(estimates, nan=-1) * _PARTS).astype(int)
    return [*(map(_cell, column) for column in parts.T.tolist()), *zip(*levels, strict=True)]


@cache
def _cell(parts: int) -> str:
    """Formatting each number anew would be a third of the cost of a long table."""
    return "" if parts < 0 else f"{parts / _PARTS:.5f}"


@lru_cache(maxsize=4096)
def _declared(names: tuple[str, ...], words: tuple[object, ...]) -> Declared:
    return declared(zip(names, words, strict=True))


@lru_cache(maxsize=16384)
def _level(serious: float | None, usual: float, known: Declared) -> tuple[int, str, str]:
    level, label, reasons = safety_level(
        [severity_reason(math.nan if serious is None else serious, usual), *known.reasons]
    )
    return level, label, "; ".join([*reasons, WITHHELD] if serious is None else reasons)
