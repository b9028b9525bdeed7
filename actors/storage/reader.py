"""Reading the file, from any thread, through one read-only connection."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ..state.clock_state import ClockState
from ..state.log import CLOCK, EVENT_BITS, STAGE, Attempt, EventFilter, EventRecord, Note
from ..state.mind import BLANK
from ..state.stage import Stage
from ..values.errors import StorageError
from ..values.prose import Prose
from . import file_format
from .codec import Decoder, checked
from .connect import open_to_read
from .lineage import Lineage

_CACHED_VIEWS = 2048


class Head(NamedTuple):
    """The present as the file has it, and the highest number that any moment has had."""

    number: int
    rewinds: int
    highest: int


class Loaded(NamedTuple):
    """An actor's view, the moment of its last change, and the bytes that it took to make."""

    view: Any
    moment: int = 0
    snapshot_bytes: int = 0
    change_bytes: int = 0


class Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._views: dict[str, Loaded] = {}
        self._decoder = Decoder(self._text_of)
        with file_format.reporting(path, "open"), ExitStack() as stack:
            self._db, self.format = open_to_read(path, stack)
            self._held = stack.pop_all()

    def close(self) -> None:
        with self._lock:
            self._held.close()

    def upgrade_in_memory(self) -> None:
        """A reader may not write, so it migrates a private copy of an older file."""
        assert self.format
        with file_format.reporting(self.path, "read"):
            copy = sqlite3.connect("", check_same_thread=False, isolation_level=None)
            self._db.backup(copy)
            self._held.close()
            self._db = self._held.enter_context(closing(copy))
            copy.executescript(file_format.upgrade(self.format))

    def rows(self, sql: str, *values: Any) -> list[Any]:
        try:
            with self._lock:
                return self._db.execute(sql, values).fetchall()
        except sqlite3.ProgrammingError:
            raise StorageError("the world is closed.") from None
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise file_format.storage_error(self.path, "read", error) from error

    def decoded(self, decode: Callable[[Any], Any], saved: Any) -> Any:
        """What was saved always decodes and replays, so whatever goes wrong is damage."""
        try:
            return decode(saved)
        except (ValueError, LookupError, TypeError, AssertionError, msgspec.DecodeError) as error:
            raise file_format.damaged(self.path) from error

    def _text_of(self, key: bytes) -> str:
        ((stored,),) = self.rows("SELECT CAST(text AS BLOB) FROM prose WHERE key = ?", key)
        if (words := Prose(bytes(stored).decode())).key != key:
            raise file_format.damaged(self.path)
        return words.text

    def scan(
        self,
        query: str,
        values: Sequence[Any],
        lineage: Lineage,
        *,
        downward: bool = False,
        bits: int = 0,
        start: int = 0,
    ) -> Iterator[Any]:
        """The rows that lie on a lineage, fetched as they are wanted.

        The query's first column is `place`: a moment's number, followed by `bits` more. It ends
        with a WHERE clause. What a rewind left behind is jumped over.
        """
        order = "DESC" if downward else "ASC"
        sql = f"{query} AND place BETWEEN ? AND ? ORDER BY place {order} LIMIT ?"
        low, high = max(start, lineage.start << bits), ((lineage.last + 1) << bits) - 1
        size = 1 if downward and not bits else 24
        while low <= high:
            rows = self.rows(sql, *values, low, high, size)
            yield from (row for row in rows if lineage.includes(row[0] >> bits))
            if len(rows) < size:
                return
            place = rows[-1][0] + (-1 if downward else 1)
            nearest = lineage.nearest(place >> bits, downward=downward)
            if nearest is None:
                return
            if downward:
                high = min(place, ((nearest + 1) << bits) - 1)
            else:
                low = max(place, nearest << bits)
            size = min(size * 2, 512)

    def whole_table(self, table: str, first_column: str) -> Iterator[list[Any]]:
        """Every row, in batches. Other reads wait until the last has been taken."""
        with self._lock, file_format.reporting(self.path, "read"):
            cursor = self._db.execute(f"SELECT {first_column}, * FROM {table}")
            yield from iter(lambda: cursor.fetchmany(1000), [])

    def latest(self, query: str, value: Any, lineage: Lineage) -> Any:
        return next(self.scan(query, [value], lineage, downward=True), None)

    def head(self) -> Head | None:
        if self.format is None:
            return None
        ((highest, count, after, target),) = self.rows(
            "SELECT highest, count, after, target FROM (SELECT max(number) AS highest FROM moments)"
            " LEFT JOIN (SELECT * FROM rewinds ORDER BY count DESC LIMIT 1)"
        )
        if not highest and self.rows("SELECT 1 FROM changes LIMIT 1"):
            raise file_format.damaged(self.path)
        return highest and Head(target if after == highest else highest, count or 0, highest)

    def digest(self, number: int) -> str | None:
        found = self.rows("SELECT digest FROM moments WHERE number = ?", number)
        return str(found[0][0].hex()) if found else None

    def lineage(self, number: int) -> Lineage:
        spans = []
        while number:
            branch = self.rows(
                "SELECT number, parent FROM moments INDEXED BY branches"
                " WHERE parent != number - 1 AND number <= ? ORDER BY number DESC LIMIT 1",
                number,
            )
            first, parent = branch[0] if branch else (1, 0)
            spans.append((first, number))
            number = parent
        return Lineage.of(spans[::-1])

    def end_of_tick(self, lineage: Lineage, tick: int) -> int | None:
        row = self.latest("SELECT number AS place FROM moments WHERE tick = ?", tick, lineage)
        return int(row[0]) if row else None

    def last_change(self, actor: str, lineage: Lineage) -> int:
        row = self.latest("SELECT moment AS place FROM changes WHERE actor = ?", actor, lineage)
        return row[0] if row else 0

    def load(self, actor: str, lineage: Lineage) -> Loaded:
        """An actor's view, from its last snapshot or, if nearer, from the view last loaded."""
        decode = self._decoder.changes(actor)

        def replay(rows: list[Any]) -> Iterator[Any]:
            return (change for _, body in rows for change in decode(body))

        blank: Any = {CLOCK: ClockState, STAGE: Stage}.get(actor, lambda: BLANK)()
        start = self._views.get(actor)
        if start is None or not lineage.includes(start.moment):
            start = Loaded(blank)
        snapshots = "SELECT moment AS place, body FROM snapshots WHERE actor = ?"
        since = self.scan(snapshots, [actor], lineage, downward=True, start=start.moment + 1)
        if row := next(since, None):
            start = Loaded(self.decoded(blank.after, replay([row])), row[0], len(row[1]))
        changes = "SELECT moment AS place, body FROM changes WHERE actor = ?"
        rows = list(self.scan(changes, [actor], lineage, start=start.moment + 1))
        if rows:
            view = self.decoded(start.view.after, replay(rows))
            size = start.change_bytes + sum(len(body) + ROW_BYTES for _, body in rows)
            start = Loaded(view, rows[-1][0], start.snapshot_bytes, size)
        if len(self._views) >= _CACHED_VIEWS:
            self._views = {}
        self._views[actor] = start
        return start


ROW_BYTES = 128
"""What a row of changes is reckoned to cost beyond its body, in deciding when to snapshot."""


class SavedLog:
    """The saved history along one lineage."""

    def __init__(self, reader: Reader, lineage: Lineage) -> None:
        self._reader, self._lineage, self._decoder = reader, lineage, reader._decoder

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
