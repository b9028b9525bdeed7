"""The history in the file, as the `Log` that rules ask."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..state.log import EVENT_BITS, Attempt, EventFilter, EventRecord, Note
from .codec import checked
from .lineage import Lineage
from .reader import Reader


class SavedLog:
    """The saved history along one lineage."""

    def __init__(self, reader: Reader, lineage: Lineage) -> None:
        self._reader, self._lineage, self._decoder = reader, lineage, reader.decoder

    def events(
        self, where: EventFilter, *, newest_first: bool = False, start: int = 0
    ) -> Iterator[tuple[int, EventRecord]]:
        query, values = "SELECT key AS place, body FROM events WHERE 1", []
        if character := where.character or (
            where.session and self.owner(f"session {where.session}")
        ):
            query = (
                "SELECT sightings.key AS place, body FROM sightings CROSS JOIN events USING (key)"
                " WHERE character = ?"
            )
            values.append(character)
        elif where.session:
            return
        if where.types:
            query += f" AND type IN ({','.join('?' * len(where.types))})"
            values += where.types
        reader = self._reader
        for key, body in reader.scan(
            query, values, self._lineage, downward=newest_first, bits=EVENT_BITS, start=start
        ):
            if where.admits(event := reader.decoded(self._decoder.event, body)):
                yield key, event

    def event(self, name: str) -> EventRecord | None:
        query = "SELECT key AS place, body FROM events WHERE id = ?"
        row = next(self._reader.scan(query, [name], self._lineage, bits=EVENT_BITS), None)
        return row and self._reader.decoded(self._decoder.event, row[1])

    def owner(self, key: str) -> str | None:
        query = "SELECT moment AS place, character FROM owners WHERE name = ?"
        row = self._reader.latest(query, key, self._lineage)
        return str(row[1]) if row else None

    def attempt(self, key: str) -> Attempt | None:
        """A rewind's attempt always counts, since no later rewind undoes it."""
        reader = self._reader
        query = (
            "SELECT moment AS place, fingerprint, result, until_tick FROM attempts WHERE name = ?"
        )
        if row := reader.latest(query, key, self._lineage):
            return Attempt(row[1], reader.decoded(checked, row[2]), row[3])
        rewinds = reader.rows("SELECT fingerprint, result FROM rewinds WHERE attempt = ?", key)
        return Attempt(rewinds[0][0], reader.decoded(checked, rewinds[0][1])) if rewinds else None

    def changes(self, actor: str) -> Iterator[tuple[int, Sequence[Any]]]:
        reader, decode = self._reader, self._decoder.changes(actor)
        query = (
            "SELECT moment AS place, tick, body FROM changes CROSS JOIN moments ON number = moment"
            " WHERE actor = ?"
        )
        for _, tick, body in reader.scan(query, [actor], self._lineage):
            yield tick, reader.decoded(decode, body)

    def notes(self) -> Iterator[tuple[int, Note]]:
        query = "SELECT number AS place, tick, notes FROM moments WHERE notes IS NOT NULL"
        for _, tick, body in self._reader.scan(query, [], self._lineage):
            for note in self._reader.decoded(self._decoder.notes, body):
                yield tick, note
