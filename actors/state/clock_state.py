"""The clock's state: the tick, the phase and the triggers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace
from rpds import HashTrieMap

from ..values.prose import Prose
from ..values.record import Tagged
from .kept import NOTHING_KEPT, Keeping, KeptByClock


class Ticked(Tagged, frozen=True, tag="tick"):
    tick: int


class PhaseSet(Tagged, frozen=True, tag="phase"):
    phase: str


class TriggerRecord(KeptByClock, frozen=True, tag="trigger"):
    """A trigger that `ensure` added. A scenario's own are read from its file at each opening."""

    id: str
    order: int
    definition: Prose

    def key(self) -> str:
        return self.id


class TriggerChecked(KeptByClock, frozen=True, tag="checked"):
    id: str
    was_true: bool = False
    has_fired: bool = False

    def key(self) -> str:
        return self.id


class PatchPlayed(KeptByClock, frozen=True, tag="patched"):
    id: str
    refused: int | None = None
    """If the world refused the patch, a checksum of it as it was then."""

    def key(self) -> str:
        return self.id


ClockChange = Ticked | PhaseSet | KeptByClock


class ClockState(Struct, frozen=True):
    tick: int = 0
    phase: str = "start"
    kept: Keeping = NOTHING_KEPT

    @property
    def triggers(self) -> HashTrieMap[str, TriggerRecord]:
        return self.kept.of(TriggerRecord)

    @property
    def checked(self) -> HashTrieMap[str, TriggerChecked]:
        return self.kept.of(TriggerChecked)

    def snapshot(self) -> list[ClockChange]:
        """The changes that make this state from an empty one."""
        return [Ticked(self.tick), PhaseSet(self.phase), *self.kept.records()]


def clock_after(clock: ClockState, changes: Iterable[ClockChange]) -> ClockState:
    for change in changes:
        match change:
            case Ticked():
                clock = replace(clock, tick=change.tick)
            case PhaseSet():
                clock = replace(clock, phase=change.phase)
            case KeptByClock():
                clock = replace(clock, kept=clock.kept.after(change))
            case _:
                assert_never(change)
    return clock
