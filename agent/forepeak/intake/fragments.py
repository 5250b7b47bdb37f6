"""Join the sentences of an AIS message that needs more than one."""

from collections import Counter

EXPIRY_S = 5.0
MAX_WAITING = 100


class Fragments:
    def __init__(self, dropped: Counter[str]) -> None:
        self._dropped = dropped
        self._waiting: dict[tuple[bytes, ...], tuple[float, list[bytes]]] = {}

    def add(self, key: tuple[bytes, ...], count: int, number: int, payload: bytes, now: float) -> bytes | None:
        """The whole payload, if this fragment completes it."""
        since, parts = self._waiting.pop(key, (now, []))
        if number != len(parts) + 1 or abs(now - since) > EXPIRY_S:
            self._orphan(len(parts) + (number != 1))
            if number != 1:
                return None
            since, parts = now, []
        parts.append(payload)
        if number == count:
            return b"".join(parts)
        if len(self._waiting) >= MAX_WAITING:
            self._orphan(len(self._waiting.pop(next(iter(self._waiting)))[1]))
        self._waiting[key] = since, parts
        return None

    def _orphan(self, count: int) -> None:
        self._dropped["orphan fragment"] += count
