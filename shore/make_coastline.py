"""Make the map's coastline from the 1:10m land and lakes of Natural Earth, which are in the public domain.

    python shore/make_coastline.py FOLDER

The folder holds ne_10m_land.shp and ne_10m_lakes.shp, from naturalearthdata.com. The shipped file was made from the
copies in conda-forge's cartopy_offlinedata 0.25.0, under share/cartopy/shapefiles/natural_earth/physical.

The output is gzipped, and holds little-endian int32: the format, steps per degree, the number of rings and each ring's
length, x and y; then int8: all steps east, and all steps north. Land is what lies inside an odd number of rings.
"""

import gzip
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

OUT = Path(__file__).parent / "forepeak_shore/pages/static/coastline.bin"
FORMAT = 1
STEPS_PER_DEG = 250
TOLERANCE_DEG = 0.004
POLAR_DEG = 72
"""Beyond this, where few ships go, the line is coarser."""
LEAST_LAKE_DEG = 0.3
POLYGON = 5


def polygons(shapefile: Path) -> Iterator[list[NDArray[np.float64]]]:
    """The rings of each record, as ESRI's Shapefile Technical Description lays them out."""
    content, start = shapefile.read_bytes(), 100
    while start < len(content):
        (words,) = struct.unpack_from(">i", content, start + 4)
        shape_type, parts, points = struct.unpack_from("<i32xii", content, start + 8)
        assert shape_type == POLYGON
        firsts = np.frombuffer(content, "<i4", parts, start + 52)
        yield np.split(np.frombuffer(content, "<f8", 2 * points, start + 52 + 4 * parts).reshape(-1, 2), firsts[1:])
        start += 8 + 2 * words


def rings(folder: Path) -> Iterator[NDArray[np.float64]]:
    for land in polygons(folder / "ne_10m_land.shp"):
        yield from (ring for ring in land if np.abs(ring).max() > 1)  # Natural Earth has a made-up island at 0, 0.
    for lake in polygons(folder / "ne_10m_lakes.shp"):
        if np.ptp(np.concatenate(lake), axis=0).min() >= LEAST_LAKE_DEG:
            yield from lake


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


def main(folder: Path) -> None:
    heads, steps = [], []
    for ring in rings(folder):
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
