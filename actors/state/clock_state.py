"""The clock's view: the tick, the phase and the state of the triggers."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace
from rpds import HashTrieMap

from ..values.prose import Prose
from ..values.record import Tagged


class Ticked(Tagged, frozen=True, tag="tick"):
    tick: int


class Phased(Tagged, frozen=True, tag="phase"):
    phase: str


class Armed(Tagged, frozen=True, tag="trigger"):
    """A trigger that `ensure` added. A scenario's own are read from its file at each opening."""

    id: str
    order: int
    definition: Prose


class Checked(Tagged, frozen=True, tag="checked"):
    id: str
    was_true: bool = False
    has_fired: bool = False


ClockChange = Ticked | Phased | Armed | Checked


class Progress(Struct):
    """Never changed once shared."""

    tick: int = 0
    phase: str = "start"
    armed: HashTrieMap[str, Armed] = HashTrieMap()
    checked: HashTrieMap[str, Checked] = HashTrieMap()

    def after(self, changes: Iterable[ClockChange]) -> Progress:
        view = replace(self)
        for change in changes:
            if isinstance(change, Ticked):
                view.tick = change.tick
            elif isinstance(change, Phased):
                view.phase = change.phase
            elif isinstance(change, Armed):
                view.armed = view.armed.insert(change.id, change)
            else:
                view.checked = view.checked.insert(change.id, change)
        return view

    def snapshot(self) -> list[ClockChange]:
        """The changes that make this view from an empty one."""
        return [Ticked(self.tick), Phased(self.phase), *self.armed.values(), *self.checked.values()]
