"""The file: its tables, its marks, and the way from older formats to this one."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from ..values.errors import StorageError
from .indexes import index_history

APPLICATION_ID = int.from_bytes(b"EvFl")
DAMAGE = (ValueError, LookupError, TypeError, AssertionError, msgspec.DecodeError)


_TABLES = """
CREATE TABLE moments (
    number INTEGER PRIMARY KEY, parent INTEGER NOT NULL, tick INTEGER NOT NULL,
    digest BLOB NOT NULL, notes BLOB);
CREATE INDEX moments_by_tick ON moments (tick);
CREATE INDEX branches ON moments (number, parent) WHERE parent != number - 1;
CREATE TABLE rewinds (
    count INTEGER PRIMARY KEY, after INTEGER NOT NULL, target INTEGER NOT NULL,
    attempt TEXT UNIQUE, fingerprint BLOB, result BLOB);
CREATE TABLE changes (actor TEXT NOT NULL, moment INTEGER NOT NULL, body BLOB NOT NULL);
CREATE UNIQUE INDEX changes_by_actor ON changes (actor, moment);
CREATE TABLE snapshots (
    actor TEXT NOT NULL, moment INTEGER NOT NULL, body BLOB NOT NULL, shelf INTEGER);
CREATE UNIQUE INDEX snapshots_by_actor ON snapshots (actor, moment);
CREATE TABLE events (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL, type TEXT NOT NULL, body BLOB NOT NULL);
CREATE INDEX events_by_id ON events (id);
CREATE INDEX events_by_type ON events (type);
CREATE TABLE sightings (
    character TEXT NOT NULL, key INTEGER NOT NULL, PRIMARY KEY (character, key)) WITHOUT ROWID;
CREATE TABLE owners (
    name TEXT NOT NULL, moment INTEGER NOT NULL, character TEXT NOT NULL,
    PRIMARY KEY (name, moment)) WITHOUT ROWID;
CREATE TABLE attempts (
    name TEXT NOT NULL, moment INTEGER NOT NULL, fingerprint BLOB NOT NULL, result BLOB NOT NULL,
    until_tick INTEGER);
CREATE UNIQUE INDEX attempts_by_name ON attempts (name, moment);
CREATE TABLE prose (key BLOB NOT NULL UNIQUE, text TEXT NOT NULL);
"""


_SINCE_FORMAT_2 = """
CREATE INDEX noted ON moments (number) WHERE notes IS NOT NULL;
CREATE TABLE mentions (
    mention INTEGER NOT NULL, actor TEXT NOT NULL, moment INTEGER NOT NULL,
    PRIMARY KEY (mention, actor, moment)) WITHOUT ROWID;
CREATE TABLE stays (
    character TEXT NOT NULL, key INTEGER NOT NULL, space TEXT,
    PRIMARY KEY (character, key)) WITHOUT ROWID;
CREATE TABLE shelves (
    actor TEXT NOT NULL, name TEXT NOT NULL, moment INTEGER NOT NULL, body BLOB,
    PRIMARY KEY (actor, name, moment)) WITHOUT ROWID;
CREATE TABLE vectors (
    model TEXT NOT NULL, prose BLOB NOT NULL, memory TEXT NOT NULL, moment INTEGER NOT NULL,
    body BLOB NOT NULL);
CREATE UNIQUE INDEX vectors_by_prose ON vectors (prose, model, memory, moment);
CREATE TABLE saves (name TEXT NOT NULL UNIQUE, moment INTEGER NOT NULL, rewinds INTEGER NOT NULL);
CREATE TABLE edition (number INTEGER NOT NULL, compacted INTEGER NOT NULL);
INSERT INTO edition VALUES (0, 0);
"""


def _to_format_2(db: sqlite3.Connection) -> None:
    """No record changes, since a mind of format 1 is one that fades by its saved changes."""
    _run(db, f"{_SINCE_FORMAT_2} ALTER TABLE snapshots ADD COLUMN shelf INTEGER")
    index_history(db)


MIGRATIONS: list[str | Callable[[sqlite3.Connection], None]] = [_to_format_2]
"""Entry n takes a file from format n + 1 to the next: SQL, or a function."""


def current_format() -> int:
    return 1 + len(MIGRATIONS)


def creation() -> str:
    marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {current_format()};"
    return _TABLES + _SINCE_FORMAT_2 + marks


def migrate(db: sqlite3.Connection, version: int, path: Path) -> None:
    """In one transaction."""
    db.execute("BEGIN IMMEDIATE")
    with db, replaying(path):
        for step in MIGRATIONS[version - 1 :]:
            _run(db, step) if isinstance(step, str) else step(db)
        db.execute(f"PRAGMA user_version = {current_format()}")


def _run(db: sqlite3.Connection, script: str) -> None:
    """`executescript` would commit first."""
    for statement in script.split(";"):
        db.execute(statement)


@contextmanager
def replaying(path: Path) -> Iterator[None]:
    """What was saved always decodes and replays, so whatever goes wrong is damage."""
    try:
        yield
    except DAMAGE as error:
        raise damaged(path) from error


@contextmanager
def reporting(path: Path, doing: str) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
        raise storage_error(path, doing, error) from error


def foreign(path: Path) -> StorageError:
    return StorageError(f"{path} is not a saved Evenfall world.")


def damaged(path: Path) -> StorageError:
    return StorageError(f"{path} is damaged or cut short. Restore it from a copy.")


def rewritten(path: Path) -> StorageError:
    return StorageError(f"{path} was compacted or erased while it was being read. Read it again.")


def storage_error(path: Path, doing: str, error: Exception) -> StorageError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_NOTADB:
        return foreign(path)
    # SQLite's message may quote the damage, and then it is not text.
    if code == sqlite3.SQLITE_CORRUPT or isinstance(error, UnicodeDecodeError):
        return damaged(path)
    return StorageError(f"cannot {doing} {path}: {error}.")
