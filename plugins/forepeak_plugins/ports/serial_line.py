"""A serial port, and the search for its baud rate."""

import errno
import os
import re
import termios
import time
from collections.abc import Iterator
from pathlib import Path

import serial

from forepeak import checksum
from forepeak_plugins.ports.pacing import BLOCK_BYTES, paced

BAUD_RATES = (38_400, 4_800, 9_600, 115_200, 19_200, 57_600)
"""AIS, then plain NMEA 0183, then what multiplexers and USB receivers use."""
NOISY_SECONDS_TO_MOVE_ON = 3
NOISY_SECONDS_TO_DOUBT = 10
"""For a rate that has worked: a burst of noise must not lose it."""

_SENTENCE = re.compile(rb"[$!]([A-Z][\x20-\x7e]{4,200}?)\*([0-9A-Fa-f]{2})")
_LONGEST_SENTENCE = 256


class BaudSearch:
    """Moves to the next rate after some seconds of bytes without one good checksum. Silence proves nothing."""

    def __init__(self) -> None:
        self._tried = 0
        self._patience = NOISY_SECONDS_TO_MOVE_ON
        self._noisy_seconds: set[int] = set()
        self._unread = b""

    @property
    def baud(self) -> int:
        return BAUD_RATES[self._tried % len(BAUD_RATES)]

    def hear(self, block: bytes, now: float) -> None:
        heard = self._unread + block
        if any(checksum(found[1]) == int(found[2], 16) for found in _SENTENCE.finditer(heard)):
            self._patience = NOISY_SECONDS_TO_DOUBT
            self._noisy_seconds.clear()
            self._unread = b""
        elif block:
            self._unread = heard[-_LONGEST_SENTENCE:]
            self._noisy_seconds.add(int(now))
            if len(self._noisy_seconds) > self._patience:
                self._tried += 1
                self._patience = NOISY_SECONDS_TO_MOVE_ON
                self._noisy_seconds.clear()


def read_serial(path: Path, fixed_baud: int) -> Iterator[bytes]:
    """A `fixed_baud` of 0 searches. Noise is passed on too, so that the host can tell it from silence."""
    search = BaudSearch()
    try:
        with serial.Serial(str(path), fixed_baud or search.baud, exclusive=True) as line:
            for block in paced(line.fileno(), lambda: _receive(line.fileno())):
                yield block
                if not fixed_baud:
                    search.hear(block, time.monotonic())
                    if line.baudrate != search.baud:
                        line.baudrate = search.baud
    except termios.error as error:  # pyserial lets this through when the port vanishes, and it is no OSError.
        raise OSError(*error.args) from error
    except serial.SerialException as error:
        if error.errno is None:
            raise OSError(errno.ENOTTY, "not a serial port") from error
        cause = errno.EBUSY if error.errno == errno.EWOULDBLOCK else error.errno  # Another program has the lock.
        raise OSError(cause, os.strerror(cause), str(path)) from error


def _receive(descriptor: int) -> bytes:
    if block := os.read(descriptor, BLOCK_BYTES):
        return block
    raise OSError(errno.ENODEV, "the port is gone, or another program is reading it")
