"""The daemon's guard: limits on the time, memory and logging of a call into a plugin."""

import faulthandler
import mmap
import os
import signal
from collections import Counter
from collections.abc import Callable

from forepeak.daemon.crashes import Crashes
from forepeak.daemon.journal import Journal
from forepeak.plugins.guard import Guard, Misconduct, T

CALL_S, START_S = 1.0, 8.0
"""For an outsider's `analyse`, and for its import, start, saving and restoring."""
NATIVE_GRACE_S = 2.0
"""A signal cannot interrupt native code. This much later the process ends itself, to come back without the plugin."""
LEAK_MB = 128
MAX_LOG_LINES = 200
"""In one call."""


class Limits(Guard):
    """Built-ins are only marked: if one hangs, systemd's watchdog ends the process, and the marker names it."""

    def __init__(self, crashes: Crashes, journal: Journal) -> None:
        self._crashes, self._journal = crashes, journal
        self._statm = os.open("/proc/self/statm", os.O_RDONLY)
        self._grown_bytes = Counter[str]()
        self._limit_s: float | None = None
        signal.signal(signal.SIGALRM, self._interrupt)

    def call(self, name: str, built_in: bool, work: Callable[[], T], *, starting: bool = False) -> T:
        if self._crashes.barred(name, built_in):
            raise Misconduct("it crashed or hung the whole process, and is quarantined until a reload", incurable=True)
        return self._marked(name, work) if built_in else self._limited(name, work, START_S if starting else CALL_S)

    def _marked(self, name: str, work: Callable[[], T]) -> T:
        self._crashes.mark(name)
        try:
            return work()
        finally:
            self._crashes.mark("")

    def _limited(self, name: str, work: Callable[[], T], limit_s: float) -> T:
        resident_bytes, lines = self._resident_bytes(), self._journal.engine_thread_lines
        faulthandler.dump_traceback_later(limit_s + NATIVE_GRACE_S, file=self._crashes.dump_fd, exit=True)
        try:
            self._limit_s = limit_s
            signal.setitimer(signal.ITIMER_REAL, limit_s, 0.1)  # It repeats, in case the plugin swallows the first.
            result = self._marked(name, work)
        finally:
            self._limit_s = None
            signal.setitimer(signal.ITIMER_REAL, 0)
            faulthandler.cancel_dump_traceback_later()
            self._grown_bytes[name] += self._resident_bytes() - resident_bytes
        if self._grown_bytes[name] > LEAK_MB << 20:
            raise Misconduct(f"it has taken over {LEAK_MB} MB of memory", incurable=True)
        if self._journal.engine_thread_lines - lines > MAX_LOG_LINES:
            raise Misconduct(f"it logged over {MAX_LOG_LINES} lines at once")
        return result

    def _interrupt(self, *_: object) -> None:
        if self._limit_s is not None:
            raise Misconduct(f"it ran for over {self._limit_s:g} s")

    def _resident_bytes(self) -> int:
        return int(os.pread(self._statm, 100, 0).split()[1]) * mmap.PAGESIZE
