"""What history records of a character, beside its holdings."""

from __future__ import annotations

from ..values.fields import MemoryType
from ..values.prose import Prose
from ..values.record import StoredClaim, StoredId, Tagged
from .curves import Curve
from .holding_records import HoldingEnded, HoldingSet, HoldingsFaded, TellingDismissed
from .kept import KeptByMind
from .mood import Mood
from .renaming import Renamed
from .stage_records import FactRecord
from .stamp import Stamp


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
    claims: tuple[StoredClaim, ...] = ()
    pinned: bool = False
    forgotten: bool = False
    forget_reason: Prose | None = None
    is_summary: bool = False
    into: str | None = None
    """The summary that took its place, and so keeps its events from being buried."""
    is_a_line: bool = False
    """Whether `say` made it, and so it names all the claims that its provenance carries."""


class MemoriesFaded(Tagged, frozen=True, tag="dimmed"):
    """Memories' new saliences, from a user's hook or from format 1."""

    saliences: dict[str, float]


class RelationshipRecord(KeptByMind, frozen=True, tag="bond"):
    """A relationship toward one entity."""

    toward: StoredId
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


class SessionRecord(KeptByMind, frozen=True, tag="session"):
    id: str
    active: bool

    def key(self) -> str:
        return self.id

    def is_gone(self) -> bool:
        return not self.active


class HookState(Tagged, frozen=True, tag="state"):
    """The whole of `me.state`."""

    data: Prose | None


class HookStateEdited(Tagged, frozen=True, tag="edits"):
    """What changed in `me.state`, as `data_edits` writes it."""

    edits: Prose


class Fading(Tagged, frozen=True, tag="fading"):
    """How a mind fades from now on, with no record of each run.

    A curve that is None does nothing, or is run tick by tick for the sake of a user's hook.
    """

    holdings: Curve | None = None
    memories: Curve | None = None
    seconds_per_tick: float = 1.0
    emotion_retention: float = 1.0
    baseline: Mood | None = None
    by_hook: bool = False
    """Whether holdings fade by a hook."""


class Retired(KeptByMind, frozen=True, tag="retired"):
    """What a character knew of the world as it left: it hears no later news."""

    public: tuple[FactRecord, ...]
    space: StoredId | None


class Drawn(KeptByMind, frozen=True, tag="drawn"):
    """How often `appraise` has used `me.rng` on a tick, and the first keys that it did so under."""

    tick: int
    count: int
    purposes: tuple[str, ...]


class Residue(Tagged, frozen=True, tag="residue"):
    """What ended holdings and memories have left behind. Only snapshots carry it."""

    serial: int
    hidden: list[StoredClaim]
    buried: list[str]
    spent: dict[str, int]
    faded: tuple[StoredClaim, ...] = ()
    """Those of `hidden` that merely faded."""


MindChange = (
    Renamed
    | Stamp
    | HoldingSet
    | HoldingEnded
    | TellingDismissed
    | HoldingsFaded
    | MemoryRecord
    | MemoriesFaded
    | Mood
    | Fading
    | HookState
    | HookStateEdited
    | Residue
    | KeptByMind
)
