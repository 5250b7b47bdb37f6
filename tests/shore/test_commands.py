import contextlib
import csv
import gzip
import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from forepeak.store.database import connect
from forepeak.store.log import Log
from shore import rig
from shore.rig import forepeak, in_process
from shore.synthetic import SyntheticShip

on_sqlite = pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)


def notes(first, end):
    return [{"id": str(n), "event": "note", "time": "2026-01-01T00:00:00Z", "text": "a\nb"} for n in range(first, end)]


def pull(shore, *options):
    return in_process("shore", "pull", "--url", shore.url, "--token-file", shore.reader_file, *options)


def log(state_dir, records):
    with contextlib.closing(connect(state_dir)) as connection:
        Log(connection).append(records)


def test_from_enrolment_to_a_pull_over_tls(tmp_path, program):
    tls, db = rig.certificates(program("openssl"), tmp_path / "tls"), ["--db", tmp_path / "shore.db"]
    (tmp_path / "ship").write_text(in_process("shore", "enrol", "Ålesund 2", *db))
    (tmp_path / "reader").write_text(
        "\N{BYTE ORDER MARK}" + in_process("shore", "add-reader", "me", *db), newline="\r\n"
    )
    log(tmp_path / "aboard", sent := SyntheticShip(0).hour(int(time.time())))
    with rig.serve(str(db[1]), 0, "--tls-cert", tls / "chain.pem", "--tls-key", tls / "server.key") as server:
        try:
            settings = {"url": server.url, "token_file": tmp_path / "ship", "ca_file": tls / "ca.pem"}
            sync = ["sync", "--state-dir", tmp_path / "aboard", *(f"--set=shore.{k}={v}" for k, v in settings.items())]
            assert in_process(*sync) == f"Sent {len(sent)} records; 0 are waiting.\n"
            reader = ["--url", server.url, "--token-file", tmp_path / "reader", "--ca-file", tls / "ca.pem"]
            pulled = [json.loads(line) for line in in_process("shore", "pull", *reader).splitlines()]
            assert [record | {"cursor": 0} for record in pulled] == [
                r | {"ship": "Ålesund 2", "cursor": 0} for r in sent
            ]
            assert "never" not in in_process("shore", "list", *db)
            in_process("shore", "revoke", "me", *db)
            refused = forepeak("shore", "pull", *reader)
            assert refused.returncode == 1 and refused.stderr.startswith("Error: The shore refuses the token")
        finally:
            server.terminate()


def test_plain_http_is_not_served_to_the_network(tmp_path, monkeypatch):
    monkeypatch.setattr("forepeak_shore.web.server.serve", lambda *_, **__: pytest.fail("it would have listened"))
    with pytest.raises(ValueError, match="would show tokens"):
        in_process("shore", "serve", "--db", tmp_path / "shore.db", "--host", "0.0.0.0")


@on_sqlite
@pytest.mark.parametrize("as_csv", [False, True])
def test_a_pull_carries_on_from_its_file_even_after_a_kill_in_mid_line(shore, tmp_path, as_csv):
    ship, out = shore.enrol("ALPHA"), tmp_path / "out"
    options = ["--out", out, *(["--csv"] if as_csv else [])]
    pull(shore, *options)
    shore.post(ship, notes(0, 1500))
    pull(shore, *options)
    out.write_bytes(out.read_bytes()[:-300])
    shore.post(ship, notes(1500, 1600))
    for _ in range(2):
        pull(shore, *options)
    lines = out.read_text().splitlines()
    rows = list(csv.DictReader(lines) if as_csv else map(json.loads, lines))
    assert [int(row["id"]) for row in rows] == list(range(1600))
    assert len(pull(shore, "--after", rows[-3]["cursor"]).splitlines()) == 2


@on_sqlite
def test_a_pull_leaves_a_file_that_is_not_its_own_alone(shore, tmp_path):
    for content in ("my notes", "my\nnotes\n", '{"a": 1}\n', '{"a": 1}', "cursor,other\n1,2\n"):
        (out := tmp_path / "notes").write_text(content)
        for options in ([], ["--csv"]):
            with pytest.raises(ValueError, match="not written by a pull"):
                pull(shore, "--out", out, *options)
            assert out.read_text() == content


@on_sqlite
def test_a_pull_rides_out_a_lost_answer_and_a_login_page(shore):
    shore.post(shore.enrol("ALPHA"), notes(0, 3))
    fates = iter(["lose reply", rig.LOGIN_PAGE, "pass"])
    with rig.Proxy(shore.url, lambda _: next(fates)) as link:
        assert len(pull(shore, "--url", link.url).splitlines()) == 3


@on_sqlite
def test_a_pull_follows_and_needs_none_of_the_servers_libraries(shore):
    script = "import sys; sys.modules.update(fastapi=None, sqlalchemy=None, jinja2=None); import forepeak.__main__"
    command = [sys.executable, "-c", script, "shore", "pull", "--follow", "--url", shore.url]
    ship = shore.enrol("ALPHA")
    with subprocess.Popen([*command, "--token-file", shore.reader_file], stdout=subprocess.PIPE) as follower:
        try:
            for number in range(2):
                shore.post(ship, notes(number, number + 1))
                assert json.loads(follower.stdout.readline())["id"] == str(number)
        finally:
            follower.kill()


def bundle(tmp_path, *options):
    (stick := tmp_path / "stick").mkdir()
    log(tmp_path / "aboard", notes(0, 1200))
    in_process("sync", "--state-dir", tmp_path / "aboard", "--bundle", stick, *options)
    return next(stick.iterdir())


def test_a_bundle_doubles_nothing(shore, tmp_path):
    token = shore.enrol("ALPHA")
    file = bundle(tmp_path, f"--set=shore.token_file={token}")
    assert token.read_bytes().strip() not in gzip.decompress(file.read_bytes())
    shore.post(token, notes(0, 200))
    first, second = in_process("shore", "import", file, file, "--db", shore.db_url).splitlines()
    assert first.endswith("1,200 records from ALPHA, 1,000 of them new.") and second.endswith(" 0 of them new.")
    in_process(
        "sync", "--state-dir", tmp_path / "aboard", f"--set=shore.token_file={token}", f"--set=shore.url={shore.url}"
    )
    assert [int(record["id"]) for record in shore.records()] == list(range(1200))


@on_sqlite
def test_a_damaged_or_misnamed_bundle_stores_nothing(shore, tmp_path):
    file = bundle(tmp_path, f"--set=shore.token_file={shore.enrol('ALPHA')}")
    shore.enrol("BRAVO")
    packed = file.read_bytes()
    content = gzip.decompress(packed)
    for damaged, options, message in [
        (packed[:-20], [], "is damaged"),
        (b"a text file", [], "is not a bundle"),
        (gzip.compress(content.replace(b'"77"', b'"xx"')), [], "was changed after ALPHA signed it"),
        (gzip.compress(content + (b" " * 1000 + b"\n") * 20_000), [], "unpacks to far more"),
        (packed, ["--ship", "BRAVO"], "is from ALPHA"),
    ]:
        file.write_bytes(damaged)
        with pytest.raises(ValueError, match=message):
            in_process("shore", "import", file, "--db", shore.db_url, *options)
    assert shore.records() == []


@on_sqlite
def test_an_unsigned_bundle_needs_its_ship_named(shore, tmp_path):
    shore.enrol("ALPHA")
    command = ["shore", "import", bundle(tmp_path), "--db", shore.db_url]
    with pytest.raises(ValueError, match="name its --ship"):
        in_process(*command)
    in_process(*command, "--ship", "ALPHA")
    assert len(shore.records(ship="ALPHA")) == 1200


def test_the_unit_is_valid_and_hardened(program):
    analyse, unit = program("systemd-analyze"), Path(__file__).parents[2] / "systemd/forepeak-shore.service"
    verified = subprocess.run([analyse, "verify", "--recursive-errors=no", unit], capture_output=True, text=True)
    assert verified.returncode == 0, verified.stderr
    subprocess.run([analyse, "security", "--offline=true", "--threshold=20", unit], check=True, capture_output=True)
