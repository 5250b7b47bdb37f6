"""What must not grow or linger: dead targets, the journal and the raw record."""

import logging
import random

from forepeak import Analyser, Fact, Finding
from forepeak.daemon import journal
from forepeak.store.raw import FOLDER, RawRecord, lines_between
from forepeak.testing import Scenario, ais_sentences

ALPHA = 244000002


class Busybody(Analyser):
    name = "busybody"
    wakes_on = ("own_ship",)

    def analyse(self, picture):
        for mmsi in picture.targets:
            yield Fact("seen", picture.now, mmsi)
            yield Finding("seen", "caution", "She is still there", mmsi)


def test_only_a_position_report_keeps_a_target_alive():
    sea = Scenario()
    sea.own_ship(sog_kn=10)
    sea.target(ALPHA, range_nm=5, bearing_deg=90, sog_kn=15).go_silent(30)
    sea.say(300, ais_sentences(type=24, partno=0, mmsi=ALPHA, shipname="ALPHA"))
    outcome = sea.run(8, plugins=[Busybody])
    cleared = outcome.events("seen")[-1]
    assert (cleared["event"], cleared["reason"], outcome.view.targets) == ("cleared", "target lost", [])
    assert 360 <= cleared["after_s"] <= 400


def test_a_flood_of_log_lines_is_cut_short_and_alerts_still_get_through(capsys, monkeypatch):
    monkeypatch.setattr(journal.time, "monotonic", lambda: 0.0)
    handler = journal.Journal()
    for _ in range(5000):
        handler.emit(logging.makeLogRecord({"msg": "x" * 10_000}))
    handler.tell([{"event": "raised", "priority": "alarm", "alert": 1, "kind": "collision", "text": "ALPHA"}])
    *flood, notice, alert = capsys.readouterr().err.splitlines()
    assert len(flood) < journal.MAX_LINES_A_MINUTE
    assert max(map(len, flood)) < journal.MAX_LINE_CHARACTERS + 20
    assert "Too many log lines" in notice
    assert alert.endswith("ALARM raised #1 collision: ALPHA")


def test_the_raw_record_keeps_its_newest_lines_within_its_cap(tmp_path):
    cap_bytes, start, chance = 1_000_000, 1_800_000_000, random.Random(0)
    record = RawRecord(tmp_path, cap_bytes)
    for second in range(600):
        record.add([chance.randbytes(50).hex().encode() for _ in range(100)], start + second)
    record.flush()
    assert cap_bytes / 2 < sum(file.stat().st_size for file in (tmp_path / FOLDER).iterdir()) <= cap_bytes
    assert list(lines_between(tmp_path, start, start)) == []
    assert len(list(lines_between(tmp_path, start + 599, start + 599))) == 100
