"""The watches on real logs."""

import pytest

from forepeak.testing import replay


@pytest.mark.parametrize("name", ["harlingen-moored", "enkhuizen-moored"])
def test_a_moored_log_gives_no_collision_alert(shared, name):
    outcome = replay(shared / f"data/onboard/{name}.nmea", only=["collision"])
    assert outcome.view.facts["profile"][None]["name"] in ("berth", "anchor")
    assert outcome.alerts("collision") == []


def test_a_crowded_lake_gives_one_alert_for_each_ship_in_danger(shared):
    limits = {"collision.cpa_nm": 0.5, "collision.tcpa_min": 10}
    alerts = replay(shared / "data/onboard/markermeer.nmea", settings=limits, only=["collision"]).alerts("collision")
    assert len(alerts) == len({alert["mmsi"] for alert in alerts}) == 6


def test_thousands_of_alr_lines_give_one_alert_for_each_active_fault(shared):
    alerts = replay(shared / "data/stations/australia.nmea", only=["transponder"]).alerts("transponder")
    from_alr, from_txt = ["006", "025", "026", "037", "038"], ["007", "silent"]
    assert sorted(alert["evidence"]["id"] for alert in alerts) == sorted(from_alr + from_txt)


@pytest.mark.parametrize("name", ["satellite", "worldwide", "australia", "denmark"])
def test_noise_and_late_copies_give_no_distress_and_little_doubt(shared, name):
    outcome = replay(shared / f"data/stations/{name}.nmea", only=["distress", "integrity"])
    assert outcome.alerts("distress") == outcome.alerts("integrity.gnss") == []
    heard = sum(sum(summary["vessels"].values()) for summary in outcome.summaries())
    assert len(outcome.alerts("integrity")) < heard / 100
