from wash import Wash

from forepeak.testing import Scenario


def alerts_for_a_ferry(sog_kn):
    scenario = Scenario(lat=50, lon=-1)
    scenario.own_ship(sog_kn=6, cog_deg=0)
    scenario.target(244000002, name="SWIFT", range_nm=3, bearing_deg=10, sog_kn=sog_kn, cog_deg=180)
    return scenario.run(minutes=15, plugins=[Wash], only=[]).alerts("wash")


def test_a_fast_ferry_raises_one_caution_as_she_comes_within_a_mile():
    (alert,) = alerts_for_a_ferry(sog_kn=30)
    assert alert["text"] == "SWIFT: expect wash, 30 kn at 1.0 NM"


def test_a_slow_one_raises_nothing():
    assert alerts_for_a_ferry(sog_kn=12) == []
