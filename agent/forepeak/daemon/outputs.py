"""Each output on a thread of its own, behind a bounded queue, so that none can delay the watch."""

import contextlib
import math
import queue
import threading
import time
from collections.abc import Callable
from operator import methodcaller

from forepeak.api.bridge import Bridge
from forepeak.api.findings import Finding, Record
from forepeak.api.plugin import Output
from forepeak.plugins.conduct import Conduct, plugin_fault
from forepeak.plugins.registry import Registered

MAX_WAITING = 5000
MAX_WAITING_SENTENCE_BLOCKS = 100
STUCK_AFTER_S = 60.0

_Call = Callable[[Output], object]


class OutputThread:
    def __init__(self, entry: Registered[Output], bridge: Bridge) -> None:
        self.conduct = Conduct(entry, "output")
        self.wants_sentences = entry.plugin.wants_sentences
        self._entry, self._bridge = entry, bridge
        self._calls: queue.SimpleQueue[_Call | None] = queue.SimpleQueue()
        self._stopping = threading.Event()
        self._busy_since = math.inf
        self._thread = threading.Thread(target=self._run, name=entry.name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def send(self, record: Record) -> None:
        if self._calls.qsize() < MAX_WAITING:
            self._calls.put(methodcaller("send", dict(record)))

    def send_sentences(self, sentences: list[bytes]) -> None:
        if self._calls.qsize() < MAX_WAITING_SENTENCE_BLOCKS:
            self._calls.put(methodcaller("send_sentences", sentences))

    def finding(self) -> Finding | None:
        if time.monotonic() - self._busy_since > STUCK_AFTER_S:
            return plugin_fault(self._entry.name, f"has not returned for over {STUCK_AFTER_S:.0f} s")
        return self.conduct.finding() if self.conduct.failing else None

    def stop(self) -> None:
        self._stopping.set()
        self._calls.put(None)

    def join(self, seconds: float) -> None:
        if self._thread.is_alive():
            self._thread.join(seconds)

    def _run(self) -> None:
        while not self._stopping.is_set():
            output = None
            try:
                output = self._entry.create()
                self._call(output, methodcaller("start", self._bridge))
                self._serve(output)
            except BaseException as fault:
                self._busy_since = math.inf
                self.conduct.failed(fault, time.monotonic())
            if output is not None:
                with contextlib.suppress(BaseException):
                    output.stop()
            self._stopping.wait(max(0, min(self.conduct.retry_at - time.monotonic(), threading.TIMEOUT_MAX)))
            while not self._calls.empty():  # Stale by now. The next instance starts from the view.
                self._calls.get()

    def _serve(self, output: Output) -> None:
        every_s = output.every_s
        poll_at = time.monotonic() + (every_s or 0)
        while True:
            try:
                call = self._calls.get(timeout=every_s and max(poll_at - time.monotonic(), 0))
            except queue.Empty:
                pass
            else:
                if call is None:
                    return
                self._call(output, call)
            if every_s and time.monotonic() >= poll_at:
                poll_at = time.monotonic() + every_s
                self._call(output, methodcaller("poll"))

    def _call(self, output: Output, call: _Call) -> None:
        self._busy_since = started = time.monotonic()
        call(output)
        self._busy_since = math.inf
        self.conduct.ran(time.monotonic() - started)
