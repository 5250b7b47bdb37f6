"""What the network is told at each step. It is all in the vessel's own frame, so nothing ties it to one sea area."""

import cmath
import math

from forepeak import Vessel, signed_deg
from forepeak_plugins.anomaly.berths import Berths
from forepeak_plugins.anomaly.lanes import GUIDES, POINT_S, Guide, Lanes
from forepeak_plugins.anomaly.track import MOVING_MS, SOFTENING_MS, Fix, Track

HORIZONS_S = (60, 180, 300, 600)
KINDS = ("deceleration", "acceleration", "deviation", "erratic")
LAGS_S = (30, 60, 120, 180, 240, 360, 600)
_GUIDE_LAGS_S = (120, 240)
_SETTLED_S = 7200.0

# Name -> the size of a value that matters. "pace" is the logarithm of speed. A "run" is a distance as a share of what
# the present speed would cover in that time, less dead reckoning. A mirror image negates all that is "starboard".
MOTION = {
    "log_gap_minutes": 1.0,
    "pace": 1.0,
    "motion_derived": 1.0,
    "heard_h": 0.2,
    "on_passage_h": 0.2,
    "watched_h": 0.5,
    "heading_starboard_of_course_rad": 0.5,
    "others_lie_near": 1.0,
    "has_lain_near": 1.0,
    "last_step_ahead_run": 0.05,
    "last_step_starboard_run": 0.05,
    **{
        name: size
        for lag in LAGS_S
        for name, size in {
            f"pace_gained_{lag}s": 0.1,
            f"turned_starboard_{lag}s_rad": 0.1,
            f"last_{lag}s_ahead_run": 0.05,
            f"last_{lag}s_starboard_run": 0.05,
        }.items()
    },
    **{f"{span}_{change}": 0.05 for span in ("recent", "usual", "largest") for change in ("pace_change", "turn_rad")},
    "pace_over_usual": 0.1,
    "pace_over_top": 0.1,
}
GUIDE = {
    **{f"next_{after}s_{side}_run": 0.05 for after in HORIZONS_S for side in ("ahead", "starboard")},
    "present": 1.0,
    "same_vessel": 1.0,
    "known_ahead_share": 1.0,
    "lies_ahead_km": 0.1,
    "lies_starboard_km": 0.05,
    "faster_share": 0.2,
    "heads_starboard_share": 0.1,
    **{f"unlike_{lag}s_ago_{side}": 0.1 for lag in _GUIDE_LAGS_S for side in ("ahead", "starboard")},
}
FEATURES = [*MOTION, *(f"guide{number}_{name}" for number in range(GUIDES) for name in GUIDE)]
_NO_GUIDE = [0.0] * len(GUIDE)


def describe(track: Track, vessel: Vessel, lanes: Lanes, berths: Berths) -> list[float]:
    """The values of FEATURES for a track's latest fix. Call it once for each, as it also updates the habits."""
    now = time, point, pace, course = track.fixes[-1]
    before = track.fixes[-2] if len(track.fixes) > 1 else now
    gap_s = max(time - before.time, 1.0)
    past = {lag: track.at(time - lag) for lag in LAGS_S}
    track.learn_habits(past[360], past[240], gap_s)

    frame = track.scale_m / unit_velocity(track)  # Turns a step on the chart into seconds of run.
    reckoned = track.speed_ms / (track.speed_ms + SOFTENING_MS)
    last_step = (point - before.point) * frame / gap_s - reckoned
    heading, cog = vessel.heading_deg, vessel.cog_deg
    row = [
        math.log(gap_s / 60),
        pace - 1.5,
        track.derived,
        min(track.age_s, _SETTLED_S) / 3600,
        min(time - track.slow_at, _SETTLED_S) / 3600,
        min(track.watched_s, _SETTLED_S) / 3600,
        0.0 if heading is None or cog is None else math.radians(signed_deg(heading - cog)),
        *berths.near(vessel.lat, vessel.lon, vessel.mmsi),
        last_step.real,
        last_step.imag,
    ]
    for then, point_then, pace_then, course_then in past.values():
        run = (point - point_then) * frame / (time - then) - reckoned if then < time else 0j
        row += pace - pace_then, course - course_then, run.real, run.imag
    *changes, usual_pace, top_pace = track.habits
    row += *changes, pace - usual_pace, pace - top_pace

    guides = guides_at(now, track, vessel.mmsi, lanes)
    if guides:
        own_past = [(lag, cmath.exp(complex(past[lag][2] - pace, past[lag][3] - course))) for lag in _GUIDE_LAGS_S]
        for guide in guides:
            row += _describe_guide(guide, track, vessel.mmsi, frame, own_past)
    return row + _NO_GUIDE * (GUIDES - len(guides))


def unit_velocity(track: Track) -> complex:
    """The softened velocity in m/s: what a run of 1 stands for."""
    return cmath.rect(track.speed_ms + SOFTENING_MS, track.fixes[-1].course_rad)


def guides_at(fix: Fix, track: Track, mmsi: int, lanes: Lanes) -> list[Guide]:
    step = cmath.rect(max(fix.speed_ms, MOVING_MS) * POINT_S / track.scale_m, fix.course_rad)
    return lanes.guides(fix.point, step, track.scale_m, mmsi, track.trail)


def _describe_guide(
    guide: Guide, track: Track, mmsi: int, frame: complex, own_past: list[tuple[int, complex]]
) -> list[float]:
    """What an earlier vessel did before and after this place, replayed at this vessel's speed."""
    trail, index, point, step = guide
    softened_ms = track.speed_ms + SOFTENING_MS
    reckoned = track.speed_ms / softened_ms
    its_speed_ms = abs(step) * track.scale_m / POINT_S
    points_per_s = min(max((track.speed_ms + 0.1) / (its_speed_ms + 0.1), 0.4), 2.5) / POINT_S
    row: list[float] = []
    for after_s in HORIZONS_S:
        run = (trail.at(index + after_s * points_per_s) - point) * frame / after_s
        row += run.real - reckoned, run.imag
    lies_km = (point + trail.origin - track.fixes[-1].point) * frame * softened_ms / 1000
    velocity = step * frame / POINT_S
    known = min((len(trail.north) - 1 - index) / (HORIZONS_S[-1] * points_per_s), 1.0)
    row += 1.0, trail.mmsi == mmsi, known, lies_km.real, lies_km.imag, velocity.real - reckoned, velocity.imag
    for lag_s, own_velocity in own_past:
        then = index - lag_s * points_per_s
        unlike = (trail.at(then + 0.5) - trail.at(then - 0.5)) * points_per_s * frame - own_velocity + (1 - reckoned)
        row += unlike.real, unlike.imag
    return row
