"""The one thing that a ship can do: post its own records."""

import time

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from forepeak.uplink.protocol import LINK_HEADER, MAX_BODY_BYTES, RECORDS_PATH, Link, Receipt, digest
from forepeak_shore.batch import TooLargeError, read_batch, unpack
from forepeak_shore.store.database import Database
from forepeak_shore.store.ingest import store
from forepeak_shore.web.access import Sender, Store, read_body

GZIP_MAGIC = b"\x1f\x8b"

router = APIRouter()


@router.post(RECORDS_PATH, summary="Deliver records")
async def deliver(request: Request, ship: Sender, database: Store) -> Response:
    """For ships. The body is JSON lines, each with an `id` and an `event`, and may be gzipped.

    The answer comes once they are committed, and holds the SHA-256 of the unpacked body. An id that the ship has
    sent before is passed over.
    """
    body = await read_body(request, MAX_BODY_BYTES)
    link = request.headers.get(LINK_HEADER, "{}")
    receipt = await run_in_threadpool(_receive, database, ship.name, body, link)
    return Response(msgspec.json.encode(receipt), media_type="application/json")


def _receive(database: Database, ship: str, body: bytes, link_header: str) -> Receipt:
    now = time.time()
    try:
        link = msgspec.json.decode(link_header, type=Link)
        content = unpack(body) if body.startswith(GZIP_MAGIC) else body
        arrivals = read_batch(content, now)
    except (ValueError, RecursionError) as error:
        raise HTTPException(413 if isinstance(error, TooLargeError) else 400, str(error)) from error
    stored = store(database, ship, arrivals, link, now)
    return Receipt(digest(content), stored.receipt, stored.refill)
