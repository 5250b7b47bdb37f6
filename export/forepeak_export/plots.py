"""One look for the plots of `forepeak evaluate`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's colours, which colour-blind readers can tell apart. The first is for our model.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
GREY = "#6b7280"
"""For the truth, and for lines of reference."""

PANEL_INCHES = (5.0, 3.8)


@contextmanager
def plot(path: Path, rows: int = 1, columns: int = 1, inches: tuple[float, float] = PANEL_INCHES) -> Iterator[Any]:
    """Give a flat array of axes to draw on, each `inches` wide and high, and then save them as one picture."""
    with mpl.rc_context():
        mpl.rc("axes", prop_cycle=cycler(color=COLOURS), grid=True, axisbelow=True)
        mpl.rc("axes", titlelocation="left", titlesize=11, titleweight="bold")
        mpl.rc("axes.spines", top=False, right=False)
        mpl.rc("grid", color="#e5e7eb")
        mpl.rc("legend", frameon=False, fontsize=9)
        figure = Figure(figsize=(inches[0] * columns, inches[1] * rows), dpi=120, layout="constrained")
        yield figure.subplots(rows, columns, squeeze=False).ravel()
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path)
    click.echo(f"Wrote {path}", err=True)
