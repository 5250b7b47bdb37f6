"""The shore against what the real agent and plugins send, so that neither side can drift from the other."""

import time

import msgspec
import pytest

from daemon import daemon, head_on  # noqa: F401
from forepeak import iso_time
from forepeak.testing import Scenario
from forepeak_shore.summary import Summary
from shore.rig import wait_for
from shore.synthetic import HOUR_S, SyntheticShip

pytestmark = pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)


def test_every_part_of_a_real_summary_reaches_the_pages(shore, tmp_path):
    start = int(time.time()) // HOUR_S * HOUR_S - HOUR_S
    counts = "".join(f"{iso_time(start - ago * HOUR_S)},{5 + ago % 3}\n" for ago in range(100, 0, -1))
    (history := tmp_path / "counts.csv").write_text("time,count\n" + counts)
    scenario = Scenario(start=start)
    scenario.own_ship(sog_kn=10, name="WAYFARER", ship_type=70, length_m=90, beam_m=14)
    hull = {"ship_type": 80, "length_m": 180, "beam_m": 30}
    scenario.target(244000002, name="ALPHA", range_nm=1.5, bearing_deg=4, sog_kn=10, cog_deg=180, **hull)
    outcome = scenario.run(15, settings={"flow.history": {"around own ship": str(history)}})
    records = [*outcome.events(), sent := outcome.summaries()[-1]]
    shore.post(shore.enrol("WAYFARER"), [record | {"id": str(n)} for n, record in enumerate(records)])

    summary, plugins = Summary.of(sent), sent["plugins"]
    assert msgspec.to_builtins(summary.close_passes) == plugins["collision"]["close_passes"]
    (flow,) = summary.flows.values()
    for read, given in [
        (summary.tonnage, plugins["tonnage"]),
        (summary.risk, plugins["risk"]),
        (flow, plugins["flow"]["series"]["around own ship"]),
        (summary.health, sent["health"]),
    ]:
        assert msgspec.to_builtins(read).items() <= given.items()

    page = shore.get("/ships/1").text
    tanker_gt, serious = plugins["tonnage"]["by_type"]["tanker"], sum(plugins["risk"]["severity"][2:])
    for shown in ("2.5 NM", "1 close pass", "0.10 NM</b> head-on", "ALPHA: CPA", f"{tanker_gt:,}", "Southbound",
                  f"{serious:.0%} serious", 'class="forecast"'):  # fmt: skip
        assert shown in page


def test_a_pulled_plug_is_a_dead_ais_ashore_until_it_is_back(shore, daemon):
    def condition():
        return shore.get("/v1/ships").json()["ships"][0]["condition"]

    daemon.start({"shore.url": shore.url, "shore.token_file": str(shore.enrol("WAYFARER")), "shore.every_s": 1})
    daemon.sail(head_on())
    assert wait_for(lambda: shore.records(kind="collision")) and condition() != "ais_dead"
    daemon.unplug()
    wait_for(lambda: condition() == "ais_dead")
    daemon.plug_in()
    wait_for(lambda: condition() != "ais_dead")
    assert '<rect class="ais_dead"' in shore.get("/ships/1").text


def test_one_dead_port_of_two_is_only_a_fault(shore):
    alert = SyntheticShip(0).alert(time.time(), "agent.no_data", "warning", "Input /dev/ttyUSB1: no data arrives")
    shore.post(shore.enrol("ALPHA"), alert)
    assert shore.get("/v1/ships").json()["ships"][0]["condition"] == "fault"


def test_passes_beyond_those_that_a_summary_lists_are_counted(shore):
    ship, now = SyntheticShip(0), int(time.time())
    summary = ship.hour(now)[-1]
    summary["plugins"]["collision"] |= {"close_passes": [ship.close_pass(now)], "close_pass_count": 8}
    shore.post(shore.enrol("ALPHA"), [summary])
    assert shore.get("/v1/ships").json()["ships"][0]["close_passes_30_days"] == 8
    assert "8 close passes" in shore.get("/ships/1").text
