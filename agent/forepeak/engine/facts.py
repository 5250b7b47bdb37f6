"""The latest value of each fact."""

from collections.abc import Container, Iterable
from types import MappingProxyType
from typing import Any

from forepeak.api.findings import Fact

MAX_NAMES = 200


class FactStore:
    def __init__(self) -> None:
        self._values: dict[str, dict[int | None, Any]] = {}
        self._views: dict[str, MappingProxyType[int | None, Any]] = {}
        self._givers: dict[str, str] = {}
        self.read_only = MappingProxyType(self._views)

    def put(self, giver: str, facts: Iterable[Fact], targets: Container[int], own_mmsi: int) -> None:
        """Facts about vessels that are not in the picture are not kept, as nothing would ever remove them."""
        for fact in facts:
            values = self._values.get(fact.name)
            if values is None:
                if len(self._values) >= MAX_NAMES:
                    continue
                values = self._values[fact.name] = {}
                self._views[fact.name], self._givers[fact.name] = MappingProxyType(values), giver
            if fact.value is None:
                values.pop(fact.mmsi, None)
            elif fact.mmsi in targets or fact.mmsi is None or fact.mmsi == own_mmsi:
                values[fact.mmsi] = fact.value

    def forget(self, mmsis: Iterable[int]) -> None:
        for values in self._values.values():
            for mmsi in mmsis:
                values.pop(mmsi, None)

    def withdraw(self, giver: str) -> None:
        """An analyser that cannot run must not leave its last CPA or safety level on show."""
        for name, values in self._values.items():
            if self._givers[name] == giver:
                values.clear()

    def copy(self) -> dict[str, dict[int | None, Any]]:
        return {name: values.copy() for name, values in self._values.items()}
