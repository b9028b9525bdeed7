"""Paths of keys into a scenario's data: finding their lines, and setting or dropping values."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...actors.state.curves import PARAMETERS
from ...actors.values import limits
from ...actors.values.errors import InvalidError, KeyPath, did_you_mean, quoted
from ...actors.values.fields import Plain, fold, nfc
from ...actors.values.scalars import is_null
from .yaml_document import Elsewhere, Line, LinedDict, LinedList, read_document

ROSTERS = frozenset({"characters", "things", "spaces", "predicates"})


def read_value(text: str, name: str) -> Any:
    """A value from the command line: YAML if it opens with a bracket or a quote, or else a word."""
    if text.lstrip()[:1] not in ("[", "{", "'", '"'):
        return Plain(nfc(text))
    value, slips = read_document(text.encode(errors="replace").decode(), name)
    if slips:
        raise InvalidError("\n".join(message for _, message in slips))
    return value


def read_pairs(pairs: Sequence[str]) -> dict[str, Any]:
    """`KEY=VALUE` arguments."""
    given = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not (equals and key.strip()):
            raise InvalidError(f"{quoted(pair)} is not KEY=VALUE. If a value has spaces, quote it.")
        given[key.strip()] = read_value(value, key)
    return given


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


def with_settings(data: Any, settings: Mapping[str, Any]) -> Any:
    """A setting that chooses another curve also drops the parameters of the old one."""
    for dotted, value in settings.items():
        data = _with_setting(data, dotted, value)
    for dotted, value in settings.items():
        *home, last = dotted.split(".")
        if home and fold(home[-1]).endswith("forgetting") and fold(last) == "curve":
            for name, curve in PARAMETERS.items():
                if curve != fold(str(value)):
                    data = _with_setting(data, ".".join([*home, name]), None)
    return data


def _with_setting(data: Any, dotted: str, value: Any) -> Any:
    """The data with one value replaced. A list's entries go by number, by id or by name."""
    place = f"setting {quoted(dotted)[1:-1]}"
    limits.at_most(limits.NESTING, dotted.count("."), "levels in a setting")

    def put(here: Any, steps: list[str], is_roster: bool) -> Any:
        if not steps:
            return value
        if not (is_null(here) or isinstance(here, Mapping | list | tuple)):
            raise InvalidError(
                f"{place}: there is a single value here, with no {quoted(steps[0])}."
            )
        step, copy = steps[0], lined_copy({} if is_null(here) else here)
        key = key_in(copy, step)
        if key is None and (isinstance(copy, list) or (is_roster and steps[1:])):
            known = (name for name in map(name_of, copy) if name)
            raise InvalidError(f"{place}: there is no {quoted(step)}.{did_you_mean(step, known)}")
        in_params = fold(dotted.partition(".")[0]) == "params" and here is not data
        if key is None and in_params and (repair := did_you_mean(step, map(str, copy))):
            raise InvalidError(f"{place}: there is no {quoted(step)}.{repair} If not, declare it.")
        key = step if key is None else key
        inner: Any = copy.get(key) if isinstance(copy, dict) else copy[key]
        rest = steps[1:]
        if is_roster and isinstance(copy, dict) and isinstance(inner, str) and not is_null(inner):
            inner = {"name": inner}
        if isinstance(copy, list) and rest and not step.isdigit():
            inner = {inner: None} if isinstance(inner, str) else inner
            rest = rest if "id" in inner else [name_of(inner) or step, *rest]
        is_new = isinstance(copy, dict) and key not in copy
        copy[key] = put(inner, rest, here is data and fold(step) in ROSTERS)
        if is_new or not rest:
            copy.lines[key] = place
        return copy

    return put(data, nfc(dotted).split("."), False)
