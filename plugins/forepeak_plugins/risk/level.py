"""The five-step safety level: points for severity, for hazards and for an encounter, added up."""

import math
from collections.abc import Iterable
from typing import NamedTuple

LABELS = ("low", "moderate", "raised", "high", "critical")
MAIN_REASONS = 3

USUAL_POINTS, POINTS_PER_DOUBLING, MOST_SEVERITY_POINTS = 0.4, 0.7, 1.9
"""For a serious outcome as frequent as in all the records, for each doubling of that, and at most."""
URGENCY_POINTS = 3.0
"""For the most urgent encounter, before the points for a collision's severity. That alone makes the level "high"."""
UNKNOWN_COLLISION_POINTS = 1.2
"""An unknown ship must not rank below known ones for being unknown. This is about a merchant ship's figure."""


class Reason(NamedTuple):
    points: float
    text: str
    """Empty if it is too ordinary to name."""


def severity_reason(serious: float, usual: float) -> Reason:
    """`serious` is the chance that an accident would be of level 3 or above, or NaN."""
    if math.isnan(serious):
        return Reason(USUAL_POINTS, "")
    points = _severity_points(serious, usual)
    return Reason(points, f"{serious:.0%} of such accidents are serious" if serious >= 1.5 * usual else "")


def encounter_reason(label: str, urgency: float, serious: float, usual: float) -> Reason:
    """A collision's severity counts in proportion to the urgency, so a distant ship adds nothing whatever she is."""
    severity_points = UNKNOWN_COLLISION_POINTS if math.isnan(serious) else _severity_points(serious, usual)
    text = f"{'urgent encounter' if urgency >= 0.7 else 'encounter'} with {label}"
    return Reason(urgency * (URGENCY_POINTS + severity_points), text)


def safety_level(reasons: Iterable[Reason]) -> tuple[int, str, list[str]]:
    """The level, its label, and its main reasons with the weightiest first."""
    ranked = sorted(reasons, reverse=True)
    level = min(1 + int(sum(reason.points for reason in ranked)), len(LABELS))
    return level, LABELS[level - 1], [reason.text for reason in ranked if reason.text][:MAIN_REASONS]


def _severity_points(serious: float, usual: float) -> float:
    points = USUAL_POINTS + POINTS_PER_DOUBLING * math.log2(max(serious, 1e-6) / usual)
    return min(max(points, 0), MOST_SEVERITY_POINTS)
