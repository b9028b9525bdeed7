"""Copying a world's history, also while the world runs."""

from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from ..actors.mailbox import Pace
from ..actors.state.hooks import Hooks
from ..actors.state.world_state import Bookmark
from ..actors.storage.fork import fork
from ..actors.storage.moments import Moment
from ..actors.storage.reader import Reader
from ..actors.values.convert import convert_field
from ..actors.values.fields import When


def fork_at(present: Moment, at: object, target: Path) -> None:
    fork(present if at is None else present.at(convert_field("at", at, When)), target)


class _PacedReader(Reader):
    """A fork's work is all in these two methods, so through them it gives way to a game."""

    def __init__(self, path: Path, pace: Pace) -> None:
        super().__init__(path)
        self._pace = pace

    def whole_table(self, table: str, first_column: str) -> Iterator[list[Any]]:
        for rows in super().whole_table(table, first_column):
            self._pace()
            yield rows

    def decoded(self, decode: Callable[[bytes], Any], body: bytes) -> Any:
        self._pace()
        return super().decoded(decode, body)


def fork_file(
    source: Reader, now: Bookmark, target: Path, at: object, pace: Pace = lambda: None
) -> None:
    """Through a connection of its own, so that the world's reads do not wait for the copy."""
    with closing(_PacedReader(source.path, pace)) as reader:
        reader.embedder = source.embedder
        fork_at(Moment.saved(reader, now.number, now.rewinds, Hooks()), at, target)
