"""Vectors in the file. An embedder's serves any memory with its text, and a caller's only one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..search.bm25 import Document
from ..search.likeness import Embeds, Given, model_of
from .codec import checked, with_checksum
from .lineage import Lineage
from .reader import Reader

_AT_ONCE = 500
"""SQLite may allow a query only 999 values."""


def vector_row(model: str, prose: bytes, body: bytes, memory: str = "", moment: int = 0) -> Any:
    return model, prose, memory, moment, with_checksum(body)


def unsaved_rows(reader: Reader) -> list[Any]:
    """The embedder's latest, but for those whose text the file no longer has."""
    if not (embedder := reader.embedder):
        return []
    return [
        vector_row(embedder.model, key, body)
        for key, body in embedder.unsaved.copy().items()
        if reader.rows("SELECT 1 FROM prose WHERE key = ?", key)
    ]


class SavedVectors(NamedTuple):
    reader: Reader
    lineage: Lineage
    given: tuple[Given, ...] = ()
    """Those of drafts, which the file does not have yet."""

    @property
    def embedder(self) -> Embeds | None:
        return self.reader.embedder

    def with_given(self, given: Given) -> SavedVectors:
        return SavedVectors(self.reader, self.lineage, (*filter(None, self.given), given))

    def of(self, memories: Sequence[Document], model: str, size: int | None) -> list[bytes | None]:
        is_current, embedder = model == model_of(self), self.embedder
        # Before the file is read, or one that is saved meanwhile would be in neither.
        unsaved = embedder.unsaved.copy() if embedder and is_current else {}
        found = defaultdict[tuple[str, bytes], list[bytes]](list)
        for memory, key, body in self.saved(list({it.content.key for it in memories}), model):
            found[memory, key].append(body)
        given = self.given if is_current else ()

        def best(name: str, key: bytes) -> bytes | None:
            own = (*(it.get((name, key)) for it in given), *found.get((name, key), ()))
            bodies = (*own, unsaved.get(key), *found.get(("", key), ()))
            return next((it for it in bodies if it and size in (None, len(it))), None)

        return [best(it.id, it.content.key) for it in memories]

    def saved(self, keys: Sequence[bytes], model: str) -> Iterator[tuple[str, bytes, bytes]]:
        """The memory's id or nothing, the text's key, and the vector."""
        for start in range(0, len(keys), _AT_ONCE):
            some = keys[start : start + _AT_ONCE]
            query = (
                "SELECT memory, prose, moment, body FROM vectors"
                f" WHERE model = ? AND prose IN ({','.join('?' * len(some))})"
            )
            for memory, key, moment, body in self.reader.rows(query, model, *some):
                if not moment or self.lineage.includes(moment):
                    yield memory, key, self.reader.decoded(checked, body)
