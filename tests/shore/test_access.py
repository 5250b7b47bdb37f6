import gzip
import hashlib
import re
import tracemalloc

import pytest
import sqlalchemy as sa

from forepeak import InputError
from forepeak.uplink.protocol import MAX_BATCH_BYTES, MAX_BODY_BYTES
from forepeak_shore import batch
from forepeak_shore.store import schema, tokens
from forepeak_shore.web import access
from shore.rig import bearer

NOTE = {"id": "1", "event": "note", "time": "2026-01-01T00:00:00Z"}


def every_readable_path(shore):
    documented = [path for path, methods in shore.get("/openapi.json").json()["paths"].items() if "get" in methods]
    assert len(documented) == 5
    return [*documented, "/openapi.json", "/", "/ships/1", "/docs"]


def test_nothing_is_readable_without_a_readers_token(shore):
    ship = shore.enrol("ALPHA")
    for path in every_readable_path(shore):
        assert shore.get(path).status_code == 200
        assert shore.http.get(path, headers=bearer(ship)).status_code == 403
        for headers in ({}, {"Authorization": "Bearer " + "x" * 40}, {"Cookie": f"forepeak_session={shore.reader}"}):
            answer = shore.http.get(path, headers=headers)
            assert answer.status_code == 401 or answer.headers["Location"].startswith("/login")
            assert "ALPHA" not in answer.text
    assert shore.http.post("/login", data={"token": ship.read_text()}).status_code == 403


def test_a_reader_cannot_write(shore):
    assert shore.post(shore.reader_file, [NOTE]).status_code == 403
    assert shore.records() == []


def test_a_ship_cannot_write_as_another_or_block_its_ids(shore):
    alpha, bravo = shore.enrol("ALPHA"), shore.enrol("BRAVO")
    shore.post(alpha, [NOTE | {"ship": "BRAVO", "cursor": 1 << 60, "text": "forged"}])
    shore.post(bravo, [NOTE | {"text": "true"}])
    assert [(record["ship"], record["text"]) for record in shore.records(limit=1)] == [
        ("ALPHA", "forged"),
        ("BRAVO", "true"),
    ]


def test_a_revoked_token_and_its_logins_fail_at_once(shore):
    ship, manager = shore.enrol("ALPHA"), shore.enrol("manager", "reader")
    shore.http.post("/login", data={"token": manager.read_text()})
    assert shore.post(ship, [NOTE]).status_code == shore.http.get("/v1/ships").status_code == 200
    tokens.revoke(shore.database, "ALPHA")
    tokens.revoke(shore.database, "manager")
    assert shore.post(ship, [NOTE]).status_code == shore.http.get("/v1/ships").status_code == 401
    assert shore.get("/v1/ships").json()["ships"][0]["condition"] == "revoked"

    shore.post(shore.enrol("ALPHA"), [NOTE, NOTE | {"id": "2"}])
    assert [record["id"] for record in shore.records(ship="ALPHA")] == ["1", "2"]


def test_a_rotated_token_works_until_the_new_one_is_aboard(shore, tmp_path):
    old, new = shore.enrol("ALPHA"), tmp_path / "new"
    new.write_text(tokens.rotate(shore.database, "ALPHA"))
    assert [shore.post(token, [NOTE]).status_code for token in (old, new, old, new)] == [200, 200, 401, 200]


def test_a_login_ends_with_logging_out_or_with_time(shore, monkeypatch):
    cookie = shore.http.post("/login", data={"token": shore.reader}).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and shore.reader not in cookie
    shore.http.post("/logout")
    assert shore.http.get("/v1/ships", headers={"Cookie": cookie.partition(";")[0]}).status_code == 401

    monkeypatch.setattr(tokens, "SESSION_S", -1)
    cookie = shore.http.post("/login", data={"token": shore.reader}).headers["Set-Cookie"]
    assert shore.http.get("/v1/ships", headers={"Cookie": cookie.partition(";")[0]}).status_code == 401


def test_a_login_leads_only_to_our_own_pages(shore):
    for wanted, expected in [("/ships/3?days=1", "/ships/3?days=1"), ("//elsewhere.invalid", "/")]:
        answer = shore.http.post("/login", params={"next": wanted}, data={"token": shore.reader})
        assert answer.headers["Location"] == expected


def test_only_digests_of_secrets_are_stored(shore):
    session = shore.http.post("/login", data={"token": shore.reader}).cookies["forepeak_session"]
    with shore.database.read() as connection:
        stored = str([connection.execute(sa.select(table)).all() for table in schema.metadata.sorted_tables])
    for secret in (shore.reader, session):
        assert secret not in stored and hashlib.sha256(secret.encode()).hexdigest() in stored


def test_names_are_checked(shore):
    shore.enrol("ALPHA")
    for name, message in [("ALPHA", "has a token already"), ("", "1 to 100"), ("A\nB", "printable")]:
        with pytest.raises(InputError, match=message):
            tokens.issue(shore.database, "reader", name)
    with pytest.raises(InputError, match=re.escape("the nearest name is ALPHA")):
        tokens.revoke(shore.database, "alpha")


def test_oversized_and_broken_bodies_are_refused(shore):
    headers = bearer(shore.enrol("ALPHA")) | {"Content-Encoding": "gzip"}
    whole = gzip.compress(b'{"id": "1", "event": "note"}\n')
    for body, status in [
        (gzip.compress(b" " * (MAX_BATCH_BYTES + 1)), 413),
        (gzip.compress(b"1\n" * 100_000), 413),
        (iter([b" " * MAX_BODY_BYTES, b" "]), 413),
        (whole[:-3], 400),
        (whole + whole, 400),
    ]:
        assert shore.http.post("/v1/records", content=body, headers=headers).status_code == status
    assert shore.records() == []


def test_a_compression_bomb_is_never_unpacked():
    bomb = gzip.compress(bytes(100 << 20))
    tracemalloc.start()
    with pytest.raises(batch.TooLargeError):
        batch.unpack(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * MAX_BATCH_BYTES


def test_a_ship_that_calls_too_often_is_told_to_wait_and_others_are_not(shore, monkeypatch):
    monkeypatch.setitem(access.RATES, "ship", (0.001, 3))
    noisy, other = shore.enrol("ALPHA"), shore.enrol("BRAVO")
    answers = [shore.post(noisy, [NOTE]) for _ in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert 800 < int(answers[-1].headers["Retry-After"]) <= 1000
    assert shore.post(other, [NOTE]).status_code == 200
