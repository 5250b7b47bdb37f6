"""What the tracker makes of real faults, seen as an analyser sees it."""

import math

import pytest
from geographiclib.geodesic import Geodesic
from hypothesis import given
from hypothesis import strategies as st

from forepeak import NM, Analyser, Fact, Jump, Lost, moved, offset_m, range_bearing
from forepeak.testing import Scenario, ais_sentences

ALPHA, OWN = 244000002, 235000001


class Lookout(Analyser):
    name = "lookout"
    wakes_on = ("position", "jump", "lost")

    def analyse(self, picture):
        columns = picture.columns()
        rows = sorted(zip(columns.mmsi.tolist(), columns.lat.tolist(), strict=True))
        assert rows == sorted((v.mmsi, v.lat) for v in [*picture.targets.values(), *picture.twins.values()])
        yield Fact("rows", len(rows))
        yield from (Fact("lat", vessel.lat, vessel.mmsi) for vessel in picture.fresh.values())
        for message in picture.messages:
            if type(message) is Jump:
                yield Fact("jump", {"confirmed": message.confirmed, "own": message.own})
            if type(message) is Lost:
                yield Fact("lost", message.vessel.mmsi)


def watch(scenario, minutes, **settings):
    outcome = scenario.run(minutes, plugins=[Lookout], only=[], settings=settings)
    assert not outcome.alerts("agent.plugin")
    return outcome


def values(outcome, name):
    return [fact["value"] for fact in outcome.facts(name)]


def under_way(**own):
    scenario = Scenario()
    scenario.own_ship(sog_kn=10, **own)
    return scenario


@given(st.floats(-85, 85), st.floats(-180, 180), st.floats(0, 360), st.floats(1, 60 * NM))
def test_geometry_agrees_with_the_geodesic(lat, lon, bearing_deg, distance_m):
    there = Geodesic.WGS84.Direct(lat, lon, bearing_deg, distance_m)
    east, north = distance_m * math.sin(math.radians(bearing_deg)), distance_m * math.cos(math.radians(bearing_deg))
    assert math.dist(offset_m(lat, lon, there["lat2"], there["lon2"]), (east, north)) < 2e-4 * distance_m
    assert offset_m(lat, lon, *moved(lat, lon, east, north)) == pytest.approx((east, north), abs=0.01)


def test_the_far_side_of_the_earth_is_far():
    assert range_bearing(50, -1, -50.001, 179)[0] > 10_000


@pytest.mark.parametrize("echo_at_s", [0, 30])
def test_own_echo_is_no_target_whether_it_comes_before_or_after_the_first_vdo(echo_at_s):
    scenario = Scenario()
    scenario.own_ship().go_silent(0, 5)
    scenario.say(echo_at_s, ais_sentences(type=1, mmsi=OWN, lat=50, lon=-1))
    view = watch(scenario, 1).view
    assert (view.targets, view.own_ship.mmsi) == ([], OWN)


@pytest.mark.parametrize("sentences", [("VDO",), ("RMC",), ("RMC", "VDO")])
def test_another_ships_vdo_does_not_move_own_ship(sentences):
    scenario = under_way(sentences=sentences)
    for second in range(20, 60):
        scenario.say(second, ais_sentences(own=True, type=1, mmsi=ALPHA, lat=51, lon=2))
    view = watch(scenario, 1).view
    assert (round(view.own_ship.lat, 1), [target.mmsi for target in view.targets]) == (50, [ALPHA])


def test_one_wild_own_position_is_held_and_a_lasting_one_is_followed():
    scenario = Scenario()
    scenario.own_ship(sog_kn=10).jump(20, 9000, 0).jump(21, -9000, 0).jump(40, 0, 60 * NM)
    outcome = watch(scenario, 1)
    assert [jump["confirmed"] for jump in values(outcome, "jump")] == [False, False, True]
    assert (outcome.view.own_ship.lat, outcome.view.own_ship.lon) == pytest.approx((51, -1), abs=0.01)


def test_own_ship_is_put_together_from_gga_vtg_and_hdt():
    scenario = Scenario()
    for body in ("HEHDT,88.0,T", "GPVTG,90.0,T,,M,7.5,N,,K", "GPGGA,120000,5000.0,N,00100.0,W,1,08,1.0,5,M,,M,,"):
        scenario.say(0, body)
    own = watch(scenario, 0.1).view.own_ship
    assert (own.lat, own.lon, own.sog_kn, own.cog_deg, own.heading_deg) == (50, -1, 7.5, 90, 88)


def test_losing_own_position_is_an_alert_until_it_is_back():
    scenario = Scenario()
    scenario.own_ship(sog_kn=10).go_silent(60, 200)
    scenario.target(ALPHA, range_nm=9, bearing_deg=90, sog_kn=10, every_s=2)
    events = watch(scenario, 5).events("agent")
    assert [(e["kind"], e["event"], round(e["after_s"], -1)) for e in events] == [
        ("agent.no_position", "raised", 90),
        ("agent.no_position", "cleared", 210),
    ]


def test_a_silence_of_everything_is_one_alert():
    scenario = Scenario()
    scenario.own_ship(sog_kn=10).go_silent(60, 200)
    scenario.say(60, "WIMWV,20,T,5,N,A")
    assert [alert["kind"] for alert in watch(scenario, 5).alerts("agent")] == ["agent.no_data"]


def test_unknown_motion_is_worked_out_from_positions():
    scenario = under_way()
    scenario.target(ALPHA, range_nm=3, bearing_deg=0, sog_kn=12, cog_deg=135, reports_motion=False)
    assert watch(scenario, 0.1).view.targets[0].sog_kn is None
    (target,) = watch(scenario, 1).view.targets
    assert (target.sog_kn, target.cog_deg, target.motion_derived) == pytest.approx((12, 135, True), abs=0.2)


def test_a_late_copy_never_moves_a_track_back():
    scenario = under_way()
    scenario.target(ALPHA, range_nm=0, bearing_deg=0, sog_kn=12)
    scenario.say(35, ais_sentences(type=1, mmsi=ALPHA, lat=50, lon=-1, speed=12, course=0))
    outcome = watch(scenario, 1)
    assert values(outcome, "lat") == sorted(values(outcome, "lat"))
    assert outcome.view.dropped == {"late copy": 1}


def test_a_jump_is_held_until_it_is_confirmed():
    scenario = under_way()
    scenario.target(ALPHA, range_nm=3, bearing_deg=0, sog_kn=10).jump(55, 0, 60 * NM)
    outcome = watch(scenario, 2)
    assert [(jump["after_s"], jump["value"]["confirmed"]) for jump in outcome.facts("jump")] == [
        (60, False),
        (80, True),
    ]
    assert min(fact["after_s"] for fact in outcome.facts("lat") if fact["value"] > 51) == 80
    assert values(outcome, "rows")[-1] == 1


def test_one_mmsi_in_two_places_keeps_both():
    scenario = under_way()
    scenario.target(ALPHA, range_nm=3, bearing_deg=0, sog_kn=10, every_s=30)
    scenario.target(ALPHA, range_nm=9, bearing_deg=180, sog_kn=10, every_s=2)
    outcome = watch(scenario, 10)
    assert len(outcome.facts("jump")) <= 3
    assert values(outcome, "rows")[-1] == 2


def test_the_parts_of_type_24_merge_in_any_order_and_before_any_position():
    scenario = under_way()
    scenario.say(0, ais_sentences(type=24, partno=1, mmsi=ALPHA, ship_type=36, to_bow=8, to_stern=4))
    scenario.say(5, ais_sentences(type=18, mmsi=ALPHA, lat=50.1, lon=-1))
    scenario.say(9, ais_sentences(type=24, partno=0, mmsi=ALPHA, shipname="ALPHA"))
    particulars = watch(scenario, 0.5).view.targets[0].particulars
    assert (particulars.name, particulars.ship_type, particulars.length_m) == ("ALPHA", 36, 12)


def test_a_fast_ship_times_out_before_a_moored_one():
    scenario = under_way()
    scenario.target(ALPHA, range_nm=5, bearing_deg=90, sog_kn=15).go_silent(1)
    scenario.target(211000001, range_nm=5, bearing_deg=270, nav_status=5).go_silent(1)
    fast, moored = watch(scenario, 25).facts("lost")
    assert (fast["value"], moored["value"]) == (ALPHA, 211000001)
    assert fast["after_s"] < 600 < moored["after_s"]


def test_a_flood_of_far_mmsis_never_evicts_a_near_target():
    scenario = under_way()
    scenario.target(ALPHA, range_nm=2, bearing_deg=90, nav_status=1)
    for index in range(1000):
        scenario.say(5 + index // 50, ais_sentences(type=1, mmsi=211000000 + index, lat=50.2 + index / 1e4, lon=-1))
    outcome = watch(scenario, 1, **{"tracks.max_targets": 100})
    assert ALPHA in {target.mmsi for target in outcome.view.targets}
    assert max(values(outcome, "rows")) <= 100
    assert len(outcome.alerts("agent.overload")) == 1
