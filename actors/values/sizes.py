"""How many bytes input counts for, against the limit on a write."""

import sys
from collections.abc import Collection, Mapping
from typing import Any

from . import limits
from .errors import TooLargeError

VALUE = 32
"""What an entry of a list or a mapping counts for, beside its text."""
RECORD = 200
"""What a holding, a fact, a memory or the like counts for, beside its text."""


def past_the_limit() -> TooLargeError:
    return TooLargeError(
        f"this comes to more than the limit of {limits.WRITE_BYTES:,} bytes for one write or "
        "batch, where text counts each time that it is used. Split it, or shorten its text."
    )


def size_of(text: str | None) -> int:
    if not text:
        return 0
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def size_of_all(texts: Collection[str]) -> int:
    return VALUE * len(texts) + sum(map(size_of, texts))


def is_too_large(data: object) -> bool:
    """Python's data can share its parts, and reading it would make a copy for each use."""
    level: list[Any] = [data]
    size = 0
    for _ in range(sys.getrecursionlimit()):  # No reader gets further down.
        inner: list[Any] = []
        for it in level:
            if isinstance(it, str):
                size += size_of(it)
            elif isinstance(it, (list, tuple)):
                size += VALUE * len(it)
                inner += it
            elif type(it) not in (int, float) and isinstance(it, (dict, Mapping)):
                size += VALUE * len(it)
                inner += it
                inner += it.values()
            if size > limits.WRITE_BYTES:
                return True
        if not (level := inner):
            break
    return False
