"""Declaring what a world is made of: characters, things, spaces, predicates and triggers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, Literal

import msgspec
from attrs import field, frozen

from ..rules.conditions import Condition
from ..rules.emotion import Emotion
from ..state.claims import THINKS
from ..state.clock_state import TriggerRecord
from ..state.curves import Curve, for_memories
from ..state.deeds import Clue
from ..state.draft import Draft
from ..state.stage_records import (
    CHARACTERS,
    SPACES,
    CharacterType,
    ConnectionRecord,
    Entity,
    Position,
    PredicateRecord,
    SpaceType,
)
from ..state.weights import weight_of_prose
from ..values import limits
from ..values.convert import as_input
from ..values.errors import ConflictError, InvalidError, ProblemsError, Within, quoted
from ..values.fields import (
    Amount,
    CharacterRef,
    Count,
    Data,
    Door,
    Id,
    Label,
    Ref,
    Roster,
    SpaceRef,
    Traits,
    Unit,
    entries,
    roster,
)
from ..values.prose import Prose, json_prose, packed
from .base import Later, Write, once_each
from .choosing.things import notice_what_they_carry
from .move import hand_over, need_room
from .references import References
from .steps import Step
from .update import claim_name, members_of, traits_of


@frozen
class EntityEntry:
    name: Annotated[
        Label | None, "What people call it. Names are unique, and default to the id."
    ] = None
    space: Annotated[SpaceRef | None, "Where it starts. By default, off stage."] = None
    profile: Data | None = None

    @staticmethod
    def expand(value: object) -> object:
        return _by_name(value)


ClueRef = Annotated[str, Ref("clue"), "A claim, which may have `$place`, `$carrier` and `$me`."]


def _by_name(value: object) -> object:
    return {"name": value} if isinstance(value, str) else value


@frozen
class ThingEntry(EntityEntry):
    """Something that claims can be about. A name by itself will do."""

    notice: Annotated[Unit, "The chance each tick that someone in its space notices it."] = 0.0
    shows: Annotated[Sequence[ClueRef], "Claims that whoever notices it witnesses."] = ()
    says: Annotated[Sequence[ClueRef], "Claims that whoever notices it is offered."] = ()
    credence: Annotated[Unit, "The confidence at which what it `says` is offered."] = 0.8
    carrier: Annotated[CharacterRef | None, "Who has it at the start, in place of a `space`."] = (
        None
    )

    def __attrs_post_init__(self) -> None:
        if self.carrier is not None and self.space is not None:
            raise InvalidError("a thing is where its carrier is, so give only one of the two.")

    def clue(self, name: str) -> Clue:
        return Clue(
            thing=name,
            notice=self.notice,
            shows=tuple(self.shows),
            says=tuple(self.says),
            credence=self.credence,
        )


@frozen
class CharacterEntry(EntityEntry):
    """A character, by default a `persona`. With `count`, that many, numbered from 1."""

    type: Annotated[
        CharacterType | None, "A persona has emotion. Personas and secondaries take turns."
    ] = None
    baseline: Annotated[Emotion | None, "The emotion to which a persona returns."] = None
    access: Annotated[
        Sequence[Door], "Words that open connections whose accessibility is not `open`."
    ] = ()
    members: Annotated[Sequence[CharacterRef], "The characters who belong to this group."] = ()
    count: Annotated[Count | None, "Declare this many, with -1, -2 and so on after the id."] = None
    forgetting: Annotated[
        Curve | None, "How confidence in holdings fades. By default it does not."
    ] = None
    memory_forgetting: Annotated[
        Curve | None, "How the salience of memories fades. By default it does not."
    ] = None
    traits: Traits | None = None

    def __attrs_post_init__(self) -> None:
        for_memories(self.memory_forgetting)
        limits.at_most(limits.CAST, self.count or 0, "characters")
        if self.baseline and self.type not in (None, "persona"):
            raise InvalidError(f"only a persona has emotion, so a {self.type} takes no baseline.")

    def each(self, key: str) -> Iterator[tuple[str, str]]:
        """The id and name of each character that this declares."""
        if self.count is None:
            yield key, self.name or key
        for number in range(1, (self.count or 0) + 1):
            yield f"{key}-{number}", f"{self.name} {number}" if self.name else f"{key}-{number}"


@frozen
class SpaceEntry:
    """A place, by default `physical`, and with room for any number."""

    name: Annotated[
        Label | None, "What people call it. Names are unique, and default to the id."
    ] = None
    type: Annotated[SpaceType | None, "The kind of place."] = None
    capacity: Annotated[
        Count | None, "How many characters it has room for. By default, any number."
    ] = None
    profile: Data | None = None

    @staticmethod
    def expand(value: object) -> object:
        return _by_name(value)


@frozen
class ConnectionEntry:
    """A way between spaces. Unless `open`, it needs its `accessibility` in a character's access."""

    from_: Annotated[SpaceRef, "The space at one end."]
    to: Annotated[SpaceRef, "The space at the other end."]
    distance: Annotated[Amount | None, "Decides between routes that take the same time."] = None
    traversal_time: Annotated[Amount | None, "The story seconds that it takes."] = None
    accessibility: Annotated[Door, "`open`, or a word that a character's `access` must have."] = (
        "open"
    )
    bidirectional: Annotated[bool, "Whether it can be taken both ways."] = True


@frozen
class PredicateEntry:
    """`label` is its wording for people. Gossip may misremember an object as an `alternative`."""

    object: Annotated[
        Literal["entity", "value", "none"],
        "What follows it: a declared entity, free text, or nothing.",
    ] = "entity"
    cardinality: Annotated[
        Literal["many", "one"], "With `one`, two objects for the same subject conflict."
    ] = "many"
    label: Annotated[Label | None, "Its wording in sentences, such as `is hidden in`."] = None
    alternatives: Annotated[
        Sequence[Label], "The objects that gossip may put in place of the true one."
    ] = ()
    negative_label: Annotated[
        Label | None, "Its wording after `not`, such as `was not out late`."
    ] = None
    firsthand: Annotated[
        Literal["subject", "object", "both"] | None,
        "A character in that place of a claim cannot be told or argued into it, or out of it.",
    ] = None

    def __attrs_post_init__(self) -> None:
        if self.firsthand == "object" and self.object == "none":
            raise InvalidError("a predicate without an object can only have `firsthand: subject`.")


@frozen
class Trigger:
    """Fires when its condition turns true: it sets `target_phase`, and then makes some writes."""

    id: Id
    condition: Annotated[Condition, "A condition, chosen by its `type`."]
    target_phase: Annotated[Label | None, "The phase that begins when it fires."] = None
    then: Annotated[
        Sequence[Step], "Writes to make when it fires, each like a beat without `at`."
    ] = ()
    one_shot: Annotated[bool, "It fires once, and never again."] = False


@frozen
class EnsureRequest(Write):
    """Create what is missing, given as in a scenario. Nothing is overwritten."""

    characters: Annotated[
        Roster[CharacterEntry] | None, "The cast: a list of ids, or a mapping by id."
    ] = field(default=None, converter=roster)
    things: Annotated[
        Roster[ThingEntry] | None,
        "What else claims can be about: a list of ids, or a mapping by id.",
    ] = field(default=None, converter=roster)
    spaces: Annotated[
        Roster[SpaceEntry] | None, "The places: a list of ids, or a mapping by id."
    ] = field(default=None, converter=roster)
    connections: Annotated[
        Sequence[ConnectionEntry],
        "The ways between spaces. With none, every space is one step away.",
    ] = field(default=(), converter=entries)
    predicates: Annotated[Roster[PredicateEntry] | None, "The verbs of claims, by id."] = field(
        default=None, converter=roster
    )
    triggers: Annotated[
        Sequence[Trigger], "Conditions that move the story on when they turn true."
    ] = field(default=(), converter=entries)


@frozen
class EnsureResult:
    created: list[str]


def ensure(draft: Draft, request: EnsureRequest) -> Later[EnsureResult]:
    created = declare(draft, request)
    triggers = draft.settled_clock().triggers if request.triggers else {}
    references = References(draft.stage, draft.hooks)
    new: dict[str, Trigger] = {}
    things = {name: it for name, it in (request.things or {}).items() if name in created}
    with suppress(ProblemsError):  # They are in `references.problems` too.
        references.clues(things)
        for index, trigger in enumerate(request.triggers):
            if trigger.id not in triggers and trigger.id not in draft.scenario_triggers:
                new.setdefault(trigger.id, references.resolved(trigger, "triggers", index))
    if references.problems:
        raise ProblemsError(references.problems).error()
    notice_what_they_carry(draft, list(things))
    for order, trigger in enumerate(new.values(), len(triggers)):
        draft.spend(weight_of_prose(definition := definition_of(trigger)))
        draft.for_clock.append(TriggerRecord(trigger.id, order, definition))
    return lambda: EnsureResult([*created, *new])


def definition_of(trigger: Trigger) -> Prose:
    return json_prose(msgspec.json.encode(as_input(trigger)))


def declare(draft: Draft, given: EnsureRequest, *, late: bool = False) -> list[str]:
    """Create all but the triggers. One who comes `late` to a full room starts off stage."""
    stage = draft.stage
    characters, things = given.characters or {}, given.things or {}
    wanted = sum(1 if entry.count is None else entry.count for entry in characters.values())
    limits.at_most(limits.CAST, wanted, "characters")
    if wanted + len(stage.entities) > limits.CAST and draft.purpose != "edit":
        names = (name for key, entry in characters.items() for name, _ in entry.each(key))
        newcomers = sum(name not in stage.entities for name in names)
        limits.at_most(limits.CAST, len(stage.cast()) + newcomers, "characters")
    new: list[tuple[str, str, Entity, EntityEntry | SpaceEntry]] = []
    declared: set[str] = set()

    def enter(section: str, key: str, entry: Any, name: str, called: str) -> None:
        if name in declared:
            raise ConflictError(f"{quoted(name)} is declared twice.")
        declared.add(name)
        if entity := _entity(draft, entry, name, called):
            draft.change(entity := msgspec.structs.replace(entity, made_by=draft.made_by))
            new.append((section, key, entity, entry))

    for key, person in characters.items():
        with draft.part("characters", key):
            for name, called in person.each(key):
                enter("characters", key, person, name, called)
    for key, thing in things.items():
        with draft.part("things", key):
            enter("things", key, thing, key, thing.name or key)
    for key, space in (given.spaces or {}).items():
        with draft.part("spaces", key):
            enter("spaces", key, space, key, space.name or key)

    for section, key, entity, entry in new:
        if isinstance(entry, CharacterEntry) and entry.members:
            with draft.part(section, key, "members"):
                members = members_of(stage, entity, entry.members)
                draft.change(msgspec.structs.replace(entity, members=members))
        if isinstance(entry, EntityEntry) and entry.space is not None:
            with draft.part(section, key, "space"):
                room = stage.space(entry.space)
                if not late or entity.type == "thing" or stage.has_room(room):
                    need_room(stage, entity, room)
                    draft.change(Position(entity.id, room.id))
    for section, key, _, entry in new:
        if isinstance(entry, ThingEntry) and not (clue := entry.clue(key)).is_gone():
            draft.change(clue)
        if isinstance(entry, ThingEntry) and entry.carrier is not None:
            with draft.part(section, key, "carrier"):
                carrier = stage.character(entry.carrier)
                hand_over(draft, key, None if carrier.retired else carrier.id)
    _connect(draft, given.connections)
    created = [entity.id for _, _, entity, _ in new]
    for key, wanted_as in (given.predicates or {}).items():
        with draft.part("predicates", key):
            predicate = predicate_of(draft, key, wanted_as)
            if key not in stage.predicates:
                draft.change(predicate)
                created.append(key)
    return created


def is_alike(entity: Entity, entry: EntityEntry | SpaceEntry) -> bool:
    """Whether a declaration could be of something that exists."""
    kinds = (
        SPACES
        if isinstance(entry, SpaceEntry)
        else CHARACTERS
        if isinstance(entry, CharacterEntry)
        else {"thing"}
    )
    return entity.type in kinds and getattr(entry, "type", None) in (None, entity.type)


def _entity(draft: Draft, entry: EntityEntry | SpaceEntry, name: str, called: str) -> Entity | None:
    """The entity to create, unless it exists."""
    stage, kind = draft.stage, getattr(entry, "type", None)
    if before := stage.entities.get(name):
        if not is_alike(before, entry):
            what = f"{before.type} space" if before.type in SPACES else before.type
            raise ConflictError(f"{quoted(name)} is a {what} already.")
        return None
    if name in stage.facts:
        raise ConflictError(f"{quoted(name)} is the id of a fact already.")
    claim_name(draft, name, name)
    claim_name(draft, called, name)
    order, profile = len(stage.entities), packed(entry.profile)
    if isinstance(entry, SpaceEntry):
        return Entity(
            id=name,
            name=called,
            type=kind or "physical",
            order=order,
            profile=profile,
            capacity=entry.capacity,
        )
    if not isinstance(entry, CharacterEntry):
        return Entity(id=name, name=called, type="thing", order=order, profile=profile)
    return Entity(
        id=name,
        name=called,
        type=kind or "persona",
        order=order,
        profile=profile,
        access=once_each(entry.access),
        baseline=(entry.baseline or Emotion()).as_mood(),
        forgetting=entry.forgetting,
        memory_forgetting=entry.memory_forgetting,
        traits=traits_of(entry.traits),
    )


def _connect(draft: Draft, connections: Sequence[ConnectionEntry]) -> None:
    stage = draft.stage
    before = msgspec.structs.replace(stage)
    joined_to = cache(lambda space: {other for other, _ in before.exits(space)})
    for index, it in enumerate(connections):
        with draft.part("connections", index):
            with Within(("from",)):
                start = stage.space(it.from_).id
            with Within(("to",)):
                end = stage.space(it.to).id
            if start == end:
                raise InvalidError(f"a connection joins two spaces, and this has only {start}.")
            if end not in joined_to(start):
                order = draft.count("connection")
                draft.change(
                    ConnectionRecord(
                        order=order,
                        start=start,
                        end=end,
                        distance=it.distance,
                        traversal_time=it.traversal_time,
                        accessibility=it.accessibility,
                        bidirectional=it.bidirectional,
                    )
                )


def predicate_of(draft: Draft, name: str, entry: PredicateEntry) -> PredicateRecord:
    stage, alternatives = draft.stage, once_each(entry.alternatives)
    if name == THINKS:
        raise InvalidError(f"`{THINKS}` is built in, and needs no declaring.")
    with Within(("alternatives",)):
        if entry.object == "entity":
            alternatives = once_each(map(stage.id_of, alternatives))
        elif entry.object == "none" and alternatives:
            raise InvalidError("a predicate without an object has no alternatives.")
    predicate = PredicateRecord(
        id=name,
        object=entry.object,
        single=entry.cardinality == "one",
        label=entry.label,
        alternatives=alternatives,
        firsthand=entry.firsthand,
        negative_label=entry.negative_label,
        made_by=draft.made_by,
    )
    before = stage.predicates.get(name, predicate)
    if (before.object, before.single) != (predicate.object, predicate.single):
        raise ConflictError(
            f"the predicate {quoted(name)} already has object: {before.object} and cardinality: "
            f"{'one' if before.single else 'many'}, and its shape cannot change."
        )
    return msgspec.structs.replace(predicate, made_by=before.made_by)
