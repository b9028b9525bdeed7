"""What changed between two pieces of JSON data, so that only that need be saved.

An edit is a path and then: nothing, to remove a key; a value, to set it; or a start, a stop and a
piece, to replace a slice of a list or of text.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq
from typing import Any

from msgspec.json import Encoder

_spelt = Encoder(order="sorted").encode
"""Python takes 1, 1.0 and True for equal, so values are compared as JSON."""


def edits_between(before: Any, after: Any, path: tuple[str | int, ...] = ()) -> Iterator[list[Any]]:
    if _spelt(before) == _spelt(after):
        return
    kind = type(after) if type(after) is type(before) else None
    if kind is dict:
        yield from ([(*path, key)] for key in sorted(before.keys() - after.keys()))
        for key in sorted(after):
            if key in before:
                yield from edits_between(before[key], after[key], (*path, key))
            else:
                yield [(*path, key), after[key]]
    elif kind is list or (kind is str and len(after) > 64):
        old, new = (it if kind is str else list(map(_spelt, it)) for it in (before, after))
        start = _in_common(old, new)
        end = _in_common(old[start:][::-1], new[start:][::-1])
        if kind is list and len(old) == len(new):
            for index in range(start, len(old) - end):
                yield from edits_between(before[index], after[index], (*path, index))
        else:
            yield [path, start, len(old) - end, after[start : len(new) - end]]
    else:
        yield [path, after]


def _in_common(one: Sequence[Any], other: Sequence[Any]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def edited(data: Any, path: Sequence[str | int], *edit: Any) -> Any:
    """The data after one edit. It shares all that the edit leaves alone."""
    if not path:
        return edit[0] if len(edit) == 1 else data[: edit[0]] + edit[2] + data[edit[1] :]
    data, key = data.copy(), path[0]
    if len(path) > 1 or len(edit) > 1:
        data[key] = edited(data[key], path[1:], *edit)
    elif edit:
        data[key] = edit[0]
    else:
        del data[key]
    return data
