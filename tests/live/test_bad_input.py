"""What the wire and the clock can do to the real daemon."""

import random
import time
from pathlib import Path

import psutil

from daemon import head_on, until
from forepeak.testing import Scenario, ais_sentences

IMPATIENT = {"input.silent_after_s": 2}
WEEKS_1024_S = 1024 * 7 * 86_400


def test_a_port_unplugged_in_mid_sentence_is_an_alarm_and_is_opened_again(daemon, ashore):
    _, first_second = next(head_on().seconds())
    daemon.start(ashore.settings).write(first_second + first_second[:30])
    until(lambda: daemon.view().own_ship)
    daemon.unplug()
    alert = daemon.alert("agent.input")
    assert (alert.priority, "The watch is blind" in alert.finding.text) == ("alarm", True)
    assert ashore.alert("agent.input")
    daemon.plug_in()
    daemon.sail(head_on())
    daemon.alert("collision")
    until(lambda: not daemon.standing("agent.input"))


def test_silence_and_noise_are_told_apart_and_a_good_sentence_ends_both(daemon, ashore):
    daemon.start(IMPATIENT | ashore.settings)
    assert "no data arrives" in daemon.alert("agent.no_data").finding.text
    noise = random.Random(0)
    until(lambda: daemon.write(noise.randbytes(200)) or daemon.standing("agent.unreadable"))
    assert "baud rate" in ashore.alert("agent.unreadable")["text"]
    daemon.sail(head_on())
    daemon.alert("collision")
    until(lambda: not daemon.standing("agent.unreadable") + daemon.standing("agent.no_data"))


def test_an_endless_line_takes_no_memory(daemon):
    daemon.start(IMPATIENT)
    memory = psutil.Process(daemon.process.pid).memory_info
    before = memory().rss
    for _ in range(30):
        daemon.write(b"!AIVDM,1,1,,A," + b"0" * 100_000)
    until(lambda: daemon.write(b"0" * 100) or daemon.standing("agent.unreadable"))
    assert memory().rss - before < 2e6
    assert daemon.view().dropped == {"line too long": 1}
    daemon.sail(head_on())
    daemon.alert("collision")


def test_a_flood_of_made_up_mmsis_is_an_alert_and_hides_no_threat(daemon, ashore):
    daemon.start({"tracks.max_targets": 500} | ashore.settings).sail(head_on())
    number = daemon.alert("collision").number
    daemon.fall_silent()
    chance = random.Random(0)
    for mmsi in range(200_000_000, 200_003_000):
        daemon.write(ais_sentences(type=1, mmsi=mmsi, lat=chance.uniform(50.1, 51), lon=chance.uniform(-2, 0)))
    daemon.alert("agent.overload")
    status = daemon.bridge.status()
    assert status.target_count <= 500
    assert 244000002 in [target.mmsi for target in status.view.targets]
    assert daemon.alert("collision").number == number
    assert ashore.alert("agent.overload")


def test_the_system_clock_stepping_either_way_moves_no_track_and_no_time_in_the_log(daemon, ashore, program):
    library = next((Path(program("faketime")).parents[1] / "lib").glob("**/faketime/libfaketimeMT.so.1"))
    offset = daemon.folder / "offset"
    offset.write_text("+0")
    faked = {"FAKETIME_TIMESTAMP_FILE": str(offset), "FAKETIME_NO_CACHE": "1", "DONT_FAKE_MONOTONIC": "1"}
    daemon.start(ashore.settings, env=faked | {"LD_PRELOAD": str(library)}).sail(head_on())
    daemon.alert("collision")
    for step, said in [("+400d", "+34,560,000 s"), ("-400d", "-69,120,000 s")]:
        (daemon.folder / "next").write_text(step)
        (daemon.folder / "next").replace(offset)
        until(lambda said=said: said in daemon.alert("agent.clock").finding.text)
        assert abs(daemon.view().utc - time.time()) < 60
        assert daemon.view().targets
    assert [record["event"] for record in daemon.logged("--kind", "collision")] == ["raised"]
    assert ashore.alert("agent.clock")


def test_a_gps_date_1024_weeks_old_is_corrected_and_said(daemon):
    scenario = Scenario(start=int(time.time()) - WEEKS_1024_S)
    scenario.own_ship(sog_kn=10)
    daemon.start().sail(scenario)
    assert "1,024 weeks old" in daemon.alert("agent.clock").finding.text
    assert daemon.view().utc_trusted
    assert abs(daemon.view().utc - time.time()) < 60


def test_a_boot_with_the_wrong_date_is_put_right_by_gnss(daemon):
    scenario = Scenario(start=(true_utc := int(time.time()) + 40 * 86_400))
    scenario.own_ship(sog_kn=10)
    daemon.start()
    assert not daemon.view().utc_trusted
    daemon.sail(scenario)
    assert "corrected by +3,45" in daemon.alert("agent.clock").finding.text
    assert abs(daemon.view().utc - true_utc) < 60


def test_it_says_when_it_has_neither_own_position_nor_a_time_to_trust(daemon):
    scenario = Scenario()
    scenario.target(244000002, range_nm=2, bearing_deg=0, sog_kn=10, every_s=2)
    daemon.start(None, "--clock-speed", 30).sail(scenario, speed=30)
    assert "no collision watch" in daemon.alert("agent.no_position").finding.text
    assert "may be wrong" in daemon.alert("agent.clock").finding.text
