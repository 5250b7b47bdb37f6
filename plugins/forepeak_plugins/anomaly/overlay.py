"""The lanes near own ship, thinned to what a display can draw: the fact `lanes`."""

from forepeak import KNOT, NM
from forepeak_plugins.anomaly.chart import lat_lon, plot
from forepeak_plugins.anomaly.lanes import POINT_S, Lanes
from forepeak_plugins.anomaly.track import FASTEST_MS, MOVING_MS

MAX_MARKS = 1_500
REACH_M = 12 * NM
_CELL_M = 300.0
_SECTORS = 8
_NEWEST_POINTS = 30_000
_BUSY_PASSAGES = 5


def lanes_near(lanes: Lanes, lat: float, lon: float) -> list[dict[str, float]]:
    """One mark for each cell and direction that vessels have used. Busy and near ones are kept first."""
    import numpy as np

    centre, scale_m = plot(lat, lon)
    pieces, points = [], 0
    for trail in reversed(lanes.trails.values()):
        if abs(trail.origin - centre) * scale_m < REACH_M + len(trail.north) * POINT_S * FASTEST_MS / 2:
            offsets = np.array(trail.north) + 1j * np.array(trail.east) + (trail.origin - centre)
            pieces += [offsets, np.array([np.nan])]
            if (points := points + len(offsets)) > _NEWEST_POINTS:
                break
    if not pieces:
        return []
    path_m = np.concatenate(pieces) * scale_m
    place_m, velocity = path_m[1:], np.diff(path_m) / POINT_S
    shown = (np.abs(place_m) < REACH_M) & (np.abs(velocity) > MOVING_MS)
    place_m, velocity = place_m[shown], velocity[shown]
    sector = np.round(np.angle(velocity) / (2 * np.pi) * _SECTORS) % _SECTORS
    on_chart = (place_m + centre * scale_m) / _CELL_M
    cell = (np.floor(on_chart.real) * 1000 + np.floor(on_chart.imag)) * _SECTORS + sector
    entering = np.diff(cell, prepend=np.nan) != 0  # Count passages, not points, or slow vessels would weigh more.
    _, newest, passages = np.unique(cell[entering], return_index=True, return_counts=True)
    place_m, velocity = place_m[entering][newest], velocity[entering][newest]
    weight = np.minimum(passages / _BUSY_PASSAGES, 1)
    kept = np.argsort(np.abs(place_m) / REACH_M - weight)[:MAX_MARKS]
    lats, lons = lat_lon(centre + place_m[kept] / scale_m, np)
    courses, speeds = np.angle(velocity[kept], deg=True).round() % 360, np.abs(velocity[kept]) / KNOT
    marks = np.c_[lats.round(5), lons.round(5), courses, speeds.round(1), weight[kept]].tolist()
    return [{"lat": a, "lon": o, "course_deg": c, "speed_kn": s, "weight": w} for a, o, c, s, w in marks]
