"""Raw NMEA logs, read as a stream."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from forepeak.api.errors import InputError
from forepeak.api.messages import Report, Sentence
from forepeak.intake.decoder import Decoder
from forepeak.intake.lines import LineSplitter
from forepeak.intake.sentences import SENTENCE
from forepeak.recordings.log_clock import LogClock
from forepeak.recordings.stamps import Stamps, gatehouse_time

OPENING_LINES = 5000
_IN_CELLS = re.compile(rb'[!$][A-Z]{4,6}"?([,;\t])')


def read_raw_log(name: str, blocks: Iterable[bytes], dropped: Counter[str]) -> Iterator[tuple[float, Report]]:
    splitter = LineSplitter(dropped)
    lines = itertools.chain.from_iterable(map(splitter.feed, itertools.chain(blocks, [b"\n"])))
    opening = list(itertools.islice(lines, OPENING_LINES))
    trial = _stamped_reports(opening, Stamps(name, opening), Decoder(Counter()), LogClock([]))
    clock, stamps, decoder = LogClock(list(trial)), Stamps(name, opening, dropped), Decoder(dropped)
    for stamp, report in _stamped_reports(itertools.chain(opening, lines), stamps, decoder, clock):
        yield clock.time_of(stamp, report), report
    if not decoder.sentences:
        raise InputError(
            f"{name} has no NMEA sentence with a good checksum, and no header with mmsi, time, lat and lon. "
            "It must be a raw log or a track table, in ASCII or UTF-8."
        )


def _stamped_reports(
    lines: Iterable[bytes], stamps: Stamps, decoder: Decoder, clock: LogClock
) -> Iterator[tuple[float | None, Report]]:
    stamp = None  # Carried over from a $PGHP line, a stamp on a line by itself, or a first fragment.
    for line in lines:
        found = SENTENCE.search(line)
        if found is None and (cut := _IN_CELLS.search(line)):
            found = SENTENCE.search(line := _rejoined(line, cut[1]))
        if found is None:
            stamp = stamps.read_alone(line) or stamp
        elif len(found[0]) < len(line):
            stamp = stamps.read(line[: found.start()], line[found.end() :]) or stamp
        report = decoder.decode_match(line, found, stamp or clock.now)
        if type(report) is Sentence and report.formatter == "GHP":
            stamp = gatehouse_time(report)
        elif report is not None:
            yield stamp, report
            stamp = None


def _rejoined(line: bytes, separator: bytes) -> bytes:
    """A sentence that a spreadsheet has cut into cells. Its checksum will judge the repair."""
    (cells,) = csv.reader([line.decode("latin-1")], delimiter=separator.decode())
    return ",".join(cells).encode("latin-1")
