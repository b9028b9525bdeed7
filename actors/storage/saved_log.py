"""The history in the file, as the `Log` that rules ask."""

import heapq
from collections.abc import Collection, Iterable, Iterator
from functools import cache, partial
from itertools import chain, groupby, pairwise
from operator import itemgetter
from typing import Any

from msgspec.structs import replace

from ..state.log import (
    EVENT_BITS,
    Attempt,
    Audience,
    EventFilter,
    EventRecord,
    Gap,
    Note,
    Resumed,
    Row,
)
from .codec import checked
from .crowds import crowd_of
from .indexes import heard_in, of_session, placed_at
from .lineage import Lineage
from .reader import Reader
from .views import load_view

_KEY = itemgetter(0)
_RESUMING = Gap()
_MOST_TYPES = 100
"""More are sifted after the query, since SQLite may allow it only 999 values."""

_MENTIONERS = """
WITH RECURSIVE each(actor) AS (
    SELECT '' UNION ALL
    SELECT (SELECT min(actor) FROM mentions WHERE mention = ?1 AND actor > each.actor)
    FROM each WHERE actor IS NOT NULL)
SELECT actor FROM each WHERE actor > ''
"""
"""It steps from one actor to the next, however often each was told."""


class SavedLog:
    """The saved history along one lineage."""

    def __init__(self, reader: Reader, lineage: Lineage) -> None:
        self._reader, self._lineage, self._decoder = reader, lineage, reader.decoder

    def events(
        self, where: EventFilter, *, newest_first: bool = False, start: int = 0
    ) -> Iterator[tuple[int, EventRecord]]:
        listed = partial(self._listed, where.types, newest_first)
        if where.session:
            rows = listed(of_session(where.session), start)
        elif character := where.character:
            in_crowds = (
                row
                for space, first, stop in self._stays(character, newest_first)
                if stop > start
                for row in listed(heard_in(space), max(first, start), stop)
            )
            merged = heapq.merge(
                listed(character, start), in_crowds, key=_KEY, reverse=newest_first
            )
            rows, where = (
                (next(same) for _, same in groupby(merged, _KEY)),
                where._replace(character=None),
            )
        else:
            rows = listed(where.space and placed_at(where.space), start)
        for key, body in rows:
            if where.admits(event := self._event(key, body)):
                yield key, event

    def _listed(
        self,
        types: Collection[str],
        newest_first: bool,
        name: str | None,
        start: int,
        stop: int = 2**63,
    ) -> Iterator[Any]:
        query, values = "SELECT key AS place, body FROM events WHERE 1", []
        if name:
            query = (
                "SELECT sightings.key AS place, body FROM sightings CROSS JOIN events USING (key)"
                " WHERE character = ?"
            )
            values.append(name)
        if 0 < len(types) <= _MOST_TYPES:
            query += f" AND type IN ({','.join('?' * len(types))})"
            values += types
        return self._reader.scan(
            query,
            values,
            self._lineage,
            downward=newest_first,
            bits=EVENT_BITS,
            start=start,
            stop=stop,
        )

    def _stays(self, character: str, newest_first: bool) -> Iterator[tuple[str, int, int]]:
        """Each crowded space that a character has been in, with the keys of that time's events."""
        query = "SELECT key AS place, space FROM stays WHERE character = ?"
        rows = self._reader.scan(
            query, [character], self._lineage, downward=newest_first, bits=EVENT_BITS
        )
        end = [(2**63, None)]
        for pair in pairwise(chain(end, rows) if newest_first else chain(rows, end)):
            (first, space), (stop, _) = pair[::-1] if newest_first else pair
            if space:
                yield space, first, stop

    def _event(self, key: int, body: bytes) -> EventRecord:
        event: EventRecord = self._reader.decoded(self._decoder.event, body)
        if event.crowd is None:
            return event
        rooms = partial(crowd_of, self._reader, key >> EVENT_BITS, event.crowd)
        return replace(event, seen=Audience(event.seen, cache(rooms)))

    def every_event(self) -> Iterator[tuple[int, EventRecord]]:
        return self.events(EventFilter())

    def event(self, name: str) -> EventRecord | None:
        return keyed[1] if (keyed := self.keyed_event(name)) else None

    def keyed_event(self, name: str) -> tuple[int, EventRecord] | None:
        query = "SELECT key AS place, body FROM events WHERE id = ?"
        row = next(self._reader.scan(query, [name], self._lineage, bits=EVENT_BITS), None)
        return row and (row[0], self._event(*row))

    def owner(self, key: str) -> str | None:
        query = "SELECT moment AS place, character FROM owners WHERE name = ?"
        row = self._reader.latest(query, key, self._lineage)
        return str(row[1]) if row else None

    def attempt(self, key: str) -> Attempt | None:
        """That of a rewind, or of a write to no moment, always counts: no rewind undoes it."""
        reader = self._reader
        query = (
            "SELECT moment AS place, fingerprint, result, until_tick FROM attempts WHERE name = ?"
        )
        if row := reader.latest(query, key, self._lineage):
            return Attempt(row[1], reader.decoded(checked, row[2]), row[3])
        lasting = reader.rows(
            "SELECT fingerprint, result FROM rewinds WHERE attempt = ?1 UNION ALL"
            " SELECT fingerprint, result FROM attempts WHERE name = ?1 AND moment = 0",
            key,
        )
        return Attempt(lasting[0][0], reader.decoded(checked, lasting[0][1])) if lasting else None

    def changes(self, actor: str, mentions: Collection[int] = ()) -> Iterator[Row]:
        reader, decode = self._reader, self._decoder.changes(actor)
        query = "SELECT moment AS place, tick, body FROM {} CROSS JOIN moments ON number = moment"
        rows: Iterable[Any] = reader.scan(
            f"{query.format('changes')} WHERE actor = ?", [actor], self._lineage
        )
        if mentions:
            query = query.format("mentions CROSS JOIN changes USING (actor, moment)")
            each = (
                reader.scan(f"{query} WHERE mention = ? AND actor = ?", [it, actor], self._lineage)
                for it in mentions
            )
            rows = (next(same) for _, same in groupby(heapq.merge(*each), _KEY))
        for number, tick, body in rows:
            yield number, tick, (changes := reader.decoded(decode, body))
            if changes and changes[0] == _RESUMING:
                view = load_view(reader, actor, reader.lineage(number)).view
                yield number, tick, [Resumed(), *view.snapshot()]

    def mentions(self, actor: str, mention: int) -> bool:
        query = "SELECT moment AS place FROM mentions WHERE mention = ? AND actor = ?"
        return any(self._reader.scan(query, [mention, actor], self._lineage, downward=True))

    def mentioners(self, mention: int) -> Iterator[str]:
        return (actor for (actor,) in self._reader.rows(_MENTIONERS, mention))

    def notes(self) -> Iterator[tuple[int, Note]]:
        query = (
            "SELECT number AS place, tick, notes FROM moments INDEXED BY noted"
            " WHERE notes IS NOT NULL"
        )
        for _, tick, body in self._reader.scan(query, [], self._lineage):
            for note in self._reader.decoded(self._decoder.notes, body):
                yield tick, note
