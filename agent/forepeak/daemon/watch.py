"""An engine with somewhere for its records to go, and the `Bridge` through which other threads reach it."""

from collections.abc import Callable, Iterable

import msgspec

from forepeak.api.bridge import View
from forepeak.api.findings import Finding, Record
from forepeak.api.plugin import Output
from forepeak.daemon.inbox import Inbox
from forepeak.daemon.outputs import OutputThread
from forepeak.engine.engine import Engine
from forepeak.engine.saved_state import SavedState
from forepeak.plugins.registry import Registered
from forepeak.store.keeper import Keeper

DRILL = Finding("test", "alarm", "TEST: this is a drill, and there is no danger", hold_s=60)


class Watch:
    def __init__(
        self, engine: Engine, outputs: Iterable[Registered[Output]], keeper: Keeper | None, saved: SavedState | None
    ) -> None:
        self.engine, self.inbox = engine, Inbox()
        self.outputs = [OutputThread(entry, self) for entry in outputs]
        self.listeners: list[Callable[[list[Record]], None]] = []
        """Told of records once they are stored, on the engine's thread."""
        self.complete_view: Callable[[View], View] = lambda view: view
        self._keeper, self._saved = keeper, saved
        self._view: View | None = None

    def start(self) -> None:
        for output in self.outputs:
            output.start()

    def publish(self, records: list[Record], *, save_all: bool = False) -> None:
        """Store first, so that nothing that was shown can be lost."""
        self._view = None
        if self._keeper is not None and self._saved is not None:
            logged = [record for record in records if record["event"] != "fact"]
            self._keeper.store(logged, self._saved.due(self.engine, logged, everything=save_all))
        if records:
            for listener in self.listeners:
                listener(records)
            for record in records:
                if record["event"] not in ("fact", "shadow", "entry"):
                    for output in self.outputs:
                        output.send(record)

    def stop(self) -> None:
        self.publish(self.engine.drain(), save_all=True)
        for output in self.outputs:
            output.stop()
        for output in self.outputs:
            output.join(1)

    def view(self) -> View:
        return self.inbox.ask(self._current_view)

    def acknowledge(self, number: int | None = None) -> list[int]:
        def work() -> list[int]:
            changed = self.engine.alerts.acknowledge(number, self.engine.now)
            self.publish(self.engine.drain())
            return changed

        return self.inbox.ask(work)

    def enter(self, name: str, value: str | None) -> None:
        self._change(lambda: self.engine.enter(name, value))

    def drill(self) -> None:
        self._change(lambda: self.engine.alerts.notify("drill", DRILL, self.engine.now))

    def _change(self, change: Callable[[], None]) -> None:
        def work() -> None:
            change()
            self.publish(self.engine.drain())

        self.inbox.ask(work)

    def _current_view(self) -> View:
        if self._view is None:
            view = self.engine.view()
            plugins = [*view.plugins, *(output.conduct.health() for output in self.outputs)]
            self._view = self.complete_view(msgspec.structs.replace(view, plugins=plugins))
        return self._view
