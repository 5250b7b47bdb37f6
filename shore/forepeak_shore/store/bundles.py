"""Imports what `forepeak sync --bundle` wrote."""

import gzip
import hmac
import itertools
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import sqlalchemy as sa

from forepeak import InputError
from forepeak.uplink.bundle import Header, signature_of, signer_of
from forepeak.uplink.protocol import MAX_BATCH_BYTES
from forepeak_shore.batch import read_line
from forepeak_shore.store.database import Database
from forepeak_shore.store.ingest import store
from forepeak_shore.store.schema import ships, tokens

RECORDS_PER_STEP = 500
MOST_PACKING = 200
"""Real records pack about tenfold. A file that goes far beyond that was made to fill the disk."""


class Imported(NamedTuple):
    ship: str
    records: int
    new: int


def import_bundle(database: Database, path: Path, ship: str | None) -> Imported:
    """The whole file is checked before any of it is stored."""
    try:
        lines = _lines(path)
        header = msgspec.json.decode(next(lines, b""), type=Header)
        if sum(1 for _ in lines) != header.records:
            raise InputError(f"{path} does not hold the {header.records:,} records that it should: export it again")
    except (msgspec.DecodeError, UnicodeDecodeError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is damaged, or is not a bundle from `forepeak sync --bundle`: {error}") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    ship, new = _owner(database, path, header, ship), 0
    lines = itertools.islice(_lines(path), 1, None)
    while step := list(itertools.islice(lines, RECORDS_PER_STEP)):
        now = time.time()
        new += store(database, ship, [read_line(line, now) for line in step], None, now).new
    return Imported(ship, header.records, new)


def _lines(path: Path) -> Iterator[bytes]:
    room = MAX_BATCH_BYTES + MOST_PACKING * path.stat().st_size
    with gzip.open(path) as file:
        while line := file.readline(MAX_BATCH_BYTES):
            if (room := room - len(line)) < 0 or len(line) == MAX_BATCH_BYTES:
                raise InputError(f"{path} unpacks to far more than a ship's records would")
            yield line


def _owner(database: Database, path: Path, header: Header, named: str | None) -> str:
    with database.read() as connection:
        signers = connection.execute(sa.select(tokens.c.digest, tokens.c.name).where(tokens.c.role == "ship")).all()
        enrolled = connection.scalar(sa.select(ships.c.id).where(ships.c.name == named)) is not None
    for key, name in signers:
        if signer_of(key) == header.signer:
            signature = signature_of(key, itertools.islice(_lines(path), 1, None))
            if not hmac.compare_digest(signature.encode(), (header.signature or "").encode()):
                raise InputError(f"{path} was changed after {name} signed it")
            if named not in (None, name):
                raise InputError(f"{path} is from {name}, not from {named}")
            return str(name)
    if named is None:
        raise InputError(f"{path} is not signed with any ship's current token. If you trust it, name its --ship")
    if not enrolled:
        raise InputError(f"there is no ship {named}: enrol it first")
    return named
