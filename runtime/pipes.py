"""A child process that runs Evenfall's code, and the two pipes that lead to it."""

import os
import struct
import subprocess
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import IO, Any

from ..actors.values.errors import InvalidError, StorageError
from .child import command_for
from .streams import take_input, take_output

_LENGTH = struct.Struct("<Q")


def spawned(purpose: str, module: ModuleType, **options: Any) -> subprocess.Popen[bytes]:
    """A process that runs the module's `main`.

    It is not `multiprocessing`, which would run the user's own script again in the child.
    """
    if not (command := command_for(module.__name__)):
        raise InvalidError(
            f"{purpose} needs a Python to run, or a program frozen by PyInstaller. This is neither."
        )
    try:
        return subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if sys.__stderr__ else subprocess.DEVNULL,
            **options,
        )
    except OSError as error:
        raise StorageError(f"cannot start a process for {purpose}: {error}") from error


def from_parent() -> tuple[IO[bytes], IO[bytes]]:
    """In the child, the pipe to read and the pipe to write, moved out of the hooks' way."""
    sys.stdout = sys.stderr
    return os.fdopen(take_input(), "rb"), os.fdopen(take_output(), "wb")


def send(pipe: IO[bytes], body: bytes) -> None:
    pipe.write(_LENGTH.pack(len(body)))
    pipe.write(body)
    pipe.flush()


def received(pipe: IO[bytes]) -> Iterator[bytes]:
    """Whole messages, until an empty one or the end of the pipe."""
    while len(head := pipe.read(_LENGTH.size)) == _LENGTH.size:
        (length,) = _LENGTH.unpack(head)
        if not length or len(body := pipe.read(length)) < length:
            return
        yield body
