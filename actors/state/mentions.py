"""What a character's changes are indexed by: a number for each topic and each memory."""

import zlib
from collections.abc import Iterable

from .grounds import GroundsRecord
from .holding_records import HoldingEnded, HoldingSet, Lapsed, TellingDismissed
from .mind_records import Fading, MemoryRecord
from .renaming import Renamed

FADING = -1
"""A change of curve, which the story of any holding needs."""
PACKED = -2
"""Fading that was saved by position, so that one holding's story needs all the others'."""


RENAMED = -3
GAP = -4
"""Where the stage takes up again after compacted history."""


def mention_of(topic: str) -> int:
    """Two topics may share one. That costs a reader time, and nothing else."""
    return zlib.crc32(topic.encode()) >> 1


def mentions_in(changes: Iterable[object]) -> set[int]:
    found = set()
    for change in changes:
        kind = type(change)
        if kind in _ON_A_CLAIM:
            found.add(mention_of(change.claim.topic))  # type: ignore[attr-defined]
        elif kind is MemoryRecord:
            found.add(mention_of(change.id))  # type: ignore[attr-defined]
        elif kind is Renamed:
            found.add(RENAMED)
        elif kind is Fading:
            found.update((FADING, PACKED) if change.by_hook else (FADING,))  # type: ignore[attr-defined]
    return found


_ON_A_CLAIM = frozenset((HoldingSet, HoldingEnded, TellingDismissed, GroundsRecord, Lapsed))
