"""Replacing all that the file holds, in one transaction.

The new world is made in a private database and copied over the old. So the cost is that of the new
world, a kill leaves one or the other, and no free page keeps anything of the old.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Generic, NamedTuple, TypeVar

from .reader import Reader

T = TypeVar("T")
Report = Callable[[float], None]
"""Takes the share of the work that is done."""
_STEP = 0.01


class Workshop:
    """A job reads the old world through `reader`, and puts the new one in the empty `draft`."""

    def __init__(
        self, reader: Reader, draft: sqlite3.Connection, pace: Callable[[], None], report: Report
    ) -> None:
        self.reader, self.draft, self.pace = reader, draft, pace
        self._report, self._due = report, 0.0

    def copy_all(self) -> None:
        self.reader.copy_to(self.draft)

    def report(self, share: float) -> None:
        self.pace()
        if share >= self._due:
            self._due = share + _STEP
            self._report(min(share, 1 - _STEP))


Job = Callable[[Workshop], T]


class Rewritten(NamedTuple, Generic[T]):
    outcome: T
    bytes_before: int
    bytes_after: int
    is_flushed: bool
    """False if a read in another program has kept the old pages in the file, for now."""


def size_of(db: sqlite3.Connection) -> int:
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return int(db.execute(query).fetchone()[0])


@contextmanager
def drafted(like: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    """It has no name, and so goes with its process."""
    with closing(sqlite3.connect("", isolation_level=None)) as draft:
        (page_bytes,) = like.execute("PRAGMA page_size").fetchone()
        draft.executescript(f"PRAGMA page_size = {page_bytes}; PRAGMA journal_mode = MEMORY")
        yield draft


def rewrite(
    db: sqlite3.Connection, reader: Reader, job: Job[T], pace: Callable[[], None], report: Report
) -> Rewritten[T]:
    before = size_of(db)
    with drafted(db) as draft:
        outcome = job(Workshop(reader, draft, pace, report))
        draft.execute("UPDATE edition SET number = ?", [reader.edition + 1])
        draft.execute("VACUUM")
        pace()
        draft.backup(db)
    try:
        (is_blocked, *_) = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    except sqlite3.OperationalError:  # The new world is safe in the log.
        is_blocked = True
    return Rewritten(outcome, before, size_of(db), not is_blocked)
