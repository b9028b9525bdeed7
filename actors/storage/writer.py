"""The one connection that writes."""

import contextlib
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, Literal, TypeVar

import aiosqlite

from ..values.errors import StorageError
from . import file_format
from .asyncio_bridge import AsyncioBridge
from .reader import Reader

T = TypeVar("T")
Rows = dict[str, list[tuple[Any, ...]]]
"""Rows to add, by table. Under `FORGOTTEN_SAVES` are the names of saves to drop."""
FORGOTTEN_SAVES = "forgotten saves"
Durability = Literal["full", "normal", "off"]
_ON_CONFLICT = {"prose": "IGNORE", "vectors": "REPLACE"}
_WITHOUT_JOURNAL = "PRAGMA journal_mode = MEMORY;"
"""Entering and leaving WAL changes a few bytes of the header, in one write. A journal for that,
if a kill left it behind, would keep read-only connections out."""


@lru_cache(maxsize=1024)
def _insert(table: str, columns: int, rows: int) -> str:
    values = ",".join([f"({','.join('?' * columns)})"] * rows)
    # OR FAIL spares SQLite a journal for each statement: a failure rolls everything back anyway.
    return f"INSERT OR {_ON_CONFLICT.get(table, 'FAIL')} INTO {table} VALUES {values}"


def _statements(rows: Rows, most_values: int) -> Iterator[tuple[str, list[Any]]]:
    """Few and large, in few shapes: `executemany` would ask for the GIL again at every row."""
    for table, all_rows in rows.items():
        if table == FORGOTTEN_SAVES:
            yield from (("DELETE FROM saves WHERE name = ?", list(it)) for it in all_rows)
            continue
        start = 0
        while left := len(all_rows) - start:
            most = min(2048, most_values // len(all_rows[0]))
            count = min(most, left if left <= 64 else left - left % 64)
            values = list(chain.from_iterable(all_rows[start : start + count]))
            yield _insert(table, len(all_rows[0]), count), values
            start += count


def commit_privately(reader: Reader, rows: Rows) -> None:
    """A database without a file has no disk to wait for, and so needs no thread."""
    with reader.writing() as db:
        for sql, values in _statements(rows, db.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER)):
            db.execute(sql, values)


class _Connection(sqlite3.Connection):
    """Runs a transaction's statements as it commits, so that all take one trip to its thread."""

    statements: Sequence[tuple[str, list[Any]]] = ()
    errand: Callable[[sqlite3.Connection], None] | None = None
    """Other work for that thread."""

    def commit(self) -> None:
        errand, self.errand = self.errand, None
        if errand:
            errand(self)
        for sql, values in self.statements:
            self.execute(sql, values)
        self.statements = ()
        super().commit()


class Writer:
    def __init__(self, path: Path) -> None:
        self._path, self._bridge = path, AsyncioBridge()
        self._db: aiosqlite.Connection | None = None
        self._in_doubt = False

    async def open(self, version: int | None, durability: Durability) -> None:
        with file_format.reporting(self._path, "open"):
            await self._bridge.run(self._open(version, durability))

    async def _open(self, version: int | None, durability: Durability) -> None:
        def connect() -> sqlite3.Connection:
            self._worker = threading.current_thread()  # aiosqlite stops it, but does not join it.
            db = self._raw = sqlite3.connect(
                self._path, factory=_Connection, isolation_level="IMMEDIATE", cached_statements=512
            )
            self._most_values = db.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER)
            return db

        def migrate(db: sqlite3.Connection) -> None:
            assert version
            file_format.migrate(db, version, self._path)

        self._db = await aiosqlite.Connection(connect, iter_chunk_size=64)
        # A tick of a large cast rewrites the same index pages, so they are kept in the cache, and
        # copied from the log to the file once in several ticks. On macOS a plain sync stops short
        # of the disk.
        script = (
            f"PRAGMA synchronous = {durability}; PRAGMA fullfsync = ON;"
            "PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 6000;"
        )
        if list(await self._db.execute_fetchall("PRAGMA journal_mode")) != [("wal",)]:
            script += f"{_WITHOUT_JOURNAL} PRAGMA journal_mode = WAL;"
        if version is None:
            script += f"BEGIN IMMEDIATE; {file_format.creation()} COMMIT;"
        try:
            await self._db.executescript(script)
            if version and version < file_format.current_format():
                self._raw.errand = migrate
                await self._db.commit()
        finally:
            await self._db.rollback()  # Or the next script would commit half of a failed one.

    async def checkpoint(self) -> None:
        """Copy the log into the file. If that cannot be done now, nothing is lost."""

        async def run(db: aiosqlite.Connection) -> None:
            await db.execute_fetchall("PRAGMA wal_checkpoint(PASSIVE)")

        if self._db and not self._in_doubt:
            with contextlib.suppress(sqlite3.Error):
                await self._bridge.run(run(self._db))

    def _refuse_in_doubt(self) -> None:
        if self._in_doubt:
            raise StorageError(
                f"an earlier write to {self._path} failed, and may or may not have been saved. "
                "Close the world and open it again."
            )

    async def run(self, work: Callable[[sqlite3.Connection], T], hurry: Callable[[], None]) -> T:
        """Work that commits by itself, in the connection's thread."""
        assert self._db
        self._refuse_in_doubt()
        outcome: list[T] = []
        self._raw.errand = lambda db: outcome.append(work(db))
        with file_format.reporting(self._path, "write to"):
            try:
                await self._bridge.run(self._db.commit(), hurry)
            except sqlite3.Error as error:
                self._in_doubt = getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_IOERR_FSYNC
                raise
        return outcome[0]

    async def commit(self, rows: Rows) -> None:
        self._refuse_in_doubt()
        with file_format.reporting(self._path, "write to"):
            await self._bridge.run(self._commit(list(_statements(rows, self._most_values))))

    async def _commit(self, statements: list[tuple[str, list[Any]]]) -> None:
        assert self._db
        self._raw.statements = statements
        try:
            await self._db.commit()
        except Exception as error:
            full = getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL
            self._in_doubt = True
            await self._db.rollback()
            self._in_doubt = not (self._raw.statements or full)
            raise

    async def close(self) -> None:
        try:
            if self._db:
                await self._bridge.run(self._close(self._db))
        finally:
            self._bridge.close()

    async def _close(self, db: aiosqlite.Connection) -> None:
        # Leaving WAL makes one self-contained file, which opens in a read-only folder too. A
        # reader elsewhere can prevent it, and then the log stays beside the file, which is safe.
        with contextlib.suppress(sqlite3.Error):
            await db.executescript(
                f"PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(TRUNCATE); {_WITHOUT_JOURNAL}"
            )
        await db.close()
        self._worker.join()
