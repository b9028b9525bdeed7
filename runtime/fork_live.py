"""Copying a world's history, also while the world runs."""

from pathlib import Path

from ..actors.compaction.compact import without_history
from ..actors.mailbox import Pace
from ..actors.state.hooks import Hooks
from ..actors.state.world_state import Bookmark
from ..actors.storage import file_format
from ..actors.storage.fork import fork, with_history
from ..actors.storage.moments import Moment
from ..actors.storage.reader import PacedReader, Reader
from ..actors.storage.views import close_reader
from ..actors.values.convert import convert_field
from ..actors.values.fields import When


def fork_at(present: Moment, at: object, target: Path, history: object = True) -> None:
    when = None if at is None else convert_field("at", at, When)
    fill = with_history if convert_field("history", history, bool) else without_history
    present.steadily(lambda now: fork(now if when is None else now.at(when), target, fill))


def fork_file(
    source: Reader,
    now: Bookmark,
    target: Path,
    at: object,
    history: object = True,
    pace: Pace = lambda: None,
) -> None:
    """Through a connection of its own, so that the world's reads do not wait for the copy."""
    reader = PacedReader(source.path, pace)
    reader.embedder = source.embedder
    try:
        if not reader.digest(now.number):
            raise file_format.rewritten(source.path)
        fork_at(Moment.saved(reader, now.number, now.rewinds, Hooks()), at, target, history)
    finally:
        close_reader(reader)
