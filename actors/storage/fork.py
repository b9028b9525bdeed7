"""Copying the history up to a moment into a new file."""

import contextlib
import sqlite3
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from ..state.log import EVENT_BITS
from ..values.errors import ConflictError, StorageError
from . import file_format
from .codec import Decoder
from .moments import Moment
from .saved_vectors import unsaved_rows
from .scratch import scratch_folder

_MOMENT_OF = {
    "moments": ("number", 0),
    "changes": ("moment", 0),
    "snapshots": ("moment", 0),
    "events": ("key", EVENT_BITS),
    "sightings": ("key", EVENT_BITS),
    "owners": ("moment", 0),
    "attempts": ("moment", 0),
    "mentions": ("moment", 0),
    "stays": ("key", EVENT_BITS),
    "shelves": ("moment", 0),
    "saves": ("moment", 0),
}


def fork(moment: Moment, target: Path, fill: Callable[[Moment, sqlite3.Connection], None]) -> None:
    """Moments keep their numbers, so bookmarks up to this one work in the copy too."""
    with file_format.reporting(target, "write to"):
        if target.exists():
            raise ConflictError(f"{target} exists. Choose another name, or remove it.")
        if not target.parent.is_dir():
            raise StorageError(f"cannot save to {target}: there is no folder {target.parent}.")
        # It takes its name only when whole.
        with scratch_folder(within=target.parent) as folder:
            partial = Path(folder, target.name)
            with contextlib.closing(sqlite3.connect(partial, isolation_level=None)) as copy:
                copy.execute("PRAGMA fullfsync = ON")
                fill(moment, copy)
                if count := moment.mark.rewinds:
                    rewind = (count, moment.mark.number, moment.mark.number)
                    copy.execute(
                        "INSERT INTO rewinds (count, after, target) VALUES (?, ?, ?)", rewind
                    )
                copy.execute("COMMIT")
            if not moment.reader.is_current():
                raise file_format.rewritten(moment.reader.path)
            partial.rename(target)


def with_history(moment: Moment, copy: sqlite3.Connection) -> None:
    reader = moment.reader
    copy.executescript(f"BEGIN; {file_format.creation()}")
    copy.execute("UPDATE edition SET compacted = ?", [min(reader.compacted, moment.mark.number)])
    for table, (column, bits) in _MOMENT_OF.items():
        for rows in reader.whole_table(table, f"{column} >> {bits}"):
            kept = [row[1:] for row in rows if moment.lineage.includes(row[0])]
            marks = ",".join("?" * (len(rows[0]) - 1))
            copy.executemany(f"INSERT INTO {table} VALUES ({marks})", kept)

    # Only the prose that this history refers to goes along: the rest is another future's.
    keys: set[bytes] = set()

    def note(key: bytes) -> str:
        keys.add(key)
        return ""

    decoder = Decoder(note)
    for table in ("changes", "snapshots"):
        for actor, body in copy.execute(f"SELECT actor, body FROM {table}"):
            reader.decoded(decoder.changes(actor), body)
    for (body,) in copy.execute("SELECT body FROM events"):
        reader.decoded(decoder.event, body)
    for (body,) in copy.execute("SELECT body FROM shelves WHERE body IS NOT NULL"):
        reader.decoded(decoder.shelved, body)
    for key in sorted(keys):
        found = reader.rows("SELECT key, text FROM prose WHERE key = ?", key)
        copy.executemany("INSERT INTO prose VALUES (?, ?)", found)
    unsaved = [(0, *it) for it in unsaved_rows(reader)]
    for rows in chain([unsaved], reader.whole_table("vectors", "moment")):
        ours = (it for it in rows if not it[0] or moment.lineage.includes(it[0]))
        kept = [it[1:] for it in ours if it[2] in keys]
        copy.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?, ?, ?)", kept)
