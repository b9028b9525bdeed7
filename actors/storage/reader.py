"""Reading the file, from any thread, through one read-only connection."""

import copy
import sqlite3
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ..search.likeness import Embeds
from ..values.errors import StorageError
from ..values.prose import Prose
from . import file_format
from .codec import Decoder
from .connect import open_to_read
from .lineage import Lineage, Span


class Head(NamedTuple):
    """The present as the file has it, and the highest number that any moment has had."""

    number: int
    rewinds: int
    highest: int


def _private(stack: ExitStack) -> sqlite3.Connection:
    """SQLite keeps it in memory, and what does not fit there in a file without a name."""
    db = sqlite3.connect("", check_same_thread=False, isolation_level=None, cached_statements=512)
    return stack.enter_context(closing(db))


class Reader:
    def __init__(self, path: Path | None) -> None:
        """Without a path, a private database that ends with this, and is written through it."""
        self.is_private, self.path = path is None, path or Path("the world's temporary file")
        self._lock = threading.RLock()
        self.embedder: Embeds | None = None
        """That of the world which has the file open, if it has one."""
        with file_format.reporting(self.path, "open"), ExitStack() as stack:
            if path:
                self._db, self.format = open_to_read(path, stack)
            else:
                self._db, self.format = _private(stack), file_format.current_format()
                self._db.executescript(f"PRAGMA journal_mode = MEMORY; {file_format.creation()}")
            self._begin_edition()
            self._held = stack.pop_all()

    def _begin_edition(self) -> None:
        """A reader, and whatever is cached under it, is good until the file is rewritten."""
        self.decoder = Decoder(self._text_of)
        self.edition, self.compacted = self._edition()
        """How often it has been, and the highest number that a dropped moment may have had."""
        self._is_unchecked = False
        self._successor: Reader | None = None

    def _edition(self) -> tuple[int, int]:
        if (self.format or 0) < 2:
            return 0, 0
        found = self.rows("SELECT number, compacted FROM edition")
        if len(found) != 1:
            raise file_format.damaged(self.path)
        return found[0][0], found[0][1]

    def is_current(self) -> bool:
        """Whether all that it has read, for any thread, was of its own edition."""
        if self._is_unchecked:
            with self._lock:
                if not self._successor and self._edition()[0] != self.edition:
                    successor = copy.copy(self)
                    successor._begin_edition()
                    self._successor = successor
                self._is_unchecked = False
        return not self._successor

    def renewed(self) -> "Reader":
        """The reader of the file's present edition. It has the same connection."""
        self._is_unchecked = True
        return self if self.is_current() or not self._successor else self._successor.renewed()

    def editions(self) -> Iterator["Reader"]:
        """It, and those that are known to have followed it."""
        reader: Reader | None = self
        while reader:
            yield reader
            reader = reader._successor

    def copy_to(self, db: sqlite3.Connection) -> None:
        with self._lock:
            self._db.backup(db)

    @contextmanager
    def alone(self) -> Iterator[sqlite3.Connection]:
        """The connection of a private database, for a writer."""
        with self._lock, file_format.reporting(self.path, "write to"):
            yield self._db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction on a private database."""
        with self.alone() as db, db:
            db.execute("BEGIN")
            yield db

    def pace(self) -> None:
        """Long work calls this between its pieces."""

    def close(self) -> None:
        with self._lock:
            self._held.close()

    def upgrade_in_memory(self) -> None:
        """A reader may not write, so it migrates a private copy of an older file."""
        assert self.format
        with file_format.reporting(self.path, "read"), ExitStack() as stack:
            self._db.backup(private := _private(stack))
            file_format.migrate(private, self.format, self.path)
            self._held.close()
            self._db, self._held = private, stack.pop_all()

    def rows(self, sql: str, *values: Any) -> list[Any]:
        try:
            with self._lock:
                self._is_unchecked = True
                return self._db.execute(sql, values).fetchall()
        except sqlite3.ProgrammingError:
            raise StorageError("the world is closed.") from None
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise file_format.storage_error(self.path, "read", error) from error

    def decoded(self, decode: Callable[[Any], Any], saved: Any) -> Any:
        """What was saved always decodes and replays, so whatever goes wrong is damage."""
        try:
            return decode(saved)
        except file_format.DAMAGE as error:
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
        stop: int = 2**63,
    ) -> Iterator[Any]:
        """The rows that lie on a lineage, fetched as they are wanted.

        The query's first column is `place`: a moment's number, followed by `bits` more. It ends
        with a WHERE clause. What a rewind left behind is jumped over.
        """
        order = "DESC" if downward else "ASC"
        sql = f"{query} AND place BETWEEN ? AND ? ORDER BY place {order} LIMIT ?"
        low, high = max(start, lineage.start << bits), min(stop, (lineage.last + 1) << bits) - 1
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
            self._is_unchecked = True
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
        if highest and (after or 0) >= highest:  # Compaction may have dropped what was left behind.
            return Head(target, count, after)
        return highest and Head(highest, count or 0, highest)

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

    def changed_in(self, spans: Iterable[Span], most: int) -> set[str] | None:
        """The actors that some moments changed, unless those have more than `most` rows."""
        found: list[Any] = []
        for first, last in spans:
            query = "SELECT actor FROM changes WHERE rowid >= ? AND rowid < ? LIMIT ?"
            found += self.rows(query, self._first_row(first), self._first_row(last + 1), most + 1)
            if len(found) > most:
                return None
        return {actor for (actor,) in found}

    def changes_in(self, moment: int) -> list[tuple[str, bytes]]:
        query = "SELECT actor, body FROM changes WHERE rowid >= ? AND rowid < ?"
        return self.rows(query, self._first_row(moment), self._first_row(moment + 1))

    def _first_row(self, moment: int) -> int:
        """Rows of changes lie in the order of their moments."""
        query = "SELECT moment FROM changes WHERE rowid >= ? ORDER BY rowid LIMIT 1"
        ((highest,),) = self.rows("SELECT max(rowid) FROM changes")
        return bisect_left(
            range((highest or 0) + 1), moment, key=lambda it: self.rows(query, it)[0][0]
        )

    def last_change(self, actor: str, lineage: Lineage) -> int:
        row = self.latest("SELECT moment AS place FROM changes WHERE actor = ?", actor, lineage)
        return row[0] if row else 0


class PacedReader(Reader):
    """Long work on history goes through these two methods, and so gives way to a game."""

    def __init__(self, path: Path | None, pace: Callable[[], None]) -> None:
        super().__init__(path)
        self._pace = pace

    def pace(self) -> None:
        self._pace()

    def whole_table(self, table: str, first_column: str) -> Iterator[list[Any]]:
        for rows in super().whole_table(table, first_column):
            self._pace()
            yield rows

    def decoded(self, decode: Callable[[Any], Any], saved: Any) -> Any:
        self._pace()
        return super().decoded(decode, saved)
