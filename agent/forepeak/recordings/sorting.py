"""Sort any number of fixed-width byte strings in bounded memory, by merging sorted runs from a temporary file."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
from numpy.typing import NDArray

from forepeak.api.errors import InputError

Strings = NDArray[np.bytes_]

RUN_BYTES = 16 << 20
"""How much is sorted in memory at once. Less than this never touches the disk."""


class _Run:
    """A sorted stretch of the temporary file, of which `head` is the part in memory."""

    def __init__(self, spill: IO[bytes], strings: Strings) -> None:
        self._file, self._at = spill.fileno(), spill.tell()
        spill.write(strings.data)
        spill.flush()
        self._end = spill.tell()
        self.head = strings[:0].copy()

    def top_up(self, size_bytes: int) -> None:
        if self.head.nbytes <= size_bytes // 2 and self._at < self._end:
            count = size_bytes // self.head.itemsize + 1
            data = os.pread(self._file, min(count * self.head.itemsize, self._end - self._at), self._at)
            self._at += len(data)
            self.head = np.concatenate([self.head, np.frombuffer(data, self.head.dtype)])

    def take_through(self, last: Strings) -> Strings:
        count = self.head.searchsorted(last, side="right")[0]
        taken, self.head = self.head[:count], self.head[count:]
        return taken


def in_order(batches: Iterable[Strings]) -> Iterator[Strings]:
    """The same strings, all of one width, in ascending batches."""
    held: list[Strings] = []
    held_bytes = 0
    runs: list[_Run] = []
    try:
        with tempfile.SpooledTemporaryFile() as spill:
            for batch in batches:
                held.append(batch)
                if (held_bytes := held_bytes + batch.nbytes) >= RUN_BYTES:
                    runs.append(_Run(spill, _drained(held)))
                    held_bytes = 0
            if held and not runs:
                yield _drained(held)
            elif held:
                runs.append(_Run(spill, _drained(held)))
            yield from _merged(runs)
    except OSError as error:
        raise InputError(f"cannot sort the table: {error.strerror}. Set TMPDIR to a folder with room.") from error


def _drained(batches: list[Strings]) -> Strings:
    strings = np.concatenate(batches)
    batches.clear()
    strings.sort(kind="stable")  # It is quick on stretches that are in order already.
    return strings


def _merged(runs: list[_Run]) -> Iterator[Strings]:
    """Nothing still on disk can come before the least of the heads' last strings."""
    while True:
        for run in runs:
            run.top_up(RUN_BYTES // 2 // len(runs))
        if not (runs := [run for run in runs if len(run.head)]):
            return
        last = np.sort(np.concatenate([run.head[-1:] for run in runs]))[:1]
        yield _drained([run.take_through(last) for run in runs])
