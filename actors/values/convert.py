"""The strict converter: input becomes typed values once, at the edge, with all its faults named.

A class may define `expand(value)`, which rewrites a shorthand into its full mapping.
"""

import types
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import attrs
import cattrs

from . import limits, scalars, sizes
from .errors import (
    EvenfallError,
    Problem,
    ProblemsError,
    closest,
    declared_twice,
    is_required,
    problem_of,
    quoted,
    suggesting,
)
from .fields import DATA, ROSTER, TIME, WHOLE, Bounds, ClaimParts, Plain, Tidy, When, fold, nfc
from .scalars import brief, is_null, read_text, too_deep, too_large, wrong

T = TypeVar("T")
Hook = Callable[[Any, Any], Any]
INTERNAL = {"internal": True}
"""Metadata for a field that no input may set."""

_SELDOM = ("attempt_id", "based_on")
_ELSEWHERE = {
    "when": {
        "condition": "",
        "if": "",
        "at": "A read takes `at`. An expectation's `when` goes beside its read, not inside it.",
    },
    "at": {"who_holds": "To give an expectation a tick, write `when`."},
    "if": {"condition": ""},
    "then": {"do": ""},
    "do": {"then": ""},
    "memories": {"script": "Give memories with `memory_commit` beats in the script, at tick 0."},
    "beliefs": {"holdings": ""},
    "places": {"spaces": ""},
    "rooms": {"spaces": ""},
}
"""Keys that writers reach for. Under each are the known keys that show what was meant, with the
advice to give, or none if that key is the repair."""

converter = cattrs.BaseConverter(unstruct_strat=cattrs.UnstructureStrategy.AS_DICT)


def convert(value: object, cls: type[T]) -> T:
    """Input as `cls`, or an `EvenfallError` that names each fault."""
    try:
        return structure(value, cls)
    except ProblemsError as found:
        raise found.error() from None


def convert_field(key: str, value: object, kind: Any) -> Any:
    """One argument, which an error calls `key`."""
    try:
        return structure_under(key, value, kind)
    except ProblemsError as found:
        raise found.error() from None


def structure(value: object, cls: type[T]) -> T:
    if sizes.is_too_large(value):
        raise ProblemsError([problem_of(sizes.past_the_limit())])
    try:
        return converter.structure(value, cls)
    except RecursionError:
        raise too_deep() from None


def structure_under(key: str | int, value: object, cls: Any) -> Any:
    try:
        return converter.structure(value, cls)
    except ProblemsError as found:
        raise ProblemsError(found.under(key)) from None


def input_fields(cls: type) -> list[tuple[str, Any, "attrs.Attribute[Any]"]]:
    """The key, type and attribute of each field that input may set."""
    fields = [field for field in attrs.fields(cls) if not field.metadata.get("internal")]
    hints = get_type_hints(cls, include_extras=True) if cls is ClaimParts else {}
    return [(it.name.rstrip("_"), _undescribed(hints.get(it.name, it.type)), it) for it in fields]


def _undescribed(kind: Any) -> Any:
    """A field's type without the words that it has only as a field."""
    marks = getattr(kind, "__metadata__", ())
    return bare(kind) if marks and isinstance(marks[0], str) else kind


def _of(origin: object) -> Callable[[Any], bool]:
    return lambda kind: get_origin(kind) is origin


def is_union(kind: Any) -> bool:
    return get_origin(kind) in (Union, types.UnionType)


def bare(kind: Any) -> Any:
    return get_args(kind)[0] if get_origin(kind) is Annotated else kind


def as_mapping(value: object, keys: Sequence[str] = ()) -> Mapping[Any, Any]:
    if is_null(value):
        return {}
    if not isinstance(value, Mapping):
        example = f", as in {{{keys[0]}: …}}" if keys else ""
        raise wrong(value, f"a mapping of keys to values{example}")
    return value


def unknown_key(key: object, known: Sequence[str], what: str = "key") -> Problem:
    if not isinstance(key, str):
        return Problem((), f"a key must be text, and {scalars.shown(key)} is not.")
    usual = ", ".join(name for name in known if name not in _SELDOM)
    repairs = _ELSEWHERE.get(fold(key), {})
    if serves := next((name for name in repairs if name in known), None):
        advice = repairs[serves]
        meant = None if advice else serves
    else:
        meant = closest(key, known)
        advice = f"The choices are {usual}." if usual else "It takes none."
    text = f"{quoted(key)} is not a known {what}.{suggesting(meant, advice)}"
    return Problem((key,), text, names_key=True, suggestion=meant)


def _takes_null(kind: Any) -> bool:
    return kind is Any or types.NoneType in get_args(kind)


def _class_hook(cls: type) -> Hook:
    slots: dict[object, tuple[str, Hook, Any, bool]] = {}
    required: dict[str, str] = {}
    keys: list[str] = []
    expand = getattr(cls, "expand", None)

    def prepare() -> None:  # On first use, since a class may contain itself.
        found, fields = {}, input_fields(cls)
        for key, kind, field in fields:
            needed = field.default is attrs.NOTHING
            slot = (field.name, converter.get_structure_hook(kind), kind, needed)
            found[key] = found[fold(key)] = slot
            if needed:
                required[field.name] = key
        keys[:] = [key for key, _, _ in fields]
        slots.update(found)

    def hook(value: Any, _: Any) -> Any:
        if not slots:
            prepare()
        if expand:
            value = expand(value)
        if type(value) is not dict:
            value = as_mapping(value, [key for key in keys if key not in _SELDOM])
        given: dict[str, Any] = {}
        problems: list[Problem] = []
        for key, item in value.items():
            slot = slots.get(key) or (slots.get(fold(key)) if isinstance(key, str) else None)
            if slot is None:
                if len(problems) < 100:
                    problems.append(unknown_key(key, keys))
                continue
            name, read, kind, needed = slot
            if name in given:
                problems.append(Problem((key,), "is given twice.", of_key=True))
            elif needed or not (item is None or (type(item) is Plain and is_null(item))):
                try:
                    if item is None and not _takes_null(kind):
                        raise ProblemsError([is_required()])
                    given[name] = read(None if type(item) is Plain and not item else item, kind)
                except ProblemsError as found:
                    given[name] = None
                    problems += found.under(key)
        if not given.keys() >= required.keys():
            missing = (key for name, key in required.items() if name not in given)
            misspelt = {problem.suggestion for problem in problems}
            problems += [is_required(key) for key in missing if key not in misspelt]
        if problems:
            raise ProblemsError(problems)
        try:
            return cls(**given)
        except EvenfallError as error:
            raise ProblemsError([problem_of(error)]) from None

    return hook


def _brackets(value: object) -> str:
    return " Put it in [brackets]." if isinstance(value, str) else ""


def _counted(count: int) -> None:
    if count > limits.LIST_ITEMS:
        raise too_large(f"has {count:,} entries, past the limit of {limits.LIST_ITEMS:,}.")


def _sequence_hook(kind: Any) -> Hook:
    (item_kind,) = get_args(kind)
    read = converter.get_structure_hook(item_kind)

    def hook(value: Any, _: Any) -> Any:
        if not isinstance(value, list | tuple):
            raise wrong(value, "a list", _brackets(value))
        _counted(len(value))
        items, problems = [], list[Problem]()
        for index, item in enumerate(value):
            try:
                items.append(read(item, item_kind))
            except ProblemsError as found:
                problems += found.under(index)
                if len(problems) > 1000:
                    break
        if problems:
            raise ProblemsError(problems)
        return tuple(items)

    return hook


def _mapping_hook(kind: Any) -> Hook:
    key_kind, item_kind = get_args(kind)

    def hook(value: Any, _: Any) -> Any:
        _counted(len(given := as_mapping(value)))
        items, problems = {}, list[Problem]()
        for key, item in given.items():
            try:
                name = structure_under(str(key), key, key_kind)
                items[name] = structure_under(str(key), item, item_kind)
            except ProblemsError as found:
                problems += found.problems
        if problems:
            raise ProblemsError(problems)
        return items

    return hook


def _roster_pairs(value: object) -> list[tuple[Any, Any, Any]]:
    """Each declaration's place in the input, its id and its body."""
    if isinstance(value, Mapping):
        return [(key if isinstance(key, str) else brief(key), key, b) for key, b in value.items()]
    if not isinstance(value, list | tuple):
        raise wrong(value, "a list of ids, or a mapping by id", _brackets(value))
    pairs: list[tuple[Any, Any, Any]] = []
    for index, item in enumerate(value):
        if isinstance(item, Mapping) and "id" in item:
            pairs.append((index, item["id"], {k: v for k, v in item.items() if k != "id"}))
        elif isinstance(item, Mapping) and len(item) == 1:
            pairs.append((index, *next(iter(item.items()))))
        else:
            pairs.append((index, item, None))
    return pairs


def _roster_hook(kind: Any) -> Hook:
    id_kind, body_kind = get_args(kind)

    def hook(value: Any, _: Any) -> Any:
        pairs = _roster_pairs(value)
        _counted(len(pairs))
        declared: dict[str, Any] = {}
        problems: list[Problem] = []
        for place, key, body in pairs:
            try:
                name = structure_under(place, key, id_kind)
                if name in declared:
                    problems.append(declared_twice(name, place))
                declared[name] = structure_under(place, body, body_kind)
            except ProblemsError as found:
                problems += found.problems
                if len(problems) > 1000:
                    break
        if problems:
            raise ProblemsError(problems)
        return declared

    return hook


def _literal_hook(kind: Any, besides: str = "") -> Hook:
    choices = {fold(choice): choice for choice in get_args(kind)}

    def hook(value: Any, _: Any) -> Any:
        if isinstance(value, str) and (choice := choices.get(value) or choices.get(fold(value))):
            return choice
        meant = closest(value, choices.values()) if isinstance(value, str) else None
        raise wrong(value, f"{besides}one of {', '.join(choices.values())}", meant=meant)

    return hook


def _union_hook(kind: Any) -> Hook:
    """Choose a member by the shape of the value, so that an error speaks of what was meant."""
    members = [member for member in get_args(kind) if member is not types.NoneType]
    nullable = len(members) < len(get_args(kind))

    def first(test: Callable[[Any], bool]) -> tuple[Hook, Any] | None:
        member = next((member for member in members if test(bare(member))), None)
        return None if member is None else (converter.get_structure_hook(member), member)

    kind_is_when = members == list(get_args(When))
    default = (converter.get_structure_hook(members[0]), members[0])
    for_mapping = first(attrs.has) or default
    for_list = first(_of(Sequence)) or default
    for_number = first(lambda member: member in (int, float)) or default
    for_text = first(lambda member: member is str or get_origin(member) is Literal) or default
    is_number_or_word = get_origin(for_text[1]) is Literal and bare(for_number[1]) in (int, float)
    if is_number_or_word:
        for_text = (_literal_hook(for_text[1], "a number or "), None)

    def hook(value: Any, _: Any) -> Any:
        if type(value) is str:
            is_number = is_number_or_word and scalars.is_quoted_number(value)
            read, member = for_number if is_number else for_text
        elif nullable and is_null(value):
            return None
        elif isinstance(value, str):
            read, member = for_number if value.lstrip("-")[:1].isdigit() else for_text
        elif isinstance(value, int | float):
            read, member = for_number
        elif kind_is_when:
            raise wrong(value, "a tick, or a bookmark's text")
        else:
            read, member = for_list if isinstance(value, list | tuple) else for_mapping
        return read(value, member)

    return hook


def _bounded(read: Hook, bounds: Bounds) -> Hook:
    low, high, above_low = bounds
    wanted = f"between {low:g} and {high:g}"
    if 1e15 <= high <= WHOLE and low >= 0:
        wanted = f"more than {low:g}" if above_low else f"{low:g} or more"

    def hook(value: Any, kind: Any) -> Any:
        number = read(value, kind)
        if not low <= number <= high or (above_low and number == low):
            raise wrong(value, f"at most {high:g}" if number > high >= 1e15 else wanted)
        return number

    return hook


def _tidied(tidy: Tidy) -> Hook:
    def hook(value: Any, _: Any) -> Any:
        try:
            return tidy.rule(read_text(value))
        except EvenfallError as error:
            raise ProblemsError([problem_of(error)]) from None

    return hook


def _annotated_hook(kind: Any) -> Hook:
    base, mark = get_args(kind)[:2]
    if isinstance(mark, Bounds):
        return _bounded(converter.get_structure_hook(base), mark)
    if isinstance(mark, Tidy):
        return _tidied(mark)
    if mark == TIME:
        return scalars.read_time
    if mark == DATA:
        return lambda value, _: scalars.read_data(as_mapping(value))
    if mark == ROSTER:
        return _roster_hook(base)
    return converter.get_structure_hook(base)


def picked(value: Mapping[Any, Any], name: str) -> tuple[Any, dict[Any, Any]]:
    """The value under one key, however it is spelt, and the rest of the mapping."""
    key = next((k for k in value if isinstance(k, str) and fold(k) == fold(name)), None)
    return value.get(key), {k: v for k, v in value.items() if k != key}


def chosen(name: object, choices: Mapping[str, T], what: str) -> T:
    """The choice that `name` spells."""
    if isinstance(name, str):
        for key, choice in choices.items():
            if fold(key) == fold(nfc(name)):
                return choice
    raise ProblemsError([unknown_key(name, list(choices), what)])


converter.register_structure_hook(str, read_text)
converter.register_structure_hook(float, scalars.read_number)
converter.register_structure_hook(int, scalars.read_whole)
converter.register_structure_hook(bool, scalars.read_truth)
converter.register_structure_hook_func(lambda kind: kind is Any, scalars.read_data)
converter.register_structure_hook_factory(attrs.has, _class_hook)
converter.register_structure_hook_factory(_of(Sequence), _sequence_hook)
converter.register_structure_hook_factory(_of(Mapping), _mapping_hook)
converter.register_structure_hook_factory(_of(Literal), _literal_hook)
converter.register_structure_hook_factory(_of(Annotated), _annotated_hook)
converter.register_structure_hook_factory(is_union, _union_hook)


def as_input(value: Any) -> Any:
    """Plain data that converts back to `value`. A class may define its own `as_input`."""
    if hasattr(value, "as_input"):
        return value.as_input()
    if attrs.has(type(value)):
        return fields_as_input(value)
    if isinstance(value, Mapping):
        return {key: as_input(item) for key, item in value.items()}
    return [as_input(item) for item in value] if isinstance(value, list | tuple) else value


def fields_as_input(value: Any) -> dict[str, Any]:
    """The fields that differ from their defaults, so that a field added later changes nothing."""
    return {
        key: as_input(item)
        for key, _, field in input_fields(type(value))
        if (item := getattr(value, field.name)) != field.default
    }
