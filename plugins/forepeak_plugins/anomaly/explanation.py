"""Say in a sentence what a vessel did, and what ships usually do there."""

import cmath
import math
from typing import Any, NamedTuple

from forepeak import KNOT, signed_deg
from forepeak_plugins.anomaly.lanes import POINT_S, Guide
from forepeak_plugins.anomaly.track import MOVING_MS, Fix, Track

_LOOK_BACK_S = 300.0
_NEARLY_ALL = 0.93  # Of a change. What is left at either end is noise, and is not timed.
_HOLDING_DEG, _AGREEING_DEG = 12.0, 25.0


class Explanation(NamedTuple):
    text: str
    evidence: dict[str, Any]


def onset(track: Track, kind: str) -> Fix:
    """The last fix before the change began."""
    now = track.fixes[-1]
    recent = [fix for fix in track.fixes if fix.time >= now.time - _LOOK_BACK_S]
    if kind == "erratic":
        swung = [abs(fix.course_rad - recent[0].course_rad) for fix in recent]
        begun = next(index for index, angle in enumerate(swung) if angle >= (1 - _NEARLY_ALL) * max(swung))
        return recent[max(begun - 1, 0)]
    changes = [_change(kind, fix, now) for fix in recent]
    if kind == "deviation" and max(changes) < math.radians(_HOLDING_DEG):  # It is the lane that turned.
        return track.at(now.time - _LOOK_BACK_S / 2)
    return [fix for fix, change in zip(recent, changes, strict=True) if change >= _NEARLY_ALL * max(changes)][-1]


def _change(kind: str, before: Fix, after: Fix) -> float:
    if kind == "deviation":
        return abs(after.course_rad - before.course_rad)
    return (after.speed_ms - before.speed_ms) * (1 if kind == "acceleration" else -1)


def _end(track: Track, kind: str, before: Fix) -> Fix:
    """The first fix by which the change was complete, or else the latest."""
    since = [fix for fix in track.fixes if fix.time >= before.time]
    changes = [_change(kind, before, fix) for fix in since]
    if kind == "erratic" or (kind == "deviation" and max(changes) < math.radians(_HOLDING_DEG)):
        return since[-1]
    done = (fix for fix, change in zip(since, changes, strict=True) if change >= _NEARLY_ALL * max(changes) > 0)
    return next(done, since[-1])


def explain(track: Track, kind: str, before: Fix, guides: list[Guide]) -> Explanation:
    """`guides` are the earlier passages through the place where the change began."""
    now = _end(track, kind, before)
    seconds = round(now.time - before.time)
    # What they were doing once they had run as far as this vessel has.
    run = abs(track.fixes[-1].point - before.point)
    there = [(trail, index + run / abs(step)) for trail, index, _, step in guides if step]
    usual = [
        (trail.at(index + 0.5) - trail.at(index - 0.5)) * track.scale_m / POINT_S
        for trail, index in there
        if index < len(trail.north)
    ]
    if kind in ("deceleration", "acceleration"):
        what, evidence = _speed_change(before, now, usual, _duration(seconds))
    elif kind == "deviation":
        what, evidence = _course_change(before, now, usual, _duration(seconds))
    else:
        what, evidence = _wandering([fix for fix in track.fixes if fix.time >= before.time], _duration(seconds))
    return Explanation(what, evidence | {"over_s": seconds, "earlier_passages": len(usual)})


def _speed_change(before: Fix, now: Fix, usual: list[complex], duration: str) -> Explanation:
    from_kn, to_kn = round(before.speed_ms / KNOT, 1), round(now.speed_ms / KNOT, 1)
    text = f"{'slowed' if to_kn < from_kn else 'sped up'} from {from_kn} to {to_kn} kn in {duration}"
    evidence: dict[str, Any] = {"from_kn": from_kn, "to_kn": to_kn}
    if usual:
        low, high = evidence["usual_kn"] = [round(pick(map(abs, usual)) / KNOT) for pick in (min, max)]
        text += f"; {_who(usual, 'keep', 'kept')} {low if low == high else f'{low} to {high}'} kn"
    return Explanation(text, evidence)


def _course_change(before: Fix, now: Fix, usual: list[complex], duration: str) -> Explanation:
    turned_deg = round(math.degrees(now.course_rad - before.course_rad))
    from_deg, to_deg = _compass(before.course_rad), _compass(now.course_rad)
    text = f"turned {abs(turned_deg)}° to {_side(turned_deg)}, from {from_deg:03}° to {to_deg:03}°, in {duration}"
    if abs(turned_deg) < _HOLDING_DEG:
        text = f"has held {to_deg:03}° for {duration}"
    evidence: dict[str, Any] = {"from_deg": from_deg, "to_deg": to_deg, "turned_deg": turned_deg}
    courses = [_compass(cmath.phase(velocity)) for velocity in usual if abs(velocity) > MOVING_MS]
    if courses and all(abs(signed_deg(course - courses[0])) < _AGREEING_DEG for course in courses):
        lane_deg = evidence["usual_deg"] = _compass(cmath.phase(sum(usual)))
        left = "left the lane: " if abs(signed_deg(to_deg - lane_deg)) > _HOLDING_DEG else ""
        text = f"{left}{text}; {_who(usual, 'steer', 'steered')} {lane_deg:03}°"
    return Explanation(text, evidence)


def _wandering(fixes: list[Fix], duration: str) -> Explanation:
    courses = [fix.course_rad for fix in fixes]
    swing_deg, turned_deg = (round(math.degrees(a)) for a in (max(courses) - min(courses), courses[-1] - courses[0]))
    if abs(turned_deg) > 0.9 * swing_deg:
        text = f"has swung {abs(turned_deg)}° to {_side(turned_deg)} in {duration} without steadying"
    else:
        text = f"has yawed between {_compass(min(courses)):03}° and {_compass(max(courses)):03}° for {duration}"
    return Explanation(text, {"swing_deg": swing_deg, "turned_deg": turned_deg})


def _who(usual: list[complex], present: str, past: str) -> str:
    return f"ships here {present}" if len(usual) > 1 else f"the last ship here {past}"


def _side(turned_deg: int) -> str:
    return "starboard" if turned_deg > 0 else "port"


def _compass(course_rad: float) -> int:
    return round(math.degrees(course_rad)) % 360


def _duration(seconds: int) -> str:
    return f"{seconds} s" if seconds < 150 else f"{round(seconds / 60)} min"
