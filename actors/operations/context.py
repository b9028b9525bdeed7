"""A character's own view of the world, in names."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from attrs import evolve, field, frozen

from ..motives.things import in_view
from ..rules.emotion import Emotion, emotion_of
from ..rules.holds import event_gated, public_holdings, public_to
from ..rules.sight import as_seen, is_apparent
from ..state.claim_text import sentence
from ..state.holding_records import GivenFact, LiveHolding
from ..state.log import EventRecord
from ..state.mind import Mind
from ..state.stage import Stage
from ..state.stage_records import Entity
from ..state.world_state import WorldState
from ..values.fields import Attitude, CharacterRef, How, MaxEvents, Visibility
from ..values.prose import text_of, unpacked
from ..values.times import to_iso
from .base import Read
from .events import carried, payload_of
from .relationships import Relationship, relationship_of
from .status import Environment, environment_of


@frozen
class ContextRequest(Read):
    """All that a character can know now, and no more, with names in place of ids."""

    character: CharacterRef
    max_events: MaxEvents = 20


@frozen
class SeenEvent:
    """`observed` is true where the character only looked on. `claims` are those shown to it."""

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
    claims: list[str]
    observed: bool


@frozen
class KnownFact:
    """A fact as it stood when the character learned it. One with no content gives its claim's."""

    id: str
    content: str
    visibility: Visibility
    claim: str
    confidence: float
    salience: float


@frozen
class ContextBelief:
    """`sentence` is the claim in names and labels; `text` is the author's own wording, if any."""

    id: str
    claim: str
    sentence: str
    attitude: Attitude
    confidence: float
    salience: float
    how: How
    speaker: str | None
    learned_at: int
    text: str | None


@frozen
class SeenThing:
    """One that the character has noticed. `carrier` may be the character itself."""

    name: str
    carrier: str | None


@frozen
class Context:
    who_am_i: str
    where_am_i: str | None
    who_is_here: list[str]
    what_happened: list[SeenEvent]
    adjacent_spaces: list[str]
    world_identity: dict[str, Any]
    world_culture: dict[str, Any]
    known_facts: list[KnownFact]
    current_phase: str
    environment: Environment
    beliefs: list[ContextBelief]
    emotion: Emotion | None
    relationships: list[Relationship]
    bookmark: str
    things_here: list[SeenThing] = field(factory=list)


def seen_event(stage: Stage, character: str, event: EventRecord) -> SeenEvent:
    def name(ref: str | None) -> str | None:
        return ref and stage.name_of(ref)

    payload = payload_of(event)
    if event.type == "move":
        payload |= {end: name(payload[end]) for end in ("from", "to")}
    involved = (event.source, event.target, event.character, *event.participants)
    return SeenEvent(
        id=event.id,
        type=event.type,
        tick=event.tick,
        timestamp=to_iso(event.time_ms),
        timestamp_ms=event.time_ms,
        space=name(event.space),
        source_entity=name(event.source),
        target_entity=name(event.target),
        character=name(event.character),
        content=text_of(event.content),
        payload=payload,
        participants=[stage.name_of(each) for each in event.participants],
        claims=carried(event, character),
        observed=character not in involved,
    )


def what_happened(world: WorldState, me: Entity, most: int) -> list[EventRecord]:
    """The latest events that pass the gate, oldest first."""
    mind = world.mind(me.id)
    shown = (it for it in as_seen(world, me) if not event_gated(world.stage, mind, me.id, it))
    return list(islice(shown, most))[::-1]


def _knowledge(stage: Stage, mind: Mind) -> tuple[list[KnownFact], list[ContextBelief]]:
    facts: list[tuple[GivenFact, LiveHolding]] = []
    beliefs = []
    for belief in (*mind.all_holdings(), *public_holdings(stage, mind)):
        if not belief.available:
            continue
        record = belief.record
        public = public_to(stage, mind).stating(record.claim.text)
        if fact := public.as_given() if public else record.fact:
            facts.append((fact, belief))
            continue
        speaker = record.source.speaker and stage.name_of(record.source.speaker)
        beliefs.append(
            ContextBelief(
                id=record.id,
                claim=record.claim.text,
                sentence=sentence(stage, record.claim, record.wording),
                attitude=record.attitude,
                confidence=belief.confidence,
                salience=record.salience,
                how=record.source.how,
                speaker=speaker,
                learned_at=record.learned_at,
                text=text_of(record.text),
            )
        )
    known = [
        KnownFact(
            id=fact.id,
            content=text_of(fact.content) or sentence(stage, belief.record.claim),
            visibility=fact.visibility,
            claim=belief.record.claim.text,
            confidence=belief.confidence,
            salience=belief.record.salience,
        )
        for fact, belief in sorted(facts, key=lambda pair: pair[0].order)
    ]
    return known, beliefs


def phase_shown(world: WorldState) -> str:
    """The last that is not hidden."""
    hidden = world.presentation.hidden_phases
    if world.clock.phase not in hidden:
        return world.clock.phase
    earlier = (unpacked(it.payload)["previous"] for it in world.phases())
    return next((it for it in earlier if it not in hidden), "start")


def adjacent_to(stage: Stage, character: Entity, space: str | None) -> list[str]:
    shown = (
        other for other, connection in stage.exits(space) if is_apparent(connection, character)
    )
    return sorted(map(stage.name_of, set(shown)))


def context(world: WorldState, request: ContextRequest) -> Context:
    me = world.stage.character(request.character)
    return context_of(world, me, what_happened(world, me, request.max_events))


def context_of(world: WorldState, me: Entity, events: Sequence[EventRecord]) -> Context:
    stage = world.stage
    mind, space = world.mind(me.id), stage.space_of(me.id)
    known_facts, beliefs = _knowledge(stage, mind)
    return Context(
        who_am_i=me.name,
        where_am_i=space and stage.name_of(space),
        who_is_here=sorted(
            stage.name_of(other) for other in stage.occupants(space) if other != me.id
        ),
        what_happened=[seen_event(stage, me.id, event) for event in events],
        adjacent_spaces=adjacent_to(stage, me, space),
        world_identity=unpacked(stage.settings.identity),
        world_culture=unpacked(stage.settings.culture),
        known_facts=known_facts,
        current_phase=phase_shown(world),
        environment=environment_of(stage),
        beliefs=beliefs,
        emotion=emotion_of(me, mind),
        relationships=[
            evolve(relationship_of(relationship), entity_id=stage.name_of(relationship.toward))
            for relationship in mind.oldest_relationships()
        ],
        bookmark=str(world.mark),
        things_here=[
            SeenThing(stage.name_of(it.thing), it.carrier and stage.name_of(it.carrier))
            for it in in_view(stage, me.id, mind)
        ],
    )
