"""Figures and conditions in the words of the pages."""

from datetime import UTC, datetime

from forepeak_shore.glance import Condition
from forepeak_shore.store.reading import Ship
from forepeak_shore.summary import Fix

CONDITIONS: dict[Condition, str] = {
    "ais_dead": "AIS dead",
    "alerts_off": "Alerts switched off",
    "no_link": "No link",
    "fault": "Fault aboard",
    "alerts": "Alerts open",
    "quiet": "All quiet",
    "never_heard": "Never heard",
    "revoked": "Token revoked",
}
"""Those that most need the office come first."""

SAFETY_LEVELS = ("low", "moderate", "raised", "high", "critical")


def explanation(ship: Ship, now: float) -> str:
    glance = ship.glance
    match ship.condition:
        case "ais_dead":
            return "In contact, but nothing usable comes from the transponder"
        case "alerts_off":
            return f"Not watching: {', '.join(glance.off)}"
        case "no_link":
            silence = f"Silent for {duration(now - glance.contact_at)}" if glance.contact_at else "Bundles only"
            return f"{silence}. Last report: {CONDITIONS[glance.reported_condition()]}"
        case "fault":
            return next((alert.text for alert in glance.open_alerts if alert.kind in glance.faults), glance.faults[0])
        case "alerts":
            return "Watching, with alerts standing"
        case "quiet":
            return "Watching, with nothing to report" if glance.summary_at else "In contact; the first summary is due"
        case "never_heard":
            return "Enrolled, but has sent nothing yet"
        case "revoked":
            return "Can no longer send"


def duration(seconds: float) -> str:
    for unit_s, unit in ((365 * 86_400, "years"), (86_400, "days"), (3600, "h"), (60, "min")):
        if seconds >= 2 * unit_s:
            return f"{int(seconds // unit_s):,} {unit}"
    return f"{max(seconds, 0):.0f} s"


def moment(time: float | datetime, pattern: str = "%d %b %H:%M") -> str:
    return (time if isinstance(time, datetime) else datetime.fromtimestamp(time, UTC)).strftime(pattern).lstrip("0")


def position(fix: Fix) -> str:
    """In degrees and minutes, as on a chart."""

    def angle(degrees: float, digits: int, sides: str) -> str:
        whole, tenths = divmod(round(abs(degrees) * 600), 600)
        return f"{whole:0{digits}}°{tenths / 10:04.1f}\N{PRIME}{sides[degrees < 0]}"

    return f"{angle(fix.lat, 2, 'NS')} {angle(fix.lon, 3, 'EW')}"


def number(value: float | None, decimals: int = 0) -> str:
    return "\N{EN DASH}" if value is None else f"{value:,.{decimals}f}"


def size(wire_bytes: int | None) -> str:
    if wire_bytes is None:
        return number(None)
    return f"{wire_bytes / 1e6:,.1f} MB" if wire_bytes >= 1e6 else f"{wire_bytes / 1e3:.0f} kB"


def plural(count: float, noun: str, several: str | None = None) -> str:
    return f"{count:,.0f} {noun if round(count) == 1 else several or noun + 's'}"
