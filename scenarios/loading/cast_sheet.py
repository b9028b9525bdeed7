"""Reading a cast from a spreadsheet that was saved as CSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ...actors.values.errors import InvalidError, did_you_mean, quoted
from ...actors.values.fields import Plain, as_name, nfc
from .yaml_document import Elsewhere, LinedDict, LinedList

_SINGLE = ("id", "name", "type", "space", "count")
_LISTS = ("access", "members")
_NUMBER = re.compile(r"(-?\d*)[.,]?(\d*)\s*(%?)")
_COLUMNS = "A column is id, name, type, space, count, access, members, `profile.KEY`, or a trait."


def _rows(text: str, name: str) -> Iterator[tuple[Elsewhere, list[str]]]:
    """Those that are not empty. The separator is whichever the header has most of."""
    said = re.match(r"sep=(.)\r?\n", text)  # Excel's way of saying.
    header = next((it for it in text.splitlines() if it.strip(",;\t ")), "")
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=said[1] if said else max(",;\t", key=header.count),
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for row in reader:
            if any(cells := [nfc(it).strip() for it in row]) and not (said and line == 1):
                yield Elsewhere(f"{name}:{line}"), cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InvalidError(
            f"{name}:{line}: this row cannot be read ({error}). Look for a stray quote."
        ) from None


def _home(heading: str) -> tuple[str, ...]:
    """The keys under which a column's cells go."""
    word = as_name(heading).casefold()
    if prefixed := re.fullmatch(r"(traits?|profile) ?[.:] ?(.+)", word):
        return "profile" if prefixed[1] == "profile" else "traits", prefixed[2]
    return (word,) if word in (*_SINGLE, *_LISTS, "") else ("traits", word)


def _value(home: Sequence[str], cell: str, place: Elsewhere) -> Any:
    if home[0] in _LISTS:
        items = LinedList()
        items += filter(None, map(str.strip, re.split("[,;|\n]", cell)))
        items.lines = [place] * len(items)
        return items
    if home[0] != "traits":
        return Plain(cell) if home[0] == "count" else cell
    number = _NUMBER.fullmatch(cell)
    value = (
        float(f"{number[1]}.{number[2]}0") / (100 if number[3] else 1)
        if number and any(map(str.isdigit, cell))
        else -1
    )
    if not 0 <= value <= 1:
        repair = did_you_mean(
            home[1], (*_SINGLE, *_LISTS), f"If it is no trait, head the column `profile.{home[1]}`."
        )
        raise InvalidError(
            f"{place}: the trait {quoted(home[1])} is a number from 0 to 1, and "
            f"{quoted(cell)} is not.{repair}"
        )
    return value


def read_cast(text: str, name: str) -> LinedDict:
    """`characters`, by id. Without an id, a row's is its name in lower case, with hyphens."""
    rows, cast = _rows(text, name), LinedDict()
    place, headings = next(rows, (Elsewhere(f"{name}:1"), []))
    homes = list(map(_home, headings))
    if not {("id",), ("name",)}.intersection(homes):
        raise InvalidError(
            f"{place}: the first row must name the columns, with `id` or `name`. {_COLUMNS}"
        )
    if twice := next((it for it in homes if it != ("",) and homes.count(it) > 1), None):
        raise InvalidError(f"{place}: there are two columns {quoted(twice[-1])}.")
    for place, cells in rows:
        entry = LinedDict()
        for index, cell in enumerate(cells):
            if cell:
                _put(entry, homes[index] if index < len(homes) else ("",), cell, place)
        key = entry.pop("id", None) or "-".join(entry.get("name", "").casefold().split())
        if not key:
            raise InvalidError(f"{place}: this row has neither an id nor a name.")
        if key in cast:
            raise InvalidError(
                f"{place}: {quoted(key)} is declared twice: here and at {cast.lines[key]}."
            )
        cast[key], cast.lines[key] = entry, place
    return cast


def _put(entry: LinedDict, home: Sequence[str], cell: str, place: Elsewhere) -> None:
    if not home[0]:
        raise InvalidError(
            f"{place}: {quoted(cell)} is in a column that has no heading. If it is the end of "
            "the cell before, put that in quotes."
        )
    for key in home[:-1]:
        entry.lines[key], entry = place, entry.setdefault(key, LinedDict())
    entry[home[-1]], entry.lines[home[-1]] = _value(home, cell, place), place
