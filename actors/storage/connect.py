"""Opening the file to read it, which leaves no mark on a file that is refused."""

import os
import shutil
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import quote

from ..values.errors import StorageError
from . import file_format
from .scratch import scratch_folder


def log_of(path: Path) -> Path:
    real = path.resolve()
    return real.with_name(f"{real.name}-wal")


def refuse_missing(path: Path) -> None:
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name too long.
        raise StorageError(f"there is no file {path}. `evenfall run --db FILE` saves one.")


def _connect(path: Path, options: str = "") -> closing[sqlite3.Connection]:
    # With its slashes escaped too, or SQLite would take the start of \\nas\saves for a host.
    address = f"file:{quote(os.fsencode(path.absolute()), safe='')}?mode=ro{options}"
    return closing(
        sqlite3.connect(address, uri=True, check_same_thread=False, isolation_level=None)
    )


def _format_of(db: sqlite3.Connection, path: Path) -> int | None:
    """The file's format, or None if nothing has been saved in it yet."""
    application, version, page_bytes, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version, pragma_page_size"
    ).fetchone()
    is_cut = path.stat().st_size % page_bytes and not log_of(path).exists()
    if not (application or version or tables or is_cut):
        return None
    if application != file_format.APPLICATION_ID or version < 1:
        raise file_format.foreign(path)
    if version > file_format.current_format():
        raise StorageError(
            f"{path} has format {version}, and this Evenfall reads up to "
            f"{file_format.current_format()}. Upgrade Evenfall."
        )
    if is_cut:
        raise file_format.damaged(path)
    return int(version)


def _refuse_foreign(path: Path) -> None:
    """An ordinary reader would leave a log and its index beside another program's database."""
    if not log_of(path).exists():
        with _connect(path, "&immutable=1") as db:
            marks = db.execute("SELECT * FROM pragma_application_id, pragma_schema_version")
            application, has_schema = marks.fetchone()
        if has_schema and application != file_format.APPLICATION_ID:
            raise file_format.foreign(path)


def open_to_read(path: Path, stack: ExitStack) -> tuple[sqlite3.Connection, int | None]:
    """A connection that lasts as long as `stack`, and the file's format."""
    _refuse_foreign(path)
    try:
        db = stack.enter_context(_connect(path))
        return db, _format_of(db, path)
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            raise
    # A killed writer's log needs an index, which cannot be made in a read-only folder.
    copy = Path(stack.enter_context(scratch_folder()), "world.db")
    shutil.copyfile(path, copy)
    if log_of(path).exists():
        shutil.copyfile(log_of(path), log_of(copy))
    db = stack.enter_context(_connect(copy))
    return db, _format_of(db, path)


def is_database(path: Path) -> bool:
    """Asked of SQLite, since a plain `open` of a live world would drop its locks.

    Raises for a file that it cannot look into, which may well be one.
    """
    try:
        with _connect(path, "&immutable=1") as db:
            return bool(db.execute("PRAGMA page_count").fetchone()[0])
    except sqlite3.Error as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        return error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT
