"""The file: its tables, its marks, and the way from older formats to this one."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..values.errors import StorageError

APPLICATION_ID = int.from_bytes(b"EvFl")
MIGRATIONS: list[str] = []
"""Entry n is the SQL that takes a file from format n + 1 to the next, in one transaction."""


def current_format() -> int:
    return 1 + len(MIGRATIONS)


TABLES = """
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
CREATE TABLE snapshots (actor TEXT NOT NULL, moment INTEGER NOT NULL, body BLOB NOT NULL);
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


def creation() -> str:
    marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {current_format()};"
    return TABLES + marks


def upgrade(version: int) -> str:
    steps = "".join(f"{step};" for step in MIGRATIONS[version - 1 :])
    return f"BEGIN IMMEDIATE; {steps} PRAGMA user_version = {current_format()}; COMMIT;"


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


def storage_error(path: Path, doing: str, error: Exception) -> StorageError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_NOTADB:
        return foreign(path)
    # SQLite's message may quote the damage, and then it is not text.
    if code == sqlite3.SQLITE_CORRUPT or isinstance(error, UnicodeDecodeError):
        return damaged(path)
    return StorageError(f"cannot {doing} {path}: {error}.")
