"""Paces the frames. They are made on the threads of the clients that wait, so nothing runs while nobody looks."""

import math
import random
import threading
import time
from collections import deque

from forepeak import Bridge, Record
from forepeak_plugins.display.scene import Scene

FRAME_S = 1.0
SHORTEST_FRAME_S = 0.2
"""The pace of a flood of alerts, and of a recording that is played fast."""
MOST_EVENTS = 30


class Feed:
    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge
        # Frames count from a random number, so that a page from before a restart is sent everything anew.
        self._scene = Scene(first_frame=random.SystemRandom().getrandbits(50))
        self._events: deque[Record] = deque(maxlen=MOST_EVENTS)
        self._turn = threading.Lock()
        self._news = threading.Event()
        self._made_at = self._view_now = -math.inf
        self._frame_s = FRAME_S

    def announce(self, record: Record) -> None:
        self._events.appendleft(record)
        self.hurry()

    def hurry(self) -> None:
        """Bring the next frame forward. This never waits for a client."""
        self._news.set()

    def after(self, frame: int) -> bytes:
        """What changed after a client's last frame, as soon as there is a newer one.

        Clients ask for each frame, so a slow one skips frames and never shows a backlog as if it were live.
        """
        while True:
            with self._turn:
                age_s = time.monotonic() - self._made_at
                if age_s >= self._frame_s or (self._news.is_set() and age_s >= SHORTEST_FRAME_S):
                    self._make_frame()
                if frame != self._scene.frame:
                    return self._scene.since(frame)
            if age_s < SHORTEST_FRAME_S:
                time.sleep(SHORTEST_FRAME_S - age_s)
            else:
                self._news.wait(self._frame_s - age_s)

    def _make_frame(self) -> None:
        self._news.clear()
        view = self._bridge.view()
        self._scene.update(view, self._events.copy())
        made_at = time.monotonic()
        running_fast = view.now - self._view_now > 3 * max(made_at - self._made_at, SHORTEST_FRAME_S)
        self._frame_s = SHORTEST_FRAME_S if running_fast else FRAME_S
        self._made_at, self._view_now = made_at, view.now
