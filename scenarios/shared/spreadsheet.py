"""CSV in which users' text stays text."""

import csv
import re
from collections.abc import Iterable
from itertools import chain
from typing import Any, Protocol

import msgspec

ENCODING = "utf-8-sig"
"""Without the byte order mark, Excel reads a CSV file in the machine's old code page."""
_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f\ufeff]*[=+\-@＝＋－＠]")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


class Sink(Protocol):
    def write(self, text: str, /) -> object: ...


def _cell(value: Any) -> Any:
    """Text that a spreadsheet would take for a formula gets an apostrophe, which keeps it text."""
    if isinstance(value, str):
        if not value.isprintable():
            value = _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", value)
        return f"'{value}" if _FORMULA.match(value) else value
    if value is None or isinstance(value, int | float):
        return value
    return _cell(msgspec.json.encode(value).decode()) if value else None


def write_csv(columns: Iterable[str], rows: Iterable[Iterable[Any]], sink: Sink) -> None:
    writer = csv.writer(sink, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_cell, row) for row in chain([columns], rows))
