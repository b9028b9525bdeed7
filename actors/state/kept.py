"""Records that a view simply keeps: the latest of each kind, under each key.

A new kind needs only its class. Applying it, saving it, snapshots and rewinds follow from that.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any, TypeVar

from rpds import HashTrieMap

from ..values.record import Tagged


class Kept(Tagged, frozen=True):
    """Subclass the one of the three below that names the owner."""

    def key(self) -> Hashable:
        """What tells it from others of its kind. By default a view has only one."""
        return None

    def is_gone(self) -> bool:
        """Whether it says that there is now nothing under its key."""
        return False


class KeptByMind(Kept, frozen=True):
    pass


class KeptByStage(Kept, frozen=True):
    pass


class KeptByClock(Kept, frozen=True):
    pass


K = TypeVar("K", bound=Kept)
_NONE: HashTrieMap[Any, Any] = HashTrieMap()


class Keeping(dict[type, Any]):
    """One view's kept records, by kind. Never changed once made."""

    __slots__ = ()

    def of(self, kind: type[K]) -> HashTrieMap[Any, K]:
        return self.get(kind, _NONE)  # type: ignore[no-any-return]

    def one(self, kind: type[K]) -> K | None:
        return self.get(kind, _NONE).get(None)  # type: ignore[no-any-return]

    def after(self, record: Kept) -> Keeping:
        after, kind = Keeping(self), type(record)
        records, key = self.get(kind, _NONE), record.key()
        after[kind] = records.discard(key) if record.is_gone() else records.insert(key, record)
        return after

    def records(self) -> Iterator[Any]:
        return (record for records in self.values() for record in records.values())


NOTHING_KEPT = Keeping()
