"""A character's mind: its holdings, memories, relationships, emotion and sessions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace
from rpds import HashTrieMap, HashTrieSet

from ..search.bm25 import Edit, Index
from ..values.prose import packed
from .claims import Claim
from .easing import eased
from .fader import Fader
from .grounds import GroundsRecord
from .holding_records import HoldingSet, LiveHolding
from .holdings import Holdings
from .kept import NOTHING_KEPT, Keeping
from .mind_records import (
    Fading,
    HookState,
    MemoryRecord,
    MindChange,
    RelationshipRecord,
    Residue,
    SessionRecord,
)
from .mood import Mood
from .shelf import EMPTY_SHELF, Shelf
from .stamp import Stamp

FADED = "faded"


class Mind(Struct, frozen=True, gc=False):
    """A `MindEditor` makes the next one.

    It keeps each value as it was last set. Its methods give what has faded of that by `tick`.
    """

    tick: int = 0
    fading: Fading | None = None
    holding_fader: Fader | None = None
    memory_fader: Fader | None = None
    holdings: Holdings = field(default_factory=Holdings)
    serial: int = 0
    hidden: Shelf = EMPTY_SHELF
    """Claims that are withheld, or forgotten and not learned again: True, or `FADED`."""
    named: HashTrieMap[str, Claim] = HashTrieMap()
    """The claim under each id that an author gave."""
    spent: HashTrieMap[str, int] = HashTrieMap()
    """The next revision under each id that an ended holding had, so no record id comes twice."""
    memories_as_set: HashTrieMap[str, MemoryRecord] = HashTrieMap()
    memories_since: HashTrieMap[str, int] = HashTrieMap()
    """The tick on which a memory's salience was set, if that is later than the memory's own."""
    made_from: HashTrieMap[str, tuple[str, ...]] = HashTrieMap()
    """By event, the memories that have it as provenance and name claims."""
    buried: HashTrieSet[str] = HashTrieSet()
    """The provenance events of forgotten memories."""
    index: Index | None = None
    """A cache shared with this character's other minds."""
    edit: Edit | None = None
    """The last change to the memories' words, by which `index` catches up."""
    felt: tuple[Mood, int] | None = None
    """Its emotion as last set, and on which tick."""
    state: Mapping[str, Any] | None = None
    """`me.state`. Hooks get a copy."""
    kept: Keeping = NOTHING_KEPT
    by_term: HashTrieMap[str, HashTrieSet[Claim]] | None = None
    """Once a large mind has reasoned, the claims that it holds or has grounds for, by `terms`."""

    def at(self, tick: int) -> Mind:
        is_same = tick == self.tick or not (self.holding_fader or self.memory_fader or self.felt)
        return self if is_same else replace(self, tick=tick)

    def holding_at(self, position: int) -> LiveHolding:
        held = self.holdings
        record, confidence = held.records[position], held.confidence[position]
        revision = held.revisions[position] + held.sweeps
        if (fader := self.holding_fader) and not record.pinned:
            confidence, runs = fader.left(
                confidence, record.salience, record.learned_at, held.since[position], self.tick
            )
            revision += runs
        return LiveHolding(record, confidence, revision)

    def holding(self, claim: Claim) -> LiveHolding | None:
        """Its holding of just that claim."""
        position = self.holdings.position(claim.text)
        return None if position is None else self.holding_at(position)

    def near(self, claim: Claim) -> list[LiveHolding]:
        """Oldest first, its holdings that may bear on a claim."""
        positions = self.holdings.near(claim)
        return list(map(self.holding_at, positions)) if positions else []

    def all_holdings(self) -> Iterator[LiveHolding]:
        return map(self.holding_at, range(len(self.holdings.records)))

    def confidences(self) -> Sequence[float]:
        held, fader, tick = self.holdings, self.holding_fader, self.tick
        if not fader:
            return held.confidence
        return [
            value if it.pinned else fader.left(value, it.salience, it.learned_at, since, tick)[0]
            for it, value, since in zip(held.records, held.confidence, held.since, strict=True)
        ]

    @property
    def memories(self) -> Mapping[str, MemoryRecord]:
        return _FadedMemories(self) if self.memory_fader else self.memories_as_set

    def memory_timing(self, memory: MemoryRecord) -> tuple[float, float, int, int]:
        """What a fader needs to know of a memory as it was set."""
        return memory.salience, 1.0, memory.tick, self.memories_since.get(memory.id, memory.tick)

    def oldest_memories(self) -> list[MemoryRecord]:
        return sorted(self.memories.values(), key=lambda memory: memory.order)

    @property
    def emotion(self) -> Mood | None:
        """None until something first moves it from the baseline."""
        if self.felt is None:
            return None
        (emotion, since), fading = self.felt, self.fading
        if fading and fading.baseline and self.tick > since:
            return eased(emotion, fading.baseline, fading.emotion_retention, self.tick - since)
        return emotion

    @property
    def relationships(self) -> HashTrieMap[str, RelationshipRecord]:
        return self.kept.of(RelationshipRecord)

    def oldest_relationships(self) -> list[RelationshipRecord]:
        return sorted(self.relationships.values(), key=lambda it: it.order)

    @property
    def grounds(self) -> HashTrieMap[str, GroundsRecord]:
        return self.kept.of(GroundsRecord)

    def claims(self) -> set[Claim]:
        """Those that it holds, or has grounds for."""
        return {it.claim for it in self.holdings.records}.union(
            it.claim for it in self.grounds.values()
        )

    @property
    def sessions(self) -> HashTrieMap[str, SessionRecord]:
        return self.kept.of(SessionRecord)

    def snapshot(self, *, with_shelf: bool = True) -> list[MindChange]:
        """The changes that make this mind from an empty one."""
        held = self.holdings
        timed: list[tuple[int, MindChange]] = [
            (
                since,
                HoldingSet(
                    change="kept",
                    record=record,
                    confidence=confidence,
                    revision=revision + held.sweeps,
                ),
            )
            for record, confidence, revision, since in zip(
                held.records, held.confidence, held.revisions, held.since, strict=True
            )
        ]
        timed += [
            (self.memory_timing(it)[3], it)
            for it in sorted(self.memories_as_set.values(), key=lambda it: it.order)
        ]
        timed += [(self.felt[1], self.felt[0])] if self.felt else []
        changes: list[MindChange] = [self.fading] if self.fading else []
        for tick, alike in groupby(timed, itemgetter(0)):
            changes += [Stamp(tick), *(change for _, change in alike)]
        hidden = dict(self.hidden.items()) if with_shelf else {}
        residue = Residue(
            serial=self.serial,
            hidden=list(hidden),
            faded=tuple(text for text, how in hidden.items() if how == FADED),
            buried=list(self.buried),
            spent=dict(self.spent.items()),
        )
        return [
            *changes,
            Stamp(self.tick),
            *self.kept.records(),
            HookState(packed(self.state)),
            residue,
        ]


class _FadedMemories(Mapping[str, MemoryRecord]):
    def __init__(self, mind: Mind) -> None:
        self._mind = mind

    def __getitem__(self, name: str) -> MemoryRecord:
        mind = self._mind
        memory, fader = mind.memories_as_set[name], mind.memory_fader
        if memory.pinned or not fader:
            return memory
        return replace(memory, salience=fader.left(*mind.memory_timing(memory), mind.tick)[0])

    def __iter__(self) -> Iterator[str]:
        return iter(self._mind.memories_as_set)

    def __len__(self) -> int:
        return len(self._mind.memories_as_set)


BLANK = Mind()
