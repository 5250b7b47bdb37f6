"""What is waiting, as a file for a ship with no link: a header line, then the records, gzipped."""

import gzip
import hmac
import os
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

import msgspec

from forepeak.uplink.protocol import digest


class Header(msgspec.Struct, frozen=True):
    forepeak_bundle: Literal[1]
    records: int
    signer: str | None = None
    signature: str | None = None


def signer_of(token_digest: str) -> str:
    """Names a token without letting the finder of a lost stick sign with it."""
    return digest(token_digest.encode())[:16]


def signature_of(token_digest: str, lines: Iterable[bytes]) -> str:
    """Keyed with the token's digest, which is all that the shore has of it."""
    signature = hmac.new(token_digest.encode(), digestmod="sha256")
    for line in lines:
        signature.update(line)
    return signature.hexdigest()


def write_bundle(connection: sqlite3.Connection, path: Path, token: str | None) -> int:
    """The records stay in the outbox, since a stick can be lost. Returns how many there are."""

    def lines() -> Iterator[bytes]:
        query = "SELECT CAST(body AS BLOB) FROM records WHERE sent_at IS NULL ORDER BY seq"
        return (body.strip() + b"\n" for (body,) in connection.execute(query))

    with connection, path.open("xb") as file:
        connection.execute("BEGIN")  # One snapshot for all passes, while the daemon goes on writing.
        header = Header(1, sum(1 for _ in lines()))
        if token:
            key = digest(token.encode())
            header = Header(1, header.records, signer_of(key), signature_of(key, lines()))
        with gzip.open(file, "wb") as packed:
            packed.write(msgspec.json.encode(header) + b"\n")
            packed.writelines(lines())
        file.flush()
        os.fsync(file.fileno())  # The stick may be pulled out as soon as the command ends.
    return header.records
