"""Reading a scenario's files, and joining what it names by `include` or as a spreadsheet."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...actors.values import limits
from ...actors.values.errors import (
    InvalidError,
    NotFoundError,
    placed,
    quoted,
)
from ...actors.values.fields import fold
from ...actors.values.scalars import is_null
from .cast_sheet import read_cast
from .key_paths import ROSTERS, key_in, lined_copy
from .yaml_document import Elsewhere, Line, LinedDict, LinedList, read_document
from .yaml_errors import decoded

LIBRARY = Path(__file__).parents[1] / "library"


def file_beside(folder: Path, given: str) -> Path:
    """With either kind of slash. A file of that name comes before a bundled story."""
    path = folder / given.replace("\\", "/")
    is_bundled = given in bundled_names() and not os.path.lexists(path)
    return LIBRARY / f"{given}.yaml" if is_bundled else path


class Joiner:
    """`slips` gathers those of every file. A file that is named twice is joined once."""

    def __init__(self, name: str) -> None:
        self.slips: list[tuple[int, str]] = []
        self.files: set[Path] = set()
        self._name, self._bytes = name, 0

    def _text(self, path: Path, name: str, named_at: str) -> str:
        try:
            self._bytes += path.stat().st_size
            limits.at_most(limits.FILE_BYTES, self._bytes, f"bytes in {self._name or name}")
            return decoded(path.read_bytes(), name)
        except (OSError, ValueError) as error:
            kind = NotFoundError if isinstance(error, FileNotFoundError) else InvalidError
            raise kind(
                placed(named_at, f"cannot read {name}: {getattr(error, 'strerror', error)}.")
            ) from None

    def read(self, path: Path, name: str, named_at: str = "") -> Any:
        data, slips = read_document(self._text(path, name, named_at), name)
        self.slips += slips
        if named_at and data is None:
            return LinedDict()
        if not isinstance(data, Mapping):
            raise InvalidError(
                f"{name}:1: a scenario is keys and values, with `characters:` at least."
            )
        return data

    def _place(self, line: Line) -> str:
        return (
            line
            if isinstance(line, str)
            else f"{self._name}:{line}"
            if self._name and line
            else self._name
        )

    def joined(self, data: Any, folder: Path, within: tuple[Path, ...]) -> Any:
        """`within` has the files that led to this one, and this one last."""
        cast, include = key_in(data, "characters"), key_in(data, "include")
        is_sheet = isinstance(data.get(cast), str | os.PathLike) and str(
            data[cast]
        ).lower().endswith((".csv", ".tsv"))
        if include is None and not is_sheet:
            return data
        data = lined_copy(data)
        if is_sheet:
            path = file_beside(folder, os.fspath(data[cast]))
            data[cast] = read_cast(
                self._text(path, str(path), self._place(data.lines[cast])), str(path)
            )
        given, place = data.pop(include, None), self._place(data.lines.get(include, 0))
        names = [] if is_null(given) else given if isinstance(given, list | tuple) else [given]
        for index, name in enumerate(names):
            at = self._place(given.lines[index]) if isinstance(given, LinedList) else place
            if not isinstance(name, str | os.PathLike):
                raise InvalidError(placed(at, "include takes a list of files, as in [plot.yaml]."))
            data = self._merged(
                data, self._included(file_beside(folder, os.fspath(name)), within, at), ()
            )
        return data

    def _included(self, path: Path, within: tuple[Path, ...], named_at: str) -> Any:
        name = path.name if path.parent == LIBRARY else os.path.normpath(path)
        data, real = self.read(path, name, named_at or "include"), path.resolve()
        if real in within:
            circle = " includes ".join(it.name for it in (*within[within.index(real) :], real))
            raise InvalidError(
                placed(named_at, f"the files include each other in a cycle: {circle}.")
            )
        limits.at_most(limits.NESTING, len(within), "levels of `include`")
        if real in self.files:
            return LinedDict()
        self.files.add(real)
        _move_lines(data, name)
        if isinstance(data.get(hooks := key_in(data, "hooks")), str) and not is_null(data[hooks]):
            data[hooks] = str(real.parent / data[hooks].replace("\\", "/"))
        return self.joined(data, path.parent, (*within, real))

    def _merged(self, first: Any, second: Any, path: tuple[str, ...]) -> Any:
        """Lists are joined end to end, and mappings key by key."""
        merged, is_roster = lined_copy(first), len(path) == 1 and fold(path[0]) in ROSTERS
        if isinstance(first, Mapping) != isinstance(second, Mapping):
            merged, second = _as_list(merged), _as_list(lined_copy(second))
        if isinstance(merged, list):
            merged.indices = None  # type: ignore[attr-defined]
            merged.lines += second.lines  # type: ignore[attr-defined]
            merged.extend(second)
            return merged
        for key, value in second.items():
            own = (key if key in merged else None) if path else key_in(merged, key)
            before, line = merged.get(own), second.lines[key]
            if own is None or (is_null(before) and not is_roster):
                merged[own or key], merged.lines[own or key] = value, line
            elif not is_roster and _can_join(
                before, value, may_differ=not path and fold(key) in ROSTERS
            ):
                merged[own] = self._merged(before, value, (*path, key))
            elif is_roster or not (is_null(value) or before == value):
                where = (
                    f": here and at {other}" if (other := self._place(merged.lines[own])) else ""
                )
                raise InvalidError(
                    f"{line}: {quoted('.'.join((*path, key)))} is given twice{where}. Keep one."
                )
        return merged


def _can_join(first: Any, second: Any, *, may_differ: bool) -> bool:
    kinds = {
        "mapping" if isinstance(it, Mapping) else "list" if isinstance(it, list | tuple) else ""
        for it in (first, second)
    }
    return "" not in kinds and (may_differ or len(kinds) == 1)


def _as_list(roster: Any) -> Any:
    if isinstance(roster, list):
        return roster
    items = LinedList()
    for key, body in roster.items():
        (item := LinedDict())[key], item.lines[key] = body, roster.lines[key]
        items.append(item)
        items.lines.append(roster.lines[key])
    return items


def _move_lines(data: Any, name: str) -> None:
    """An alias shares its data, which is moved only once."""
    if isinstance(data, LinedDict | LinedList):
        parts: Any = data
        for key in data.keys() if isinstance(data, dict) else range(len(data)):
            if isinstance(parts.lines[key], int):
                parts.lines[key] = Elsewhere(f"{name}:{parts.lines[key]}")
                _move_lines(parts[key], name)


def bundled_names() -> list[str]:
    return sorted(path.stem for path in LIBRARY.glob("*.yaml"))
