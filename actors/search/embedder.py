"""Embedding on a thread of its own, so that no write waits for it, and a read only briefly."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, Protocol

from ..values.convert import convert_field
from ..values.errors import InvalidError
from ..values.prose import Prose
from ..values.vectors import Vector, as_bytes
from .bm25 import Document

_BATCH = 16
_SIFTED = 256
"""How many memories are looked for in the file at once."""
_CATCH_UP = 64
"""A query waits for the memories before it only if they are no more than this."""
_QUERIES = 256
_FIRST_RETRY_S, _LAST_RETRY_S = 0.5, 60.0


class Owner(Protocol):
    """The world, as the embedder's thread may call on it."""

    def embed(self, texts: list[str]) -> Iterable[Any]: ...

    def memories(self) -> Iterable[Document]: ...

    def lacking(self, memories: Sequence[Document], size: int | None) -> list[Document]: ...

    def saved(self, key: bytes) -> bytes | None: ...

    def save_soon(self) -> None: ...

    def reason_of(self, fault: BaseException | str) -> str: ...

    def report(self, reason: str) -> None: ...


def bodies_of(given: object, count: int) -> list[bytes]:
    """A model's answer for some texts, checked."""
    rows = list(islice(given, count + 1)) if isinstance(given, Iterable) else []
    if len(rows) != count:
        raise InvalidError(f"it must give a list of {count} vectors, one for each text.")
    bodies = [as_bytes(convert_field("vector", it, Vector)) for it in rows]
    if len({len(it) for it in bodies}) > 1:
        raise InvalidError("its vectors must all be of one length.")
    return bodies


class Embedder:
    """Queries go first, then the newest memories. What failed is tried again, alone and later."""

    def __init__(self, model: str, owner: Owner, timeout_s: float, takes_queries: bool) -> None:
        self.model, self.arrivals, self.unsaved = model, 0, dict[bytes, bytes]()
        self._owner, self.timeout_s, self._takes_queries = owner, timeout_s, takes_queries
        self._changed = threading.Condition()
        self._wanted: dict[str, Document] = {}
        self._failed: dict[str, Document] = {}
        self._in_hand: list[Document] = []
        self._query: Prose | None = None
        self._answers: dict[bytes, bytes | None] = {}
        self._size: int | None = None
        self._reviews_due = 1
        self._retry_s, self._retry_at = _FIRST_RETRY_S, 0.0
        self._busy_since: float | None = None
        self._is_slow = self._is_stopped = False
        self._error: str | None = None
        self.thread = threading.Thread(target=self._run, name="evenfall embedder", daemon=True)

    def add(self, memories: Iterable[Document], *, review: bool = False) -> None:
        """With `review`, every memory of the present is looked at."""
        with self._changed:
            self._wanted.update((it.id, it) for it in memories)
            self._reviews_due += review
            self._changed.notify_all()

    def stop(self) -> None:
        with self._changed:
            self._is_stopped = True
            self._changed.notify_all()

    def _waiting(self) -> int:
        return len(self._wanted) + len(self._in_hand) or bool(self._reviews_due)

    def pending(self) -> int:
        with self._changed:
            return self._waiting() + len(self._failed) + len(self.unsaved)

    def error(self) -> str | None:
        return self._error

    def fail(self, fault: BaseException | str) -> None:
        """A fault that lasts is reported once, and only when `error` has it."""
        reason = self._owner.reason_of(fault)
        earlier, self._error = self._error, reason
        if not earlier:
            self._owner.report(reason)

    def of_query(self, text: str) -> bytes | None:
        """One that comes too late is kept for the next time that it is asked."""
        if not (text and self._takes_queries) or self._is_stopped:
            return None
        key, limit = (query := Prose(text)).key, self.timeout_s
        with self._changed:
            if not self._answers.get(key):
                self._answers.pop(key, None)
                self._query = query
                self._changed.notify_all()
            since = self._busy_since
            is_hopeless = self._is_slow or (since is not None and time.monotonic() - since > limit)
            self._changed.wait_for(
                lambda: key in self._answers and not 0 < self._waiting() <= _CATCH_UP,
                0 if is_hopeless else min(limit, threading.TIMEOUT_MAX),
            )
            if key not in self._answers and not self._error:
                self.fail(f"a query took longer than embed_timeout, which is {limit:g} seconds.")
            return self._answers.get(key)

    def _run(self) -> None:
        while job := self._next_job():
            try:
                job()
            except BaseException as fault:  # Nobody else could hear of it.
                self.fail(fault)
                with self._changed:
                    self._failed.update((it.id, it) for it in self._in_hand)
                    self._retry_at = time.monotonic() + self._retry_s
                    self._retry_s = min(2 * self._retry_s, _LAST_RETRY_S)
            with self._changed:
                self._in_hand, self._busy_since = [], None
                self._changed.notify_all()

    def _next_job(self) -> Callable[[], None] | None:
        with self._changed:
            while not self._is_stopped:
                wait_s = self._retry_at - time.monotonic() if self._failed else None
                if query := self._query:
                    self._query = None
                    return lambda: self._answer(query)
                if self._reviews_due:
                    return self._review
                if self._wanted:
                    names = list(islice(reversed(self._wanted), _BATCH))
                    self._in_hand = [self._wanted.pop(it) for it in names]
                    return self._embed_memories
                if wait_s is not None and wait_s <= 0:
                    self._in_hand = [self._failed.pop(next(iter(self._failed)))]
                    return self._embed_memories
                self._changed.wait(wait_s)
        return None

    def _review(self) -> None:
        due, memories = self._reviews_due, iter(self._owner.memories())
        try:
            while not self._is_stopped and (some := list(islice(memories, _SIFTED))):
                lacking = self._owner.lacking(some, self._size)
                self.add(it for it in lacking if it.id not in self._wanted)
        finally:
            with self._changed:
                self._reviews_due -= due

    def _answer(self, query: Prose) -> None:
        """What a player has just said is often both a memory and the query."""
        body = self._answers.get(query.key)
        try:
            body = body or self.unsaved.get(query.key) or self._owner.saved(query.key)
            if not body or self._size not in (None, len(body)):
                body, began = None, time.monotonic()
                try:
                    (body,) = self._embedded([query.text])
                finally:
                    self._is_slow = time.monotonic() - began > self.timeout_s
        finally:
            with self._changed:
                self._answers[query.key] = body
                if len(self._answers) > _QUERIES:
                    del self._answers[next(iter(self._answers))]

    def _embed_memories(self) -> None:
        lacking = self._owner.lacking(self._in_hand, self._size)
        texts = {it.content.key: it.content.text for it in lacking}
        found = {key: body for key in texts if (body := self._answers.get(key))}
        if rest := {key: text for key, text in texts.items() if key not in found}:
            found.update(zip(rest, self._embedded(list(rest.values())), strict=True))
            self._retry_s, self._retry_at = _FIRST_RETRY_S, 0.0
        if found:
            self.unsaved.update(found)
            self.arrivals += 1
            self._owner.save_soon()

    def _embedded(self, texts: list[str]) -> list[bytes]:
        self._busy_since = began = time.monotonic()
        bodies = bodies_of(self._owner.embed(texts), len(texts))
        if self._size != len(bodies[0]):  # Those of another length are another model's.
            self._size = len(bodies[0])
            self.add((), review=True)
        is_late = self._is_slow and time.monotonic() - began > self.timeout_s
        if not (self._failed or is_late):
            self._error = None
        return bodies
