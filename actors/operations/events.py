"""The event log, and play sessions."""

from itertools import islice
from typing import Annotated, Any

from attrs import field, frozen

from ..rules.emotion import Appraisal
from ..state.draft import Draft
from ..state.log import Captured, EventFilter, EventRecord
from ..state.mind_records import SessionRecord
from ..state.stage_records import CHARACTERS, Entity
from ..state.viewpoint import record_change
from ..state.weights import weight_of_prose
from ..state.world_state import WorldState
from ..values.errors import InvalidError, NotFoundError, RefusedError, quoted
from ..values.fields import (
    RESERVED_EVENTS,
    CaptureType,
    CharacterRef,
    Content,
    Data,
    Label,
    SpaceRef,
    Tidy,
    Time,
    Unit,
    label,
    spellings,
)
from ..values.prose import Prose, packed, text_of, unpacked
from ..values.sizes import RECORD, size_of
from ..values.times import to_iso, to_ms
from .base import Later, Listing, Page, Write, cursor_at, once_each, start_of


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
    """The log, oldest first. With `character`, the events that it saw. Nothing is gated."""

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


@frozen
class SessionStartRequest(Write):
    """Begin a play session, under which a character's events can be captured."""

    character: CharacterRef


@frozen
class Session:
    id: str
    character: str
    active: bool


def session_start(draft: Draft, request: SessionStartRequest) -> Later[Session]:
    character = draft.stage.active(request.character).id
    name = f"session.{draft.count('session')}"
    draft.entry.owners[f"session {name}"] = character
    draft.post(character, record_change, SessionRecord(name, True))
    return lambda: Session(name, character, True)


@frozen
class SessionEndRequest(Write):
    """End a play session. Ending it again changes nothing."""

    session: Annotated[str, "A session's id."]


def session_end(draft: Draft, request: SessionEndRequest) -> Later[Session]:
    character = draft.log.owner(f"session {request.session}")
    if character is None:
        raise NotFoundError(f"there is no session {quoted(request.session)}.")
    if request.session in draft.mind(character).sessions:
        draft.post(character, record_change, SessionRecord(request.session, False))
    return lambda: Session(request.session, character, False)


@frozen
class CaptureRequest(Write):
    """Log something that happened to one character in play.

    `idempotency_key` is an `attempt_id` scoped to the character.
    """

    character: CharacterRef
    type: Annotated[CaptureType, "The kind of event."]
    content: Content
    importance: Annotated[Unit, "How much the event matters."] = 0.5
    source: Annotated[Label, "What in the game reported it."] = "sdk"
    session: Annotated[str | None, "A session's id."] = None
    world: Annotated[Label | None, "A label of your own for the level or world."] = None
    timestamp: Annotated[
        Time | None, "ISO 8601, or epoch milliseconds. By default, the story time."
    ] = None
    metadata: Data | None = None
    idempotency_key: Annotated[
        Content | None, "An `attempt_id` that is this character's alone."
    ] = None

    def attempt_keys(self, world: WorldState) -> list[str]:
        keys = Write.attempt_keys(self, world)
        if self.idempotency_key:
            keys.append(
                f"capture {world.stage.character(self.character).id} {self.idempotency_key}"
            )
        return keys


def capture(draft: Draft, request: CaptureRequest) -> Later[Event]:
    character, session = draft.stage.active(request.character).id, request.session
    if session is not None and session not in draft.mind(character).sessions:
        owner = draft.log.owner(f"session {session}")
        fault = {None: "does not exist", character: "has ended"}.get(owner, f"is {owner}'s")
        raise RefusedError(
            f"the session {quoted(session)} {fault}. Begin one for {character} with session_start."
        )
    how = Captured(
        importance=request.importance,
        source=request.source,
        session=session,
        world=request.world,
        metadata=packed(request.metadata),
        idempotency_key=request.idempotency_key,
    )
    draft.spend(RECORD + size_of(request.content) + weight_of_prose(how.metadata))
    event = draft.record(
        request.type,
        {character: ()},
        time_ms=None if request.timestamp is None else to_ms(request.timestamp),
        character=character,
        content=Prose(request.content),
        captured=how,
    )
    return lambda: event_of(event)
