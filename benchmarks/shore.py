"""Two receivers on one PostgreSQL, with a large fleet: python benchmarks/shore.py

The database is first filled in bulk, by repeating one day of a made-up fleet. Then each ship delivers one more day,
with a new TLS connection for each call, while a reader follows the cursor. Last, the pages and the API are timed.
The full size needs about 25 GB in the temporary folder.
"""

import argparse
import contextlib
import gzip
import http.client
import shutil
import socket
import ssl
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.pop(0)  # In this folder `shore` is this file, which would hide the tests' rig.
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import msgspec
import psutil
import sqlalchemy as sa

from forepeak import iso_time
from forepeak.uplink.protocol import LINK_HEADER, RECORDS_PATH, Link, Receipt, digest
from forepeak_shore.batch import DAY_S, read_batch
from forepeak_shore.store import ingest, schema, tokens
from forepeak_shore.store.database import Database
from shore import rig
from shore.synthetic import HOUR_S, SyntheticShip

CALLERS = 8
TIMINGS = 5
SERVER_SETTINGS = ("shared_buffers=1GB", "maintenance_work_mem=512MB", "max_wal_size=4GB")
# These spare the bulk fill its write-ahead log. Every commit of a receiver is still logged and flushed.
FILL_SETTINGS = ("wal_level=minimal", "max_wal_senders=0", "max_parallel_maintenance_workers=0")

COPY_RECORDS = """
    INSERT INTO records
    SELECT (:day + ago) * 86400000 + place, time + ago * 86400, ship_id, priority, ago || id, event, family, subkind,
        replace(replace(body, :date, :new_date), '"id":"', '"id":"' || ago)
    FROM seed, CAST(:ago AS bigint) AS ago
"""
COPY_DAYS = """
    INSERT INTO days
    SELECT day + ago, ship_id, watched_nm, close_passes, (day + ago + 1) * 86400000
    FROM days, generate_series(CAST(:first AS bigint), -1) AS ago
"""

Fleet = dict[SyntheticShip, str]
"""With their tokens."""

lines_of = msgspec.json.Encoder().encode_lines


def fill(database: Database, fleet: list[SyntheticShip], day: int, records: int) -> None:
    """Store `day` as a receiver would, then copy it to as many earlier days as make up the number."""
    end = (day + 1) * DAY_S
    for ship in fleet:
        lines = b"".join(lines_of(ship.hour(hour - 1)) for hour in range(end - 23 * HOUR_S, end + 1, HOUR_S))
        ingest.store(database, ship.name, read_batch(lines, end), Link(), end)
    with database.write() as connection:
        run = connection.exec_driver_sql
        in_a_day = run(
            "CREATE TABLE seed AS SELECT *, row_number() OVER (ORDER BY time) * 86399999 / count(*) OVER () AS place"
            " FROM records ORDER BY place"
        ).rowcount
        first = 1 + -records // in_a_day
        run("TRUNCATE records")
        for index in schema.records.indexes:
            index.drop(connection)
        for ago in range(first, 1):
            dates = {"date": iso_time(day * DAY_S)[:10], "new_date": iso_time((day + ago) * DAY_S)[:10]}
            connection.execute(sa.text(COPY_RECORDS), {"day": day, "ago": ago} | dates)
        connection.execute(sa.text(COPY_DAYS), {"first": first})
        for index in schema.records.indexes:
            index.create(connection)
        run("DROP TABLE seed")
    with database.read() as connection:
        for upkeep in ("VACUUM ANALYZE", "CHECKPOINT"):
            connection.exec_driver_sql(upkeep)


def ask(url: str, trust: ssl.SSLContext, token: str, path: str, body: bytes | None = None, **headers: str) -> bytes:
    with contextlib.closing(http.client.HTTPSConnection(url.removeprefix("https://"), context=trust)) as connection:
        connection.request("POST" if body else "GET", path, body, headers | {"Authorization": f"Bearer {token}"})
        response = connection.getresponse()
        answer = response.read()
    assert response.status == 200, (path, response.status, answer)
    return answer


def sail_a_day(fleet: Fleet, urls: list[str], trust: ssl.SSLContext, now: int, every_h: int) -> Counter[str]:
    """Call after call without a pause, with the receivers taking turns. Returns the ids that were sent."""

    def call(ship: SyntheticShip, ago_h: int) -> list[str]:
        records = [record for h in reversed(range(ago_h, ago_h + every_h)) for record in ship.hour(now - h * HOUR_S)]
        lines, url = lines_of(records), urls[(ship.number + ago_h // every_h) % 2]
        link = {LINK_HEADER: msgspec.json.encode(Link(used=3_000_000, newest=records[-1]["id"])).decode()}
        answer = ask(url, trust, fleet[ship], RECORDS_PATH, gzip.compress(lines), **link)
        assert msgspec.json.decode(answer, type=Receipt).digest == digest(lines)
        return [record["id"] for record in records]

    sent: Counter[str] = Counter()
    with ThreadPoolExecutor(CALLERS) as callers:
        for ago_h in reversed(range(0, 24, every_h)):
            for ids in callers.map(call, fleet, [ago_h] * len(fleet)):
                sent.update(ids)
    return sent


def cpu_s(*processes: psutil.Process) -> float:
    """With their children, ended or not."""
    total = 0.0
    for process in [*processes, *(child for parent in processes for child in parent.children())]:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


@contextlib.contextmanager
def ending(process: subprocess.Popen) -> Iterator[subprocess.Popen]:
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def measure(database: Database, db_url: str, fleet: Fleet, folder: Path, every_h: int) -> None:
    now = int(time.time())
    tls = rig.certificates("openssl", folder / "tls")
    trust = ssl.create_default_context(cafile=tls / "ca.pem")
    (folder / "reader").write_text(reader := tokens.issue(database, "reader", f"office {now}"))
    with database.read() as connection:
        stored, cursor = connection.exec_driver_sql("SELECT count(*), max(cursor) FROM records").one()
        size = connection.exec_driver_sql("SELECT pg_total_relation_size('records')").scalar_one()
        postgres = psutil.Process(connection.exec_driver_sql("SELECT pg_backend_pid()").scalar_one()).parent()
    print(f"Stored: {stored:,} records of {len(fleet):,} ships in {size / 1e9:.1f} GB, {size / stored:,.0f} bytes each")

    with contextlib.ExitStack() as running:
        keys = ("--tls-cert", tls / "chain.pem", "--tls-key", tls / "server.key")
        receivers = [running.enter_context(ending(rig.serve(db_url, 0, *keys))) for _ in range(2)]
        urls, pythons = [r.url for r in receivers], [psutil.Process(receiver.pid) for receiver in receivers]
        pull = ["shore", "pull", "--url", urls[0], "--token-file", folder / "reader", "--ca-file", tls / "ca.pem"]
        pull += ["--out", pulled := folder / "pulled.jsonl"]
        with ending(subprocess.Popen([*rig.FOREPEAK, *pull, "--after", str(cursor), "--follow"])):
            before = time.monotonic(), cpu_s(*pythons), cpu_s(postgres)
            sent = sail_a_day(fleet, urls, trust, now, every_h)
            after = time.monotonic(), cpu_s(*pythons), cpu_s(postgres)
        followed = pulled.read_bytes().count(b"\n")
        subprocess.run([*rig.FOREPEAK, *pull], check=True)
        got = Counter(msgspec.json.decode(line)["id"] for line in pulled.read_bytes().splitlines())
        calls = 24 // every_h * len(fleet)
        wall_s, python_s, postgres_s = (b - a for a, b in zip(before, after, strict=True))
        print(f"A day: {sent.total():,} records in {calls:,} calls took {wall_s:,.0f} s, {calls / wall_s:.0f} calls/s")
        print(f"CPU a call: receiver {1000 * python_s / calls:.1f} ms, PostgreSQL {1000 * postgres_s / calls:.1f} ms")
        print(f"Memory of a receiver: {max(python.memory_info().rss for python in pythons) / 2**20:.0f} MiB")
        print(f"The reader got {got.total():,} ({followed:,} while ships called):", end=" ")
        print(f"{(sent - got).total()} missed, {(got - sent).total()} repeated")

        print(f"\n{'Request':<44}{'kB':>7}{'first, ms':>11}{'median, ms':>12}{'CPU, ms':>9}")
        for label, path in requests(cursor, now).items():
            times_ms, cpu_before_s = [], cpu_s(pythons[1], postgres)
            for _ in range(TIMINGS):
                started = time.perf_counter()
                answer = ask(urls[1], trust, reader, path)
                times_ms.append(1000 * (time.perf_counter() - started))
            cpu_ms = 1000 * (cpu_s(pythons[1], postgres) - cpu_before_s) / TIMINGS
            figures = f"{len(answer) / 1000:>7,.0f}{times_ms[0]:>11.0f}{statistics.median(times_ms):>12.0f}"
            print(f"{label:<44}{figures}{cpu_ms:>9.0f}")
    if got != sent:
        sys.exit("The reader did not get each record exactly once")


def requests(cursor: int, now: int) -> dict[str, str]:
    week = f"since={iso_time(now - 60 * DAY_S)}&until={iso_time(now - 53 * DAY_S)}"
    return {
        "The fleet page": "/",
        "A ship's page, 7 days": "/ships/7",
        "A ship's page, 90 days": "/ships/7?days=90",
        "All ships as JSON": "/v1/ships",
        "A pull of 1,000, from the start": "/v1/records",
        "A pull of 1,000, from yesterday's cursor": f"/v1/records?after={cursor}",
        "A pull of 1,000, one ship": "/v1/records?ship=Gannet",
        "A pull of 1,000, a week two months ago": f"/v1/records?{week}",
        "A pull of 1,000 alarms": "/v1/alerts?priority=alarm",
        "A pull of one ship's collision alerts": "/v1/alerts?ship=Gannet&kind=collision",
        "A pull of emergencies, of which none exist": "/v1/alerts?priority=emergency",
        "1,000 summaries as CSV": "/v1/summaries?format=csv&limit=1000",
        "A ship's week of track as GeoJSON": f"/v1/tracks?format=geojson&ship=Gannet&{week}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ships", type=int, default=2000, help="at least 7")
    parser.add_argument("--records", type=int, default=10_000_000, help="stored before the day begins")
    parser.add_argument("--every-h", type=int, choices=(1, 2, 4, 8, 24), default=1, help="hours between calls")
    arguments = parser.parse_args()
    initdb = shutil.which("initdb") or rig.POSTGRES_FOLDERS[0] / "initdb"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with (
        rig.postgres(initdb, port, *SERVER_SETTINGS, *FILL_SETTINGS) as new_database,
        contextlib.closing(Database(db_url := new_database())) as database,
        tempfile.TemporaryDirectory() as folder,
    ):
        fleet = {ship: tokens.issue(database, "ship", ship.name) for ship in map(SyntheticShip, range(arguments.ships))}
        fill(database, list(fleet), int(time.time() // DAY_S) - 2, arguments.records)
        measure(database, db_url, fleet, Path(folder), arguments.every_h)


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    main()
