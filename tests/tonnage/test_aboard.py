import pytest

from commands import write_table
from forepeak.testing import Scenario

OWN, TANKER, COASTER, UNMEASURED = 235000001, 244000002, 244000003, 244000004


@pytest.fixture
def scenario():
    scenario = Scenario()
    scenario.own_ship(OWN, sog_kn=10, length_m=140, beam_m=22)
    scenario.target(TANKER, range_nm=4, bearing_deg=90, sog_kn=10, ship_type=80, length_m=333, beam_m=60)
    scenario.target(COASTER, range_nm=4, bearing_deg=270, sog_kn=10, length_m=90, beam_m=13)
    scenario.target(UNMEASURED, range_nm=4, bearing_deg=180, sog_kn=10)
    return scenario


def test_each_ship_that_gives_her_size_is_estimated_once(scenario):
    facts = scenario.run(8, only=["tonnage"]).facts("tonnage")
    assert sorted(filter(None, (fact["mmsi"] for fact in facts))) == [OWN, TANKER, COASTER]
    tanker = next(fact["value"] for fact in facts if fact["mmsi"] == TANKER)
    assert tanker["gt_low"] < tanker["gt"] == pytest.approx(160_000, rel=0.05)
    assert tanker["source"] == "estimate"


def test_the_summary_counts_each_target_once_with_the_register_before_the_estimate(scenario, tmp_path):
    register = write_table(tmp_path / "register.csv", "mmsi,gt,dwt", f"{COASTER},2999,4500", f"{UNMEASURED},500,")
    outcome = scenario.run(8, settings={"tonnage.register": str(register)}, only=["tonnage"])
    tanker = outcome.facts("tonnage", TANKER)[-1]["value"]
    assert outcome.facts("tonnage", COASTER)[-1]["value"]["source"] == "register"
    assert outcome.summaries()[-1]["plugins"]["tonnage"] == {
        "vessels": 3,
        "gt": tanker["gt"] + 3499,
        "dwt": tanker["dwt"] + 4500,
        "by_type": {"tanker": tanker["gt"], "cargo": 2999, "unknown": 500},
        "by_class": {"300000 DWT": 1, "3000 DWT": 1},
    }


def test_a_lost_ships_tonnage_is_withdrawn():
    scenario = Scenario()
    scenario.target(COASTER, range_nm=4, bearing_deg=0, sog_kn=10, length_m=90, beam_m=13).go_silent(60)
    scenario.target(UNMEASURED, range_nm=4, bearing_deg=180, sog_kn=10)
    outcome = scenario.run(40, only=["tonnage"])
    assert outcome.facts("tonnage", COASTER)[0]["value"]["gt"] > 0
    assert not outcome.view.facts.get("tonnage")
