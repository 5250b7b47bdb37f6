import pytest

from forepeak import Sentence
from forepeak.testing import Scenario
from forepeak_plugins.risk.severity import NOTE
from forepeak_plugins.risk.wind import true_wind_kn

TARGET = 244000002
ANALYSERS = ["collision", "tonnage", "risk"]


@pytest.fixture
def scenario():
    scenario = Scenario()
    scenario.own_ship(sog_kn=10, length_m=140, beam_m=22)
    return scenario


def own_risks(outcome):
    return [fact["value"] | {"after_s": fact["after_s"]} for fact in outcome.facts("risk") if fact["mmsi"] is None]


def test_own_ship_has_a_severity_with_its_range_and_its_caveat(scenario):
    risk = own_risks(scenario.run(1, only=ANALYSERS))[-1]
    low, high = risk["serious_range"]
    assert low < sum(risk["severity"][2:]) < high
    assert risk["note"] == NOTE


def test_the_configured_tonnage_replaces_the_estimate(scenario):
    estimated, given = (
        own_risks(scenario.run(1, only=ANALYSERS, settings=settings))[-1]
        for settings in ({}, {"risk.gross_tonnage": 20})
    )
    assert given["severity"] != estimated["severity"]


def test_a_ship_of_unknown_type_and_size_gets_no_severity():
    scenario = Scenario()
    scenario.own_ship(sog_kn=10, sentences=("RMC",))
    risk = own_risks(scenario.run(1, only=ANALYSERS))[-1]
    assert (risk["level"], risk["severity"], risk["serious_range"]) == (1, None, None)


def test_fog_raises_the_level_until_the_entry_expires():
    scenario = Scenario()
    scenario.own_ship(sog_kn=10, length_m=140, beam_m=22).go_silent(120, 4 * 3600 - 120)
    scenario.enter(30, "visibility", "fog")
    risks = own_risks(scenario.run(4 * 60 + 2, only=ANALYSERS))
    foggy = [risk for risk in risks if risk and "fog" in risk["reasons"]]
    assert foggy[0]["level"] > risks[0]["level"]
    assert "fog" not in risks[-1]["reasons"]
    assert risks[-1]["after_s"] == pytest.approx(4 * 3600 + 30, abs=10)


def test_the_wind_instrument_raises_the_level_until_it_falls_silent(scenario):
    for second in range(30, 90):
        scenario.say(second, "WIMWV,20,T,38,N,A")
    outcome = scenario.run(8, only=ANALYSERS)
    calm, *_, silent = risks = own_risks(outcome)
    gale = max(reversed(risks), key=lambda risk: risk["level"])
    assert (gale["reasons"][0], gale["level"] > calm["level"]) == ("gale", True)
    assert (silent["level"], silent["after_s"]) == (calm["level"], pytest.approx(390, abs=10))
    summary = outcome.summaries()[-1]["plugins"]["risk"]
    assert (summary["level"], summary["worst_level"], summary["reasons"]) == (
        calm["level"],
        gale["level"],
        gale["reasons"],
    )


@pytest.mark.parametrize(
    ("text", "sog_kn", "expected_kn"),
    [
        ("MWV,0,R,30,N,A", 12, 18),
        ("MWV,180,R,30,N,A", 12, 42),
        ("MWV,90,T,10,M,A", None, 19.44),
        ("MWD,270,T,,M,,N,10,M", None, 19.44),
        ("MWV,0,R,30,N,A", None, None),
        ("MWV,0,T,30,N,V", 12, None),
        ("MWV,0,T,999.9,N,A", 12, None),
        ("MWV,0,T,nan,N,A", 12, None),
        ("MWV,inf,R,30,N,A", 12, None),
    ],
)
def test_the_true_wind_is_worked_out_or_stays_unknown(text, sog_kn, expected_kn):
    formatter, *fields = text.split(",")
    assert true_wind_kn(Sentence("WI", formatter, tuple(fields)), sog_kn) == pytest.approx(expected_kn, abs=0.01)


def test_a_closing_ship_raises_the_level_step_by_step_and_is_named(scenario):
    scenario.target(TARGET, range_nm=4, bearing_deg=0, sog_kn=10, cog_deg=180, name="ALPHA", length_m=200, beam_m=32)
    scenario.target(TARGET + 1, range_nm=8, bearing_deg=90, sog_kn=10, length_m=200, beam_m=32)
    outcome = scenario.run(11, only=ANALYSERS)
    levels = [risk["level"] for risk in own_risks(outcome) if risk["after_s"]]
    assert levels == sorted(levels)
    assert levels[-1] >= 4
    assert outcome.facts("risk", TARGET)[-1]["value"]["reasons"][0] == "urgent encounter with ALPHA"
    assert not outcome.facts("risk", TARGET + 1)


def test_a_collision_is_as_bad_as_it_is_for_the_ship_that_comes_off_worse():
    def serious(**target):
        scenario = Scenario()
        scenario.own_ship(sog_kn=10, length_m=140, beam_m=22)
        scenario.target(TARGET, range_nm=1, bearing_deg=0, sog_kn=10, cog_deg=180, **target)
        return sum(scenario.run(1, only=ANALYSERS).facts("risk", TARGET)[-1]["value"]["severity"][2:])

    assert serious(ship_type=30, length_m=12, beam_m=4) > serious(length_m=140, beam_m=22) == serious(ship_type=0)
