import contextlib
import json
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

from forepeak.store.database import connect
from forepeak.uplink.outbox import Outbox
from shore import rig

RECORDS, WAVE = 10_000, 500
COPY_AT, RESTORE_AT = 2000, 6000


def waiting(state_dir):
    with contextlib.closing(connect(state_dir)) as connection:
        return Outbox(connection).backlog().records


def end(process):
    process.kill()
    process.wait()


def test_ten_thousand_records_arrive_exactly_once_whatever_happens(db_url, tmp_path, free_port):
    aboard, old_copy, port = tmp_path / "aboard", tmp_path / "copy", free_port()
    for command, name in [("enrol", "ship"), ("add-reader", "reader")]:
        (tmp_path / name).write_text(rig.in_process("shore", command, name, "--db", db_url))
    weather, killer = random.Random(1), random.Random(2)

    def fate(_):
        if weather.random() < 0.3:
            return "lose request"
        if weather.random() < 0.1:
            return rig.LOGIN_PAGE
        return "lose reply" if weather.random() < 0.3 else "pass"

    with contextlib.ExitStack() as running:
        running.callback(end, shore := rig.serve(db_url, port))
        link = running.enter_context(rig.Proxy(shore.url, fate))
        shore_dies_at = killer.sample(range(0, RECORDS, WAVE), 4)
        for first in range(0, RECORDS, WAVE):
            arguments = map(str, [aboard, link.url, tmp_path / "ship", first, first + WAVE])
            script = Path(__file__).with_name("flaky_ship.py")
            running.callback(end, ship := subprocess.Popen([sys.executable, script, *arguments], stdout=-1))
            assert ship.stdout.readline() == b"stored\n"
            requests = len(link.fates) + killer.randint(1, 12)
            rig.wait_for(lambda requests=requests: len(link.fates) >= requests or not waiting(aboard))
            time.sleep(killer.uniform(0, 0.01))
            if first in shore_dies_at:
                end(shore)
                running.callback(end, shore := rig.serve(db_url, port))
            # What a restore wipes out before it was ever sent, nothing can bring back.
            if first + WAVE in (RESTORE_AT, RECORDS):
                rig.wait_for(lambda: not waiting(aboard))
            end(ship)
            if first + WAVE == COPY_AT:
                shutil.copytree(aboard, old_copy)
            if first + WAVE == RESTORE_AT:
                shutil.rmtree(aboard)
                shutil.copytree(old_copy, aboard)
        pulled = rig.forepeak("shore", "pull", "--url", shore.url, "--token-file", tmp_path / "reader")

    assert pulled.returncode == 0, pulled.stderr
    assert sorted(json.loads(line)["number"] for line in pulled.stdout.splitlines()) == list(range(RECORDS))
    assert all(link.fates.count(fate) >= 5 for fate in ("lose request", "lose reply", rig.LOGIN_PAGE))
