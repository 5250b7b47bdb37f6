"""The frame of an NMEA 0183 sentence."""

import re
from functools import reduce
from operator import xor

# The body is printable ASCII without the delimiters ! $ and *, so a cut-off sentence never swallows the next.
SENTENCE = re.compile(rb"[!$]([0-Z]{2}[A-Z0-9]{2,8},[ \"#%-)+-~]*)\*([0-9A-Fa-f]{2})")


class DroppedError(Exception):
    """Input that is counted and left out. The argument is the reason."""


def checksum(body: bytes) -> int:
    """Of the characters between the start mark and the asterisk."""
    return reduce(xor, body, 0)


def frame_sentence(body: str, start: str = "$") -> bytes:
    """A sentence ready for the wire, from a body such as "GPHDT,90.0,T"."""
    return f"{start}{body}*{checksum(body.encode('ascii')):02X}\r\n".encode("ascii")
