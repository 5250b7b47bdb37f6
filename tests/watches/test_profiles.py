"""The limits follow own motion and the traffic."""

import itertools

import pytest

from forepeak.testing import Scenario

FERRY = 244000002


def watch(sea, minutes, settings=None):
    return sea.run(minutes, settings=settings, only=["collision"])


def profiles(outcome):
    return [name for name, _ in itertools.groupby(fact["value"]["name"] for fact in outcome.facts("profile"))]


def moor(sea, count, range_nm, bearing_deg=270):
    for n in range(count):
        sea.target(235100000 + n, range_nm=range_nm, bearing_deg=bearing_deg + 9 * n, nav_status=5, length_m=12)


def ferry_passing(sea, bearing_deg):
    sea.target(FERRY, range_nm=1, bearing_deg=bearing_deg, sog_kn=10, cog_deg=180, length_m=60, beam_m=12)


@pytest.mark.parametrize("settings", [None, {"collision.cpa_nm": 0.5}])
@pytest.mark.parametrize(("neighbours", "nav_status"), [(2, 15), (0, 5)])
def test_the_berth_is_silent_while_ferries_pass(settings, neighbours, nav_status):
    sea = Scenario(noise_m=3)
    sea.own_ship(sog_kn=0, nav_status=nav_status)
    moor(sea, neighbours, 0.02)
    ferry_passing(sea, bearing_deg=0.5)
    outcome = watch(sea, 8, settings)
    assert (profiles(outcome)[-1], outcome.alerts("collision")) == ("berth", [])
    assert outcome.view.facts["cpa"][None][FERRY].range_nm < 0.4


@pytest.mark.parametrize("nav_status", [1, 15])
@pytest.mark.parametrize(("bearing_deg", "alerts"), [(0.5, 1), (10, 0)])
def test_a_close_guard_remains_at_anchor(sea, nav_status, bearing_deg, alerts):
    sea.own_ship(sog_kn=0, nav_status=nav_status)
    ferry_passing(sea, bearing_deg)
    outcome = watch(sea, 8)
    assert (profiles(outcome), len(outcome.alerts("collision"))) == (["anchor"], alerts)


@pytest.mark.parametrize("nav_status", [0, 2, 5])
def test_a_drifting_ship_keeps_her_sea_limits_whatever_her_status(sea, nav_status):
    sea.own_ship(sog_kn=0.6, cog_deg=90, nav_status=nav_status)
    sea.target(FERRY, range_nm=4, bearing_deg=8, sog_kn=12, cog_deg=180)
    outcome = watch(sea, 20)
    assert (profiles(outcome), len(outcome.alerts("collision"))) == (["open_sea"], 1)


def test_a_short_stop_is_not_a_berth_and_a_long_one_is(sea):
    sea.own_ship(sog_kn=3).alter(10, sog_kn=0, over_s=10)
    moor(sea, 3, 0.05)
    outcome = watch(sea, 17)
    assert profiles(outcome) == ["harbour", "berth"]
    assert outcome.facts("profile")[-1]["after_s"] > 900


def test_casting_off_ends_the_silence_at_once(sea):
    sea.own_ship(sog_kn=0, nav_status=5).alter(63, sog_kn=4)
    moor(sea, 3, 0.05)
    fact = watch(sea, 2).facts("profile")[-1]
    assert (fact["value"]["name"], fact["after_s"]) == ("harbour", pytest.approx(64, abs=1))


def test_a_crowded_roadstead_alerts_only_for_the_ship_that_matters(sea):
    sea.own_ship(sog_kn=8, length_m=200, beam_m=32)
    for n in range(20):
        sea.target(563000000 + n, range_nm=0.5 + n / 25, bearing_deg=30 if n % 2 else 330, nav_status=1, length_m=200)
        sea.target(564000000 + n, range_nm=1 + n / 10, bearing_deg=345, sog_kn=9, cog_deg=180, length_m=150)
    ferry_passing(sea, bearing_deg=1)
    outcome = watch(sea, 6)
    assert profiles(outcome) == ["harbour"]
    assert [alert["mmsi"] for alert in outcome.alerts("collision")] == [FERRY]


def test_ships_met_one_after_another_at_a_few_lengths_mean_a_river(sea):
    sea.own_ship(sog_kn=6)
    for n in range(3):
        sea.target(226000000 + n, range_nm=0.5 + n, bearing_deg=4 / (0.5 + n), sog_kn=6, cog_deg=180)
    assert profiles(watch(sea, 16)) == ["open_sea", "harbour"]


@pytest.mark.parametrize(("own_beam_m", "profile"), [(11, "harbour"), (18, "open_sea")])
def test_a_barge_among_barges_is_on_a_river_and_a_coaster_is_not(sea, own_beam_m, profile):
    sea.own_ship(sog_kn=6, length_m=110, beam_m=own_beam_m)
    sea.target(FERRY, range_nm=4, bearing_deg=20, sog_kn=6, cog_deg=180, length_m=86, beam_m=9)
    assert profiles(watch(sea, 1))[-1] == profile


def test_coastal_limits_outlast_a_lull_in_the_traffic(sea):
    sea.own_ship(sog_kn=10)
    for n in range(5):
        sea.target(FERRY + n, range_nm=4, bearing_deg=170 + 5 * n, sog_kn=10, cog_deg=180)
    outcome = watch(sea, 23)
    assert profiles(outcome) == ["coast", "open_sea"]
    assert outcome.facts("profile")[-1]["after_s"] > 20 * 60


def test_the_masters_profile_and_limits_are_shown_as_such(sea):
    sea.own_ship(sog_kn=10)
    sea.enter(30, "profile", "harbour")
    sea.enter(60, "profile", "auto")
    shown = [
        fact["value"]
        for fact in watch(sea, 2, {"collision.profile": "coast", "collision.tcpa_min": 7}).facts("profile")
    ]
    assert [(s["name"], s["cpa_nm"], s["tcpa_min"], s["automatic"]) for s in shown] == [
        ("coast", 0.5, 7, False), ("harbour", 0.05, 7, False), ("open_sea", 1, 7, False),
    ]  # fmt: skip


def test_a_berth_profile_left_fixed_cannot_silence_a_ship_under_way(sea):
    sea.own_ship(sog_kn=10)
    ferry_passing(sea, bearing_deg=0)
    outcome = watch(sea, 1, {"collision.profile": "berth"})
    assert len(outcome.alerts("collision")) == 1
    assert "fixed at berth" in outcome.facts("profile")[0]["value"]["reason"]
