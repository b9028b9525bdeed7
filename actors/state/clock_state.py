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


class PhaseSet(Tagged, frozen=True, tag="phase"):
    phase: str


class TriggerRecord(Tagged, frozen=True, tag="trigger"):
    """A trigger that `ensure` added. A scenario's own are read from its file at each opening."""

    id: str
    order: int
    definition: Prose


class TriggerChecked(Tagged, frozen=True, tag="checked"):
    id: str
    was_true: bool = False
    has_fired: bool = False


ClockChange = Ticked | PhaseSet | TriggerRecord | TriggerChecked


class ClockState(Struct):
    """Never changed once shared."""

    tick: int = 0
    phase: str = "start"
    triggers: HashTrieMap[str, TriggerRecord] = HashTrieMap()
    checked: HashTrieMap[str, TriggerChecked] = HashTrieMap()

    def after(self, changes: Iterable[ClockChange]) -> ClockState:
        view = replace(self)
        for change in changes:
            if isinstance(change, Ticked):
                view.tick = change.tick
            elif isinstance(change, PhaseSet):
                view.phase = change.phase
            elif isinstance(change, TriggerRecord):
                view.triggers = view.triggers.insert(change.id, change)
            else:
                view.checked = view.checked.insert(change.id, change)
        return view

    def snapshot(self) -> list[ClockChange]:
        """The changes that make this view from an empty one."""
        return [
            Ticked(self.tick),
            PhaseSet(self.phase),
            *self.triggers.values(),
            *self.checked.values(),
        ]
