from types import SimpleNamespace

import pytest

from forepeak import Config, InputError, Particulars, Picture, Vessel, iso_time, moved, parse_time
from forepeak.testing import Scenario
from forepeak_plugins.flow.analyser import TrafficFlow

NOON = parse_time("2027-01-02T12:00:00Z")
AROUND = "around own ship"
GATE = {"name": "mouth", "ends": [[50.0, -1.02], [50.0, -0.98]]}
"""About 1.5 NM from west to east, centred where own ship starts."""


def ship(now, east_m=0.0, north_m=0.0, mmsi=244000002, origin=(50, -1)):
    return Vessel(mmsi, "class_a", now, *moved(*origin, east_m, north_m), particulars=Particulars(ship_type=70))


class Watch:
    """Shows the analyser one picture a minute, which is quicker than NMEA for tests that take hours."""

    def __init__(self, state=None, **settings):
        config = Config.of({f"flow.{key}": value for key, value in ({"gates": [GATE]} | settings).items()})
        self.analyser = TrafficFlow(config.plugin_settings(TrafficFlow))
        if state:
            self.analyser.restore(state)

    def keep(self, minutes, targets=lambda now: [], own=lambda now: ship(now, mmsi=1), **changes):
        for now in (minute * 60.0 for minute in minutes):
            seen = {vessel.mmsi: vessel for vessel in targets(now)}
            fields = dict.fromkeys(Picture.__struct_fields__) | {"now": now, "utc": NOON + now, "own_ship": own(now)}
            fields |= {"utc_trusted": True, "listening": True, "targets": seen, "fresh": seen, "facts": {}} | changes
            for result in self.analyser.analyse(Picture(**fields)):
                self.fact = getattr(result, "value", None) or self.fact
        return self.fact

    def follow(self, track, origin=(50, -1)):
        """The gate's count after one vessel has been at these offsets, a minute apart."""
        fact = self.keep(range(len(track)), lambda now: [ship(now, *track[int(now / 60)], origin=origin)])
        return fact["mouth"]["so_far"]["by_direction"]


def history_file(tmp_path, count, hours=200):
    rows = (f"{iso_time(NOON - hour * 3600)},{count + hour % 3}\n" for hour in range(1, hours))
    (path := tmp_path / "history.csv").write_text("time,count\n" + "".join(rows))
    return str(path)


def test_a_gate_counts_vessels_and_tonnage_by_direction_and_type():
    scenario = Scenario()
    scenario.own_ship()
    scenario.target(244000002, range_nm=1, bearing_deg=170, sog_kn=12, cog_deg=0, length_m=180, beam_m=30)
    scenario.target(244000003, range_nm=1, bearing_deg=10, sog_kn=12, cog_deg=180, length_m=110, ship_type=80)
    scenario.target(244000004, range_nm=1, bearing_deg=350, sog_kn=12, cog_deg=180)
    scenario.target(244000005, range_nm=2, bearing_deg=110, sog_kn=12, cog_deg=0)  # Passes beyond the east end.
    outcome = scenario.run(10, settings={"flow.gates": [GATE]}, only=["flow", "tonnage"])
    series = outcome.summaries()[-1]["plugins"]["flow"]["series"]
    assert (series["mouth"]["count"], series["mouth"]["coverage"], series["mouth"]["without_gt"]) == (3, 1, 1)
    assert series["mouth"]["by_direction"] == {"northbound": 1, "southbound": 2}
    assert series["mouth"]["by_type"] == {"cargo": 1, "tanker": 1, "unknown": 1}
    assert series["mouth"]["gt"] == sum(tonnage.gt for tonnage in outcome.view.facts["tonnage"].values()) > 20_000
    assert series[AROUND]["count"] == 4
    assert (series[AROUND]["forecast"], series[AROUND]["note"][:18]) == ([], "too little history")


def test_a_zone_counts_those_inside_its_outline_and_around_counts_those_in_range():
    scenario = Scenario()
    scenario.own_ship()
    scenario.target(244000002, range_nm=1, bearing_deg=45, nav_status=1)
    scenario.target(244000003, range_nm=6.5, bearing_deg=40)  # In the triangle's bounding box only.
    zone = {"name": "roads", "corners": [[50, -1], [50.1, -1], [50, -0.85]]}
    fact = scenario.run(4, settings={"flow.zones": [zone]}, only=["flow"]).facts("flow")[-1]["value"]
    assert fact["roads"]["so_far"]["by_direction"] == {"stopped": 1}
    assert (fact[AROUND]["so_far"]["seen"], fact[AROUND]["so_far"]["gt"]) == (1, None)


@pytest.mark.parametrize(
    ("track", "directions"),
    [
        ([(0, -300), (0, 300), (0, -300), (0, 300)], {"northbound": 1, "southbound": 1}),
        ([(0, -10), (0, 10), (0, -10), (0, 10)], {}),
        ([(0, -300), (0, 10), (0, -300)], {}),
        ([(0, -300), *[(0, 5), (0, -5)] * 25, (0, 300)], {"northbound": 1}),
        ([(1300, -300), (1600, -10), (1600, 10), (1300, 300)], {}),
        ([(0, -4000), (0, 4000)], {}),
    ],
    ids=["ferry", "moored on the line", "turns back", "waits in a lock", "rounds the end", "position jumps"],
)
def test_only_a_real_crossing_counts_and_each_vessel_once_each_way(track, directions):
    assert Watch().follow(track) == directions


def test_a_gate_may_span_180_degrees():
    watch = Watch(gates=[{"name": "mouth", "ends": [[-17, 179.99], [-17, -179.99]]}])
    assert watch.follow([(200, 300), (-200, -300)], origin=(-17, 180)) == {"southbound": 1}


def test_an_empty_hour_is_zero_but_one_not_listening_or_out_of_range_is_unknown():
    watch = Watch()
    assert watch.keep(range(61))["mouth"]["last_count"] == 0
    watch.keep(range(61, 90), listening=False)
    finished = watch.keep(range(90, 121))["mouth"]["finished"]
    assert (finished["count"], finished["coverage"]) == (None, 0.5)
    fact = watch.keep(range(121, 181), own=lambda now: ship(now, east_m=40_000, mmsi=1))
    assert (fact["mouth"]["last_count"], fact[AROUND]["last_count"]) == (None, 0)
    assert watch.keep(range(181, 241), own=lambda now: None)[AROUND]["last_count"] is None


@pytest.mark.parametrize(("heard_m", "count"), [(2000, 0), (30_000, None)])
def test_a_station_ashore_knows_a_gate_only_if_it_hears_vessels_there(heard_m, count):
    fact = Watch().keep(range(61), lambda now: [ship(now, north_m=heard_m)], own=lambda now: None)
    assert fact["mouth"]["last_count"] == count


def test_an_hour_on_an_untrusted_clock_stays_out_of_the_history():
    assert Watch().keep(range(61), utc_trusted=False)["mouth"]["last_count"] is None


def test_tonnage_heard_after_the_crossing_still_counts():
    watch = Watch()
    watch.follow([(0, -300), (0, 300)])
    facts = {"tonnage": {244000002: SimpleNamespace(gt=5000, dwt=None)}}
    so_far = watch.keep([2], lambda now: [ship(now, north_m=600)], facts=facts)["mouth"]["so_far"]
    assert (so_far["gt"], so_far["dwt"], so_far["without_gt"]) == (5000, None, 0)


def test_after_three_days_there_is_a_forecast_that_outlives_a_restart_and_a_slip_in_the_config():
    def pair(now):
        return [ship(now, 500), ship(now, 900, mmsi=244000003)]

    watch = Watch()
    assert watch.keep(range(0, 72 * 60, 5), pair)[AROUND]["forecast"] == []
    slipped = Watch(watch.analyser.save(), around_nm=0)
    restarted = Watch(slipped.analyser.save())
    fact = restarted.keep([72 * 60], pair)[AROUND]
    assert (fact["last_count"], fact["forecast"], fact["start"]) == (2, [2] * 24, "2027-01-05T12:00:00Z")


def test_a_summary_covers_its_own_period():
    watch = Watch()
    watch.follow([(0, -300), (0, 300)])
    assert watch.analyser.summarise()["series"]["mouth"]["count"] == 1
    watch.keep(range(2, 12))
    assert watch.analyser.summarise()["series"]["mouth"]["count"] == 0
    watch.keep(range(12, 22), listening=False)
    assert watch.analyser.summarise()["series"]["mouth"]["count"] is None


def test_damaged_state_is_refused():
    with pytest.raises(ValueError, match="truncated"):
        Watch(Watch().analyser.save()[:-3])


@pytest.mark.parametrize(("usual", "cautions"), [(2, 1), (12, 0)])
def test_far_more_vessels_than_forecast_raise_one_caution(tmp_path, usual, cautions):
    scenario = Scenario()
    scenario.own_ship()
    for number in range(13):
        scenario.target(244000002 + number, range_nm=3, bearing_deg=number * 20)
    outcome = scenario.run(2, settings={"flow.history": {AROUND: history_file(tmp_path, usual)}}, only=["flow"])
    texts = [(alert["priority"], alert["text"]) for alert in outcome.alerts("flow.congestion")]
    assert (
        texts == [("caution", f"Unusually heavy traffic, {AROUND}: 13 vessels this hour, about 2 expected")] * cautions
    )
    assert len(outcome.summaries()[-1]["plugins"]["flow"]["series"][AROUND]["high"]) == 24


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"gates": [GATE, GATE]}, "two places are named 'mouth'"),
        ({"gates": [{"name": "dot", "ends": [[50, -1], [50, -1]]}]}, "dot is 0 NM across"),
        ({"gates": [{"name": "swapped", "ends": [[120, 30], [120.1, 30]]}]}, "<= 90"),
        ({"history": {"muoth": "counts.csv"}}, "history names 'muoth'"),
    ],
)
def test_wrong_settings_name_the_cause(settings, message):
    with pytest.raises(InputError, match=message):
        Watch(**settings)


def test_an_hourly_history_is_refused_for_daily_counting(tmp_path):
    with pytest.raises(InputError, match=r'needs flow\.step = "hour"'):
        Watch(step="day", history={"mouth": history_file(tmp_path, 3)})
