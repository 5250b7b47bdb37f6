import pytest

from forepeak import moved
from forepeak.testing import ais_sentences

MOB, OWN = 972000001, 235000001


def beacon(status, mmsi=MOB, fix=True):
    lat, lon = moved(50, -1, 1852, 0) if fix else (91, 181)
    return ais_sentences(msg_type=1, mmsi=mmsi, status=status, lat=lat, lon=lon, speed=0, course=360, heading=511)


def broadcast(text, mmsi=2320001):
    return ais_sentences(msg_type=14, mmsi=mmsi, text=text)


def watch(sea, minutes, settings=None):
    sea.own_ship(sog_kn=0, sentences=("VDO",))
    return sea.run(minutes, settings=settings, only=["distress"])


@pytest.mark.parametrize(
    ("mmsi", "device"), [(970000001, "AIS-SART"), (MOB, "Man overboard beacon"), (974000001, "EPIRB")]
)
def test_one_report_from_a_live_beacon_is_an_emergency_with_range_and_bearing(sea, mmsi, device):
    sea.say(10, beacon(14, mmsi))
    (alert,) = watch(sea, 1).alerts()
    assert (alert["kind"], alert["priority"], alert["after_s"]) == ("distress", "emergency", 10)
    assert alert["text"] == f"{device} {mmsi}: bearing 090, range 1.00 NM, at 50 00.000 N 000 58.450 W"


def test_a_beacon_before_and_after_its_fix_is_one_alert_with_a_set_reminder(sea):
    sea.say(5, beacon(14, fix=False))
    for at_s in range(60, 600, 60):
        sea.say(at_s, beacon(14, fix=at_s < 300))
    sea.say(61, broadcast("MOB ACTIVE", MOB))
    sea.acknowledge(30)
    raised, acknowledged, reminded = watch(sea, 10, {"distress.remind_min": 8}).events()
    assert "no position yet" in raised["text"]
    assert (reminded["event"], reminded["after_s"] - acknowledged["after_s"]) == ("reminded", 480)
    assert reminded["evidence"]["range_nm"] == 1


def test_a_test_is_one_passing_notice(sea):
    sea.say(5, broadcast("MOB TEST", MOB))
    sea.say(8, beacon(15))
    raised, cleared = watch(sea, 6).events()
    assert (raised["kind"], raised["priority"]) == ("beacon_test", "caution")
    assert cleared["evidence"]["bearing_deg"] == 90


@pytest.mark.parametrize(
    "sentence", [beacon(0), beacon(7), beacon(14, mmsi=975123456), beacon(14, mmsi=244000002)], ids=range(4)
)
def test_it_takes_both_a_beacons_mmsi_and_its_status(sea, sentence):
    sea.say(5, sentence)
    assert watch(sea, 1).alerts() == []


def test_a_beacon_that_falls_silent_stays_an_emergency_even_after_its_track_is_gone(sea):
    sea.say(5, beacon(14))
    sea.say(50, beacon(15))
    outcome = watch(sea, 25)
    assert (len(outcome.events()), outcome.view.targets) == (1, [])
    assert outcome.view.alerts[0].finding.text.endswith("last heard 24 min ago")


def test_a_beacon_that_is_switched_off_says_so(sea):
    sea.say(5, beacon(14))
    sea.say(50, broadcast("MOB OFF", MOB))
    assert [alert.finding.text for alert in watch(sea, 1).view.alerts] == [f"MMSI {MOB} to all ships: MOB OFF"]


def test_a_flood_of_far_beacons_does_not_push_out_the_near_one(sea):
    for n in range(300):
        sea.say(5, ais_sentences(msg_type=1, mmsi=970000100 + n, status=14, lat=51, lon=0))
    sea.say(20, beacon(14))
    alerts = watch(sea, 1).view.alerts
    assert (len(alerts), alerts[0].finding.mmsi) == (50, MOB)


@pytest.mark.parametrize(
    ("sentence", "priority", "text"),
    [
        (broadcast("BUOY 7 ADRIFT"), "caution", "to all ships: BUOY 7 ADRIFT"),
        (broadcast("MAYDAY RELAY"), "warning", "to all ships: MAYDAY RELAY"),
        (ais_sentences(msg_type=12, mmsi=2320001, dest_mmsi=OWN, text="CALL VTS"), "warning", "to own ship: CALL VTS"),
        (ais_sentences(msg_type=12, mmsi=2320001, dest_mmsi=OWN + 1, text="OK"), "caution", f"to MMSI {OWN + 1}: OK"),
    ],
    ids=["broadcast", "mayday", "to us", "to another"],
)
def test_safety_text_is_shown_once_however_often_it_is_sent(sea, sentence, priority, text):
    for at_s in (5, 65, 125):
        sea.say(at_s, sentence)
    (alert,) = watch(sea, 3).alerts()
    assert (alert["kind"], alert["priority"], alert["text"]) == ("safety_text", priority, f"MMSI 002320001 {text}")


@pytest.mark.parametrize(
    ("text", "alerts"),
    [("Q]#4^X$%KD_[;9", 0), ("WKP3T,MOZ7=QDAS", 0), (",K", 0), ("*** MAYDAY ***", 1), ("FOG=1 NM", 1)],
)
def test_noise_from_an_unheard_station_is_not_text(sea, text, alerts):
    sea.say(5, broadcast(text, mmsi=683000353))
    assert len(watch(sea, 1).alerts()) == alerts
