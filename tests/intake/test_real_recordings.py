from collections import Counter

import pytest

from daemon import forepeak, json_lines
from forepeak.testing import replay

# How many recordings each holds.
FOLDERS = {"onboard/*": 9, "stations/*": 10, "incidents/*.nmea": 3, "layouts/*": 3}


@pytest.mark.parametrize("pattern", FOLDERS)
def test_every_recording_replays_with_every_analyser_working(shared, pattern):
    paths = sorted((shared / "data").glob(pattern))
    assert len(paths) == FOLDERS[pattern]
    for path in paths:
        records = json_lines(forepeak("replay", path, "--json").stdout)
        times = [record["time"] for record in records]
        assert times == sorted(times), path
        assert times[0][:7] == times[-1][:7] > "2006", path
        assert not [record for record in records if record.get("kind") == "agent.plugin"], path
        assert sum(record["health"]["reports"] for record in records if record["event"] == "summary") > 50, path


def test_a_crowded_lake_gives_alerts_and_every_models_facts(shared):
    outcome = replay(shared / "data/onboard/markermeer.nmea")
    facts = Counter(record["name"] for record in outcome.records if record["event"] == "fact")
    assert outcome.alerts("collision")
    assert min(facts["prediction"], facts["tonnage"], facts["risk"]) > 0
