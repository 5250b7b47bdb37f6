"""What has happened since the last tick, by the topics that analysers wake on."""

from dataclasses import dataclass, field

from forepeak.api.messages import Message
from forepeak.api.vessel import Vessel


@dataclass(slots=True)
class News:
    positions: dict[int, Vessel] = field(default_factory=dict)
    particulars: set[int] = field(default_factory=set)
    messages: list[tuple[str, Message]] = field(default_factory=list)
    own_ship: bool = False
    entries: bool = False

    def clear(self) -> None:
        self.positions.clear()
        self.particulars.clear()
        self.messages.clear()
        self.own_ship = self.entries = False
