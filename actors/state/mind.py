"""A character's view of itself: its holdings, memories, relationships, emotion and sessions."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct, field
from msgspec.structs import replace
from rpds import HashTrieMap, HashTrieSet

from ..values.fields import MemoryType
from ..values.prose import Prose
from ..values.record import Tagged
from .bm25 import Edit, Index
from .claims import Claim
from .holdings import HoldingEnded, Holdings, HoldingSet, HoldingsFaded, TellingDismissed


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


class RelationshipRecord(Tagged, frozen=True, tag="bond"):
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


class Mood(Tagged, frozen=True, tag="mood"):
    v: float = 0.0
    a: float = 0.0
    d: float = 0.0


class SessionRecord(Tagged, frozen=True, tag="session"):
    id: str
    active: bool


class HookState(Tagged, frozen=True, tag="state"):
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
    | RelationshipRecord
    | Mood
    | SessionRecord
    | HookState
    | Residue
)


class Mind(Struct, gc=False):
    """Never changed once shared: an `MindEditor` makes the next one."""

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
    relationships: HashTrieMap[str, RelationshipRecord] = HashTrieMap()
    emotion: Mood | None = None
    """None until something first moves it from the baseline."""
    sessions: HashTrieSet[str] = HashTrieSet()
    state: Prose | None = None

    def after(self, changes: Iterable[MindChange]) -> Mind:
        editor = MindEditor(self)
        for change in changes:
            editor.make(change)
        return editor.mind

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
            *self.relationships.values(),
            *([self.emotion] if self.emotion else []),
            *(SessionRecord(session, True) for session in self.sessions),
            HookState(self.state),
            Residue(
                serial=self.serial,
                hidden=list(self.hidden),
                buried=list(self.buried),
                spent=dict(self.spent.items()),
            ),
        ]


BLANK = Mind()


class MindEditor(Struct, gc=False):
    """Makes a character's next view, and lists the changes that lead to it."""

    mind: Mind
    changes: list[MindChange] = field(default_factory=list)
    _owns_columns: bool = False

    def __post_init__(self) -> None:
        self.mind = replace(self.mind)

    def view(self) -> Mind:
        """The view so far, which later changes will leave alone."""
        self._owns_columns = False
        return replace(self.mind)

    def make(self, change: MindChange) -> None:
        self.changes.append(change)
        mind = self.mind
        if isinstance(change, HoldingsFaded):
            mind.holdings, self._owns_columns = mind.holdings.faded(change), False
        elif isinstance(change, RelationshipRecord):
            mind.relationships = mind.relationships.insert(change.toward, change)
        elif isinstance(change, HoldingSet):
            self._hold(change)
        elif isinstance(change, HoldingEnded):
            self._end(change)
        elif isinstance(change, MemoryRecord):
            self._remember(change)
        elif isinstance(change, MemoriesFaded):
            mind.memories = mind.memories.update(
                {
                    name: replace(mind.memories[name], salience=salience)
                    for name, salience in change.saliences.items()
                }
            )
        elif isinstance(change, Mood):
            mind.emotion = change
        elif isinstance(change, SessionRecord):
            mind.sessions = (mind.sessions.insert if change.active else mind.sessions.discard)(
                change.id
            )
        elif isinstance(change, HookState):
            mind.state = change.data
        elif isinstance(change, Residue):
            mind.serial, mind.spent = change.serial, HashTrieMap(change.spent)
            mind.hidden, mind.buried = HashTrieSet(change.hidden), HashTrieSet(change.buried)

    def _columns(self) -> Holdings:
        if not self._owns_columns:
            self.mind.holdings, self._owns_columns = self.mind.holdings.copy(), True
        return self.mind.holdings

    def _hold(self, change: HoldingSet) -> None:
        mind, record = self.mind, change.record
        self._columns().put(record, change.confidence, change.revision)
        if record.name:
            mind.named = mind.named.insert(record.name, record.claim)
        if record.serial > mind.serial:
            mind.serial = record.serial
        if record.accessibility != "available":
            mind.hidden = mind.hidden.insert(record.claim.text)
        elif record.claim.text in mind.hidden:
            mind.hidden = mind.hidden.discard(record.claim.text)

    def _end(self, change: HoldingEnded) -> None:
        mind = self.mind
        holding = mind.holdings.find(change.claim)
        assert holding and holding.revision is not None
        self._columns().end(holding.record)
        if holding.record.name:
            mind.named = mind.named.discard(holding.record.name)
            mind.spent = mind.spent.insert(holding.record.name, holding.revision + 1)
        hide = mind.hidden.discard if change.change == "replaced" else mind.hidden.insert
        mind.hidden = hide(change.claim.text)

    def _remember(self, memory: MemoryRecord) -> None:
        mind = self.mind
        mind.index = mind.index or Index()
        mind.edit = mind.index.edited(memory.id, mind.edit)
        if memory.forgotten:
            mind.memories = mind.memories.discard(memory.id)
            mind.buried = mind.buried.update(memory.provenance)
        else:
            mind.memories = mind.memories.insert(memory.id, memory)
