"""With `process=True` the game reads the file itself, and the embedder is in the other process."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from ...actors.search.likeness import Embeds

_PIPE_S = 0.05
"""Allowed for the way there and back."""


class EmbedQuery(NamedTuple):
    """With no text, it asks only how things stand."""

    text: str


class Embedded(NamedTuple):
    vector: bytes | None
    arrivals: int
    unsaved: dict[bytes, bytes]
    pending: int
    error: str | None


def answer_to(query: EmbedQuery, embedder: Embeds) -> Embedded:
    return Embedded(
        vector=embedder.of_query(query.text),
        arrivals=embedder.arrivals,
        unsaved=embedder.unsaved.copy(),
        pending=embedder.pending(),
        error=embedder.error(),
    )


class RemoteEmbedder:
    def __init__(
        self, model: str, timeout_s: float, ask: Callable[[EmbedQuery], Future[Embedded]]
    ) -> None:
        self.model, self.timeout_s, self._ask = model, timeout_s, ask
        self.arrivals, self.unsaved = 0, dict[bytes, bytes]()
        self._pending, self._error = 1, ""

    def of_query(self, text: str) -> bytes | None:
        try:
            answer = self._ask(EmbedQuery(text)).result(min(self.timeout_s + _PIPE_S, 1e6))
        except TimeoutError:
            self._pending = self._pending or 1
            return None
        self.unsaved, self.arrivals = answer.unsaved, answer.arrivals
        self._pending, self._error = answer.pending, answer.error or ""
        return answer.vector

    def pending(self) -> int:
        self.of_query("")
        return self._pending

    def error(self) -> str | None:
        return self._error or None
