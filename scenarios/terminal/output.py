"""Where results go. While a command runs, `print` goes to standard error."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

import msgspec

from ...runtime.streams import take_output
from ..shared.words import visible


def results() -> TextIO:
    assert sys.__stdout__
    return sys.__stdout__


@contextmanager
def running_hooks() -> Iterator[None]:
    """A C library or a child process writes past `sys.stdout`, so divert the descriptor too."""
    results().flush()
    kept = take_output()
    try:
        yield
    finally:
        results().flush()
        os.dup2(kept, 1)
        os.close(kept)


def remark(text: str) -> None:
    """A word on standard error, which leaves the results alone."""
    print(*map(visible, text.split("\n")), sep="\n", file=sys.stderr)


def print_json(document: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(document)).decode(), file=results(), flush=True)
