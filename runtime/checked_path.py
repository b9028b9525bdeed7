"""Paths as callers give them."""

import os
from pathlib import Path

from ..actors.values.errors import InvalidError
from ..actors.values.scalars import brief

PathLike = str | os.PathLike[str]


def checked_path(name: str, given: object) -> Path:
    text = os.fspath(given) if isinstance(given, os.PathLike) else given
    if not isinstance(text, str) or "\0" in text:
        raise InvalidError(f"{name} must be a file's path, and {brief(given)} is not one.")
    return Path(text)
