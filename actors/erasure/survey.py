"""A saved history on all its branches, and what must be known of it before anything is erased."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import Any

from ..state.claims import THINKS, Claim, claim_of
from ..state.definitions import Definitions
from ..state.log import STAGE, EventRecord
from ..state.stage_records import Entity, FactRecord, PredicateRecord
from ..storage.reader import Reader

_NUMBERED = re.compile(rb"\[erased (\d{1,15})\]")
_PROSE_KEY = re.compile(rb"\xc4\x10(?=(.{16}))", re.DOTALL)
"""How MessagePack begins 16 bytes."""

BODIES = {
    "events": "body",
    "changes": "body",
    "snapshots": "body",
    "shelves": "body",
    "moments": "notes",
    "attempts": "result",
    "rewinds": "result",
}
"""The column of each table that has records or JSON."""


def prose_keys_in(body: bytes) -> list[bytes]:
    """At least those that a body refers to, found without decoding it."""
    return _PROSE_KEY.findall(body)


class Survey:
    def __init__(self, reader: Reader, pace: Callable[[], None]) -> None:
        self.reader, self.pace = reader, pace
        self.lineage = lru_cache(maxsize=4096)(reader.lineage)
        self.ids: set[str] = set()
        """Of entities, predicates, facts and definitions."""
        self._with_values: set[str] = set()
        self._with_ids: set[str] = set()
        for _, record in self.records(STAGE):
            if isinstance(record, Entity | FactRecord | PredicateRecord):
                self.ids.add(record.id)
            if isinstance(record, PredicateRecord):
                if record.object == "value":
                    self._with_values.add(record.id)
                if record.object == "entity" or record.implicit:
                    self._with_ids.add(record.id)
            elif isinstance(record, Definitions):
                defined = (*record.rules, *record.goals, *record.actions, *record.arcs)
                self.ids.update(it.id for it in defined)  # type: ignore[attr-defined]
        self.types = {it for (it,) in reader.rows("SELECT DISTINCT type FROM events")}

    def rows(self, table: str, columns: str, where: str = "1", *values: Any) -> Iterator[Any]:
        """Oldest first, each with its rowid before it. The world's reads go on meanwhile."""
        if table == "shelves":  # It has no rowid.
            query = f"SELECT 0, {columns} FROM shelves WHERE actor = ? AND {where}"
            for (actor,) in self.reader.rows("SELECT DISTINCT actor FROM shelves"):
                for row in self.reader.rows(query, actor, *values):
                    self.pace()
                    yield row
            return
        query = f"SELECT rowid, {columns} FROM {table} NOT INDEXED WHERE rowid > ? AND {where}"
        last = -1
        while rows := self.reader.rows(f"{query} ORDER BY rowid LIMIT 256", last, *values):
            for row in rows:
                self.pace()
                yield row
            last = rows[-1][0]

    def changes(self, actor: str, body: bytes) -> list[Any]:
        found: list[Any] = self.reader.decoded(self.reader.decoder.changes(actor), body)
        return found

    def event(self, body: bytes) -> EventRecord:
        found: EventRecord = self.reader.decoded(self.reader.decoder.event, body)
        return found

    def records(self, actor: str) -> Iterator[tuple[int, Any]]:
        """All that is saved of an actor, with the moments: its changes, and then its snapshots."""
        for table in ("changes", "snapshots"):
            for _, moment, body in self.rows(table, "moment, body", "actor = ?", actor):
                yield from ((moment, it) for it in self.changes(actor, body))
        for _, moment, body in self.rows("shelves", "moment, body", "actor = ?", actor):
            if body:
                yield moment, self.reader.decoded(self.reader.decoder.shelved, body)

    def bodies(self) -> Iterator[bytes]:
        for table, column in BODIES.items():
            yield from (body for _, body in self.rows(table, column) if body)

    def value_of(self, core: Claim) -> str | None:
        """A claim's object, if it is free text. A predicate may have had several shapes."""
        is_id = core.object in self.ids and core.predicate not in self._with_values - self._with_ids
        is_known = core.predicate in self._with_ids - self._with_values
        return None if is_id or (is_known and " " not in (core.object or "")) else core.object

    def is_claim(self, text: str) -> bool:
        claim = claim_of(*text.split())
        return claim.subject in self.ids and claim.predicate in {THINKS, *self._with_values}

    def next_number(self) -> int:
        """One that no earlier erasure has given, so that different values stay different."""
        return next(self._numbers)

    @cached_property
    def _numbers(self) -> Iterator[int]:
        marked = self.rows("prose", "CAST(text AS BLOB)", "instr(text, '[erased ')")
        names = (name.encode() for (name,) in self.reader.rows("SELECT name FROM saves"))
        texts = chain(self.bodies(), (text for _, text in marked), names)
        return count(1 + max((int(n) for it in texts for n in _NUMBERED.findall(it)), default=0))
