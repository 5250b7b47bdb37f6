import pytest

from forepeak import moved
from forepeak.testing import Scenario, ais_sentences

ALPHA = 244000002


@pytest.fixture
def own(sea):
    return sea.own_ship(sog_kn=10, sentences=("RMC",))


def kinds(sea, minutes):
    return [(alert["kind"], alert["mmsi"]) for alert in sea.run(minutes, only=["integrity"]).alerts("integrity")]


def in_company(sea, mmsi=ALPHA, range_nm=2, **ship):
    return sea.target(mmsi, range_nm=range_nm, bearing_deg=90, **{"sog_kn": 10} | ship)


@pytest.mark.parametrize(("east_m", "north_m"), [(9000, 0), (0, 3000)])
def test_a_jump_that_lasts_is_one_alert(sea, own, east_m, north_m):
    in_company(sea).jump(100, east_m, north_m)
    assert kinds(sea, 10) == [("integrity.jump", ALPHA)]


def test_one_wild_fix_is_none(sea, own):
    in_company(sea).jump(95, 9000, 0).jump(105, -9000, 0)
    assert kinds(sea, 6) == []


def test_one_mmsi_in_two_places_is_one_alert(sea, own):
    in_company(sea)
    in_company(sea, range_nm=20, every_s=7)
    assert kinds(sea, 25) == [("integrity.two_places", ALPHA)]


def test_a_distant_ship_heard_again_through_a_slow_relay_is_one_ship(sea, own):
    in_company(sea, range_nm=40, cog_deg=90)
    in_company(sea, range_nm=38, cog_deg=90, every_s=7).go_silent(0, until_s=60)
    assert kinds(sea, 10) == []


def test_many_jumps_at_once_are_one_warning_of_interference(sea, own):
    for n in range(6):
        in_company(sea, ALPHA + n, range_nm=1 + n).jump(100 + 3 * n, 20_000, 5000)
    assert kinds(sea, 6) == [("integrity.gnss", None)]


def test_own_ship_jumping_is_a_warning_of_interference(sea, own):
    own.jump(60, 0, 15_000)
    (alert,) = sea.run(3, only=["integrity"]).alerts()
    assert (alert["kind"], alert["priority"]) == ("integrity.gnss", "warning")
    assert alert["evidence"]["distance_nm"] == pytest.approx(8.1, abs=0.05)


def misreport(sea, mmsi, reported_kn, true_kn):
    for at_s in range(0, 420, 10):
        lat, lon = moved(50, -1, 5000 + mmsi % 100 * 100, true_kn * 1852 / 3600 * at_s)
        sea.say(at_s, ais_sentences(msg_type=1, mmsi=mmsi, lat=lat, lon=lon, speed=reported_kn, course=0))


@pytest.mark.parametrize(("reported_kn", "true_kn", "alerts"), [(0, 12, 1), (20, 5, 1), (12, 0, 1), (11, 12, 0)])
def test_reported_speed_against_positions(sea, own, reported_kn, true_kn, alerts):
    misreport(sea, ALPHA, reported_kn, true_kn)
    assert kinds(sea, 7) == [("integrity.speed", ALPHA)] * alerts


def test_when_every_speed_seems_wrong_the_ships_are_not_blamed(sea, own):
    for n in range(8):
        misreport(sea, ALPHA + n, 20, 8)
    assert kinds(sea, 7) == []


def test_circling_stopping_and_a_noisy_fix_are_no_false_speed():
    sea = Scenario(noise_m=10)
    circling = in_company(sea, sog_kn=15)
    for quarter in range(20):
        circling.alter(30 * quarter, cog_deg=90 * (quarter + 1) % 360, over_s=30)
    in_company(sea, ALPHA + 1, sog_kn=25).alter(130, sog_kn=0, over_s=20).alter(370, sog_kn=25, over_s=20)
    assert kinds(sea, 10) == []


def test_a_near_ship_going_dark_stands_until_she_is_heard_again(sea, own):
    in_company(sea).go_silent(200, until_s=900)
    in_company(sea, ALPHA + 1, range_nm=9)
    raised, cleared = sea.run(16, only=["integrity"]).events()
    assert (raised["kind"], raised["mmsi"]) == ("integrity.silent", ALPHA)
    assert (raised["after_s"], cleared["after_s"]) == pytest.approx((495, 905), abs=10)


@pytest.mark.parametrize(
    "ship", [{"range_nm": 8}, {"station": "class_b", "range_nm": 3}, {"every_s": 100}, {"sog_kn": 0, "nav_status": 5}]
)
def test_fading_at_the_edge_of_range_or_switching_off_at_the_berth_is_not_going_dark(sea, own, ship):
    in_company(sea, **ship).go_silent(900)
    in_company(sea, ALPHA + 1, range_nm=9)
    assert kinds(sea, 24) == []


def test_when_the_receiver_is_deaf_no_ship_has_gone_dark(sea, own):
    in_company(sea).go_silent(200, until_s=600)
    in_company(sea, ALPHA + 1, range_nm=9).go_silent(200, until_s=560)
    assert kinds(sea, 12) == []


@pytest.mark.parametrize(("mmsi", "alerts"), [(992351234, 1), (123456789, 1), (ALPHA, 0), (982351234, 0)])
def test_a_moving_ship_with_no_ships_mmsi_is_flagged(sea, own, mmsi, alerts):
    in_company(sea, mmsi)
    assert kinds(sea, 2) == [("integrity.identity", mmsi)] * alerts
