"""An expectation's `is`: read by the type of the result that it will be held against."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin

import attrs

from ..values.convert import bare, chosen, converter, input_fields, is_union
from ..values.errors import Problem, ProblemsError
from ..values.fields import Ref, fold
from ..values.scalars import is_null, read_data, read_number, read_text, wrong

_TOLERANCE = 1e-9
_BY_PART = "{length: …} or {contains: …}"
_ID_FIELDS = (
    "character entity_id heading_to hearer holder holders known_by members occupants participants "
    "seen_by source_entity space speaker target_entity"
)
_CLAIM_FIELDS = "canon_claim claim claims mutated_from only_a only_b shared"
_REFERS = dict.fromkeys(_ID_FIELDS.split(), Ref("anything"))
_REFERS |= dict.fromkeys(_CLAIM_FIELDS.split(), Ref("claim"))


class Mention(NamedTuple):
    """An id or a claim in a pattern, until it has been checked against what the story declares."""

    text: str
    ref: Ref


def _matcher(pattern: Mapping[Any, Any]) -> str | None:
    keys = {fold(str(key)) for key in pattern}
    if keys and keys <= {"min", "max"}:
        return "range"
    return keys.pop() if keys in ({"length"}, {"contains"}) else None


def _each(parts: list[tuple[Any, Any, Any, Ref | None]]) -> list[Any]:
    read, problems = [], list[Problem]()
    for key, pattern, kind, ref in parts:
        try:
            read.append(read_pattern(pattern, kind, ref))
        except ProblemsError as found:
            problems += found.under(key)
    if problems:
        raise ProblemsError(problems)
    return read


def result_fields(kind: Any) -> dict[str, Any]:
    """`Page[T]` is the one generic result, and has its T in a list."""

    def filled(it: Any) -> Any:
        generic = any(isinstance(argument, TypeVar) for argument in get_args(it))
        return list.__class_getitem__(get_args(kind)) if generic else it

    return {key: filled(it) for key, it, _ in input_fields(get_origin(kind) or kind)}


def read_pattern(pattern: Any, kind: Any, ref: Ref | None = None) -> Any:
    """Plain data. A key or word that no such result has is refused, or `never` would pass."""
    kind = bare(get_args(kind)[0] if is_union(kind) else kind)
    if kind is Any or get_origin(kind) is dict:
        return read_data(pattern)
    if is_null(pattern):
        return None
    if attrs.has(get_origin(kind) or kind):
        fields = result_fields(kind)
        if not isinstance(pattern, Mapping):
            raise wrong(pattern, f"a mapping with some of {', '.join(fields)}")
        names = [
            chosen(key, {name: name for name in fields}, "key of the result") for key in pattern
        ]
        parts = [
            (key, pattern[key], fields[name], _REFERS.get(name))
            for key, name in zip(pattern, names, strict=True)
        ]
        return dict(zip(names, _each(parts), strict=True))
    if isinstance(pattern, Mapping):
        return _read_matcher(pattern, kind, ref)
    if get_origin(kind) is list:
        if not isinstance(pattern, list | tuple):
            raise wrong(pattern, f"a list, {_BY_PART}")
        return _each([(index, item, get_args(kind)[0], ref) for index, item in enumerate(pattern)])
    value = converter.structure(pattern, kind)
    return Mention(value, ref) if ref and kind is str else value


def _read_matcher(pattern: Mapping[Any, Any], kind: Any, ref: Ref | None) -> dict[str, Any]:
    matcher, is_list = _matcher(pattern), get_origin(kind) is list
    is_text = kind is str or get_origin(kind) is Literal
    if matcher == "range" and kind in (int, float):
        return {fold(key): read_number(bound) for key, bound in pattern.items()}
    if matcher in ("length", "contains") and (is_list or is_text):
        ((key, inner),) = pattern.items()
        if matcher == "contains" and is_text:
            return {matcher: read_text(inner)}
        (read,) = _each([(key, inner, int if matcher == "length" else get_args(kind)[0], ref)])
        return {matcher: read}
    if is_list or is_text:
        raise wrong(pattern, f"{'a list' if is_list else 'text'}, {_BY_PART}")
    raise wrong(pattern, "true or false" if kind is bool else "a number, or {min: …, max: …}")


def matches(want: Any, got: Any) -> bool:
    """A mapping matches by the keys that it names, a list by length and order, a number to 1e-9."""
    is_number = type(got) in (int, float)
    if isinstance(want, dict):
        if isinstance(got, dict):
            return all(key in got and matches(item, got[key]) for key, item in want.items())
        match _matcher(want), got:
            case "range", _ if is_number and all(type(it) in (int, float) for it in want.values()):
                low, high = want.get("min", got), want.get("max", got)
                return bool(low - _TOLERANCE <= got <= high + _TOLERANCE)
            case "length", list() | str():
                return all(matches(length, len(got)) for length in want.values())
            case "contains", str():
                return all(str(part) in got for part in want.values())
            case "contains", list():
                return any(matches(part, item) for part in want.values() for item in got)
        return False
    if isinstance(want, list):
        return isinstance(got, list) and len(got) == len(want) and all(map(matches, want, got))
    if type(want) in (int, float):
        return is_number and bool(abs(want - got) <= _TOLERANCE)
    return type(want) is type(got) and bool(want == got)


def relevant(want: Any, got: Any) -> Any:
    """The part of a result that a pattern speaks of."""
    if isinstance(want, dict) and isinstance(got, dict):
        return {key: relevant(item, got[key]) for key, item in want.items() if key in got}
    if isinstance(want, dict) and isinstance(got, list) and "length" in want:
        return {"length": len(got)}
    if isinstance(got, list):
        model = want.get("contains") if isinstance(want, dict) else None
        model = want[0] if isinstance(want, list) and want else model
        each = want if isinstance(want, list) and len(want) == len(got) else [model] * len(got)
        return list(map(relevant, each, got))
    return got
