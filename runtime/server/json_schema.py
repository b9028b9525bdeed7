"""JSON Schema from the attrs classes and their fields' marks.

It keeps to keywords that mean the same in draft 7, which editors know best, and in 2020-12,
which OpenAPI uses. It describes shapes: what depends on two fields, or on the world, is left to
the converter and the rules.
"""

import inspect
import types
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal, get_args, get_origin

import attrs

from ...actors.definition.behaviours import BEHAVIOURS, Behaviour
from ...actors.definition.clauses import Clause
from ...actors.definition.expectations import Check, Expectation, Heading, Pattern, Roles, Terms
from ...actors.definition.scenario import Scenario
from ...actors.definition.shapes import SHAPES
from ...actors.definition.templates import ACTION_WRITES, ACTOR_KEYS, ActionWrite
from ...actors.operations.base import Operation
from ...actors.operations.establish import FactEntry
from ...actors.operations.giving import HoldingEntry
from ...actors.operations.holdings_write import CommitRequest
from ...actors.operations.result_patterns import result_fields
from ...actors.operations.steps import BatchItem, Beat, Step
from ...actors.operations.table import BEAT_WRITES, READS, STORY_WRITES, Reads
from ...actors.operations.talking.say import SaidClaim
from ...actors.rules.conditions import Condition
from ...actors.values.convert import bare, input_fields, is_union
from ...actors.values.fields import (
    ROSTER,
    TIME,
    Bounds,
    ClaimParts,
    Count,
    Id,
    Ref,
    Tidy,
    description_of,
)
from ...actors.values.vectors import VECTOR

Schema = dict[str, Any]
_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", types.NoneType: "null"}
_ONE_KEY = {"minProperties": 1, "maxProperties": 1}
_EXACT = 2**53
"""Bounds past this say nothing to a reader, and not every tool can hold them."""


def _any_of(*choices: Schema) -> Schema:
    flat = [
        it for choice in choices for it in (choice["anyOf"] if [*choice] == ["anyOf"] else [choice])
    ]
    flat = [it for index, it in enumerate(flat) if it not in flat[:index]]
    return flat[0] if len(flat) == 1 else {"anyOf": flat}


def _or_null(schema: Schema) -> Schema:
    if "type" not in schema or "enum" in schema:
        return _any_of(schema, {"type": "null"}) if schema else schema
    kinds = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    return {**schema, "type": [*dict.fromkeys([*kinds, "null"])]}


def _object(properties: Schema, required: Sequence[str] = ()) -> Schema:
    needed = {"required": list(required)} if required else {}
    return {"type": "object", "properties": properties, **needed, "additionalProperties": False}


def _about(cls: type) -> Schema:
    doc = vars(cls).get("__doc__")
    return {"description": " ".join(inspect.cleandoc(doc).split())} if doc else {}


def _described(field: "attrs.Attribute[Any]", schema: Schema) -> Schema:
    text = description_of(field.type)
    return {"description": text, **schema} if text else schema


def _full_name(kind: Any) -> str:
    return "".join(it.__name__ for it in (*get_args(kind), get_origin(kind) or kind))


class _Schemas:
    """What input and results have in common. Classes are described once, in `definitions`."""

    def __init__(self, home: str) -> None:
        self._home = home
        self.definitions: dict[str, Schema] = {}

    def of(self, kind: Any) -> Schema:
        origin, arguments = get_origin(kind), get_args(kind)
        if kind is Any or kind is Pattern:
            return {}
        if origin is Annotated:
            return self._marked(*arguments[:2])
        if origin is Literal:
            return {"type": "string", "enum": list(arguments)}
        if is_union(kind):
            schema = _any_of(*(self.of(it) for it in arguments if it is not types.NoneType))
            return _or_null(schema) if types.NoneType in arguments else schema
        if origin in (Sequence, list):
            return {"type": "array", "items": self.of(arguments[0])}
        if origin in (Mapping, dict):
            # Left unsaid, generators of clients take the mapping to be empty.
            return {"type": "object", "additionalProperties": self.of(arguments[1]) or True}
        if kind in _SCALARS:
            return {"type": _SCALARS[kind]}
        return self._reference(
            self._name(kind), lambda: _about(origin or kind) | self._defined(kind)
        )

    def _reference(self, name: str, define: Callable[[], Schema]) -> Schema:
        if name not in self.definitions:
            self.definitions[name] = {}  # A class may contain itself.
            self.definitions[name] = define()
        return {"$ref": self._home + name}

    def _marked(self, base: Any, mark: object) -> Schema:
        if not isinstance(mark, Bounds):
            return self.of(base)
        bounds = {
            "exclusiveMinimum" if mark.above_low else "minimum": mark.low,
            "maximum": mark.high,
        }
        return self.of(base) | {key: it for key, it in bounds.items() if abs(it) < _EXACT}

    def _name(self, kind: Any) -> str:
        raise NotImplementedError

    def _defined(self, kind: Any) -> Schema:
        raise NotImplementedError


class Results(_Schemas):
    """Results always have every field, and a later version may add more."""

    def _name(self, kind: Any) -> str:
        return _full_name(kind)

    def _defined(self, kind: Any) -> Schema:
        properties = {key: self.of(it) for key, it in result_fields(kind).items()}
        return {"type": "object", "properties": properties, "required": list(properties)}


class Inputs(_Schemas):
    """What the converter takes, in the manual's spelling."""

    def _name(self, kind: Any) -> str:
        name: str = kind.__name__
        return name if name.endswith(("Request", "Entry")) else f"{name}Input"

    def _marked(self, base: Any, mark: object) -> Schema:
        if mark == TIME:
            return {"type": ["string", "number"]}
        if mark == VECTOR:
            return self.of(base) | {"minItems": 1}
        if mark == ROSTER:
            return self._roster(get_args(base)[1])
        if mark == Ref("claim") and is_union(base):
            return self.of(str | ClaimParts)
        if isinstance(mark, Tidy):
            is_id = mark == get_args(Id)[1]
            return self.of(str) | {"pattern": r"^\s*\S+\s*$" if is_id else r"\S"}
        return super()._marked(base, mark)

    def _roster(self, entry: type) -> Schema:
        by_id = {"type": "object", "additionalProperties": _or_null(self.of(entry))}
        with_id = self.fields_of(entry, id=self.of(Id))
        one = by_id | _ONE_KEY
        return _any_of(by_id, {"type": "array", "items": _any_of(self.of(Id), with_id, one)})

    def _defined(self, kind: Any) -> Schema:
        if kind is Condition:
            return _any_of(
                *(
                    _about(cls) | self.fields_of(cls, type={"const": name})
                    for name, cls in Condition.TYPES.items()
                )
            )
        if kind is Clause:
            return _any_of(self.of(str | ClaimParts), *map(self.of, Clause.KINDS.values()))
        if kind in SHAPES:
            return _any_of(*map(self.of, SHAPES[kind].values()))
        if kind is ActionWrite:
            return self._action_write()
        if kind is Behaviour:
            return self._behaviour()
        if kind in (Step, Beat):
            at = ["at"] if kind is Beat else []
            own = {key: _described(attrs.fields(Beat).at, self.of(Count)) for key in at}
            own["required"] = _described(attrs.fields(Step).required, self.of(bool | None))
            if kind is Beat:
                own["after_turns"] = _described(
                    attrs.fields(Beat).after_turns, self.of(bool | None)
                )
                own["if"] = _described(attrs.fields(Beat).if_, self.of(Condition | None))
            return self._one_operation(BEAT_WRITES, _object(own, at))
        if kind is BatchItem:
            return _any_of(*(self._batch_item(it) for it in STORY_WRITES.values()))
        if kind in (Check, Expectation):
            return self._check(is_whole=kind is Expectation)
        if not hasattr(kind, "expand"):
            return self.fields_of(kind)
        shorthand = self.of(str | ClaimParts if kind in (FactEntry, SaidClaim) else str)
        return _any_of(self.fields_of(kind), shorthand)

    def fields_of(self, cls: type, **more: Schema) -> Schema:
        """A class's own mapping, with `more` keys that are required."""
        properties, required = dict(more), list(more)
        for key, kind, field in input_fields(cls):
            schema, default = self.of(kind), field.default
            if default is attrs.NOTHING:
                required.append(key)
            else:
                schema = self._optional(schema)
                if isinstance(default, str | int | float):
                    schema = {
                        **schema,
                        "default": str(default) if isinstance(default, str) else default,
                    }
            properties[key] = _described(field, schema)
        return _object(properties, required)

    def _optional(self, schema: Schema) -> Schema:
        return schema

    def _settings(self, cls: type) -> Schema:
        """Under a key of its name, where nothing at all will do if nothing is required."""
        return _about(cls) | self.of(cls if needs_input(cls) else cls | None)

    def _behaviour(self) -> Schema:
        by_name = _object({name: self._settings(cls) for name, cls in BEHAVIOURS.items()})
        bare_names = [name for name, cls in BEHAVIOURS.items() if not needs_input(cls)]
        return _any_of(by_name | _ONE_KEY, {"type": "string", "enum": bare_names})

    def _one_operation(self, choices: Mapping[str, Operation[..., Any]], own: Schema) -> Schema:
        keys = {name: self._settings(operation.request) for name, operation in choices.items()}
        one_of = [{"required": [name]} for name in choices]
        return {**own, "properties": own["properties"] | keys, "oneOf": one_of}

    def _action_write(self) -> Schema:
        """The actor may be left out, and so nothing is required that could be it."""

        def loosened(cls: type) -> Schema:
            schema = _about(cls) | self.fields_of(cls)
            required = [it for it in schema.get("required", ()) if it not in ACTOR_KEYS]
            if cls is CommitRequest:
                holdings = {"type": "array", "items": loosened(HoldingEntry)}
                schema["properties"]["holdings"] = _described(
                    attrs.fields(CommitRequest).holdings, holdings
                )
            return _or_null(schema | {"required": required})

        return (
            _object({name: loosened(it.request) for name, it in ACTION_WRITES.items()}) | _ONE_KEY
        )

    def _batch_item(self, operation: Operation[..., Any]) -> Schema:
        keys = {"op": {"const": operation.name}, "params": self._settings(operation.request)}
        return _object(keys, list(keys) if needs_input(operation.request) else ["op"])

    def _check(self, is_whole: bool) -> Schema:
        cases = [
            {
                "if": {"required": [name]},
                "then": {"properties": {"is": self._pattern(read.result)}}
                | ({} if read is Reads.holds else {"required": ["is"]}),
            }
            for name, read in READS.items()
        ]
        schema, parts = self._one_operation(READS, self.fields_of(Terms)), self.of(Sequence[Check])
        others = {
            "all": {"description": "Checks that must all be true.", **parts, "minItems": 1},
            "any": {"description": "Checks of which one must be true.", **parts, "minItems": 1},
            "casting": {"description": "What roles were drawn as.", **self.of(Roles)},
        }
        schema["oneOf"] += [{"required": [key]} for key in others]
        if is_whole:
            about = {"description": "Only the runs in which this check is true are counted."}
            others |= self.fields_of(Heading)["properties"] | {"if": about | self.of(Check | None)}
        return schema | {"properties": schema["properties"] | others, "allOf": cases}

    def _pattern(self, kind: Any) -> Schema:
        """What `is` may say of a result."""
        kind = bare(get_args(kind)[0] if is_union(kind) else kind)
        if kind is Any or get_origin(kind) is dict:
            return {}
        if attrs.has(get_origin(kind) or kind):
            fields = result_fields(kind).items()
            return self._reference(
                f"{_full_name(kind)}Pattern",
                lambda: _or_null(_object({key: self._pattern(it) for key, it in fields})),
            )
        if kind is bool:
            return self.of(bool | None)
        if kind in (int, float):
            between = _object({"min": self.of(float), "max": self.of(float)}) | {"minProperties": 1}
            return self._reference("NumberPattern", lambda: _any_of(self.of(float | None), between))
        if kind is str:
            return self._reference("TextPattern", lambda: self._or_matcher(self.of(str)))
        if get_origin(kind) is list:
            item = self._pattern(get_args(kind)[0])
            return self._or_matcher({"type": "array", "items": item}, item)
        return self._or_matcher(self.of(kind))

    def _or_matcher(self, whole: Schema, part: Schema | None = None) -> Schema:
        part = self.of(str) if part is None else part
        matcher = _object({"length": self._pattern(int), "contains": part})
        return _any_of(_or_null(whole), matcher | _ONE_KEY)


def needs_input(cls: type) -> bool:
    return any(field.default is attrs.NOTHING for _, _, field in input_fields(cls))


class _FileInputs(Inputs):
    """In a file an empty key is absent, and `4471` is text where text is wanted."""

    def of(self, kind: Any) -> Schema:
        return {"type": ["string", "number"]} if kind is str else super().of(kind)

    def _optional(self, schema: Schema) -> Schema:
        return _or_null(schema)


def _spellings(key: str) -> list[str]:
    first, *rest = key.split("_")
    return [key, "-".join([first, *rest]), first + "".join(map(str.title, rest))]


def _in_other_spellings(schema: Any) -> Any:
    """Accept `oneShot` and `one-shot` too. As patterns, editors do not offer them."""
    if isinstance(schema, list):
        return [_in_other_spellings(it) for it in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {key: _in_other_spellings(it) for key, it in schema.items()}
    others = {
        f"^({'|'.join(_spellings(key)[1:])})$": it
        for key, it in schema.get("properties", {}).items()
        if "_" in key
    }
    if others:
        schema["patternProperties"] = others
    required = schema.get("required")
    if isinstance(required, list) and (long := [key for key in required if "_" in key]):
        schema["required"] = [key for key in required if key not in long]
        schema["allOf"] = schema.get("allOf", []) + [
            {"anyOf": [{"required": [it]} for it in _spellings(key)]} for key in long
        ]
    return schema


def scenario_schema() -> Schema:
    inputs = _FileInputs("#/definitions/")
    root = inputs.fields_of(Scenario)
    # The loader has joined these before there is a `Scenario`.
    keys = root["properties"]
    root["anyOf"] = [{"required": root.pop("required")}, {"required": ["include"]}]
    keys["include"] = {
        "description": "Files to join to this one.",
        **inputs.of(Sequence[str] | str),
    }
    sheet = {"type": "string", "pattern": r"\.[cCtT][sS][vV]$"}
    keys["characters"] = {"description": keys["characters"].pop("description")} | _any_of(
        keys["characters"], sheet
    )
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Evenfall scenario",
        "description": "A world's rules and its first state.",
        **root,
        "definitions": dict(sorted(inputs.definitions.items())),
    }
    return dict(_in_other_spellings(schema))
