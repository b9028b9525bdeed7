"""The only way in which a mind changes."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import assert_never

import msgspec
from msgspec import Struct, field
from msgspec.structs import force_setattr as put, replace
from rpds import HashTrieMap, HashTrieSet

from ..search.bm25 import Index
from ..values.data_edits import edited
from ..values.prose import unpacked
from .claims import Claim
from .fader import fader_of
from .grounds import GroundsRecord
from .holding_records import HoldingEnded, HoldingSet, HoldingsFaded, TellingDismissed
from .holdings import Holdings
from .kept import KeptByMind
from .mind import BLANK, FADED, Mind
from .mind_records import (
    Fading,
    HookState,
    HookStateEdited,
    MemoriesFaded,
    MemoryRecord,
    MindChange,
    Residue,
)
from .mood import Mood
from .renaming import Renamed
from .shelf import EMPTY_SHELF, Shelf
from .stamp import Stamp


class MindEditor(Struct, gc=False):
    """Makes a character's next mind, and lists the changes that lead to it.

    `mind` is its own copy, which it changes in place until `view` hands it out.
    """

    mind: Mind
    changes: list[MindChange] = field(default_factory=list)
    _stamp: Stamp | None = None
    _first_fading: Fading | None = None
    _owns_columns: bool = False

    def __post_init__(self) -> None:
        self.mind = replace(self.mind)

    @property
    def tick(self) -> int:
        return self.mind.tick

    def begin(self, stamp: Stamp, first_fading: Fading | None = None) -> None:
        """Begin a step. Neither of these is recorded unless the step changes something."""
        put(self.mind, "tick", stamp.tick)
        self._stamp = stamp
        self._first_fading = self._first_fading or first_fading

    def view(self) -> Mind:
        """The mind so far, which later changes will leave alone."""
        self._owns_columns = False
        return replace(self.mind)

    def make(self, change: MindChange) -> None:
        if self._stamp:
            self.changes.append(self._stamp)
            fading, self._stamp, self._first_fading = self._first_fading, None, None
            if fading and not isinstance(change, Fading):
                self.make(fading)
        self.changes.append(change)
        mind = self.mind
        match change:
            case KeptByMind():
                put(mind, "kept", mind.kept.after(change))
                if mind.by_term is not None and isinstance(change, GroundsRecord):
                    self._refile(change.claim)
            case HoldingSet():
                self._hold(change)
            case HoldingsFaded():
                put(mind, "holdings", mind.holdings.faded(change))
                self._owns_columns = False
            case Stamp():
                put(mind, "tick", change.tick)
            case HoldingEnded():
                self._end(change)
            case TellingDismissed():
                pass
            case MemoryRecord():
                self._remember(change)
            case MemoriesFaded():
                before = mind.memories_as_set
                faded = {
                    name: replace(before[name], salience=it)
                    for name, it in change.saliences.items()
                }
                put(mind, "memories_as_set", before.update(faded))
            case Mood():
                put(mind, "felt", (change, mind.tick))
            case Fading():
                self._fade_by(change)
            case HookState():
                put(mind, "state", unpacked(change.data) or None)
            case HookStateEdited():
                for edit in msgspec.json.decode(change.edits.text):
                    put(mind, "state", edited(mind.state, *edit))
            case Residue():
                self._restore(change)
            case Renamed():
                self.mind = mind_after(BLANK, map(change.applied_to, mind.snapshot()))
                self._owns_columns = False
            case _:
                assert_never(change)

    def index_claims(self) -> None:
        """From now on, keep `by_term` up. It is no change to the story."""
        filed = defaultdict[str, list[Claim]](list)
        for claim in self.mind.claims():
            for term in claim.terms:
                filed[term].append(claim)
        put(
            self.mind, "by_term", HashTrieMap({term: HashTrieSet(it) for term, it in filed.items()})
        )

    def _refile(self, claim: Claim) -> None:
        mind, by_term = self.mind, self.mind.by_term
        assert by_term is not None
        is_wanted = claim.text in mind.holdings.by_key or claim.text in mind.grounds
        for term in claim.terms:
            filed = by_term.get(term, HashTrieSet())
            if (claim in filed) != is_wanted:
                by_term = by_term.insert(
                    term, filed.insert(claim) if is_wanted else filed.discard(claim)
                )
        put(mind, "by_term", by_term)

    def _columns(self) -> Holdings:
        if not self._owns_columns:
            put(self.mind, "holdings", self.mind.holdings.copy())
            self._owns_columns = True
        return self.mind.holdings

    def _hold(self, change: HoldingSet) -> None:
        mind, record = self.mind, change.record
        self._columns().put(record, change.confidence, change.revision, mind.tick)
        if mind.by_term is not None:
            self._refile(record.claim)
        if record.name:
            put(mind, "named", mind.named.insert(record.name, record.claim))
        if record.serial > mind.serial:
            put(mind, "serial", record.serial)
        if record.accessibility != "available":
            put(mind, "hidden", mind.hidden.with_entry(record.claim.text, True))
        elif mind.hidden is not EMPTY_SHELF and record.claim.text in mind.hidden:
            put(mind, "hidden", mind.hidden.with_entry(record.claim.text, None))

    def _end(self, change: HoldingEnded) -> None:
        mind = self.mind
        holding = mind.holding(change.claim)
        assert holding and holding.revision is not None
        self._columns().end(holding.record)
        if mind.by_term is not None:
            self._refile(change.claim)
        if name := holding.record.name:
            put(mind, "named", mind.named.discard(name))
            put(mind, "spent", mind.spent.insert(name, holding.revision + 1))
        if change.change != "replaced" and not change.weighed:
            how = FADED if change.faded and holding.available else True
            put(mind, "hidden", mind.hidden.with_entry(change.claim.text, how))

    def _remember(self, memory: MemoryRecord) -> None:
        mind, name, index = self.mind, memory.id, self.mind.index or Index()
        put(mind, "index", index)
        put(mind, "edit", index.edited(name, mind.edit))
        memories, since, made_from = (
            mind.memories_as_set,
            mind.memories_since.discard(name),
            mind.made_from,
        )
        for event in memories[name].provenance if name in memories and memory.claims else ():
            others = tuple(it for it in made_from[event] if it != name)
            made_from = made_from.insert(event, others) if others else made_from.discard(event)
        if memory.forgotten:
            put(mind, "memories_as_set", memories.discard(name))
            put(mind, "buried", mind.buried.update(() if memory.into else memory.provenance))
        else:
            put(mind, "memories_as_set", memories.insert(name, memory))
            since = since.insert(name, mind.tick) if mind.tick > memory.tick else since
            for event in memory.provenance if memory.claims else ():
                made_from = made_from.insert(
                    event, tuple(sorted((*made_from.get(event, ()), name)))
                )
        put(mind, "memories_since", since)
        put(mind, "made_from", made_from)

    def _fade_by(self, fading: Fading) -> None:
        """What the old curves have left is set afresh, for the new ones to begin from."""
        mind, tick = self.mind, self.mind.tick
        for holding in list(mind.all_holdings()):
            self._columns().put(holding.record, holding.confidence, holding.revision or 0, tick)
        if memories := dict(mind.memories.items()):
            put(mind, "memories_as_set", HashTrieMap(memories))
            put(
                mind,
                "memories_since",
                HashTrieMap({it.id: tick for it in memories.values() if tick > it.tick}),
            )
        if emotion := mind.emotion:
            put(mind, "felt", (emotion, tick))
        put(mind, "fading", _shared(fading))
        put(mind, "holding_fader", fader_of(fading.holdings, fading.seconds_per_tick))
        put(mind, "memory_fader", fader_of(fading.memories, fading.seconds_per_tick))

    def _restore(self, residue: Residue) -> None:
        mind = self.mind
        put(mind, "serial", residue.serial)
        put(mind, "spent", HashTrieMap(residue.spent))
        put(mind, "buried", HashTrieSet(residue.buried))
        hidden = HashTrieMap(
            dict.fromkeys(residue.hidden, True) | dict.fromkeys(residue.faded, FADED)
        )
        put(mind, "hidden", Shelf(hidden) if hidden else EMPTY_SHELF)


@lru_cache(maxsize=1024)
def _shared(fading: Fading) -> Fading:
    """One object, however many characters fade alike."""
    return fading


def mind_after(mind: Mind, changes: Iterable[MindChange]) -> Mind:
    editor = MindEditor(mind)
    for change in changes:
        editor.make(change)
    return editor.mind
