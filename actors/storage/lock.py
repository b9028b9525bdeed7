"""One process writes a world at a time."""

import contextlib
import sqlite3
from pathlib import Path

from ..values.errors import StorageError
from .file_format import reporting


class WriterLock:
    """An exclusive transaction on an empty database beside the file. It dies with its process."""

    def __init__(self, path: Path) -> None:
        real = path.resolve()
        self._sidecar = real.with_name(f"{real.name}-lock")
        with reporting(path, "write to"):
            while not self._take(path):
                self._db.close()

    def _take(self, path: Path) -> bool:
        """False if the last holder removed the sidecar just as it was being opened."""
        self._db = sqlite3.connect(
            self._sidecar, timeout=0, isolation_level=None, check_same_thread=False
        )
        try:
            opened = self._sidecar.stat().st_ino
            self._db.execute("PRAGMA journal_mode = OFF")
            self._db.execute("BEGIN EXCLUSIVE")
            return self._sidecar.stat().st_ino == opened
        except FileNotFoundError:
            return False
        except sqlite3.Error as error:
            self._db.close()
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise StorageError(
                f"{path} is open for writing elsewhere, and one process writes at a time. "
                "Close it there; `ask` and `report` can read it meanwhile."
            ) from None

    def release(self) -> None:
        # Removed while still held, so that nobody takes a lock on a name that is about to go.
        # Windows cannot remove an open file, and so is safe to try afterwards.
        try:
            self._sidecar.unlink(missing_ok=True)
            self._db.close()
        except OSError:
            self._db.close()
            with contextlib.suppress(OSError):
                self._sidecar.unlink()
