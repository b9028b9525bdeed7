"""What ranking needs to know of vectors, wherever they are kept."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from .bm25 import Document

CALLERS = ""
"""The model of a caller's vectors, in a world that has no embedder."""
Given = Mapping[tuple[str, bytes], bytes]
"""A caller's vectors, by the memory's id and the key of its text."""


class Embeds(Protocol):
    """A running world's embedder or `embed` hook. Any thread may ask."""

    model: str
    timeout_s: float
    arrivals: int
    """It rises whenever a memory gets a vector."""
    unsaved: dict[bytes, bytes]
    """Vectors that are not yet in the file, by the key of their text."""

    def of_query(self, text: str) -> bytes | None:
        """Waits for no more than `timeout_s`. With no text, it only brings the rest up to date."""

    def pending(self) -> int: ...

    def error(self) -> str | None: ...


class Vectors(Protocol):
    """The vectors of one moment's memories."""

    @property
    def embedder(self) -> Embeds | None: ...

    def of(self, memories: Sequence[Document], model: str, size: int | None) -> list[bytes | None]:
        """Each memory's vector by that model, if it has one of `size` bytes."""

    def with_given(self, given: Given) -> "Vectors": ...


class _NoVectors:
    embedder = None

    def of(self, memories: Sequence[Document], model: str, size: int | None) -> list[bytes | None]:
        return [None] * len(memories)

    def with_given(self, given: Given) -> Vectors:
        return self


NO_VECTORS: Vectors = _NoVectors()


def model_of(vectors: Vectors) -> str:
    return vectors.embedder.model if vectors.embedder else CALLERS
