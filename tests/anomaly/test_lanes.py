"""The lane memory: what it finds, what it keeps, and its bounds."""

import cmath
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forepeak import KNOT, InputError, Vessel, moved
from forepeak_plugins.anomaly import lanes
from forepeak_plugins.anomaly.analyser import Anomaly, AnomalySettings
from forepeak_plugins.anomaly.berths import MAX_PLACES, Berths
from forepeak_plugins.anomaly.chart import lat_lon, plot
from forepeak_plugins.anomaly.features import FEATURES, guides_at
from forepeak_plugins.anomaly.traffic import Traffic

latitudes, longitudes = st.floats(-85, 85), st.floats(-179.9, 179.9)


def sail(traffic, mmsi, minutes=20, start=(50.0, -1.0), cog_deg=0.0, sog_kn=12.0):
    """Returns the MMSIs of the vessel's guides at the end."""
    for second in range(0, minutes * 60 + 1, 20):
        run_m = cmath.rect(sog_kn * KNOT * second, math.radians(cog_deg))
        track = traffic.follow(Vessel(mmsi, "class_a", second, *moved(*start, run_m.imag, run_m.real), sog_kn, cog_deg))
    return [guide.trail.mmsi for guide in guides_at(track.fixes[-1], track, mmsi, traffic.lanes)]


@given(latitudes, longitudes, st.floats(0, math.tau))
def test_the_chart_keeps_positions_courses_and_distances(lat, lon, course):
    point, scale_m = plot(lat, lon)
    assert lat_lon(point) == pytest.approx((lat, lon), abs=1e-6)
    run_m = cmath.rect(100, course)
    assert abs((plot(*moved(lat, lon, run_m.imag, run_m.real))[0] - point) * scale_m - run_m) < 0.1


def test_guides_are_the_ships_that_went_the_same_way_here_and_the_likest_comes_first():
    traffic = Traffic()
    sail(traffic, 1, start=moved(50, -1, 150, 0))
    sail(traffic, 2)
    sail(traffic, 3, start=moved(50, -1, 0, 7000), cog_deg=180)
    sail(traffic, 4, start=moved(50, -1, 3000, 0))
    assert sail(traffic, 5, minutes=8) == [2, 1]


def test_a_ships_own_wake_is_no_precedent_for_her():
    assert sail(Traffic(), 1, minutes=40) == []


def test_lanes_and_berths_survive_a_restart():
    before, after = Traffic(), Traffic()
    sail(before, 1)
    before.follow(Vessel(2, "class_a", 0, 51.0, 1.0, 0.0))
    after.restore(before.save())
    assert sail(after, 3, minutes=8) == [1]
    assert after.berths.near(51.001, 1.001, 3) == (True, False)


@pytest.mark.parametrize(("heard_at_s", "age_s"), [(1260, 1260), (5000, 0), (300, 0)])
def test_a_track_goes_on_after_a_quick_restart_but_not_after_a_long_one_or_on_another_clock(heard_at_s, age_s):
    before, after = Traffic(), Traffic()
    sail(before, 1)
    after.restore(before.save())
    vessel = Vessel(1, "class_a", heard_at_s, *moved(50, -1, 0, 12 * KNOT * 1260), 12.0, 0.0)
    assert (track := after.follow(vessel)).age_s == age_s
    if age_s:
        assert after.describe(track, vessel) == before.describe(before.follow(vessel), vessel)


def test_another_model_gets_the_lanes_back_but_not_the_tracks():
    before, after = Traffic(), Traffic()
    sail(before, 1)
    after.restore(before.save(model=1), model=2)
    assert (len(after.lanes.trails), after.tracks) == (1, {})


def test_lanes_age_out():
    traffic = Traffic()
    sail(traffic, 1)
    traffic.sweep(10_000, lanes.MAX_AGE_S - 1)
    assert sail(traffic, 2, minutes=8) == [1]
    traffic.sweep(10_000, 2)
    assert 1 not in sail(traffic, 3, minutes=4)


def test_a_full_memory_drops_its_oldest_and_stays_under_20_mb():
    traffic = Traffic()
    for mmsi in range(lanes.MAX_POINTS // 200 + 50):
        trail = None
        for index in range(200):
            trail = traffic.lanes.extend(trail, mmsi, complex(index * 200, mmsi * 50))
    for place in range(MAX_PLACES + 50):
        traffic.berths.mark(10, place / 90, place)
    assert min(trail.mmsi for trail in traffic.lanes.trails.values()) == 50
    assert traffic.berths.near(10, 0, 7) == (False, False)
    assert len(traffic.save()) < 20e6


def test_a_place_tells_a_vessels_own_berth_from_one_that_others_use():
    berths = Berths()
    berths.mark(50, -1, 1)
    assert [berths.near(50.002, -1.002, mmsi) for mmsi in (1, 2)] == [(False, True), (True, False)]
    assert berths.near(50.03, -1, 2) == (False, False)


@pytest.mark.parametrize("content", [b"", b"mmsi,time,lat,lon\n", Traffic().save()[:-9], None])
def test_unusable_seed_lanes_are_refused_by_name(tmp_path, content):
    path = tmp_path / "lanes.bin"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=r"anomaly\.lanes: cannot use .*lanes\.bin"):
        Anomaly(AnomalySettings(lanes=str(path)))


reports = st.tuples(
    st.integers(1, 2),
    st.floats(0, 500),
    st.sampled_from([(50, -1), (50.001, -1), (50.002, -1.001), (90, 0), (-90, 0), (0, 180), (0, -179.9999)]),
    st.none() | st.sampled_from([0, 1, 12, 102.2]),
    st.none() | st.floats(0, 359.9),
)


@given(st.lists(reports, max_size=30))
def test_any_reports_give_finite_features(heard):
    traffic, time = Traffic(), 0.0
    for mmsi, gap_s, place, sog_kn, cog_deg in heard:
        vessel = Vessel(mmsi, "class_a", time := time + gap_s, *place, sog_kn, cog_deg)
        if track := traffic.follow(vessel):
            row = traffic.describe(track, vessel)
            assert len(row) == len(FEATURES)
            assert all(abs(value) < 1e30 for value in row)
