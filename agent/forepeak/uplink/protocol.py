"""What ship and shore agree on. A batch is gzipped JSON lines, posted with the ship's token."""

import hashlib
import re
from typing import Annotated

import msgspec

RECORDS_PATH = "/v1/records"
LINK_HEADER = "Forepeak-Link"
MAX_BODY_BYTES = 1 << 20
MAX_BATCH_BYTES = 4 << 20
"""Once unpacked."""
MAX_BATCH_RECORDS = 5000
MAX_RECORD_BYTES = 256 << 10
TOKEN_PATTERN = re.compile(r"[A-Za-z0-9_-]{20,200}")

Count = Annotated[int, msgspec.Meta(ge=0, lt=1 << 53)]


class Link(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a ship says about its outbox with each batch, as JSON in `LINK_HEADER`."""

    receipt: Count = 0
    """The last receipt that it was given."""
    waiting: Count = 0
    """Records still to come after this batch."""
    used: Count | None = None
    """Bytes on the wire in the last 30 days."""
    every_s: Annotated[float, msgspec.Meta(gt=0, le=1e7)] = 3600.0
    newest: str | None = None
    """The id of its latest summary. Times cannot tell, since a ship's clock may be wrong."""


class Receipt(msgspec.Struct, frozen=True):
    """The shore's answer, given once the batch is committed."""

    digest: str
    receipt: Count
    """Counts the ship's batches. It falls behind the ship's only when the shore was restored from a backup."""
    refill: bool = False
    """The shore lacks what it confirmed after `receipt`, and asks for that again."""


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
