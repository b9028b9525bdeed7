"""Checking the names in input against what a stage declares."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_origin

import attrs

from ..reasoning.pattern_text import Reader, need_bound
from ..reasoning.who import defined
from ..state.claim_text import parse_claim, predicate_id
from ..state.hooks import Hooks, hook_names
from ..state.stage import Stage
from ..state.stage_records import THINGS
from ..values.convert import input_fields
from ..values.errors import (
    EvenfallError,
    InvalidError,
    KeyPath,
    Problem,
    no_such,
    note_problem,
    problem_of,
)
from ..values.fields import ClaimParts, Ref
from .result_patterns import Mention
from .steps import BatchItem, Beat

T = TypeVar("T")
CONDITION_HOOK = "condition hook"


def _mark(kind: Any) -> Ref | None:
    """The reference that a field is, or that it holds a list of."""
    if get_origin(kind) is Annotated and isinstance(get_args(kind)[1], Ref):
        return Ref(get_args(kind)[1].kind)
    return next(filter(None, map(_mark, get_args(kind))), None)


@cache
def _fields(cls: type) -> list[tuple[str, str, Ref | None]]:
    return [(key, field.name, _mark(kind)) for key, kind, field in input_fields(cls)]


class References:
    """Gives input back with ids in place of names, and collects what is declared nowhere."""

    def __init__(self, stage: Stage, hooks: Hooks) -> None:
        self.stage, self.hooks = stage, hooks
        self.problems: list[Problem] = []

    def resolved(self, value: T, *path: str | int) -> T:
        result: T = self._walk(value, path, None)
        return result

    def resolved_as(self, value: T, ref: Ref, *path: str | int) -> T:
        result: T = self._walk(value, path, ref)
        return result

    def clues(self, things: Mapping[str, Any]) -> None:
        for name, thing in things.items():
            for key in ("shows", "says"):
                self._walk(getattr(thing, key), ("things", name, key), Ref("clue"))

    def pattern(self, value: Any, path: KeyPath, operation: str) -> Any:
        """An `is`, with each id and claim as the operation's result spells it."""
        if isinstance(value, dict):
            return {key: self.pattern(it, (*path, key), operation) for key, it in value.items()}
        if isinstance(value, list):
            return [self.pattern(it, (*path, n), operation) for n, it in enumerate(value)]
        if not isinstance(value, Mention):
            return value
        if operation == "context_admit":  # It gives candidates back as they were typed.
            return value.text
        known = len(self.problems)
        found = self._walk(value.text, path, value.ref)
        if len(self.problems) > known:
            return value.text
        if value.ref.kind == "claim":
            return parse_claim(self.stage, found).text
        if operation == "context":  # It speaks in names, of which a character may have several.
            return self.stage.name_of(value.text)
        return found

    def _walk(self, value: Any, path: KeyPath, ref: Ref | None) -> Any:
        if isinstance(value, tuple):
            return tuple(self._walk(item, (*path, index), ref) for index, item in enumerate(value))
        if ref and isinstance(value, str | ClaimParts):
            try:
                return self._resolve(value, ref)
            except EvenfallError as error:
                note_problem(self.problems, problem_of(error, *path))
                return value
        if isinstance(value, Mapping):
            return {key: self._walk(item, (*path, key), ref) for key, item in value.items()}
        if not attrs.has(type(value)):
            return value
        if isinstance(value, BatchItem):
            if value.step is None:
                self.problems += [problem_of(value.error, *path)] if value.error else []
                return value
            request = self._walk(value.step.request, (*path, "params"), None)
            return BatchItem(attrs.evolve(value.step, request=request))
        if hasattr(value, "operation"):
            request = self._walk(value.request, (*path, value.operation.name), None)
            if isinstance(value, Beat) and value.if_:
                value = attrs.evolve(value, if_=self._walk(value.if_, (*path, "if"), None))
            return attrs.evolve(value, request=request)
        kind: type = type(value)
        changes = {
            name: self._walk(getattr(value, name), (*path, key), mark)
            for key, name, mark in _fields(kind)
        }
        return attrs.evolve(value, **changes)

    def _resolve(self, name: Any, ref: Ref) -> Any:
        stage = self.stage
        match ref.kind:
            case "character":
                return stage.character(name).id
            case "persona":
                character = stage.character(name)
                if character.type != "persona":
                    fault = f"{character.id} is a {character.type}"
                    raise InvalidError(f"only a persona has emotion, and {fault}.")
                return character.id
            case "entity":
                return stage.entity(name).id
            case "space":
                return stage.space(name).id
            case "anything":
                return stage.id_of(name)
            case "predicate":
                return predicate_id(stage, name)
            case "claim":
                parse_claim(stage, name)
            case "thing":
                return stage.find(name, THINGS, "thing").id
            case "clue":
                pattern = (reader := Reader(stage)).pattern(name)
                need_bound(
                    pattern.variables,
                    ["$place", "$carrier"],
                    "A thing has only $place, $carrier and $me.",
                )
                for variable in pattern.variables:
                    reader.variable(variable)
            case "matter":
                Reader(stage).matter(name)
            case "action" | "arc":
                return defined(stage, ref.kind, name).id
            case "condition" if name not in (known := hook_names(self.hooks, "condition")):
                raise no_such(CONDITION_HOOK, name, known, "Add it with @hooks.condition(…).")
        return name
