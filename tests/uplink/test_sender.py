import contextlib
import sqlite3
import threading
import time

import pytest

from forepeak.store.log import Log
from forepeak.uplink import schedule, sender
from forepeak.uplink.sender import Uplink
from forepeak_shore.store import tokens
from shore import rig
from shore.rig import in_process, wait_for


@contextlib.contextmanager
def running(ship, **settings):
    uplink = Uplink(ship.settings(**settings), ship.state_dir)
    uplink.start()
    try:
        yield uplink
    finally:
        uplink.stop()


def sync(ship, *options, url=None):
    settings = [f"--set=shore.url={url or ship.url}", f"--set=shore.token_file={ship.token_file}"]
    return in_process("sync", "--state-dir", ship.state_dir, *settings, *options)


def test_routine_records_wait_and_an_alarm_takes_them_along(ship, shore, monkeypatch):
    monkeypatch.setattr(schedule, "START_DELAY_S", 3600)
    with running(ship) as uplink:
        uplink.notify(ship.log(ship.event(), ship.event("alarm", event="shadow")))
        wait_for(lambda: uplink.status()["waiting"] == 2)
        assert shore.records() == [] and uplink.status()["text"].startswith("No contact yet. 2 waiting.")
        uplink.notify(ship.log(ship.event("alarm")))
        wait_for(lambda: uplink.status()["last_contact"] and not uplink.status()["waiting"])
    assert [record["priority"] for record in shore.records()] == ["alarm", "warning", "alarm"]
    assert uplink.status()["bytes_today"] > 1000 and uplink.status()["fault"] is None


def test_a_link_that_hangs_holds_up_neither_the_log_nor_the_stop(ship, shore):
    reached, released = threading.Event(), threading.Event()

    def hang(_):
        reached.set()
        released.wait()
        return "lose request"

    with rig.Proxy(shore.url, hang) as link:
        with running(ship, url=link.url) as uplink:
            uplink.notify(ship.log(ship.event("alarm")))
            assert reached.wait(rig.PATIENCE_S)
            uplink.notify(ship.log(ship.event("alarm")))
            assert uplink.status()["waiting"] >= 1
        assert link.fates == []
        released.set()


def test_a_refused_token_is_a_fault_until_its_file_is_mended_and_is_never_logged(ship, shore, monkeypatch, caplog):
    monkeypatch.setattr(schedule, "LONGEST_RETRY_S", 0.2)
    refused = ship.token_file.read_text().strip()
    tokens.revoke(shore.database, "ALPHA")
    with running(ship) as uplink:
        uplink.notify(ship.log(ship.event("alarm")))
        assert "refuses the token" in wait_for(lambda: uplink.status()["fault"])
        assert "refuses the token" in caplog.text and refused not in caplog.text + str(uplink.status())
        shore.enrol("ALPHA").replace(ship.token_file)
        wait_for(lambda: not uplink.status()["fault"])
    assert len(shore.records()) == 1


def test_an_outage_is_a_fault_only_once_it_is_very_long(ship, free_port, monkeypatch):
    with running(ship, url=f"http://127.0.0.1:{free_port()}") as uplink:
        uplink.notify(ship.log(ship.event("alarm")))
        assert "cannot be reached" in wait_for(lambda: uplink.status()["error"]) and not uplink.status()["fault"]
        monkeypatch.setattr(sender, "LONG_OUTAGE_S", 0)
        assert "No contact with the shore" in uplink.status()["fault"]


def test_the_shore_hears_of_a_disk_that_takes_no_writes(ship, shore, monkeypatch):
    read_only = f"file:{ship.state_dir}/forepeak.db?mode=ro"
    monkeypatch.setattr(sender, "connect", lambda _: sqlite3.connect(read_only, uri=True))
    ship.log(ship.event(text="stored before"))
    with running(ship, every_s=1) as uplink:
        Log.identify(unstored := [ship.event(kind="agent.storage")])
        uplink.notify(unstored)
        wait_for(lambda: shore.records(kind="agent.storage"))
        monkeypatch.undo()
        wait_for(lambda: len(shore.records()) == 2)


def test_sync_beside_the_daemon_sends_each_record_once(ship, shore):
    bodies = []

    def slow(body):
        bodies.append(body)
        time.sleep(0.2)
        return "pass"

    with rig.Proxy(shore.url, slow) as link, running(ship, url=link.url) as uplink:
        uplink.notify(ship.log(ship.event("alarm")))
        assert sync(ship, url=link.url).endswith("0 are waiting.\n")
    assert len(bodies) == len(shore.records()) == 1


def test_sync_fails_while_anything_is_left_and_says_what_to_do(ship, shore, free_port, monkeypatch):
    monkeypatch.setattr("forepeak.cli.sync.PAUSES_S", [0])
    ship.log(*(ship.event(text=str(hash(str(n)) ** 9)) for n in range(500)))
    with pytest.raises(ValueError, match="cannot be reached"):
        sync(ship, url=f"http://127.0.0.1:{free_port()}")
    with pytest.raises(ValueError, match="--unmetered"):
        sync(ship, "--set=shore.daily_kb=20")
    sync(ship, "--set=shore.daily_kb=20", "--unmetered")
    assert sync(ship) == "Sent 0 records; 0 are waiting.\n"
    assert sync(ship, "--resend") == "Sent 500 records; 0 are waiting.\n" and len(shore.records()) == 500
    with pytest.raises(ValueError, match="no shore is set"):
        in_process("sync", "--state-dir", ship.state_dir)
