"""A restart neither repeats an alert nor forgets an acknowledgement."""

from collections import Counter

from forepeak import Config, moved
from forepeak.engine.saved_state import SavedState
from forepeak.plugins.registry import Registry
from forepeak.recordings.raw_logs import read_raw_log
from forepeak.replay import Replay
from forepeak.testing import ais_sentences

WATCHES = ["collision", "distress", "transponder", "integrity", "anchor"]


def watch(sea, from_s, to_s, blobs, entries=()):
    """One run of the agent, at the end of which the crew acknowledges everything."""
    config, saved = Config(), SavedState(blobs.get)
    reports = read_raw_log("the scenario", sea.log(to_s), Counter())
    later = (report for report in reports if report[0] >= sea.start_utc + from_s)
    replay = Replay(later, config, Registry.load(config, only=WATCHES), saved=saved)
    for name, value in entries:
        replay.engine.enter(name, value)
    events = [(r["event"], r["kind"]) for batch in replay.ticks() for r in batch if "kind" in r]
    standing = replay.engine.view().alerts
    replay.engine.alerts.acknowledge(None, replay.engine.now)
    blobs |= saved.due(replay.engine, [], everything=True)
    assert saved.damaged == {}
    return events, standing


def test_alerts_stand_acknowledged_with_their_geometry_held(sea):
    sea.own_ship(sog_kn=8)
    sea.target(244000002, range_nm=0.9, bearing_deg=118, sog_kn=11, cog_deg=355)
    lat, lon = moved(50, -1, 3000, 0)
    sea.say(5, ais_sentences(msg_type=1, mmsi=970000001, status=14, lat=lat, lon=lon))
    sea.say(5, "AIALF,1,1,1,101500.00,B,W,V,,3008,1,1,0,Transceiver fail")
    blobs = {}
    before, _ = watch(sea, 0, 60, blobs)
    after, standing = watch(sea, 80, 240, blobs)
    assert sorted(before) == [("raised", "collision"), ("raised", "distress"), ("raised", "transponder")]
    assert after == []
    assert [alert.acknowledged for alert in standing] == [True] * 3
    assert standing[-1].finding.evidence["geometry"] == "overtaken"
    assert standing[-1].finding.evidence["bearing_deg"] < 112


def test_the_anchor_stays_where_it_was_let_go(sea):
    sea.own_ship(sentences=("RMC",)).alter(70, sog_kn=2).alter(170, sog_kn=0)
    blobs = {}
    assert watch(sea, 0, 60, blobs, [("anchor", "down")])[0] == []
    assert watch(sea, 200, 240, blobs)[0] == [("raised", "anchor.drag")]
