"""The conditions and deficiencies that raise the safety level by rule, and the crew entries that declare them.

They are rules because accident records cannot teach them: storms and poor maintenance cause so many trivial accidents
that they go with milder ones.
"""

from collections.abc import Iterable
from typing import NamedTuple

from forepeak import EntryField
from forepeak_plugins.risk.level import Reason

HOUR_S = 3600
AREAS = ("harbour", "narrow_channel", "coastal", "offshore")
SEA_WEATHERS = ("rough", "gale", "storm")


class Hazard(NamedTuple):
    group: str
    """Only the worst of a group counts, so that a gale and the sea it raises are not counted twice."""
    points: float = 0.0
    """One point is one step of the safety level."""
    reason: str = ""
    weather: str | None = None
    """The word for it in the accident records."""


HAZARDS = {
    "weather": {
        "fair": Hazard("weather"),
        "poor_visibility": Hazard("visibility", 1, "poor visibility", "poor_visibility"),
        "rough": Hazard("sea", 0.5, "rough weather", "rough"),
        "gale": Hazard("sea", 1, "gale", "gale"),
        "storm": Hazard("sea", 2, "storm", "storm"),
    },
    "visibility": {
        "good": Hazard("visibility"),
        "moderate": Hazard("visibility", 0.25, "moderate visibility"),
        "poor": Hazard("visibility", 1, "poor visibility", "poor_visibility"),
        "fog": Hazard("visibility", 1.5, "fog", "poor_visibility"),
    },
    "sea_state": {
        "calm": Hazard("sea"),
        "slight": Hazard("sea"),
        "moderate": Hazard("sea", 0.25, "moderate sea"),
        "rough": Hazard("sea", 0.5, "rough sea", "rough"),
        "very_rough": Hazard("sea", 1, "very rough sea", "gale"),
        "high": Hazard("sea", 2, "high sea", "storm"),
    },
    "wind": {
        "light": Hazard("sea"),
        "strong": Hazard("sea", 0.5, "strong wind", "rough"),
        "gale": Hazard("sea", 1, "gale", "gale"),
        "storm": Hazard("sea", 2, "storm", "storm"),
    },
    "lookout": {
        "proper": Hazard("lookout"),
        "reduced": Hazard("lookout", 0.5, "reduced lookout"),
        "absent": Hazard("lookout", 1.5, "no lookout"),
    },
    "manning": {"full": Hazard("manning"), "short": Hazard("manning", 0.5, "short-handed")},
    "fatigue": {
        "rested": Hazard("fatigue"),
        "tired": Hazard("fatigue", 0.5, "tired watch"),
        "exhausted": Hazard("fatigue", 1, "exhausted watch"),
    },
    "nav_aids": {"working": Hazard("nav_aids"), "faulty": Hazard("nav_aids", 1, "faulty navigation aids")},
    "machinery": {
        "working": Hazard("machinery"),
        "degraded": Hazard("machinery", 0.5, "engine or steering degraded"),
        "failed": Hazard("machinery", 1.5, "engine or steering failed"),
    },
}

# What changes from watch to watch expires with the watch, and the rest after a day.
ENTRIES = (
    *(
        EntryField(name, label, tuple(HAZARDS[name]), hours * HOUR_S)
        for name, label, hours in (
            ("visibility", "Visibility", 4),
            ("sea_state", "Sea state", 4),
            ("wind", "Wind (strong is force 6, gale 8, storm 10)", 4),
            ("lookout", "Lookout", 4),
            ("fatigue", "Watchkeepers", 4),
            ("manning", "Manning", 24),
            ("nav_aids", "Radar, compass and other aids", 24),
            ("machinery", "Engine and steering", 24),
        )
    ),
    EntryField("area", "Area, for accident severity", AREAS, 12 * HOUR_S),
)


class Declared(NamedTuple):
    """All that is known of the hazards."""

    reasons: tuple[Reason, ...]
    """The worst of each group."""
    weathers: frozenset[str | None]
    """The present weather and every milder one. Taking the worst severity over these keeps it from ever falling."""


def declared(words: Iterable[tuple[str, object]]) -> Declared:
    """From pairs such as ("visibility", "fog"). Pairs that name no hazard are passed over."""
    known = [HAZARDS[name][word] for name, word in words if isinstance(word, str) and word in HAZARDS.get(name, ())]
    worst = {hazard.group: hazard for hazard in sorted(known, key=lambda hazard: hazard.points)}
    weathers: set[str | None] = {None}
    if any(worst[group].points for group in ("sea", "visibility") if group in worst):
        weathers |= {"fair", *(hazard.weather for hazard in known)}
        weathers.update(*(SEA_WEATHERS[:place] for place, word in enumerate(SEA_WEATHERS) if word in weathers))
    elif "weather" in worst or {"sea", "visibility"} <= worst.keys():
        weathers = {"fair"}
    reasons = tuple(Reason(hazard.points, hazard.reason) for hazard in worst.values() if hazard.points)
    return Declared(reasons, frozenset(weathers))
