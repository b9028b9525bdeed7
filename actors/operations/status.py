"""The world as a whole: its status, its characters and its environment."""

from itertools import islice
from typing import Annotated, Any

from attrs import field, frozen

from ..motives.things import carried_by, placing
from ..rules import history
from ..rules.emotion import Emotion, emotion_of
from ..rules.learn import revised
from ..state.deeds import Casting
from ..state.draft import Draft
from ..state.stage import Stage
from ..state.stage_records import SPACES, Entity, SpaceType
from ..state.world_state import WorldState
from ..values.fields import EntityRef, MaxEvents
from ..values.prose import unpacked
from ..values.times import to_iso
from .base import Done, Later, Read, Write, extended
from .events import Event, event_of
from .relationships import Relationship, relationship_of


@frozen
class Environment:
    weather: Annotated[str | None, "The weather, in free text."] = None
    location: Annotated[str | None, "Where the story is set, in free text."] = None
    ambiance: Annotated[str | None, "The mood of the setting, in free text."] = None


def environment_of(stage: Stage) -> Environment:
    now = stage.environment
    return Environment(now.weather, now.location, now.ambiance)


@frozen
class StatusRequest(Read):
    """Where the story stands."""


@frozen
class Status:
    """`digest` is a hash of the history that led here. `timescale` is what a tick is called.

    `casting` has what was drawn for each role.
    """

    name: str
    tick: int
    time: str
    phase: str
    environment: Environment
    seed: int
    bookmark: str
    digest: str
    timescale: str
    casting: dict[str, str] = field(factory=dict)


def casting_of(stage: Stage) -> dict[str, str]:
    return dict((stage.kept.one(Casting) or Casting()).roles)


def status(world: WorldState, _: StatusRequest | None = None) -> Status:
    settings, clock = world.stage.settings, world.clock
    return Status(
        name=settings.name,
        tick=clock.tick,
        time=to_iso(world.time_ms),
        phase=clock.phase,
        environment=environment_of(world.stage),
        seed=settings.seed,
        bookmark=str(world.mark),
        digest=world.mark.digest,
        timescale=settings.timescale,
        casting=casting_of(world.stage),
    )


@frozen
class CharacterRequest(Read):
    """A character, or a thing, as the author sees it."""

    character: Annotated[EntityRef, "A character, by id or name."]


@frozen
class Character:
    """Only a persona has `emotion`. On a trip, `space` is None and `heading_to` is the goal."""

    id: str
    name: str
    type: str
    space: str | None
    profile: dict[str, Any]
    emotion: Emotion | None
    retired: bool
    access: list[str]
    members: list[str]
    heading_to: str | None
    traits: dict[str, float] = field(factory=dict)
    carrier: str | None = None
    carries: list[str] = field(factory=list)


def character_of(world: WorldState, entity: Entity) -> Character:
    position = world.stage.position(entity.id)
    return Character(
        id=entity.id,
        name=entity.name,
        type=entity.type,
        space=position.space,
        profile=unpacked(entity.profile),
        emotion=emotion_of(entity, world.mind(entity.id)),
        retired=entity.retired,
        access=list(entity.access),
        members=list(entity.members),
        heading_to=position.goal,
        traits=dict(entity.traits),
        carrier=placing(world.stage, entity.id).carrier,
        carries=list(carried_by(world.stage, entity.id)),
    )


def character(world: WorldState, request: CharacterRequest) -> Character:
    return character_of(world, world.stage.entity(request.character))


@frozen
class SnapshotRequest(Read):
    """The whole stage: spaces, connections, characters, things and the latest events."""

    max_events: MaxEvents = 20


@frozen
class Space:
    id: str
    name: str
    type: SpaceType
    capacity: int | None
    profile: dict[str, Any]
    occupants: list[str]


@frozen
class SnapshotCharacter(Character):
    """A character, with its relationships."""

    relationships: list[Relationship] = field(kw_only=True)


@frozen
class Snapshot:
    """Each connection has the keys that a scenario gives it."""

    status: Status
    spaces: list[Space]
    connections: list[dict[str, Any]]
    characters: list[SnapshotCharacter]
    things: list[Character]
    recent_events: list[Event]


def snapshot(world: WorldState, request: SnapshotRequest) -> Snapshot:
    stage = world.stage

    def with_relationships(entity: Entity) -> SnapshotCharacter:
        relationships = [
            relationship_of(relationship)
            for relationship in world.mind(entity.id).oldest_relationships()
        ]
        return extended(character_of(world, entity), SnapshotCharacter, relationships=relationships)

    def space_of(it: Any) -> Space:
        profile, occupants = unpacked(it.profile), stage.occupants(it.id)
        return Space(
            id=it.id,
            name=it.name,
            type=it.type,
            capacity=it.capacity,
            profile=profile,
            occupants=occupants,
        )

    latest = islice(history.events(world, newest_first=True), request.max_events)
    return Snapshot(
        status=status(world),
        spaces=[space_of(space) for space in stage.in_order(SPACES)],
        connections=[
            {
                "from": connection.start,
                "to": connection.end,
                "distance": connection.distance,
                "traversal_time": connection.traversal_time,
                "accessibility": connection.accessibility,
                "bidirectional": connection.bidirectional,
            }
            for connection in stage.all_connections()
        ],
        characters=[with_relationships(each) for each in stage.cast()],
        things=[character_of(world, it) for it in stage.in_order(frozenset({"thing"}))],
        recent_events=[event_of(event) for event in latest][::-1],
    )


@frozen
class SetEnvironmentRequest(Write):
    """Set the weather, the location or the ambiance. What you leave out stays as it is."""

    weather: Annotated[str | None, "The weather, in free text."] = None
    location: Annotated[str | None, "Where the story is set, in free text."] = None
    ambiance: Annotated[str | None, "The mood of the setting, in free text."] = None


def set_environment(draft: Draft, request: SetEnvironmentRequest) -> Later[Done]:
    before = draft.stage.environment
    after = revised(
        before, weather=request.weather, location=request.location, ambiance=request.ambiance
    )
    if after != before:
        draft.change(after)
    return Done
