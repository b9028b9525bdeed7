"""A saved world, read without its scenario, also while another process writes it."""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from ..actors.operations.base import ReadOperation
from ..actors.operations.table import Reads
from ..actors.state.hooks import Hooks, checked_hooks
from ..actors.storage import file_format
from ..actors.storage.connect import refuse_missing
from ..actors.storage.moments import Moment
from ..actors.storage.reader import Reader
from ..actors.storage.views import close_reader
from ..actors.values.errors import StorageError
from .checked_path import PathLike, checked_path
from .fork_live import fork_at


class SavedWorld(Reads):
    """Every read, called without await, on a world as it stood when the file was opened."""

    def __init__(self, db: PathLike, hooks: Hooks | None = None) -> None:
        path, hooks = checked_path("db", db), checked_hooks(hooks)
        refuse_missing(path)
        self._open(Reader(path), hooks)

    def _open(self, reader: Reader, hooks: Hooks | None) -> None:
        self._release = weakref.finalize(self, close_reader, reader)
        try:
            if reader.format and reader.format < file_format.current_format():
                reader.upgrade_in_memory()
            head = reader.head()
            if head is None:
                raise StorageError(f"{reader.path} has no world saved in it.")
            self._moment = Moment.saved(reader, head.number, head.rewinds, hooks or Hooks())
        except BaseException:
            self._release()
            raise

    def _read(self, operation: ReadOperation[..., Any], request: Any) -> Any:
        return operation.answer(self._moment, request)

    def fork(self, db: PathLike, *, at: int | str | None = None, history: bool = True) -> None:
        """Copy the history up to a moment into a new file, or with no `history` that moment."""
        fork_at(self._moment, at, checked_path("db", db), history)

    def close(self) -> None:
        """Let go of the file."""
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def moment_of(world: SavedWorld) -> Moment:
    """For reports and commands. It is no attribute, since those of a `SavedWorld` are public."""
    return world._moment


@contextmanager
def unchanged(world: SavedWorld) -> Iterator[None]:
    """For long work on `moment_of`, which is void if the file is rewritten meanwhile."""
    reader = world._moment.reader
    try:
        yield
    finally:
        if not reader.is_current():
            raise file_format.rewritten(reader.path)


def read_world(db: PathLike, *, hooks: Hooks | None = None) -> SavedWorld:
    """Open a saved world for reading. `hooks` is needed only for their rankers."""
    return SavedWorld(db, hooks)
