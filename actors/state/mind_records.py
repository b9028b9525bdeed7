"""What history records of a character, beside its holdings."""

from __future__ import annotations

from ..values.fields import MemoryType
from ..values.prose import Prose
from ..values.record import Tagged
from .holding_records import HoldingEnded, HoldingSet, HoldingsFaded, TellingDismissed
from .kept import KeptByMind


class MemoryRecord(Tagged, frozen=True, tag="memory"):
    """One version of a memory."""

    id: str
    order: int
    type: MemoryType
    content: Prose
    salience: float
    tick: int
    created_ms: int
    version: int = 1
    tags: tuple[str, ...] = ()
    provenance: tuple[str, ...] = ()
    claims: tuple[str, ...] = ()
    pinned: bool = False
    forgotten: bool = False
    forget_reason: Prose | None = None


class MemoriesFaded(Tagged, frozen=True, tag="dimmed"):
    """Memories' new saliences."""

    saliences: dict[str, float]


class RelationshipRecord(KeptByMind, frozen=True, tag="bond"):
    """A relationship toward one entity."""

    toward: str
    order: int
    trust: float
    interaction_count: int = 0
    last_interaction: int | None = None
    strength: float = 0.5
    intimacy: float = 0.0
    type: str | None = None
    attachment_style: str | None = None

    def key(self) -> str:
        return self.toward


class Mood(KeptByMind, frozen=True, tag="mood"):
    """A persona's emotion."""

    v: float = 0.0
    a: float = 0.0
    d: float = 0.0


class SessionRecord(KeptByMind, frozen=True, tag="session"):
    id: str
    active: bool

    def key(self) -> str:
        return self.id

    def is_gone(self) -> bool:
        return not self.active


class HookState(KeptByMind, frozen=True, tag="state"):
    data: Prose | None


class Residue(Tagged, frozen=True, tag="residue"):
    """What ended holdings and memories have left behind. Only snapshots carry it."""

    serial: int
    hidden: list[str]
    buried: list[str]
    spent: dict[str, int]


MindChange = (
    HoldingSet
    | HoldingEnded
    | TellingDismissed
    | HoldingsFaded
    | MemoryRecord
    | MemoriesFaded
    | Residue
    | KeptByMind
)
