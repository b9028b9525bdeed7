"""The writes of an action: as in a script, but with variables, and the actor where it is left
out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
from attrs import frozen

from ..operations.base import Operation
from ..operations.facts import RevealRequest
from ..operations.holdings_write import CommitRequest, WitnessRequest
from ..operations.references import References
from ..operations.steps import Step
from ..operations.table import STORY_WRITES, Writes, operation_in
from ..operations.talking.say import SayRequest
from ..operations.tell import TellRequest
from ..reasoning.pattern_text import Reader, need_bound
from ..reasoning.patterns import ME, VARIABLE, is_variable, written
from ..state.definitions import Effect, Template
from ..state.hooks import Hooks
from ..values.convert import (
    as_mapping,
    chosen,
    converter,
    fields_as_input,
    input_fields,
    picked,
)
from ..values.errors import KeyPath, ProblemsError, Within
from ..values.fields import Ref
from ..values.scalars import is_null

ACTOR_KEYS = ("speaker", "asker", "holder", "character", "source_entity")
ACTION_WRITES = {name: it for name, it in STORY_WRITES.items() if name != "act"}


@frozen
class ActionWrite(Step):
    """One write of an action. The actor is its speaker, asker, holder or character by default."""


def actor_key(operation: Operation[..., Any]) -> str | None:
    keys = [key for key, _, _ in input_fields(operation.request)]
    return next((it for it in ACTOR_KEYS if it in keys), None)


def _with_actor(params: Any, key: str | None) -> Any:
    if key is None or not (is_null(params) or isinstance(params, Mapping)):
        return params
    value, rest = picked(as_mapping(params), key)
    return {**rest, key: ME} if is_null(value) else params


def _read_write(value: Any, _: Any) -> ActionWrite:
    entry = dict(as_mapping(value))
    for name, given in entry.items():
        operation = chosen(name, ACTION_WRITES, "write for an action")
        entry[name] = _with_actor(given, actor_key(operation))
        if operation is Writes.commit and isinstance(given, Mapping):
            holdings, rest = picked(given, "holdings")
            if isinstance(holdings, list | tuple):
                entry[name] = {**rest, "holdings": [_with_actor(it, "holder") for it in holdings]}
    return ActionWrite(*operation_in(entry, ACTION_WRITES, "write for an action"))


converter.register_structure_hook_func(lambda kind: kind is ActionWrite, _read_write)


class _WithVariables(References):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader.stage, Hooks())
        self._reader = reader

    def _resolve(self, name: Any, ref: Ref) -> Any:
        if ref.kind == "claim":
            return written(self._reader.pattern(name))
        if ref.kind == "condition" or (
            ref.kind == "matter" and isinstance(name, str) and is_variable(name)
        ):
            return name
        if ref.kind in ("matter", "clue") or not is_variable(name):
            return super()._resolve(name, ref)
        return self._reader.variable(name)


def _variables(value: Any, *path: str | int) -> Iterator[tuple[KeyPath, list[str]]]:
    """A question's pattern may have free ones, and a thing's claims have their own."""
    if isinstance(value, dict | list):
        for key, it in value.items() if isinstance(value, dict) else enumerate(value):
            is_free = key in ("shows", "says") or (key == "about" and not is_variable(str(it)))
            yield from () if is_free else _variables(it, *path, key)
    elif isinstance(value, str):
        yield path, VARIABLE.findall(value)


def checked_writes(
    reader: Reader, key: str, writes: Sequence[ActionWrite], bound: set[str]
) -> Sequence[ActionWrite]:
    """With ids in place of names. All their faults are raised together."""
    references = _WithVariables(reader)
    resolved = references.resolved(tuple(writes), key)
    for index, write in enumerate(resolved):
        for path, variables in _variables(
            fields_as_input(write.request), key, index, write.operation.name
        ):
            with Within(path, references.problems):
                need_bound(variables, bound)
    if references.problems:
        raise ProblemsError(references.problems)
    return resolved


def template_of(write: ActionWrite) -> Template:
    return Template(
        write.operation.name, msgspec.json.encode(fields_as_input(write.request)).decode()
    )


def effects_of(reader: Reader, request: Any) -> Iterator[Effect]:
    if isinstance(request, TellRequest):
        hearers = (request.to,) if isinstance(request.to, str) else tuple(request.to)
        is_own = request.speaker == ME
        yield Effect(
            reader.pattern(request.claim),
            thinkers=hearers,
            is_told=is_own,
            is_lie=is_own and request.lie,
        )
    elif isinstance(request, SayRequest):
        for it in request.claims:
            yield from effects_of(
                reader, TellRequest(request.speaker, request.to, it.claim, request.lie)
            )
    elif isinstance(request, WitnessRequest):
        for claim in request.claims:
            yield Effect(
                reader.pattern(claim),
                is_so=True,
                thinkers=tuple(request.witnesses or ()),
                space=request.space,
            )
    elif isinstance(request, RevealRequest):
        yield Effect(reader.pattern(request.fact), thinkers=tuple(request.characters))
    elif isinstance(request, CommitRequest):
        for fact in request.facts:
            if fact.claim:
                yield Effect(
                    reader.pattern(fact.claim),
                    is_so=fact.visibility != "rumor",
                    thinkers=tuple(fact.known_by),
                )
        for holding in request.holdings:
            yield Effect(reader.pattern(holding.claim), thinkers=(holding.holder,))
