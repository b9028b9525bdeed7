"""The only way in which a mind changes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import assert_never

from msgspec import Struct, field
from msgspec.structs import force_setattr as put, replace
from rpds import HashTrieMap, HashTrieSet

from .bm25 import Index
from .holding_records import HoldingEnded, HoldingSet, HoldingsFaded, TellingDismissed
from .holdings import Holdings
from .kept import KeptByMind
from .mind import Mind
from .mind_records import (
    MemoriesFaded,
    MemoryRecord,
    MindChange,
    Residue,
)


class MindEditor(Struct, gc=False):
    """Makes a character's next mind, and lists the changes that lead to it.

    `mind` is its own copy, which it changes in place until `view` hands it out.
    """

    mind: Mind
    tick: int = 0
    changes: list[MindChange] = field(default_factory=list)
    _owns_columns: bool = False

    def __post_init__(self) -> None:
        self.mind = replace(self.mind)

    def view(self) -> Mind:
        """The mind so far, which later changes will leave alone."""
        self._owns_columns = False
        return replace(self.mind)

    def make(self, change: MindChange) -> None:
        self.changes.append(change)
        mind = self.mind
        match change:
            case KeptByMind():
                put(mind, "kept", mind.kept.after(change))
            case HoldingSet():
                self._hold(change)
            case HoldingEnded():
                self._end(change)
            case TellingDismissed():
                pass
            case HoldingsFaded():
                put(mind, "holdings", mind.holdings.faded(change))
                self._owns_columns = False
            case MemoryRecord():
                self._remember(change)
            case MemoriesFaded():
                faded = {
                    name: replace(mind.memories[name], salience=salience)
                    for name, salience in change.saliences.items()
                }
                put(mind, "memories", mind.memories.update(faded))
            case Residue():
                put(mind, "serial", change.serial)
                put(mind, "spent", HashTrieMap(change.spent))
                put(mind, "hidden", HashTrieSet(change.hidden))
                put(mind, "buried", HashTrieSet(change.buried))
            case _:
                assert_never(change)

    def _columns(self) -> Holdings:
        if not self._owns_columns:
            put(self.mind, "holdings", self.mind.holdings.copy())
            self._owns_columns = True
        return self.mind.holdings

    def _hold(self, change: HoldingSet) -> None:
        mind, record = self.mind, change.record
        self._columns().put(record, change.confidence, change.revision)
        if record.name:
            put(mind, "named", mind.named.insert(record.name, record.claim))
        if record.serial > mind.serial:
            put(mind, "serial", record.serial)
        if record.accessibility != "available":
            put(mind, "hidden", mind.hidden.insert(record.claim.text))
        elif record.claim.text in mind.hidden:
            put(mind, "hidden", mind.hidden.discard(record.claim.text))

    def _end(self, change: HoldingEnded) -> None:
        mind = self.mind
        holding = mind.holdings.find(change.claim)
        assert holding and holding.revision is not None
        self._columns().end(holding.record)
        if name := holding.record.name:
            put(mind, "named", mind.named.discard(name))
            put(mind, "spent", mind.spent.insert(name, holding.revision + 1))
        hide = mind.hidden.discard if change.change == "replaced" else mind.hidden.insert
        put(mind, "hidden", hide(change.claim.text))

    def _remember(self, memory: MemoryRecord) -> None:
        mind, index = self.mind, self.mind.index or Index()
        put(mind, "index", index)
        put(mind, "edit", index.edited(memory.id, mind.edit))
        if memory.forgotten:
            put(mind, "memories", mind.memories.discard(memory.id))
            put(mind, "buried", mind.buried.update(memory.provenance))
        else:
            put(mind, "memories", mind.memories.insert(memory.id, memory))


def mind_after(mind: Mind, changes: Iterable[MindChange]) -> Mind:
    editor = MindEditor(mind)
    for change in changes:
        editor.make(change)
    return editor.mind
