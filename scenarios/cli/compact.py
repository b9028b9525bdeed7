"""`evenfall compact`: drop the history of a saved world that is not needed."""

from functools import partial
from pathlib import Path

from ...actors.compaction import compact as compaction
from ...actors.operations.saves import CompactResult
from ...actors.operations.table import Writes
from ...runtime.rewrite_file import rewrite_file
from ...runtime.saved_world import read_world
from ..terminal.output import print_json
from ..terminal.progress import progress
from ..terminal.sheet import Sheet


def compact(
    db: Path, /, *, keep: list[str] | None = None, ticks: int = 0, json: bool = False
) -> None:
    """Drop a saved world's history, but for its present and its saves, and give the space back.

    Parameters
    ----------
    db
        The saved world. No game may have it open.
    keep
        A bookmark to keep too. It may be repeated.
    ticks
        How many ticks back from the present to keep whole.
    json
        Print the sizes as JSON.
    """
    request = Writes.compact.parse({"keep": keep or [], "ticks": ticks})
    if request.keep:  # First, since a file of an older format is migrated as it is opened.
        with read_world(db) as world:
            for bookmark in request.keep:
                world.status(at=bookmark)
    job = partial(compaction.compact, keep=request.keep, ticks=request.ticks)
    with progress("percent", 100, patience_s=0.5) as show:
        done = rewrite_file(db, job, lambda share: show(round(100 * share)))
    if json:
        print_json(CompactResult(done.bytes_before, done.bytes_after))
        return
    with Sheet() as sheet:
        sheet.say(f"{db} had {done.bytes_before:,} bytes, and now has {done.bytes_after:,}.")
