"""One line in, at most one checked report out, and a count for everything left out."""

import re
from collections import Counter

from forepeak.api.messages import Report, Sentence
from forepeak.intake.ais import decode_payload
from forepeak.intake.fragments import Fragments
from forepeak.intake.gnss import PARSERS
from forepeak.intake.sentences import SENTENCE, DroppedError, checksum

_AIS = re.compile(rb"(..VD[MO]),([1-9]),([1-9]),(\w*),(\w?),([0-W`-w]*),([0-5])(?:,|$)")
_NO_DATA = re.compile(rb"\s*(#.*|\\[^\\]*\\\s*)?")  # An empty line, a comment, or a tag block by itself.


class Decoder:
    """Holds fragments, so each source needs its own."""

    def __init__(self, dropped: Counter[str]) -> None:
        self.sentences = 0
        """How many had a good checksum."""
        self._dropped = dropped
        self._fragments = Fragments(dropped)

    def decode(self, line: bytes, now: float) -> Report | None:
        return self.decode_match(line, SENTENCE.search(line), now)

    def decode_match(self, line: bytes, found: re.Match[bytes] | None, now: float) -> Report | None:
        """For a caller that has already searched the line for `SENTENCE`."""
        if found is None:
            if not _NO_DATA.fullmatch(line):
                self._dropped["not a sentence"] += 1
            return None
        body, stated = found.groups()
        if checksum(body) != int(stated, 16):
            self._dropped["bad checksum"] += 1
            return None
        self.sentences += 1
        try:
            return self._ais(body, now) if body[2:6] in (b"VDM,", b"VDO,") else _instrument(body.decode("ascii"))
        except DroppedError as reason:
            self._dropped[reason.args[0]] += 1
            return None

    def _ais(self, body: bytes, now: float) -> Report | None:
        parts = _AIS.match(body)
        if parts is None:
            raise DroppedError("malformed field")
        address, count, number, sequence, channel, payload, fill_bits = parts.groups()
        if count != b"1" or number != b"1":
            payload = self._fragments.add((address, count, sequence, channel), int(count), int(number), payload, now)
            if payload is None:
                return None
        if not payload:
            raise DroppedError("wrong length")
        return decode_payload(payload, int(fill_bits), address.endswith(b"O"))


def _instrument(body: str) -> Report:
    address, *fields = body.split(",")
    talker_length = 1 if address[0] == "P" else 2  # Proprietary sentences have P for a talker.
    talker, formatter = address[:talker_length], address[talker_length:]
    parse = PARSERS.get(formatter)
    if parse is None:
        return Sentence(talker, formatter, tuple(fields))
    try:
        return parse(talker, fields)
    except ValueError:
        raise DroppedError("malformed field") from None
