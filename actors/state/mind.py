"""A character's view of itself: its holdings, memories, relationships, emotion and sessions."""

from __future__ import annotations

from msgspec import Struct, field
from rpds import HashTrieMap, HashTrieSet

from ..values.prose import Prose
from .bm25 import Edit, Index
from .claims import Claim
from .holding_records import HoldingSet
from .holdings import Holdings
from .kept import NOTHING_KEPT, Keeping
from .mind_records import (
    HookState,
    MemoryRecord,
    MindChange,
    Mood,
    RelationshipRecord,
    Residue,
    SessionRecord,
)


class Mind(Struct, frozen=True, gc=False):
    """A `MindEditor` makes the next one."""

    holdings: Holdings = field(default_factory=Holdings)
    serial: int = 0
    hidden: HashTrieSet[str] = HashTrieSet()
    """Claims that are withheld, or forgotten and not learned again."""
    named: HashTrieMap[str, Claim] = HashTrieMap()
    """The claim under each id that an author gave."""
    spent: HashTrieMap[str, int] = HashTrieMap()
    """The next revision under each id that an ended holding had, so no record id comes twice."""
    memories: HashTrieMap[str, MemoryRecord] = HashTrieMap()
    buried: HashTrieSet[str] = HashTrieSet()
    """The provenance events of forgotten memories."""
    index: Index | None = None
    """A cache shared with this character's other views."""
    edit: Edit | None = None
    """The last change to the memories' words, by which `index` catches up."""
    kept: Keeping = NOTHING_KEPT

    @property
    def relationships(self) -> HashTrieMap[str, RelationshipRecord]:
        return self.kept.of(RelationshipRecord)

    @property
    def emotion(self) -> Mood | None:
        """None until something first moves it from the baseline."""
        return self.kept.one(Mood)

    @property
    def sessions(self) -> HashTrieMap[str, SessionRecord]:
        return self.kept.of(SessionRecord)

    @property
    def state(self) -> Prose | None:
        return state.data if (state := self.kept.one(HookState)) else None

    def oldest_memories(self) -> list[MemoryRecord]:
        return sorted(self.memories.values(), key=lambda memory: memory.order)

    def oldest_relationships(self) -> list[RelationshipRecord]:
        return sorted(self.relationships.values(), key=lambda relationship: relationship.order)

    def snapshot(self) -> list[MindChange]:
        """The changes that make this view from an empty one."""
        held = self.holdings
        return [
            *(
                HoldingSet(
                    change="kept",
                    record=record,
                    confidence=confidence,
                    revision=revision + held.sweeps,
                )
                for record, confidence, revision in zip(
                    held.records, held.confidence, held.revisions, strict=True
                )
            ),
            *self.memories.values(),
            *self.kept.records(),
            Residue(
                serial=self.serial,
                hidden=list(self.hidden),
                buried=list(self.buried),
                spent=dict(self.spent.items()),
            ),
        ]


BLANK = Mind()
