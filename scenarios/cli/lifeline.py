"""`serve --lifeline`: a connection to a game that can start a process but open no pipes to it."""

import socket
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from ...actors.values.convert import convert_field
from ...actors.values.errors import InvalidError
from ...actors.values.fields import Bounds

_PATIENCE_S = 2.0
"""A game may listen only once it has started us, so that we do not inherit its listener."""


def connected(port: int) -> socket.socket:
    """From now on errors and prints go to the game. The connection ends with the process."""
    convert_field("--lifeline", port, Annotated[int, Bounds(1, 65535)])
    deadline = time.monotonic() + _PATIENCE_S
    while True:
        try:
            game = socket.create_connection(("127.0.0.1", port))
            break
        except OSError as error:
            if time.monotonic() > deadline:
                text = f"--lifeline found no game on port {port}: {error.strerror}."
                raise InvalidError(text) from None
            time.sleep(0.05)
    lines = game.makefile("w", encoding="utf-8", errors="backslashreplace", newline="\n")
    lines.reconfigure(line_buffering=True)
    sys.stdout = sys.stderr = lines
    return game


def connect_if_named(arguments: Sequence[str]) -> None:
    """The game must also hear why its arguments could not be parsed."""
    with suppress(ValueError, IndexError, InvalidError):
        connected(int(arguments[arguments.index("--lifeline") + 1]))
