"""How other threads have work done on the engine's."""

import contextlib
import queue
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

ANSWER_WITHIN_S = 2.0

T = TypeVar("T")


class Inbox:
    def __init__(self) -> None:
        self._work: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()

    def post(self, work: Callable[[], object]) -> None:
        """Safe from a signal handler too."""
        self._work.put(work)

    def ask(self, question: Callable[[], T]) -> T:
        """Wait for the answer. What times out is not done later, behind the asker's back."""
        answer: Future[T] = Future()

        def work() -> None:
            if answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(question())
                except Exception as error:
                    answer.set_exception(error)

        self.post(work)
        try:
            return answer.result(ANSWER_WITHIN_S)
        finally:
            answer.cancel()

    def serve(self, seconds: float) -> None:
        """On the engine's thread: do what comes for so long, and at least one thing if any waits."""
        end = time.monotonic() + seconds
        with contextlib.suppress(queue.Empty):
            self._work.get(timeout=max(seconds, 0))()
            while (left_s := end - time.monotonic()) > 0:
                self._work.get(timeout=left_s)()
