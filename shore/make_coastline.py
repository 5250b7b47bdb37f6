"""Make the map's coastline from Natural Earth's 1:10m land, which is in the public domain.

    python shore/make_coastline.py land-10m.json

The input is the TopoJSON of the npm package world-atlas 2.0.2. The output is gzipped, and holds little-endian int32:
the format, steps per degree, the number of rings and each ring's length, x and y; then int8: all steps east, and all
steps north. A ring's longitudes run on past 180 degrees.
"""

import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

OUT = Path(__file__).parent / "forepeak_shore/pages/static/coastline.bin"
FORMAT = 1
STEPS_PER_DEG = 250
TOLERANCE_DEG = 0.004
POLAR_DEG = 72
"""Beyond this, where few ships go, the line is coarser."""


def rings(topology: Any) -> Iterator[NDArray[np.float64]]:
    transform = topology["transform"]
    arcs = [np.cumsum(arc, axis=0) * transform["scale"] + transform["translate"] for arc in topology["arcs"]]
    for geometry in topology["objects"]["land"]["geometries"]:
        for polygon in geometry["arcs"]:
            for numbers in polygon:
                ring = np.concatenate([arcs[number] if number >= 0 else arcs[~number][::-1] for number in numbers])
                ring[:, 0] = np.unwrap(ring[:, 0], period=360)
                if abs(ring[-1, 0] - ring[0, 0]) > 180:  # Antarctica goes round the pole, and is closed along it.
                    ring = np.vstack([ring, [ring[-1, 0], -90], [ring[0, 0], -90]])
                yield ring


def simplified(line: NDArray[np.float64], tolerance: float) -> NDArray[np.float64]:
    """Douglas and Peucker's method."""
    keep, spans = {0, len(line) - 1}, [(0, len(line) - 1)]
    while spans:
        first, last = spans.pop()
        chord, offsets = line[last] - line[first], line[first:last] - line[first]
        along = np.clip(offsets @ chord / (chord @ chord + 1e-30), 0, 1)
        distances = np.hypot(*(offsets - np.outer(along, chord)).T)
        if distances.max() > tolerance:
            keep.add(farthest := first + int(distances.argmax()))
            spans += [(first, farthest), (farthest, last)]
    return line[sorted(keep)]


def byte_steps(points: NDArray[np.int64]) -> NDArray[np.int64]:
    """From point to point, with long legs cut into steps that fit a byte."""
    steps = [np.zeros((1, 2), int)]
    for leg in np.diff(points, axis=0):
        cuts = np.linspace(0, leg, 1 + -(-np.abs(leg).max() // 126)).round().astype(int)
        steps.append(np.diff(cuts, axis=0))
    return np.concatenate(steps)


def main(source: Path) -> None:
    heads, steps = [], []
    for ring in rings(json.loads(source.read_text())):
        is_polar = ring[:, 1].min() > POLAR_DEG or ring[:, 1].max() < -60
        points = (simplified(ring, TOLERANCE_DEG * (8 if is_polar else 1)) * STEPS_PER_DEG).round().astype(int)
        if len(points) > 3:
            steps.append(byte_steps(points))
            heads += [len(steps[-1]), *points[0]]
    head = np.array([FORMAT, STEPS_PER_DEG, len(steps), *heads], "<i4")
    OUT.write_bytes(gzip.compress(head.tobytes() + np.concatenate(steps).T.astype("i1").tobytes(), mtime=0))
    print(f"{len(steps):,} rings, {sum(map(len, steps)):,} points, {OUT.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
