"""Writing a report or a table without harm to what is already on the disk."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ...actors.storage.connect import is_database
from ...actors.storage.file_format import reporting
from ...actors.values.errors import ConflictError, InvalidError, StorageError
from ...runtime.checked_path import PathLike, checked_path

_SIDECAR = re.compile(r"-(wal|shm|journal|lock)$")
_SOURCES = (".yaml", ".yml", ".py")


def check_target(path: PathLike, db: PathLike | None = None) -> None:
    """Refuse a path that cannot be written, or that is a saved world, even one still to be made."""
    with reporting(checked_path("path", path), "write to"):
        _check_target(path, db)


def _check_target(path: PathLike, db: PathLike | None) -> None:
    real = Path(path).resolve()
    owner = Path(_SIDECAR.sub("", str(real)))
    if real.is_dir():
        raise InvalidError(f"{path} is a folder. Name a file to write.")
    saved = any(each.is_file() and is_database(each) for each in {real, owner})
    if saved or (db and Path(db).resolve() in (real, owner)):
        raise ConflictError(f"writing to {path} would destroy a saved world. Choose another name.")
    if real.suffix.lower() in _SOURCES and real.exists():
        raise ConflictError(f"{path} looks like a scenario or its hooks. Choose another name.")
    if not real.parent.is_dir():
        raise StorageError(f"cannot write to {path}: there is no folder {Path(path).parent}.")
    if not os.access(path if Path(path).exists() else real.parent, os.W_OK):
        raise StorageError(f"cannot write to {path}: it is read-only.")


@contextmanager
def replacing(path: PathLike, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A file that takes the path's place once it is whole. A pipe or a device is written as is."""
    check_target(path)
    given, real = Path(path), Path(path).resolve()
    streamed = given.exists() and not given.is_file()
    partial = given if streamed else real.with_name(f".evenfall-{os.urandom(6).hex()}.part")
    try:
        with partial.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
            yield file
        if not streamed:
            with reporting(given, "write to"):
                partial.replace(real)
    finally:
        if not streamed:
            partial.unlink(missing_ok=True)
