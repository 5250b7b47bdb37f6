import pytest

from forepeak import InputError
from forepeak.testing import Scenario


def watch(sea, minutes, settings=None):
    return sea.run(minutes, settings=settings, only=["anchor"])


def test_swinging_is_quiet_and_dragging_is_an_alarm():
    sea = Scenario(noise_m=4)
    own = sea.own_ship(length_m=12, beam_m=4, sentences=("RMC", "VDO"))
    sea.enter(5, "anchor", "down")
    own.alter(10, sog_kn=0.8, cog_deg=90).alter(110, cog_deg=270).alter(310, cog_deg=90)  # 41 m to either side.
    (alert,) = watch(sea, 12).alerts()
    assert (alert["kind"], alert["priority"], alert["evidence"]["radius_m"]) == ("anchor.drag", "alarm", 68)
    assert alert["after_s"] == pytest.approx(410 + 68 / 0.41 + 15, abs=30)


def test_the_transponders_status_sets_a_watch_wide_enough_to_swing_right_round(sea):
    sea.own_ship(nav_status=1, length_m=100, beam_m=16).alter(10, sog_kn=2)
    (alert,) = watch(sea, 8).alerts()
    assert (alert["evidence"]["radius_m"], alert["evidence"]["bearing_deg"]) == (400, 0)


def test_steaming_off_with_the_status_forgotten_is_not_dragging(sea):
    sea.own_ship(nav_status=1, length_m=100, beam_m=16).alter(10, sog_kn=10, over_s=200)
    outcome = watch(sea, 8)
    assert (len(outcome.facts("anchor")), outcome.alerts()) == (1, [])


def test_there_is_no_watch_unless_asked_for_or_at_anchor(sea):
    sea.own_ship(nav_status=1).alter(10, sog_kn=2)
    assert watch(sea, 6, {"anchor.automatic": False}).facts("anchor") == []


def test_anchor_up_ends_the_alarm_and_anchor_down_starts_afresh(sea):
    sea.own_ship(sog_kn=2).alter(200, sog_kn=0)
    for at_s, order in ((1, "down"), (150, "up"), (220, "down")):
        sea.enter(at_s, "anchor", order)
    outcome = watch(sea, 6)
    assert [event["event"] for event in outcome.events()] == ["raised", "cleared"]
    assert outcome.view.facts["anchor"][None]["lat"] == pytest.approx(outcome.view.own_ship.lat)


def test_the_crews_position_and_radius_replace_the_configs(sea):
    sea.own_ship()
    sea.enter(60, "anchor_position", "50.001, -1")
    sea.enter(60, "anchor_radius_m", "90")
    (alert,) = watch(sea, 2, {"anchor.lat": 50, "anchor.lon": -1, "anchor.radius_m": 200}).alerts()
    assert alert["text"] == "Anchor dragging: 111 m from the anchor towards 180, limit 90 m"


def test_a_position_entered_at_the_last_anchorage_is_not_used_at_the_next(sea):
    sea.own_ship().alter(40, sog_kn=10).alter(100, sog_kn=0)
    sea.enter(5, "anchor_position", "50, -1")
    sea.enter(30, "anchor", "up")
    sea.enter(120, "anchor", "down")
    assert watch(sea, 4).alerts() == []


def test_anchor_up_does_not_switch_off_the_watch_at_the_next_anchorage(sea):
    sea.own_ship(nav_status=1).alter(40, sog_kn=10).alter(100, sog_kn=0)
    sea.enter(30, "anchor", "up")
    assert [fact["after_s"] for fact in watch(sea, 2).facts("anchor")] == pytest.approx([0, 101], abs=2)


def test_half_a_position_is_refused(sea):
    with pytest.raises(InputError, match="both lat and lon"):
        watch(sea, 1, {"anchor.lat": 50})
