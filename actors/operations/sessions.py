"""Play sessions, and the events that a game captures."""

from typing import Annotated

from attrs import frozen

from ..state.draft import Draft
from ..state.log import Captured
from ..state.mind_records import SessionRecord
from ..state.viewpoint import record_change
from ..state.weights import weight_of_prose
from ..state.world_state import WorldState
from ..values.errors import NotFoundError, RefusedError, quoted
from ..values.fields import (
    CaptureType,
    CharacterRef,
    Content,
    Data,
    Label,
    Time,
    Unit,
)
from ..values.prose import Prose, packed
from ..values.sizes import RECORD, size_of
from ..values.times import to_ms
from .base import Later, Write
from .events import Event, event_of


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
