"""Encounters, sailed through real NMEA."""

import math

import pytest

from forepeak import InputError, moved
from forepeak.testing import Scenario, ais_sentences

ALPHA, BRAVO = 244000002, 244000003
HALF_MILE = {"collision.cpa_nm": 0.5, "collision.tcpa_min": 10}


def watch(sea, minutes, settings=None):
    return sea.run(minutes, settings=settings, only=["collision"])


def story(outcome, kind="collision"):
    return [(event["event"], event["priority"]) for event in outcome.events(kind) if event["kind"] == kind]


def head_on(sea, range_nm=3, bearing_deg=0, **ship):
    sea.own_ship(sog_kn=10, cog_deg=0)
    ship = {"name": "ALPHA", "sog_kn": 10, "cog_deg": 180} | ship
    return sea.target(ALPHA, range_nm=range_nm, bearing_deg=bearing_deg, **ship)


def cpa_at(outcome, after_s, mmsi=ALPHA):
    return next(fact["value"][str(mmsi)] for fact in outcome.facts("cpa") if fact["after_s"] >= after_s)


def test_one_alert_rises_as_time_runs_out_and_ends_after_passing(sea):
    head_on(sea, range_nm=8)
    outcome = watch(sea, 27)
    assert story(outcome) == [
        ("raised", "caution"), ("escalated", "warning"), ("escalated", "alarm"), ("cleared", "alarm"),
    ]  # fmt: skip
    minutes = [event["after_s"] / 60 for event in outcome.events("collision")]
    assert minutes == pytest.approx([4.1, 13.9, 18.9, 24.5], abs=0.2)


def test_the_alert_says_all_that_the_officer_needs(sea):
    sea.own_ship(sog_kn=10, cog_deg=0, length_m=100, beam_m=16)
    sea.target(ALPHA, name="ALPHA", range_nm=2, bearing_deg=42, sog_kn=10, cog_deg=270, length_m=90, beam_m=14)
    (alert,) = watch(sea, 1).alerts("collision")
    assert alert["text"] == (
        "ALPHA: CPA 0.10 NM in 8 min (hulls 115 m apart), crossing from starboard; "
        "bearing 042, range 1.94 NM, crosses 0.15 NM ahead; report 5 s old"
    )
    assert alert["evidence"]["bow_crossing_nm"] == 0.15


def test_a_doubtful_threat_that_goes_away_in_seconds_is_never_raised(sea):
    head_on(sea, cog_deg=120, every_s=2).alter(20, cog_deg=180).alter(30, cog_deg=120)
    assert watch(sea, 3).events("collision") == []


def test_an_urgent_report_raises_its_alarm_in_the_next_tick(sea):
    head_on(sea, range_nm=0.7).go_silent(0, until_s=33)
    (alert,) = watch(sea, 1).alerts("collision")
    assert alert["priority"] == "alarm"
    assert alert["after_s"] <= 34


def test_own_ships_turn_into_danger_is_seen_at_once(sea):
    sea.own_ship(sog_kn=10, cog_deg=90).alter(13, cog_deg=0)
    sea.target(ALPHA, range_nm=0.25, bearing_deg=14, sog_kn=0, length_m=200, beam_m=30, heading_deg=90, nav_status=1)
    outcome = watch(sea, 1)
    assert story(outcome) == [("raised", "warning"), ("escalated", "alarm")]
    assert outcome.alerts("collision")[0]["after_s"] == pytest.approx(14, abs=1)


def test_a_cpa_that_yaws_about_the_limit_is_one_alert_and_one_acknowledgement(sea):
    own = sea.own_ship(sog_kn=10, cog_deg=0)
    sea.target(ALPHA, range_nm=math.hypot(6, 1), bearing_deg=math.degrees(math.atan2(1, 6)), sog_kn=10, cog_deg=180)
    for swing, at_s in enumerate(range(0, 900, 100)):
        own.alter(at_s, cog_deg=358 if swing % 2 else 2)
    sea.acknowledge(150)
    outcome = watch(sea, 14, {"collision.cpa_nm": 1})
    swings = [fact["value"][str(ALPHA)]["cpa_nm"] for fact in outcome.facts("cpa") if fact["after_s"] > 100]
    assert min(swings) < 0.93 < 1.07 < max(swings)
    assert story(outcome) == [("raised", "caution"), ("acknowledged", "caution")]


def test_an_escalation_sounds_again_after_an_acknowledgement(sea):
    head_on(sea)
    sea.acknowledge(60)
    outcome = watch(sea, 6)
    assert story(outcome) == [("raised", "warning"), ("acknowledged", "warning"), ("escalated", "alarm")]
    assert not outcome.view.alerts[0].acknowledged


def test_the_alert_ends_when_she_has_turned_away_for_good(sea):
    head_on(sea).alter(60, cog_deg=270, over_s=30)
    raised, cleared = watch(sea, 6).events("collision")
    assert (raised["event"], cleared["reason"]) == ("raised", "ended")
    assert cleared["after_s"] < 240


def test_a_threat_that_is_avoided_in_good_time_is_no_close_pass(sea):
    head_on(sea).alter(60, sog_kn=14, cog_deg=0, over_s=30)
    outcome = watch(sea, 6)
    assert len(outcome.alerts("collision")) == 1
    assert outcome.summaries()[-1]["plugins"]["collision"]["close_pass_count"] == 0


def test_both_ships_are_advanced_to_one_instant(sea):
    head_on(sea).go_silent(1)
    outcome = watch(sea, 2.2)
    assert (cpa_at(outcome, 0)["cpa_nm"], cpa_at(outcome, 0)["tcpa_min"]) == (0, 9)
    assert (cpa_at(outcome, 120)["cpa_nm"], cpa_at(outcome, 120)["tcpa_min"]) == (0, 7)


@pytest.mark.parametrize("settings", [None, HALF_MILE, {"collision.cpa_nm": 0.001}, {"collision.profile": "harbour"}])
def test_a_ship_at_anchor_dead_ahead_always_alerts(sea, settings):
    head_on(sea, sog_kn=0, nav_status=1, length_m=180, beam_m=30)
    outcome = watch(sea, 18, settings)
    assert (cpa_at(outcome, 0)["cpa_nm"], cpa_at(outcome, 0)["tcpa_min"]) == (0, 18)
    (alert,) = outcome.alerts("collision")
    assert alert["evidence"]["geometry"] == "stationary"
    assert story(outcome)[-1][1] == "alarm"


def test_a_yawing_yacht_is_still_warned_of_the_ship_ahead(sea):
    own = sea.own_ship(sog_kn=6, cog_deg=0, length_m=12, beam_m=4)
    for swing, at_s in enumerate(range(0, 600, 8)):
        own.alter(at_s, cog_deg=348 if swing % 2 else 12, over_s=8)
    sea.target(ALPHA, range_nm=1, bearing_deg=0, sog_kn=0, nav_status=1, length_m=100, beam_m=16)
    (alert,) = watch(sea, 10).alerts("collision")
    assert alert["evidence"]["tcpa_min"] >= 1.5


@pytest.mark.parametrize(("to_bow_m", "alerts"), [(280, 1), (20, 0)])
def test_a_stationary_ship_is_judged_by_where_her_hull_lies_and_not_by_the_cpa_limit(sea, to_bow_m, alerts):
    hull = {"length_m": 300, "beam_m": 40, "to_bow_m": to_bow_m, "heading_deg": 270}
    head_on(sea, range_nm=1, bearing_deg=8, sog_kn=0, nav_status=1, **hull)  # Her antenna passes 260 m off.
    assert len(watch(sea, 7, {"collision.cpa_nm": 2}).alerts("collision")) == alerts


def test_the_real_threat_ranks_above_the_nearest_moored_boat(sea):
    head_on(sea)
    sea.target(BRAVO, range_nm=0.15, bearing_deg=80, sog_kn=0, nav_status=5, length_m=10)
    sea.target(BRAVO + 1, range_nm=2, bearing_deg=20, sog_kn=10, cog_deg=180)
    outcome = watch(sea, 2)
    ranked = outcome.view.facts["cpa"][None]
    assert list(ranked) == [ALPHA, BRAVO + 1, BRAVO]
    assert ranked[BRAVO].urgency == 0 < ranked[BRAVO + 1].urgency < ranked[ALPHA].urgency
    assert [alert.finding.mmsi for alert in outcome.view.alerts] == [ALPHA, BRAVO + 1]


def test_unknown_motion_is_derived_and_never_called_stationary(sea):
    head_on(sea, range_nm=2, bearing_deg=45, cog_deg=270, reports_motion=False)
    outcome = watch(sea, 2)
    assert cpa_at(outcome, 0)["geometry"] == "motion unknown"
    (alert,) = outcome.alerts("collision")
    assert alert["evidence"]["geometry"] == "crossing from starboard"
    assert alert["evidence"]["cpa_nm"] < 0.05


@pytest.mark.parametrize(("lat", "range_nm", "tcpa_min"), [(0, 1.2, 3.6), (80, 3, 9)])
def test_an_encounter_across_180_degrees(lat, range_nm, tcpa_min):
    sea = Scenario(lat=lat, lon=179.99)
    sea.own_ship(sog_kn=10, cog_deg=90)
    convergence_deg = range_nm / 60 * math.tan(math.radians(lat))
    sea.target(ALPHA, range_nm=range_nm, bearing_deg=90, sog_kn=10, cog_deg=270 + convergence_deg)
    outcome = watch(sea, tcpa_min + 2)
    assert (cpa_at(outcome, 0)["cpa_nm"], cpa_at(outcome, 0)["tcpa_min"]) == (pytest.approx(0, abs=0.002), tcpa_min)
    assert len(outcome.alerts("collision")) == 1


@pytest.mark.parametrize("mmsi", [ALPHA, 992351234, 1193046, 970123456])
def test_neither_an_odd_mmsi_nor_saying_moored_hides_a_moving_ship(sea, mmsi):
    sea.own_ship(sog_kn=10, cog_deg=0)
    sea.target(mmsi, range_nm=3, bearing_deg=10, sog_kn=12, cog_deg=195, nav_status=5)
    assert [alert["mmsi"] for alert in watch(sea, 2).alerts("collision")] == [mmsi]


def test_the_dangerous_one_of_two_places_counts(sea):
    sea.own_ship(sog_kn=10, cog_deg=0)
    sea.target(ALPHA, range_nm=15, bearing_deg=180, sog_kn=10, cog_deg=180)
    sea.target(ALPHA, range_nm=3, bearing_deg=0, sog_kn=10, cog_deg=180)
    (alert,) = watch(sea, 3).alerts("collision")
    assert alert["evidence"]["range_nm"] < 3


@pytest.mark.parametrize(("virtual", "alerts"), [(False, 1), (True, 0)])
def test_a_real_buoy_can_be_hit_and_a_virtual_one_cannot(sea, virtual, alerts):
    sea.own_ship(sog_kn=10, cog_deg=0)
    lat, lon = moved(50, -1, 0, 900)
    sea.say(0, ais_sentences(msg_type=21, mmsi=992351234, lat=lat, lon=lon, virtual_aid=virtual))
    assert len(watch(sea, 2).alerts("collision")) == alerts


def test_steering_for_a_man_overboard_beacon_is_no_collision(sea):
    sea.own_ship(sog_kn=5, cog_deg=0)
    sea.target(972000001, range_nm=0.2, bearing_deg=0, sog_kn=0, nav_status=14)
    assert watch(sea, 2).alerts("collision") == []


def test_overtaken_stays_overtaken_when_she_draws_abeam(sea):
    sea.own_ship(sog_kn=8, cog_deg=0)
    sea.target(ALPHA, range_nm=0.6, bearing_deg=135, sog_kn=12, cog_deg=0).alter(200, cog_deg=335, over_s=30)
    last = cpa_at(watch(sea, 8), 420)
    assert last["bearing_deg"] < 112
    assert last["geometry"] == "overtaken"


def test_losing_a_dangerous_target_is_an_alert_and_not_an_all_clear(sea):
    head_on(sea, range_nm=5).go_silent(60)
    outcome = watch(sea, 22)
    lost, ended = outcome.events("collision.lost")
    assert (lost["priority"], lost["mmsi"]) == ("warning", ALPHA)
    assert lost["after_s"] < 300
    assert ended["after_s"] > 15 * 60
    assert [
        event["reason"] for event in outcome.events("collision") if event["kind"] == "collision" and "reason" in event
    ] == ["target lost"]


def test_the_lost_target_alert_ends_when_she_is_heard_again(sea):
    head_on(sea, range_nm=4).go_silent(60, until_s=400)
    outcome = watch(sea, 8)
    assert outcome.events("collision.lost")[-1]["after_s"] == pytest.approx(401, abs=2)
    assert [alert.finding.kind for alert in outcome.view.alerts] == ["collision"]


def test_losing_a_harmless_target_is_no_alert(sea):
    head_on(sea, bearing_deg=90).go_silent(60)
    outcome = watch(sea, 10)
    assert (outcome.view.targets, outcome.alerts("collision")) == ([], [])


def test_an_escort_in_the_config_never_alerts(sea):
    head_on(sea)
    assert watch(sea, 5, {"collision.escorts": [ALPHA]}).alerts("collision") == []


def test_the_crew_can_mark_an_escort_and_unmark_her(sea):
    head_on(sea)
    sea.enter(60, "escorts", f"{BRAVO}, {ALPHA}")
    sea.enter(120, "escorts", None)
    assert [event for event, _ in story(watch(sea, 3))] == ["raised", "cleared", "raised"]


@pytest.mark.parametrize(("length_m", "alerts"), [(12, 0), (90, 1)])
def test_two_small_craft_need_half_the_room(sea, length_m, alerts):
    sea.own_ship(sog_kn=6, cog_deg=0, length_m=12, beam_m=4)
    sea.target(ALPHA, range_nm=2, bearing_deg=20, sog_kn=6, cog_deg=180, length_m=length_m, beam_m=4)
    assert len(watch(sea, 4).alerts("collision")) == alerts


def test_the_summary_tells_a_close_pass_once(sea):
    head_on(sea, range_nm=2, bearing_deg=3)
    (summary,) = watch(sea, 12).summaries()
    (close,) = summary["plugins"]["collision"]["close_passes"]
    assert "2027-01-02T12:05:55Z" < close["time"] < "2027-01-02T12:06:05Z"
    assert close["distance_nm"] == pytest.approx(2 * math.sin(math.radians(3)), abs=0.002)
    assert (close["name"], close["geometry"], close["bearing_deg"], close["alerted"]) == (
        "ALPHA",
        "head-on",
        pytest.approx(90, abs=2),
        True,
    )


@pytest.mark.parametrize("setting", [{"cpa_nm": 0}, {"tcpa_min": -1}, {"cpa_nm": math.nan}, {"profile": "harbor"}])
def test_a_limit_that_would_silence_the_watch_is_refused(sea, setting):
    ((key, value),) = setting.items()
    with pytest.raises(InputError, match=key):
        watch(sea, 1, {f"collision.{key}": value})
