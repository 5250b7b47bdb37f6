"""One analyser in the engine: the news that waits for it, when it is due, and its calls."""

import math
import time
from collections import deque
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from forepeak.api.findings import Fact, Finding
from forepeak.api.messages import Message
from forepeak.api.picture import Picture
from forepeak.api.plugin import Analyser
from forepeak.engine.news import News
from forepeak.plugins.conduct import Conduct
from forepeak.plugins.guard import Guard, Misconduct, pass_on_ctrl_c
from forepeak.plugins.registry import Registered
from forepeak.plugins.results import checked, plain, small

MAX_MESSAGES = 20_000
MAX_RAISED, RAISED_WITHIN_S = 300, 600.0
"""An outsider that raises more alerts than this, in this time, is flooding."""

T = TypeVar("T")


class Runner:
    def __init__(self, entry: Registered[Analyser], guard: Guard, reserved: Collection[str]) -> None:
        self.entry, self.name, self.plugin = entry, entry.name, entry.plugin
        self.conduct = Conduct(entry, "analyser")
        self.topics = frozenset(entry.plugin.wakes_on)
        self.awake = True
        self.due = -math.inf
        self.fresh: set[int] = set()
        self.messages: deque[Message] = deque(maxlen=MAX_MESSAGES)
        self._guard, self._built_in = guard, entry.source.built_in
        self._reserved = None if self._built_in else reserved
        self._analyser: Analyser | None = None
        self._raised_at: deque[float] = deque(maxlen=MAX_RAISED)

    def hear(self, news: News, vessels_known: bool) -> None:
        topics = self.topics
        if news.positions and "position" in topics:
            self.fresh.update(news.positions)
        if news.particulars and "particulars" in topics:
            self.fresh.update(news.particulars)
        if news.messages:
            self.messages.extend([message for topic, message in news.messages if topic in topics])
        if self.fresh or self.messages or news.entries:
            self.awake = True
        elif not self.awake:
            self.awake = (news.own_ship and "own_ship" in topics) or (vessels_known and "clock" in topics)

    def wake_for_summary(self) -> None:
        """One that goes by the clock is shown the period's true end."""
        if "clock" in self.topics:
            self.awake, self.due = True, self.conduct.retry_at

    def start(self, now: float) -> Analyser | None:
        if self._analyser is None and now >= self.conduct.retry_at:
            self._analyser = self._call(self.entry.create, now, starting=True)
        return self._analyser

    def restore(self, state: bytes, now: float) -> str | None:
        """Returns what was wrong with the state, if the analyser refused it and has started afresh."""
        analyser = self.start(now)
        if analyser is None:
            return None
        try:
            self._guard.call(self.name, self._built_in, lambda: analyser.restore(state), starting=True)
        except BaseException as fault:
            pass_on_ctrl_c(fault)
            self._analyser = None
            return str(fault)
        return None

    def analyse(self, picture: Picture) -> tuple[list[Fact], list[Finding]] | None:
        """None if it failed. The news is used up either way, since that may be what it fails on."""
        now, analyser = picture.now, self._analyser or self.start(picture.now)
        self.fresh.clear()
        self.messages.clear()
        started, results = time.perf_counter(), None
        if analyser is not None:
            results = self._call(lambda: checked(analyser.analyse(picture), self._reserved), now)
        if results:
            self.conduct.ran(time.perf_counter() - started)
        self.awake = not results or bool(results[1])
        self.due = max(now + self.plugin.every_s, self.conduct.retry_at)
        return results

    def rest(self) -> None:
        """Skip a run for want of own ship, and the news with it."""
        self.fresh.clear()
        self.messages.clear()
        self.awake = False
        self.topics |= {"own_ship"}

    def count_raised(self, count: int, now: float) -> None:
        self._raised_at.extend([now] * count)
        if not self._built_in and len(self._raised_at) == MAX_RAISED and now - self._raised_at[0] < RAISED_WITHIN_S:
            self.fail(Misconduct(f"it raised {MAX_RAISED} alerts within {RAISED_WITHIN_S:.0f} s", incurable=True), now)

    def summarise(self, now: float) -> Any:
        analyser = self._analyser
        return analyser and self._call(lambda: small(plain(analyser.summarise())), now)

    def save(self, now: float) -> bytes | None:
        if (analyser := self._analyser) is None:
            return None
        return self._call(lambda: (state := analyser.save()) and bytes(memoryview(state)), now, starting=True)

    def fail(self, fault: BaseException, now: float) -> None:
        self.conduct.failed(fault, now)
        self.awake, self.due = True, self.conduct.retry_at
        if self.conduct.quarantined:
            self._analyser, self.topics = None, frozenset()

    def _call(self, work: Callable[[], T], now: float, starting: bool = False) -> T | None:
        try:
            return self._guard.call(self.name, self._built_in, work, starting=starting)
        except BaseException as fault:
            pass_on_ctrl_c(fault)
            self.fail(fault, now)
            return None
