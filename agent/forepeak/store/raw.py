"""The record of raw input: numbered, gzipped raw logs, of which the oldest are deleted past a cap."""

import contextlib
import gzip
import itertools
import zlib
from collections.abc import Iterator
from pathlib import Path

from forepeak.recordings.stamps import Stamps, stamped

FOLDER = "raw"
FLUSH_EVERY_S = 60.0
"""Writes are batched to spare the card. An alert also flushes, so that what led to it survives a power cut."""
_FLUSH_BYTES = 1 << 18
_FILES_WITHIN_CAP = 100
_PATTERN = "v1-*.nmea.gz"


class RawRecord:
    def __init__(self, state_dir: Path, cap_bytes: float) -> None:
        self._folder, self._cap_bytes = state_dir / FOLDER, cap_bytes
        self._blocks: list[bytes] = []
        self._bytes = 0
        self._file: Path | None = None

    def add(self, lines: list[bytes], utc: float) -> None:
        if self._cap_bytes and lines:
            tag = stamped(b"", utc)[:-1]
            self._blocks.append(b"%s%s\n" % (tag, (b"\n" + tag).join(lines)))
            self._bytes += len(self._blocks[-1])
            if self._bytes >= _FLUSH_BYTES:
                self.flush()

    def flush(self) -> None:
        """Each flush is a gzip member. After a failure or a restart a new file begins, as the last may be cut off."""
        if not self._blocks:
            return
        packed = gzip.compress(b"".join(self._blocks), compresslevel=2, mtime=0)
        self._blocks, self._bytes = [], 0
        path, self._file = self._file, None
        with contextlib.suppress(OSError):  # The keeper of the log reports a failing disk.
            path = path or self._next_file()
            with path.open("ab") as file:
                file.write(packed)
                self._file = path if file.tell() < self._cap_bytes / _FILES_WITHIN_CAP else None

    def _next_file(self) -> Path:
        self._folder.mkdir(exist_ok=True)
        files = sorted(self._folder.glob(_PATTERN), reverse=True)
        room = self._cap_bytes * (1 - 1 / _FILES_WITHIN_CAP) - _FLUSH_BYTES / 2
        for file, total in zip(files, itertools.accumulate(file.stat().st_size for file in files), strict=True):
            if total > room:
                file.unlink()
        number = int(files[0].name[3:12]) + 1 if files else 1
        return self._folder / f"v1-{number:09d}.nmea.gz"


def lines_between(state_dir: Path, start_utc: float, end_utc: float) -> Iterator[tuple[float, bytes]]:
    """Each line with its time."""
    stamps = Stamps(FOLDER)
    for path in sorted((state_dir / FOLDER).glob(_PATTERN)):
        # The clock may have been corrected within a file, so none can be skipped by its first line alone.
        for member in _members(path):
            first, last = (stamps.read(member[at:][:20], b"") for at in (0, member.rfind(b"\n", 0, -1) + 1))
            if first and last and min(first, last) <= end_utc and max(first, last) >= start_utc:
                for line in member.splitlines(keepends=True):
                    if start_utc <= (utc := stamps.read(line[:20], b"") or 0) <= end_utc:
                        yield utc, line


def _members(path: Path) -> Iterator[bytes]:
    """Up to the damage, if a power cut left any."""
    with contextlib.suppress(OSError, zlib.error):
        packed = path.read_bytes()
        while packed:
            member = zlib.decompressobj(wbits=31)
            yield member.decompress(packed)
            packed = member.unused_data
