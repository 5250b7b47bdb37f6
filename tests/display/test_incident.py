"""`forepeak incident` on the real daemon, and the replay of what it exports."""

import time

import pytest

from daemon import daemon, forepeak, head_on, json_lines  # noqa: F401
from forepeak import frame_sentence, iso_time, parse_time
from forepeak.report.crew_entries import changes_from
from forepeak.testing import Scenario

HOUR_S = 3600


def raised(records, kind):
    return [record for record in records if record["event"] == "raised" and record["kind"] == kind]


def replayed(path):
    return json_lines(forepeak("replay", path, "--json").stdout)


def test_the_export_of_a_running_daemon_gives_the_alert_again(daemon, tmp_path):
    scenario = Scenario(start=int(time.time()))
    scenario.own_ship(sog_kn=10, length_m=90)
    ship = scenario.target(244000002, name="ALPHA", range_nm=2, bearing_deg=30, sog_kn=12, cog_deg=90, length_m=120)
    ship.alter(90, cog_deg=235, over_s=20)
    daemon.start({}, "--clock-speed", 20).sail(scenario, speed=20)
    number = daemon.alert("collision").number
    daemon.command("incident", number, "--out", tmp_path / "incident.nmea")
    (live,), (again,) = raised(daemon.logged(), "collision"), raised(replayed(tmp_path / "incident.nmea"), "collision")
    assert (again["mmsi"], again["priority"], again["text"][:6]) == (live["mmsi"], live["priority"], "ALPHA:")
    assert parse_time(again["time"]) == pytest.approx(parse_time(live["time"]), abs=10)

    lines = daemon.command("incident", f"#{number}", "--before", 1, "--after", 0).stdout.splitlines()
    first_s = int(lines[0][3:16]) / 1000
    assert 0 < parse_time(live["time"]) - first_s <= 60 < parse_time(live["time"]) - scenario.start_utc


def test_an_anchor_alarm_comes_again_because_the_crews_entries_are_exported(daemon, tmp_path):
    scenario = Scenario(start=int(time.time()))
    scenario.own_ship(sog_kn=1.5, length_m=12)
    daemon.start({}, "--clock-speed", 20)
    daemon.bridge.enter("anchor_position", "50.0, -1.0")
    daemon.bridge.enter("anchor_radius_m", "30")
    daemon.sail(scenario, speed=20)
    daemon.command("incident", daemon.alert("anchor.drag").number, "--out", tmp_path / "drag.nmea")
    (again,) = raised(replayed(tmp_path / "drag.nmea"), "anchor.drag")
    assert (again["evidence"]["lat"], again["evidence"]["radius_m"]) == (50, 30)


def test_an_entry_on_the_wire_is_not_obeyed_and_what_cannot_be_exported_is_named(daemon, tmp_path):
    daemon.start().write(frame_sentence("PFPK,1,profile,berth"))
    daemon.sail(head_on())
    daemon.alert("collision")
    assert daemon.view().entries == {}
    for what, cause in [("99", "no alert #99"), ("2001-01-01 12:00", "nothing from around 2001-01-01T12:00:00Z")]:
        assert cause in daemon.command("incident", what, "--out", tmp_path / "none.nmea", check=False).stderr
    assert not (tmp_path / "none.nmea").exists()


def test_only_entries_that_stood_are_exported_and_they_lapse_when_they_did():
    made = [
        (1, "wind", "gale"),
        (2, "anchor", "down"),
        (3, "escorts", "244000002"),
        (4, "escorts", None),
        (5, "profile", "coast"),
        (7, "profile", "harbour"),
        (12, "anchor", "up"),
    ]
    records = [{"time": iso_time(1e9 + hour * HOUR_S), "name": name, "value": value} for hour, name, value in made]
    changes = changes_from(1e9 + 10 * HOUR_S, records, {"wind": 4 * HOUR_S, "profile": 4 * HOUR_S, "anchor": None})
    assert [((utc - 1e9) / HOUR_S, name, value) for utc, name, value in changes] == [
        (2, "anchor", "down"),
        (7, "profile", "harbour"),
        (11, "profile", ""),
        (12, "anchor", "up"),
    ]


def test_an_entry_that_cannot_be_made_is_counted_and_the_replay_goes_on(tmp_path):
    scenario = head_on()
    scenario.say(1, "PFPK,1,no_such_entry,yes")
    scenario.say(1, "PFPK,2,profile,berth")
    (tmp_path / "log.nmea").write_bytes(b"".join(scenario.log(30)))
    done = forepeak("replay", tmp_path / "log.nmea", "--json")
    assert raised(json_lines(done.stdout), "collision")
    assert "1 crew entry that no analyser takes, 1 crew entry of an unknown format" in done.stderr
