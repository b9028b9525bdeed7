"""The part of a view that only grows: canon, and the claims that a character has lost.

Once it is large, snapshots leave it in the file, and an entry is read when it is asked for. So
opening a world, or reading its past, does not cost what the world has piled up.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Protocol

from rpds import HashTrieMap


class Stored(Protocol):
    """A shelf's entries in the file, as they stood at one snapshot."""

    since: int
    until: int
    """The moment of that snapshot."""

    def get(self, key: str) -> Any: ...

    def items(self) -> dict[str, Any]: ...


class Shelf:
    """A mapping that never changes. `recent` lies over `stored`, with None for what has gone."""

    __slots__ = ("layers",)

    def __init__(self, recent: HashTrieMap[str, Any] | None = None, stored: Stored | None = None):
        self.layers = HashTrieMap() if recent is None else recent, stored

    def __bool__(self) -> bool:
        """False only if it is empty."""
        return any(self.layers)

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def get(self, key: str) -> Any:
        recent, stored = self.layers
        return recent.get(key) if stored is None or key in recent else stored.get(key)

    def with_entry(self, key: str, value: Any) -> Shelf:
        """A value of None removes the entry."""
        recent, stored = self.layers
        is_gone = value is None and stored is None
        return Shelf(recent.discard(key) if is_gone else recent.insert(key, value), stored)

    def items(self) -> Iterator[tuple[str, Any]]:
        recent, stored = self.layers
        entries = (stored.items() if stored else {}) | dict(recent.items())
        return ((key, value) for key, value in entries.items() if value is not None)

    def lighten(self, saved: Shelf, stored: Stored) -> None:
        """Let go of what is now in the file, which has `saved`, an earlier state of this shelf."""
        recent, written = self.layers[0], saved.layers[0]
        left = {
            key: None for key, value in written.items() if value is not None and key not in recent
        }
        left |= {key: value for key, value in recent.items() if written.get(key, self) != value}
        self.layers = HashTrieMap(left), stored


EMPTY_SHELF = Shelf()
