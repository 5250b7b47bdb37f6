import contextlib
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from forepeak import InputError, iso_time
from forepeak.uplink.protocol import Link
from forepeak_shore.batch import read_line
from forepeak_shore.store import ingest, reading, schema, tokens
from forepeak_shore.store.database import Database
from shore.synthetic import SyntheticShip


def arrivals(*ids):
    return [read_line(json.dumps({"id": str(id), "event": "note"}).encode(), time.time()) for id in ids]


def test_a_reader_misses_nothing_while_two_receivers_commit_at_odd_speeds(db_url):
    receivers, chance = [Database(db_url), Database(db_url)], random.Random(0)
    for receiver in receivers:
        sa.event.listen(receiver.engine, "commit", lambda _: time.sleep(chance.uniform(0, 0.01)))
    for ship in "ABC":
        tokens.issue(receivers[0], "ship", ship)

    def send(ship, receiver):
        for number in range(0, 40, 2):
            ingest.store(receiver, ship, arrivals(number, number + 1), Link(), time.time())

    seen, cursor, finished = [], 0, False
    with ThreadPoolExecutor(6) as pool:
        senders = [pool.submit(send, ship, receiver) for ship in "ABC" for receiver in receivers]
        while not finished:
            finished = all(sender.done() for sender in senders)
            records, cursor, _ = reading.page(receivers[0], reading.Selection(), cursor)
            seen += [(record["ship"], int(record["id"])) for record in records]
        for sender in senders:
            sender.result()
    assert sorted(seen) == [(ship, number) for ship in "ABC" for number in range(40)]


def test_a_readers_cursor_skips_nothing_after_the_shore_is_restored(shore):
    shore.enrol("ALPHA")
    ingest.store(shore.database, "ALPHA", arrivals(*range(100)), Link(), time.time() - 60)
    cursor = shore.records()[-1]["cursor"]
    with shore.database.write() as connection:
        connection.execute(schema.records.delete())
        connection.execute(schema.shore.update().values(last_cursor=0))
    ingest.store(shore.database, "ALPHA", arrivals("later"), Link(), time.time())
    assert [record["id"] for record in shore.records(after=cursor)] == ["later"]


def test_a_bad_line_blocks_no_other_and_is_kept(shore):
    deep = b'{"id": "deep", "event": "x", "v": ' + b"[" * 400 + b"]" * 400 + b"}"
    bad = [
        b"{broken",
        b"\xff\xfe",
        b"[1]",
        b'{"event": "no id"}',
        b'{"id": "a\\u0000", "event": "x"}',
        deep,
        b"[" * 10**5,
    ]
    odd = {
        "id": "1",
        "event": "from the future",
        "kind": "new.kind",
        "time": 5,
        "priority": [],
        "text": "a\0b \U0001f6a2",
    }
    ship = shore.enrol("ALPHA")
    for _ in range(2):
        assert shore.post(ship, [*bad, odd, odd]).status_code == 200
    *kept, stored = shore.records()
    assert stored.items() >= odd.items()
    assert [record["event"] for record in kept] == ["unreadable"] * len(bad) and kept[0]["line"] == "{broken"


@given(
    st.binary()
    | st.dictionaries(st.sampled_from(["id", "event", "time", "kind"]), st.text()).map(json.dumps).map(str.encode)
)
def test_any_line_becomes_a_record_that_is_not_from_the_future(line):
    arrival = read_line(line, 1.8e9)
    assert arrival.record["id"] == arrival.id and 0 <= arrival.time <= 1.8e9 + 86_400


def test_the_ships_state_is_the_same_in_whatever_order_its_records_come(shore):
    ship, now = SyntheticShip(0), int(time.time())
    over = ship.alert(now - 4000, "collision", "alarm", "over", lasts_s=3900)
    records = [*ship.hour(now - 4200), *over, *ship.hour(now - 600, standing=over[:1])]
    records += ship.alert(now - 500, "collision", "alarm", "brief", lasts_s=60)
    records += ship.alert(now - 50, "distress", "emergency", "standing")
    for seed in range(4):
        token = shore.enrol(f"order {seed}")
        for record in random.Random(seed).sample(records, len(records)):
            shore.post(token, [record])
    for state in shore.get("/v1/ships").json()["ships"]:
        assert [alert["text"] for alert in state["open_alerts"]] == ["standing"]
        assert state["position"] == ship.fix(now - 600)


def test_a_wrong_clock_aboard_does_not_freeze_or_hide_the_ships_state(shore):
    token, ship = shore.enrol("ALPHA"), SyntheticShip(0)
    for moment, faults, condition in [
        (4e9, [], "quiet"),
        (1e6, ["agent.no_data"], "ais_dead"),
        (time.time(), [], "quiet"),
    ]:
        summary = ship.hour(int(moment), faults=faults)[-1]
        shore.post(token, [summary], newest=summary["id"])
        (state,) = shore.get("/v1/ships").json()["ships"]
        assert state["condition"] == condition
        assert state["position"] and state["position_time"] <= iso_time(time.time())


def test_receivers_that_start_together_make_the_tables_once(db_url):
    with ThreadPoolExecutor(4) as pool:
        databases = list(pool.map(Database, [db_url] * 4))
    with databases[0].read() as connection:
        assert connection.execute(schema.shore.select()).all() == [(1, 0)]


def test_migrations_run_once_and_all_or_nothing_and_a_newer_format_is_refused(db_url, monkeypatch):
    tokens.issue(Database(db_url), "ship", "ALPHA")

    def add_flag(connection):
        connection.exec_driver_sql("ALTER TABLE ships ADD COLUMN flag TEXT")

    monkeypatch.setattr(schema, "MIGRATIONS", [add_flag, add_flag])
    with pytest.raises(InputError, match="flag"):
        Database(db_url)
    monkeypatch.setattr(schema, "MIGRATIONS", [add_flag])
    for _ in range(2):
        with contextlib.closing(Database(db_url)) as database, database.read() as connection:
            assert connection.exec_driver_sql("SELECT name, flag FROM ships").all() == [("ALPHA", None)]
    monkeypatch.undo()
    with pytest.raises(InputError, match="format 2, from a newer Forepeak"):
        Database(db_url)


def test_a_database_that_cannot_be_used_is_named_without_its_password(tmp_path, free_port):
    (tmp_path / "notes.txt").write_text("not a database " * 100)
    for location, message in [
        (f"postgresql://shore:secret@127.0.0.1:{free_port()}/fleet", "cannot use the database"),
        (str(tmp_path / "notes.txt"), "not a database"),
        (str(tmp_path / "mistyped.db"), "there is no database"),
        ("sqlite://", "in memory"),
        ("mysql://shore:secret@127.0.0.1/fleet", "--db must be"),
    ]:
        with pytest.raises(InputError, match=message) as refusal:
            Database(location, create=False)
        assert "secret" not in str(refusal.value)
