"""The columns of a table of conditions or accidents, as the command and the trainer both read them."""

import calendar
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from forepeak import Chunk, Table, ship_category

NUMBERS = {"year": (1900, 2100), "month": (1, 12), "hour": (0, 24), "gt": (0, 1_000_000), "length": (0, 500)}
"""The columns that always hold numbers, with their limits."""

_ALIASES = {"ship_type": ("type", "vessel_type"), "gt": ("gross_tonnage", "est_gt"), "length": ("loa",)}
_UNKNOWN = ("", "n_a", "na", "nan", "none", "null", "unknown")
_MONTHS = {
    name.lower(): month for names in (calendar.month_abbr, calendar.month_name) for month, name in enumerate(names)
}


def conditions_table(path: Path, required: Sequence[str], optional: Sequence[str]) -> Table:
    return Table(path, required, optional, aliases=_ALIASES, units={"length": "m"})


def plain_word(cell: str) -> str | None:
    """The same for "Narrow channel" and "narrow_channel". None if the cell says nothing."""
    word = "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", cell).casefold()))
    return None if word in _UNKNOWN else word.replace("harbor", "harbour")


def read_words(chunk: Chunk, name: str) -> list[str | None]:
    return chunk.converted(name, ship_type_word if name == "ship_type" else plain_word)


def ship_type_word(cell: str) -> str | None:
    """An AIS code stands for its category."""
    code = re.fullmatch(r"(\d{1,3})(?:[.,]0+)?", cell, re.ASCII)
    return plain_word(ship_category(int(code[1])) if code else cell)


def read_numbers(chunk: Chunk, name: str) -> list[Any]:
    """NaN stands for unknown. Months may be named, and hours may be times of day."""
    cells = {cell.strip().lower() for cell in set(chunk.cells(name))} if name in ("month", "hour") else set()
    if name == "month" and any(_MONTHS.get(cell) for cell in cells):
        return chunk.choices(name, {word: month for word, month in _MONTHS.items() if month})
    if name == "hour" and any(":" in cell for cell in cells):
        return chunk.converted(name, _hour)
    return list(chunk.numbers(name, *NUMBERS.get(name, ())).tolist())


def _hour(cell: str) -> int | None:
    if found := re.fullmatch(r"([01]?\d|2[0-3])(?::[0-5]\d){0,2}", cell, re.ASCII):
        return int(found[1])
    if plain_word(cell):
        raise ValueError("is not an hour such as 14 or 14:30")
    return None
