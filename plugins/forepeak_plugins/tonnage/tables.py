"""The columns of a table of ships, as the command, the register and the trainer all read them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from forepeak import Chunk, Table
from forepeak_plugins.tonnage.kinds import category_of

DIMENSIONS = ("length", "beam", "draught", "depth")
MAX_TONNAGE = 1_000_000

_ALIASES = {
    "ship_type": ("type", "vessel_type", "ais_type"),
    "length": ("loa", "length_overall"),
    "beam": ("breadth", "width"),
    "draught": ("draft",),
    "gt": ("gross_tonnage",),
    "dwt": ("deadweight",),
    "imo": ("imo_number",),
}


def ship_table(path: Path | str, required: Sequence[str], optional: Sequence[str]) -> Table:
    return Table(path, required, optional, aliases=_ALIASES, units=dict.fromkeys(DIMENSIONS, "m") | {"dwt": "t"})


def read_hulls(chunk: Chunk) -> tuple[list[str | None], NDArray[np.float64]]:
    """Each row's category, and its `DIMENSIONS`. As in AIS, 0 stands for unknown."""
    dimensions_m = np.column_stack([chunk.numbers(name, low=0) for name in DIMENSIONS])
    return chunk.converted("ship_type", category_of), np.nan_to_num(dimensions_m)
