"""Situations at sea, through real NMEA and the real engine."""

import re

import pytest

from forepeak import NM, offset_m
from forepeak.testing import Scenario, replay

ALPHA, OWN = 244000002, 235000001
ONSET_S = 720


def on_passage(range_nm=6, **scenario):
    sea = Scenario(noise_m=3, **scenario)
    own = sea.own_ship(sog_kn=10, cog_deg=0)
    return sea, own, sea.target(ALPHA, name="ALPHA", range_nm=range_nm, bearing_deg=90, sog_kn=12, cog_deg=0)


def watch(sea, minutes, **settings):
    outcome = sea.run(minutes, only=["anomaly"], settings={f"anomaly.{key}": v for key, v in settings.items()})
    assert not outcome.alerts("agent.plugin")
    return outcome


def zigzag(ship):
    for leg in range(6):
        ship.alter(ONSET_S + 60 * leg, cog_deg=315 if leg % 2 else 45, over_s=50)


@pytest.mark.parametrize(
    ("manoeuvre", "kind", "says"),
    [
        (lambda s: s.alter(ONSET_S, sog_kn=4, over_s=40), "deceleration", r"slowed from 12\.0 to 4\.\d kn in \d\d s"),
        (lambda s: s.alter(ONSET_S, sog_kn=21, over_s=90), "acceleration", r"sped up from 12\.\d to \d\d\.\d kn"),
        (lambda s: s.alter(ONSET_S, cog_deg=300, over_s=70), "deviation", r"turned \d\d° to port, from \d\d\d° to 30"),
        (zigzag, "erratic", r"has yawed between 3\d\d° and 04\d°"),
    ],
)
def test_a_sudden_manoeuvre_far_off_is_one_explained_caution_that_clears(manoeuvre, kind, says):
    sea, _, alpha = on_passage()
    manoeuvre(alpha)
    raised, cleared = watch(sea, 45).events("anomaly")
    assert (raised["kind"], raised["priority"], raised["mmsi"]) == (f"anomaly.{kind}", "caution", ALPHA)
    assert 0 < raised["after_s"] - ONSET_S <= 180
    assert re.match(f"ALPHA: {says}", raised["text"]), raised["text"]
    assert (cleared["event"], cleared["reason"]) == ("cleared", "ended")


def test_ordinary_alterations_are_no_news():
    sea, _, alpha = on_passage()
    alpha.alter(ONSET_S, cog_deg=15, over_s=90).alter(1200, sog_kn=10, over_s=240)
    assert not watch(sea, 28).alerts("anomaly")


def test_it_abstains_on_a_vessel_that_it_has_only_just_heard():
    sea, _, alpha = on_passage()
    alpha.alter(90, sog_kn=3, over_s=30)
    assert not watch(sea, 7).alerts("anomaly")


@pytest.mark.parametrize(("lat", "lon"), [(50, -1), (-35, 179.97), (78, 10)])
def test_a_ship_that_stops_dead_close_ahead_is_a_warning_for_as_long_as_she_lies_there(lat, lon):
    sea = Scenario(lat, lon)
    sea.own_ship(sog_kn=10, cog_deg=90)
    sea.target(ALPHA, range_nm=1.5, bearing_deg=80, sog_kn=10, cog_deg=90).alter(ONSET_S, sog_kn=0, over_s=30)
    (raised,) = watch(sea, 32).events("anomaly")
    assert (raised["kind"], raised["priority"]) == ("anomaly.deceleration", "warning")


def test_a_caution_becomes_a_warning_when_own_ship_draws_near():
    sea = Scenario()
    sea.own_ship(sog_kn=12, cog_deg=0)
    sea.target(ALPHA, range_nm=4.5, bearing_deg=0, sog_kn=12, cog_deg=0).alter(ONSET_S, sog_kn=0, over_s=30)
    events = watch(sea, 24).events("anomaly")
    assert [(event["event"], event["priority"]) for event in events] == [
        ("raised", "caution"),
        ("escalated", "warning"),
    ]


def test_own_ships_anomaly_is_a_warning():
    sea, own, _ = on_passage()
    own.alter(ONSET_S, sog_kn=2, over_s=60)
    (alert,) = watch(sea, 16).alerts("anomaly")
    assert (alert["mmsi"], alert["priority"]) == (OWN, "warning")
    assert re.match(r"Own ship: slowed from (9\.\d|10\.0) to [23]", alert["text"]), alert["text"]


@pytest.mark.parametrize(("nav_status", "priority"), [(5, "caution"), (1, "warning")])
def test_an_anomaly_close_by_is_silent_at_a_berth_but_not_at_anchor(nav_status, priority):
    sea = Scenario()
    sea.own_ship(sog_kn=0, nav_status=nav_status)
    sea.target(ALPHA, range_nm=3.3, bearing_deg=5, sog_kn=10, cog_deg=180).alter(ONSET_S, sog_kn=19, over_s=60)
    assert watch(sea, 16).events("anomaly")[-1]["priority"] == priority


def ships_in_line(count, manoeuvre, gap_s=600):
    """They come up from the south at 12 kn, and each does the same at the same place. Returns when they do it."""
    sea = Scenario(noise_m=3)
    times = [ONSET_S + number * gap_s for number in range(count)]
    ships = [
        sea.target(ALPHA + number, range_nm=at_s / 300, bearing_deg=180, sog_kn=12, cog_deg=0)
        for number, at_s in enumerate(times)
    ]
    for ship, at_s in zip(ships, times, strict=True):
        ship.go_silent(0, at_s - ONSET_S)
        manoeuvre(ship, at_s)
    return sea, ships, times


@pytest.mark.parametrize("habit", [{"cog_deg": 60, "over_s": 80}, {"sog_kn": 0, "over_s": 150}])
def test_a_turn_or_a_berthing_is_news_only_until_it_is_usual(habit):
    sea, _, times = ships_in_line(5, lambda ship, at_s: ship.alter(at_s, **habit))
    flagged = {alert["mmsi"] - ALPHA for alert in watch(sea, times[-1] / 60 + 5).alerts("anomaly")}
    assert 0 in flagged
    assert flagged <= {0, 1}


def test_a_ship_that_misses_the_bend_has_left_the_lane():
    sea, ships, times = ships_in_line(6, lambda ship, at_s: ship.alter(at_s, cog_deg=60, over_s=80))
    ships[-1].alterations.clear()
    alert = watch(sea, times[-1] / 60 + 5).alerts("anomaly")[-1]
    assert (alert["mmsi"], alert["kind"]) == (ships[-1].mmsi, "anomaly.deviation")
    assert re.search(r"left the lane: has held 000° for .*; ships here steer 0[3-6]\d°", alert["text"]), alert["text"]


def test_a_slowing_is_set_beside_what_ships_keep_there():
    sea, ships, times = ships_in_line(4, lambda ship, at_s: None)
    ships[-1].alter(times[-1], sog_kn=4, over_s=60)
    (alert,) = watch(sea, times[-1] / 60 + 4).alerts("anomaly")
    assert alert["text"].endswith("ships here keep 12 kn")


def round_a_bend(earlier_ships):
    """Own ship goes north, and will meet a ship that is now coming west to the same right-angled bend."""
    sea, lead_s = Scenario(noise_m=3), 1500 + 120 * earlier_ships
    bend_nm = lead_s * 8 / 3600
    sea.own_ship(sog_kn=8, cog_deg=0)
    for number in range(earlier_ships + 1):
        at_s = 500 + 120 * number if number < earlier_ships else lead_s - 240
        ship = sea.target(ALPHA + earlier_ships - number, range_nm=0, bearing_deg=0, sog_kn=8, cog_deg=270)
        ship.lat, ship.lon = 50 + (bend_nm + 0.55) / 60, -1 + (at_s + 45) * 8 / 3600 / 38.6
        ship.alter(at_s, cog_deg=180, over_s=90)
        if number < earlier_ships:
            ship.go_silent(at_s + 720)
    return sea, lead_s


def test_paths_that_meet_round_a_known_bend_are_converging():
    sea, meeting_s = round_a_bend(earlier_ships=5)
    (alert,) = [alert for alert in watch(sea, meeting_s / 60).alerts("converging") if alert["mmsi"] == ALPHA]
    assert alert["priority"] == "caution"
    assert alert["after_s"] < meeting_s - 240, "before she begins to turn"
    assert alert["evidence"]["distance_nm"] <= 0.1 < alert["evidence"]["straight_cpa_nm"]


def test_a_plain_collision_course_is_not_converging():
    sea = Scenario()
    sea.own_ship(sog_kn=10, cog_deg=0)
    sea.target(ALPHA, range_nm=5, bearing_deg=0, sog_kn=10, cog_deg=180)
    assert not watch(sea, 18).alerts("converging")


@pytest.mark.parametrize(("lat", "lon"), [(50, -1), (-35, 179.97), (78, 10)])
def test_a_steady_ship_is_predicted_where_she_then_is(lat, lon):
    sea = Scenario(lat, lon, noise_m=3)
    sea.target(ALPHA, range_nm=0, bearing_deg=0, sog_kn=12, cog_deg=80)
    outcome = watch(sea, 25)
    (alpha,) = outcome.view.targets
    fact = min(outcome.facts("prediction", ALPHA), key=lambda fact: abs(fact["after_s"] - 900))
    assert [point["after_s"] for point in fact["value"]] == [60, 180, 300, 600]
    point = fact["value"][-1]
    assert abs(complex(*offset_m(alpha.lat, alpha.lon, point["lat"], point["lon"]))) < min(point["radius_m"], 0.1 * NM)


def test_radii_grow_in_waters_where_predictions_keep_missing():
    def radius_m(others_swerve):
        sea = Scenario(noise_m=3)
        sea.target(ALPHA, range_nm=0, bearing_deg=0, sog_kn=12, cog_deg=0)
        for number in range(1, 9):
            ship = sea.target(ALPHA + number, range_nm=4 * number, bearing_deg=90, sog_kn=12, cog_deg=0)
            if others_swerve:
                ship.alter(480, cog_deg=90, over_s=60)
        return watch(sea, 13).facts("prediction", ALPHA)[-1]["value"][-1]["radius_m"]

    assert radius_m(others_swerve=True) > 1.5 * radius_m(others_swerve=False)


def test_a_prediction_is_withdrawn_when_the_ship_has_come_to_rest():
    sea, _, alpha = on_passage()
    alpha.alter(120, sog_kn=0, over_s=60)
    assert set(watch(sea, 15).view.facts["prediction"]) == {OWN}


def test_the_lanes_near_own_ship_are_a_fact():
    sea, _, _ = on_passage(range_nm=2)
    marks = watch(sea, 12).facts("lanes")[-1]["value"]
    alphas = [mark for mark in marks if mark["lon"] > -0.98]
    assert 10 <= len(alphas) < len(marks)
    assert all(abs(mark["speed_kn"] - 12) < 1 and abs(mark["lon"] + 0.948) < 0.001 for mark in alphas)


def slow_ship(**ship):
    sea = Scenario()
    return sea, sea.target(ALPHA, name="ALPHA", range_nm=3, bearing_deg=0, **ship)


@pytest.mark.parametrize(
    ("ship", "drifts"),
    [
        ({"heading_deg": 10}, True),
        ({"heading_deg": 80}, False),
        ({"heading_deg": 270}, False),
        ({"heading_deg": 10, "ship_type": 30}, False),
        ({"heading_deg": 10, "nav_status": 3}, False),
    ],
)
def test_a_ship_that_goes_slowly_sideways_is_drifting_unless_that_is_her_work(ship, drifts):
    sea, _ = slow_ship(sog_kn=1.8, cog_deg=90, **ship)
    texts = [alert["text"] for alert in watch(sea, 25).alerts("anomaly")]
    assert texts == ["ALPHA: drifting at 1.8 kn towards 090°, 80° off her heading"] * drifts


@pytest.mark.parametrize("anchorage", [False, True])
def test_a_ship_that_coasts_to_a_stop_loiters_unless_others_lie_there(anchorage):
    sea, alpha = slow_ship(sog_kn=12, cog_deg=0)
    alpha.alter(1500, sog_kn=0.6, over_s=1200).alter(4000, sog_kn=12, over_s=900)
    if anchorage:
        sea.target(ALPHA + 1, range_nm=10.1, bearing_deg=0, nav_status=1)
    events = watch(sea, 105).events("anomaly.loitering")
    assert [event["event"] for event in events] == ["raised", "cleared"] * (not anchorage)
    assert anchorage or events[0]["text"] == "ALPHA: loitering: made good 0.2 NM in 10 min, after a passage at 12 kn"


@pytest.mark.parametrize(("slow_s", "loiters"), [(1500, False), (3000, True)])
def test_a_ship_that_eases_down_has_time_to_board_a_pilot(slow_s, loiters):
    sea, alpha = slow_ship(sog_kn=8, cog_deg=0)
    alpha.alter(1300, sog_kn=2, over_s=600).alter(1800 + slow_s, sog_kn=8, over_s=600)
    assert len(watch(sea, 75).alerts("anomaly.loitering")) == loiters


@pytest.mark.parametrize(("ship_type", "loiters"), [(70, True), (60, False), (33, False)])
def test_steaming_to_and_fro_is_loitering_except_for_a_ferry_or_a_dredger(ship_type, loiters):
    sea, alpha = slow_ship(sog_kn=5, cog_deg=0, ship_type=ship_type)
    alpha.alter(2400, cog_deg=170, over_s=600).alter(5400, cog_deg=0, over_s=600)
    assert len(watch(sea, 125).alerts("anomaly.loitering")) == loiters


def test_a_ship_that_ends_her_wandering_with_a_passage_past_her_mark_is_not_flagged_again_and_again():
    sea, alpha = slow_ship(sog_kn=4, cog_deg=0)
    alpha.alter(5700, cog_deg=180, over_s=100).alter(5800, sog_kn=8, over_s=60)
    assert len(watch(sea, 140).alerts("anomaly.loitering")) <= 1


def test_a_ship_that_slowly_turns_back_on_her_passage_is_flagged():
    sea, alpha = slow_ship(sog_kn=12, cog_deg=0)
    alpha.alter(1500, cog_deg=175, over_s=1500)
    (alert,) = watch(sea, 52).alerts("anomaly")
    assert re.match(r"ALPHA: has turned back to 1\d\d° from a passage on 0[012]\d°", alert["text"])


def test_frio_drifts_but_stoc_marcia_and_lotus_do_not(shared):
    def alerts(name, kind):
        return replay(shared / "data" / "incidents" / name, only=["anomaly"]).alerts(kind)

    (drifting,) = alerts("frio-drifting.nmea", "anomaly.drifting")
    assert "2014-09-28T16:35:04Z" <= drifting["time"] <= "2014-09-28T17:05:04Z"
    assert not alerts("stoc-marcia-not-drifting.nmea", "anomaly.drifting")
    assert not alerts("lotus-speed-glitch.nmea", "anomaly")
