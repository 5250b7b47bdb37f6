"""Tonnage estimates from the KNN model, and the reason whenever one is withheld."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from forepeak import Model
from forepeak_plugins.tonnage.register import Registered

SHIPPED_MODEL = Path(__file__).with_name("model.onnx")
FEATURES = ("category", "length_m", "beam_m", "present_draught_m", "depth_m")

MAX_DISTANCE = 0.25
"""How far a hull may be from every known one, in logarithms of length and beam: about 28% in either.

Below the longest known ship, a hull of a known shape may be twice as far.
"""
BORROWED_RANGE = 1.5
"""How much further each end of the range lies for a hull that only ships of another category resemble."""

# Registers hold few of these, so they are sized like the nearest kind. A yacht's deadweight means nothing.
_STAND_INS = {"high_speed": "passenger", "pilot": "other", "sailing": "other", "pleasure": "other"}
_LENDERS = ("other", "cargo")
_ROUNDING_M = 0.5  # AIS gives whole metres, which is much of a boat's beam.
_YACHTS = ("sailing", "pleasure")
_LARGER_KIN = {
    "general_cargo": "bulk",
    "chemical": "oil_tanker",
    "passenger": "cruise",
    "ferry": "cruise",
    "ropax": "cruise",
}
_BATCH_ROWS = 128  # Their distances to every prototype then fit in the processor's cache.


class Tonnage(msgspec.Struct, frozen=True, gc=False):
    """The fact `tonnage`. Each range should hold the truth nine times in ten."""

    gt: int
    gt_low: int
    gt_high: int
    dwt: int | None
    dwt_low: int | None
    dwt_high: int | None
    tonnage_class: str | None
    source: Literal["estimate", "register"]


class ClassTable(msgspec.Struct, frozen=True):
    """One family's tonnage classes. Each reaches from the top of the one before to its own."""

    basis: Literal["GT", "DWT"]
    bottom: float
    tops: list[float]
    classes: list[int]


class Details(msgspec.Struct, frozen=True):
    """What the model file holds beside the graph."""

    categories: list[str]
    longest_m: dict[str, float]
    with_deadweight: list[str]
    families: list[str | None]
    class_tables: dict[str, ClassTable]


class Neighbours(NamedTuple):
    """The graph's answer, a row for each hull."""

    tonnages: NDArray[np.float32]
    """Gross tonnage and deadweight, each as estimate, low and high."""
    distance: NDArray[np.float32]
    family: NDArray[np.int64]

    def is_near(self, dimensions_m: NDArray[np.float64]) -> NDArray[np.bool_]:
        return self.distance <= MAX_DISTANCE + _ROUNDING_M / np.maximum(dimensions_m[:, 1], 2)


class Estimator:
    def __init__(self, path: Path | str | None = None) -> None:
        self._model = Model(path or SHIPPED_MODEL, "tonnage", FEATURES)
        self.details = msgspec.convert(self._model.details, Details)
        tables = self.details.class_tables
        self._class_tables = {
            family: [tables[one] for one in (family, _LARGER_KIN.get(family)) if one in tables] for family in tables
        }

    def estimate(self, categories: Sequence[str | None], dimensions_m: NDArray[np.float64]) -> list[Tonnage | str]:
        """For each hull a tonnage, or why there is none. Dimensions are length, beam, draught and depth, or 0."""
        results: list[Tonnage | str] = ["length or beam is unknown"] * len(categories)
        rows_by_category: dict[str | None, list[int]] = {}
        for row in np.flatnonzero(dimensions_m[:, :2].all(axis=1)).tolist():
            rows_by_category.setdefault(categories[row], []).append(row)
        for category, rows in rows_by_category.items():
            for row, result in zip(rows, self._estimate_category(category, dimensions_m[rows]), strict=True):
                results[row] = result
        return results

    def neighbours(self, category: str, dimensions_m: NDArray[np.float64]) -> Neighbours:
        """What the nearest prototypes of a category say, however far away they are."""
        index = np.array([self.details.categories.index(category)])
        hulls, places = np.unique(dimensions_m.clip(max=1e6).astype(np.float32), axis=0, return_inverse=True)
        starts = range(0, len(hulls), _BATCH_ROWS)
        batches = [self._model.run(category=index, hulls=hulls[start : start + _BATCH_ROWS]) for start in starts]
        return Neighbours(*(np.concatenate(parts)[places.ravel()] for parts in zip(*batches, strict=True)))

    def registered(self, ship: Registered, category: str | None, dimensions_m: NDArray[np.float64]) -> Tonnage:
        """A known tonnage. Where the register names no family, the class is from that of most ships of her size."""
        family = ship.family
        if not family and category and category in self.details.categories and dimensions_m[:2].all():
            family = self.details.families[int(self.neighbours(category, dimensions_m[None]).family[0])]
        gt, dwt = ship.gt, ship.dwt
        return Tonnage(gt, gt, gt, dwt, dwt, dwt, self.tonnage_class(family, gt, dwt), "register")

    def tonnage_class(self, family: str | None, gt: float, dwt: float | None) -> str | None:
        """Such as "50000 DWT". A ship too large for her family's classes is taken to be of a kindred family."""
        for table in self._class_tables.get(family or "", ()):
            size = gt if table.basis == "GT" else dwt
            if size and table.bottom <= size <= table.tops[-1]:
                return f"{table.classes[bisect_left(table.tops, size)]} {table.basis}"
        return None

    def _estimate_category(self, category: str | None, dimensions_m: NDArray[np.float64]) -> list[Tonnage | str]:
        if category is None:
            return ["ship type is unknown"] * len(dimensions_m)
        known = category if category in self.details.categories else _STAND_INS.get(category, "")
        if known not in self.details.categories:
            return [f"the model knows no {category} ships"] * len(dimensions_m)
        has_deadweight = known in self.details.with_deadweight and category not in _YACHTS
        found = self.neighbours(known, dimensions_m)
        near = found.is_near(dimensions_m)
        results: list[Tonnage | str] = [f"no known {category} ship has a similar length and beam"] * len(near)
        for row, (gt, dwt), family in zip(
            near.nonzero()[0].tolist(),
            _rounded(found.tonnages[near]).tolist(),
            found.family[near].tolist(),
            strict=True,
        ):
            dwt, dwt_low, dwt_high = dwt if has_deadweight else (None, None, None)
            tonnage_class = self.tonnage_class(self.details.families[family], gt[0], dwt)
            results[row] = Tonnage(gt[0], gt[1], gt[2], dwt, dwt_low, dwt_high, tonnage_class, "estimate")
        # One longer than any of her kind is more likely mistyped, or a tug that gives the size of her tow.
        strange = ~near & (dimensions_m[:, 0] <= self.details.longest_m[known] * np.exp(MAX_DISTANCE))
        for row, tonnage in self._borrowed(known, strange.nonzero()[0], dimensions_m):
            results[row] = tonnage
        return results

    def _borrowed(
        self, category: str, rows: NDArray[np.intp], dimensions_m: NDArray[np.float64]
    ) -> Iterator[tuple[int, Tonnage]]:
        """Gross tonnage is a volume, which like hulls share whatever their trade. Deadweight and class are not."""
        for lender in _LENDERS:
            if len(rows) and lender != category and lender in self.details.categories:
                found = self.neighbours(lender, dimensions_m[rows])
                near = found.is_near(dimensions_m[rows])
                gts = _rounded(found.tonnages[near, 0] * np.array([1, 1 / BORROWED_RANGE, BORROWED_RANGE], np.float32))
                for row, (gt, low, high) in zip(rows[near].tolist(), gts.tolist(), strict=True):
                    yield row, Tonnage(gt, low, high, None, None, None, None, "estimate")
                rows = rows[~near]


def _rounded(tonnages: NDArray[np.float32]) -> NDArray[np.int64]:
    """To three figures, since more would claim a precision that an estimate lacks."""
    bounded = np.nan_to_num(tonnages).clip(1, 1e9).astype(np.float64)
    step = 10 ** np.maximum(np.floor(np.log10(bounded)) - 2, 0)
    rounded: NDArray[np.int64] = (np.rint(bounded / step) * step).astype(np.int64)
    return rounded
