"""CPA against geographiclib, and clearance against hulls drawn as polygons."""

import cmath
import math

import numpy as np
import pytest
from geographiclib.geodesic import Geodesic
from hypothesis import example, given, settings
from hypothesis import strategies as st

from forepeak import KNOT, NM, Columns, Particulars, Vessel, moved
from forepeak_plugins.collision.approach import approach, reckon
from forepeak_plugins.collision.screen import Screen

EARTH = Geodesic.WGS84
courses = st.floats(0, 359.9)
speeds = st.just(0.0) | st.floats(0.5, 40)
latitudes = st.sampled_from([80.0, -80.0, 0.0]) | st.floats(-82, 82)
longitudes = st.sampled_from([180.0, 179.99, -179.99]) | st.floats(-180, 180)


def ship(lat, lon, sog_kn, cog_deg, age_s=0.0, heading_deg=None, **particulars):
    return Vessel(1, "class_a", -age_s, lat, lon, sog_kn, cog_deg, heading_deg, particulars=Particulars(**particulars))


def meet(own, target):
    return approach(reckon(own, own, 0), reckon(target, own, 0))


def geodesic_range_m(ships, after_s):
    first, second = (EARTH.Direct(s.lat, s.lon, s.cog_deg, s.sog_kn * KNOT * (after_s - s.fix_time)) for s in ships)
    return EARTH.Inverse(first["lat2"], first["lon2"], second["lat2"], second["lon2"])["s12"]


def geodesic_cpa_m(ships, within_s):
    early, late = 0.0, within_s
    for _ in range(40):
        third = (late - early) / 3
        if geodesic_range_m(ships, early + third) < geodesic_range_m(ships, late - third):
            late -= third
        else:
            early += third
    return geodesic_range_m(ships, early)


@settings(max_examples=250)
@given(
    latitudes, longitudes, speeds, courses, speeds, courses, st.floats(0, 1500), st.floats(0, 3 * NM), st.floats(0, 180)
)
@example(80, 179.99, 20, 90, 20, 270, 1500, 0, 0)
@example(80, 179.99, 25, 45, 25, 300, 1500, 0, 180)
def test_cpa_agrees_with_the_geodesic_to_one_percent_or_ten_metres(
    lat, lon, own_kn, own_deg, target_kn, target_deg, meeting_s, miss_m, age_s
):
    """The target is run back from near own ship's future place, so that most cases are close ones."""
    meeting = EARTH.Direct(lat, lon, own_deg, own_kn * KNOT * meeting_s)
    beside = EARTH.Direct(meeting["lat2"], meeting["lon2"], target_deg + 90, miss_m)
    start = EARTH.Direct(beside["lat2"], beside["lon2"], target_deg, -target_kn * KNOT * (meeting_s + age_s))
    ships = ship(lat, lon, own_kn, own_deg), ship(start["lat2"], start["lon2"], target_kn, start["azi2"] % 360, age_s)
    passing = meet(*ships)
    if passing.tcpa_s < 3600:
        assert passing.cpa_m == pytest.approx(geodesic_cpa_m(ships, 3600), rel=0.01, abs=10)
        assert geodesic_range_m(ships, max(passing.tcpa_s, 0)) == pytest.approx(passing.cpa_m, rel=0.01, abs=10)
    else:
        assert geodesic_cpa_m(ships, 3600) >= 0.99 * passing.cpa_m - 10


def corners(body):
    given = body.vessel.particulars
    along, across = (given.to_bow_m, -given.to_stern_m), (given.to_starboard_m, -given.to_port_m)
    return np.array([body.place + complex(x, y) * body.bow for x in along for y in across])


hulls = st.builds(
    lambda bow, stern, port, starboard: {
        "to_bow_m": bow, "to_stern_m": stern, "to_port_m": port, "to_starboard_m": starboard,
        "length_m": bow + stern, "beam_m": port + starboard,
    },
    st.integers(1, 300), st.integers(1, 100), st.integers(1, 30), st.integers(1, 30),
)  # fmt: skip


@given(hulls, hulls, courses, courses, st.floats(-600, 600))
def test_clearance_is_the_water_between_the_nearest_corners(own_hull, hull, own_heading, heading, east_m):
    own = ship(50, -1, 10, 0, heading_deg=own_heading, **own_hull)
    passing = meet(own, ship(*moved(50, -1, east_m, 4000), 0, 0, heading_deg=heading, **hull))
    ours, hers = corners(passing.own).imag, corners(passing.target).imag
    assert passing.clearance_m == pytest.approx(max(hers.min() - ours.max(), ours.min() - hers.max(), 0), abs=0.01)


@given(latitudes, longitudes, speeds, courses, speeds, courses, st.floats(0, 12 * NM), courses, hulls)
@settings(max_examples=500)
def test_the_screen_never_drops_a_threat(lat, lon, own_kn, own_deg, target_kn, target_deg, range_m, bearing, hull):
    place = cmath.rect(range_m, math.radians(bearing))
    own = ship(lat, lon, own_kn, own_deg, length_m=200, beam_m=30)
    target = ship(*moved(lat, lon, place.imag, place.real), target_kn, target_deg, 100, **hull)
    row = [1, target.fix_time, target.lat, target.lon, target_kn, target_deg, np.nan, hull["length_m"], hull["beam_m"]]
    passing, screen = meet(own, target), Screen(Columns([target], *np.array([row]).T), reckon(own, own, 0), 0)
    if 0 < passing.tcpa_s < 3600:
        tightest_m, shortest_s = passing.clearance_m + 1, passing.time_left_s + 1
        assert screen.within(tightest_m, tightest_m, shortest_s, most=1) == [target]


@pytest.mark.parametrize(
    ("east_m", "north_m", "sog_kn", "cog_deg", "geometry", "bow_crossing_m"),
    [
        (100, 5000, 10, 180, "head-on", None),
        (2000, 3000, 10, 270, "crossing from starboard", 1000),
        (-3000, 2000, 10, 90, "crossing from port", -1000),
        (50, 1000, 4, 0, "overtaking", None),
        (50, -1000, 18, 0, "overtaken", None),
        (0, 1000, 0, 0, "stationary", None),
        (0, 1000, None, None, "motion unknown", None),
    ],
)
def test_geometry_and_bow_crossing(east_m, north_m, sog_kn, cog_deg, geometry, bow_crossing_m):
    passing = meet(ship(50, -1, 10, 0), ship(*moved(50, -1, east_m, north_m), sog_kn, cog_deg))
    assert passing.geometry == geometry
    assert passing.bow_crossing_m == pytest.approx(bow_crossing_m, abs=5)


@pytest.mark.parametrize(("bearing_deg", "geometry"), [(112, "crossing from starboard"), (113, "overtaken")])
def test_overtaking_begins_two_points_abaft_the_beam(bearing_deg, geometry):
    place = cmath.rect(2000, math.radians(bearing_deg))
    assert meet(ship(50, -1, 10, 0), ship(*moved(50, -1, place.imag, place.real), 18, 330)).geometry == geometry
