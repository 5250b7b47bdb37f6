"""A dangerous target that is no longer heard."""

from collections.abc import Iterator, Mapping

from forepeak import Alert, Finding, Lost, Picture, Priority, Vessel
from forepeak_plugins.collision.encounter import Encounter

OVERDUE_S, OVERDUE_ABOVE_KN = 180.0, 3.0
"""Six of the longest intervals at such a speed. A pressing target cannot wait for her track to time out."""
AFTER_CPA_S = 300.0


def lost_targets(picture: Picture, encounters: Mapping[int, Encounter]) -> Iterator[Finding]:
    timed_out = {message.vessel.mmsi: message.vessel for message in picture.messages if isinstance(message, Lost)}
    for (kind, mmsi, _), alert in picture.alerts.items():
        if mmsi is None or not kind.startswith("collision"):
            continue
        if kind == "collision.lost" and mmsi in picture.fresh:
            # Restated without its hold, the alert ends at the next tick.
            yield Finding(kind, "caution", f"{picture.fresh[mmsi].label} is heard again", mmsi)
        elif kind == "collision" and mmsi in encounters:
            vessel, left_s = picture.targets.get(mmsi), encounters[mmsi].closest_due_at - picture.now
            lost = timed_out.get(mmsi) if vessel is None else vessel if _is_overdue(vessel, alert, picture) else None
            if lost and left_s > 0:
                yield _finding(lost, alert, round(picture.now - lost.fix_time), left_s)


def _is_overdue(vessel: Vessel, alert: Alert, picture: Picture) -> bool:
    silent = picture.now - vessel.fix_time > OVERDUE_S and (vessel.sog_kn or 0) > OVERDUE_ABOVE_KN
    return silent and alert.priority != "caution"


def _finding(vessel: Vessel, collision: Alert, age_s: int, left_s: float) -> Finding:
    text = f"{vessel.label} lost: not heard for {age_s / 60:.0f} min, and due closest in {left_s / 60:.0f} min"
    evidence = {"lat": vessel.lat, "lon": vessel.lon, "age_s": age_s, "tcpa_min": round(left_s / 60, 1)}
    priority: Priority = "caution" if collision.priority == "caution" else "warning"
    return Finding("collision.lost", priority, text, vessel.mmsi, evidence, hold_s=left_s + AFTER_CPA_S)
