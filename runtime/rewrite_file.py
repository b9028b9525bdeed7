"""Rewriting a saved world that is not running, without its scenario."""

from pathlib import Path
from typing import TypeVar

import trio

from ..actors.persistence import Persistence
from ..actors.storage.connect import log_of, refuse_missing
from ..actors.storage.rewriting import Job, Report, Rewritten
from ..actors.values.errors import StorageError

T = TypeVar("T")


def rewrite_file(path: Path, job: Job[T], report: Report = lambda _: None) -> Rewritten[T]:
    """`bytes_before` is the size as it was found, before any migration."""
    refuse_missing(path)
    if not (found := sum(it.stat().st_size for it in (path, log_of(path)) if it.exists())):
        raise StorageError(f"{path} has no world saved in it.")

    async def run() -> Rewritten[T]:
        persistence = Persistence(path, lambda: None)
        try:
            await persistence.open("full")
            if persistence.head is None:
                raise StorageError(f"{path} has no world saved in it.")
            await persistence.start_writing(persistence.reader.format)
            return await persistence.rewrite(job, report)
        finally:
            await persistence.close()

    return trio.run(run)._replace(bytes_before=found)
