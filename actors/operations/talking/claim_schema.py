"""The form of a claim, for a language model's structured output."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from attrs import frozen

from ...rules.holds import public_holdings
from ...rules.sight import is_apparent
from ...state.claims import Claim, claim_of
from ...state.deeds import Noticed
from ...state.stage import Stage
from ...state.stage_records import Entity
from ...state.world_state import WorldState
from ...values.fields import CharacterRef
from ...values.prose import in_quotes
from ..base import Read
from ..context import what_happened
from ..events import carried

_EVENTS = 200
_OBJECTS = {"entity": "an id", "value": "free text", "none": "null"}


@frozen
class ClaimSchemaRequest(Read):
    """A JSON Schema of a claim by its parts. It has only the ids that a character knows of."""

    character: CharacterRef


def _mentioned(stage: Stage, claim: Claim) -> Iterator[str | None]:
    predicate = stage.predicates.get(claim.predicate or "")
    yield claim.subject
    yield claim.object if predicate and predicate.object == "entity" else None
    yield from _mentioned(stage, claim.inner) if claim.inner else ()


def _known_of(world: WorldState, me: Entity) -> Iterator[str | None]:
    stage, mind = world.stage, world.mind(me.id)
    space = stage.space_of(me.id)
    yield from (me.id, space, *stage.occupants(space), *mind.relationships, *mind.kept.of(Noticed))
    yield from (other for other, way in stage.exits(space) if is_apparent(way, me))
    for holding in chain(mind.all_holdings(), public_holdings(stage, mind)):
        yield from _mentioned(stage, holding.record.claim) if holding.available else ()
    for event in what_happened(world, me, _EVENTS):
        yield from (event.space, event.source, event.target, *event.participants)
        yield from chain.from_iterable(
            _mentioned(stage, claim_of(it)) for it in carried(event, me.id)
        )


def claim_schema(world: WorldState, request: ClaimSchemaRequest) -> dict[str, Any]:
    stage = world.stage
    ids = sorted(
        {
            it
            for it in _known_of(world, stage.character(request.character))
            if it and it in stage.entities
        }
    )
    predicates = sorted(
        (it for it in stage.predicates.values() if not it.implicit), key=lambda it: it.id
    )
    is_open = stage.settings.open_vocabulary
    names = "; ".join(
        f"{it} is {in_quotes(name)}" for it in ids if (name := stage.name_of(it)) != it
    )
    uses = "; ".join(
        f"{it.id}{f' ({it.label})' if it.label else ''} takes {_OBJECTS[it.object]}"
        for it in predicates
    )
    an_id, any_text = {"type": "string", "enum": ids}, {"type": "string"}
    takes_text = is_open or any(it.object == "value" for it in predicates)
    properties = {
        "subject": {**an_id, "description": f"An id. {names}".strip()},
        "predicate": {**any_text, "description": f"For its object, {uses or 'it takes free text'}."}
        | ({"enum": [it.id for it in predicates]} if predicates and not is_open else {}),
        "object": {"anyOf": [an_id, *[any_text] * takes_text, {"type": "null"}]},
        "polarity": {"type": "boolean", "description": "False if it is said not to be so."},
    }
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
