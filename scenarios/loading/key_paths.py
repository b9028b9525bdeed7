"""Paths of keys into a scenario's data: finding their lines, and dropping values."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...actors.values.errors import KeyPath
from ...actors.values.fields import fold
from .yaml_document import Elsewhere, Line, LinedDict, LinedList

ROSTERS = frozenset({"characters", "things", "spaces", "predicates"})


def name_of(item: Any) -> str | None:
    """What an entry of a list goes by: itself, its `id`, or its only key."""
    if isinstance(item, Mapping):
        item = item.get("id") or (next(iter(item)) if len(item) == 1 else None)
    return item if isinstance(item, str) else None


def key_in(data: Any, wanted: str | int) -> Any:
    """The key or index under which some data has a step of a path, however it is spelt."""
    if isinstance(data, Mapping):
        if wanted in data:
            return wanted
        return next((k for k in data if isinstance(k, str) and fold(k) == fold(str(wanted))), None)
    if not isinstance(data, list | tuple):
        return None
    if isinstance(wanted, int) or (wanted.isascii() and wanted.isdigit() and len(wanted) < 10):
        return int(wanted) if int(wanted) < len(data) else None
    names = list(map(name_of, data))
    if wanted in names:
        return names.index(wanted)
    return next((n for n, it in enumerate(names) if it and fold(it) == fold(wanted)), None)


def follow(data: Any, path: KeyPath) -> tuple[KeyPath, Any, Line]:
    """As much of a path as the data has, the value there, and its line."""
    found: KeyPath = ()
    line: Line = 1
    for step in path:
        key = key_in(data, step)
        if key is None:
            break
        if isinstance(data, LinedDict | LinedList):
            line = data.lines[key] if isinstance(line, int | Elsewhere) else line
        by_only_key = key != step and isinstance(data[key], Mapping) and list(data[key]) == [step]
        found, data = (*found, key), data[key]
        if by_only_key and isinstance(key, int):
            found, data = (*found, step), data[step]
    return found, data, line


def lined_copy(data: Any) -> Any:
    """An alias shares its data, and a mapping is its caller's, so neither is changed in place."""
    copy: Any
    if isinstance(data, Mapping):
        copy = LinedDict()
        copy.update(data)
        copy.lines = dict(getattr(data, "lines", None) or dict.fromkeys(data, 0))
    else:
        copy = LinedList()
        copy.extend(data)
        copy.lines = list(getattr(data, "lines", None) or [0] * len(data))
        copy.indices = list(getattr(data, "indices", None) or range(len(data)))
    return copy


def without(data: Any, paths: Sequence[KeyPath]) -> Any:
    """The data with the values at some paths, which it has, left out."""
    copy = lined_copy(data)
    by_key: dict[Any, list[KeyPath]] = {}
    for path in paths:
        by_key.setdefault(path[0], []).append(path[1:])
    for key in sorted(by_key, reverse=True) if isinstance(copy, list) else by_key:
        if () in by_key[key]:
            del copy[key], copy.lines[key]
            if isinstance(copy, list):
                del copy.indices[key]  # type: ignore[attr-defined]
        else:
            copy[key] = without(copy[key], by_key[key])
    return copy


def as_first_given(data: Any, path: KeyPath) -> KeyPath:
    """A path into what `without` has left, with the indices that it had before."""
    key = key_in(data, path[0]) if path else None
    if key is None:
        return path
    moved = isinstance(path[0], int) and getattr(data, "indices", None)
    return (moved[key] if moved else path[0], *as_first_given(data[key], path[1:]))
