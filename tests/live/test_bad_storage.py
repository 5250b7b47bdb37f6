"""A card that is full, read-only or damaged, under the real daemon."""

import contextlib
import random
import sqlite3

import pytest

from daemon import head_on, until


def test_on_a_full_card_alerts_are_shown_and_sent_and_then_stored_when_there_is_room(daemon, ashore, card):
    daemon.start(ashore.settings)
    with contextlib.suppress(OSError):
        (daemon.state_dir / "ballast").write_bytes(bytes(9 << 20))
    daemon.sail(head_on())
    daemon.alert("collision")
    assert "full" in daemon.alert("agent.storage").finding.text
    assert ashore.alert("agent.storage")
    assert ashore.alert("collision")
    card("size=32m")
    until(lambda: daemon.logged("--kind", "collision"))
    assert [record["event"] for record in ashore.pull() if record.get("kind") == "collision"] == ["raised"]


def test_on_a_read_only_card_it_starts_and_keeps_watch(daemon, ashore, card):
    daemon.start().stop()
    card("ro")
    daemon.start(ashore.settings, wait=False).sail(head_on())
    assert "cannot be written" in ashore.alert("agent.storage")["text"]
    assert ashore.alert("collision")["text"] in daemon.stderr
    card("rw")
    until(lambda: daemon.logged("--kind", "collision"))


DAMAGE = {
    "empty": lambda good: b"",
    "noise": lambda good: random.Random(0).randbytes(len(good)),
    "cut short": lambda good: good[:6000],
    "pages overwritten": lambda good: good[:4096] + random.Random(0).randbytes(len(good) - 4096),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_log_is_set_aside_and_a_new_one_begun(daemon, ashore, damage):
    daemon.start().stop()
    database = daemon.state_dir / "forepeak.db"
    database.write_bytes(damaged := DAMAGE[damage](database.read_bytes()))
    daemon.start(ashore.settings).sail(head_on())
    daemon.alert("collision")
    assert "damaged" in daemon.alert("agent.storage").finding.text
    assert (daemon.state_dir / "damaged/1-forepeak.db").read_bytes() == damaged
    assert daemon.logged("--kind", "collision")
    assert ashore.alert("agent.storage")


@pytest.mark.parametrize("damaged", [b"", b"\x01 not what was saved"])
def test_each_damaged_state_is_set_aside_and_the_log_kept(daemon, damaged):
    daemon.start().sail(head_on())
    daemon.alert("collision")
    daemon.stop()
    with contextlib.closing(sqlite3.connect(daemon.state_dir / "forepeak.db")) as database, database:
        names = {name for (name,) in database.execute("UPDATE state SET value = ? RETURNING name", [damaged])}
    assert names > {"watch", "traffic", "plugin.anomaly", "plugin.collision"}
    daemon.restart()
    daemon.alert("collision")
    assert {alert.finding.subject for alert in until(lambda: daemon.standing("agent.storage"))} == names
    assert {path.name: path.read_bytes() for path in (daemon.state_dir / "damaged").iterdir()} == {
        f"1-{name}": damaged for name in names
    }
    numbers = [record["alert"] for record in daemon.logged() if record["event"] == "raised"]
    assert len(numbers) == len(set(numbers))
    assert not daemon.standing("agent.plugin")


@pytest.mark.parametrize("content", [b"", b"not a model"])
def test_a_damaged_model_stops_only_its_own_analyser(daemon, ashore, content):
    model, names = daemon.folder / "model.onnx", {"anomaly", "tonnage", "risk", "flow"}
    model.write_bytes(content)
    daemon.start({f"{name}.model": str(model) for name in names} | ashore.settings).sail(head_on())
    daemon.alert("collision")
    until(lambda: {alert.finding.subject for alert in daemon.standing("agent.plugin")} == names)
    assert "is not a usable" in ashore.alert("agent.plugin")["text"]
    assert model.read_bytes() == content


def test_a_log_from_a_newer_forepeak_is_left_as_it_is(daemon):
    daemon.start().stop()
    with contextlib.closing(sqlite3.connect(daemon.state_dir / "forepeak.db")) as database:
        database.execute("PRAGMA user_version = 99")
    before = (daemon.state_dir / "forepeak.db").read_bytes()
    assert "from a newer Forepeak" in daemon.command("run", "--port", daemon.port, check=False).stderr
    assert (daemon.state_dir / "forepeak.db").read_bytes() == before
