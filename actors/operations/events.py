"""Reading the event log."""

from itertools import islice
from typing import Annotated, Any

from attrs import field, frozen

from ..rules.emotion import Appraisal
from ..state.draft import Draft
from ..state.log import EventFilter, EventRecord
from ..state.stage_records import CHARACTERS, Entity
from ..state.world_state import WorldState
from ..values.errors import InvalidError, quoted
from ..values.fields import (
    RESERVED_EVENTS,
    CharacterRef,
    Label,
    SpaceRef,
    Tidy,
    label,
    spellings,
)
from ..values.prose import text_of, unpacked
from ..values.times import to_iso
from .base import Listing, Page, cursor_at, once_each, start_of


def unreserved(text: str) -> str:
    kind = label(text)
    if operation := RESERVED_EVENTS.get(kind.casefold()):
        raise InvalidError(
            f"the type {quoted(kind)} is reserved for `{operation}`. Choose another."
        )
    return kind


EventType = Annotated[str, Tidy(unreserved)]


@frozen
class Event:
    """Something that happened. A scene's title is its `content`; `claims` are those it carried.

    The fields from `importance` to `idempotency_key` are set only for what was captured. `lie` is
    for the author: it is null in an event as one character saw it.
    """

    id: str
    type: str
    tick: int
    timestamp: str
    timestamp_ms: int
    space: str | None
    source_entity: str | None
    target_entity: str | None
    character: str | None
    content: str | None
    payload: dict[str, Any]
    participants: list[str]
    seen_by: list[str]
    claims: list[str]
    private: bool
    appraisal: Appraisal | None
    provenance: dict[str, Any]
    importance: float | None
    source: str | None
    session: str | None
    world: str | None
    metadata: dict[str, Any]
    idempotency_key: str | None
    lie: bool | None = field(default=None, eq=False)


def payload_of(event: EventRecord) -> dict[str, Any]:
    return {"claim": event.told.claim.text} if event.told else unpacked(event.payload)


def carried(event: EventRecord, character: str | None = None) -> list[str]:
    """The claims that an event showed to one character, or to any."""
    if event.told:
        return [event.told.claim.text]
    if character:
        return list(event.seen[character])
    return list(once_each(claim for claims in event.seen.values() for claim in claims))


def event_of(event: EventRecord, character: str | None = None) -> Event:
    how = event.captured
    return Event(
        id=event.id,
        type=event.type,
        tick=event.tick,
        timestamp=to_iso(event.time_ms),
        timestamp_ms=event.time_ms,
        space=event.space,
        source_entity=event.source,
        target_entity=event.target,
        character=event.character,
        content=text_of(event.content),
        payload=payload_of(event),
        participants=list(event.participants),
        seen_by=sorted(event.seen),
        claims=carried(event, character),
        private=event.private,
        appraisal=None if event.appraisal is None else Appraisal(**event.appraisal),
        provenance=unpacked(event.provenance),
        importance=how.importance if how else None,
        source=how.source if how else None,
        session=how.session if how else None,
        world=how.world if how else None,
        metadata=unpacked(how.metadata if how else None),
        idempotency_key=how.idempotency_key if how else None,
        lie=None if character else bool(event.told and event.told.is_lie),
    )


def taking_part(draft: Draft, ref: str) -> Entity:
    """A thing, or a character that is not retired."""
    entity = draft.stage.entity(ref)
    return draft.stage.active(entity.id) if entity.type in CHARACTERS else entity


@frozen
class EventsRequest(Listing):
    """The log, oldest first. With `character`, all that it saw, even what it has forgotten."""

    character: Annotated[CharacterRef | None, "Only the events that this character saw."] = None
    type: Annotated[Label | None, "Only events of this type."] = None
    session: Annotated[str | None, "A session's id."] = None
    space: SpaceRef | None = None


def events(world: WorldState, request: EventsRequest) -> Page[Event]:
    stage = world.stage
    character = None if request.character is None else stage.character(request.character).id
    space = None if request.space is None else stage.space(request.space).id
    where = EventFilter(
        character=character,
        types=spellings(request.type) if request.type else (),
        space=space,
        session=request.session,
    )
    found = world.log.events(where, start=start_of(request))
    items = [event_of(event, character) for _, event in islice(found, request.limit)]
    following = next(found, None)
    return Page(items, cursor_at(world, following[0]) if following else None)
